"""The domain actions. Each class is a tool, with its docstring and its fields as arguments."""

from abc import abstractmethod
from typing import Annotated, ClassVar

from pydantic import Field
from pydantic.alias_generators import to_snake

from skilllab.core.values import Json
from skilllab.sites.fulfilment.depot import Depot, Record, Refusal, Slip, Slot

OrderId = Annotated[str, Field(description="An order's id, such as G-1001.")]
Sku = Annotated[str, Field(description="A product's SKU, such as TEA-A.")]
Quantity = Annotated[int, Field(ge=1, description="How many the order needs.")]


class Action(Record):
    annotations: ClassVar[dict[str, bool]] = {}

    @abstractmethod
    def run(self, depot: Depot) -> Json: ...

    @classmethod
    def tool(cls) -> Json:
        """The action as WebMCP declares it."""
        schema = cls.model_json_schema()
        for part in (schema, *schema["properties"].values()):
            del part["title"]
        return {
            "name": to_snake(cls.__name__),
            "description": " ".join(schema.pop("description").split()),
            "inputSchema": schema,
            "annotations": cls.annotations,
        }


class Read(Action):
    annotations: ClassVar = {"readOnlyHint": True}


class ListOrders(Read):
    """List the orders, with each one's status: open, packing or booked."""

    def run(self, depot: Depot) -> Json:
        orders = [
            {"order_id": order_id, "customer": order.customer, "status": order.status}
            for order_id, order in depot.orders.items()
        ]
        return {"orders": orders}


class GetOrder(Read):
    """Read an order: the items in its bundle, and whether the customer asked for gift wrap."""

    order_id: OrderId

    def run(self, depot: Depot) -> Json:
        order = depot.order(self.order_id)
        return {
            "order_id": self.order_id,
            "customer": order.customer,
            "status": order.status,
            "gift_wrap": order.gift_wrap,
            "items": [
                depot.line(item.sku, item.quantity) | {"reserved": item.reserved}
                for item in order.items
            ],
        }


class CheckStock(Read):
    """Say how many of a product are available, and whether that is enough."""

    sku: Sku
    quantity: Quantity

    def run(self, depot: Depot) -> Json:
        available = depot.product(self.sku).available
        return {"sku": self.sku, "available": available, "in_stock": available >= self.quantity}


class FindSubstitute(Read):
    """Suggest what to send in place of a product: the best stocked other one of its family."""

    sku: Sku
    quantity: Quantity

    def run(self, depot: Depot) -> Json:
        wanted = depot.product(self.sku)
        others = {
            sku: product.available
            for sku, product in depot.stock.items()
            if sku != self.sku and product.family == wanted.family
        }
        if max(others.values(), default=0) < self.quantity:
            raise Refusal(f"Nothing in stock can stand in for {self.quantity} of {wanted.name}.")
        sku = max(others, key=others.__getitem__)
        return {"sku": sku, "name": depot.stock[sku].name, "available": others[sku]}


class Reserve(Action):
    """Set stock aside for one item of an order. Give the item's own SKU, or its substitute's."""

    order_id: OrderId
    sku: Sku
    quantity: Quantity

    def run(self, depot: Depot) -> Json:
        order, product = depot.unbooked(self.order_id), depot.product(self.sku)
        alike = (item for item in order.items if depot.stock[item.sku].family == product.family)
        item = next(alike, None)
        if item is None:
            raise Refusal(f"{self.order_id} has no {product.name}, nor anything like it.")
        if item.reserved:
            raise Refusal(f"{item.reserved} is already reserved for this item. Release it first.")
        if self.quantity != item.quantity:
            raise Refusal(f"{self.order_id} needs {item.quantity}, not {self.quantity}.")
        if product.available < item.quantity:
            raise Refusal(f"{product.name} has {product.available} left. Find a substitute.")
        product.available -= item.quantity
        item.reserved = self.sku
        return {"order_id": self.order_id} | depot.line(self.sku, item.quantity)


class Release(Action):
    """Put a reserved product back in stock. This undoes the gift wrap and the packing slip."""

    order_id: OrderId
    sku: Sku

    def run(self, depot: Depot) -> Json:
        order = depot.unbooked(self.order_id)
        item = next((item for item in order.items if item.reserved == self.sku), None)
        if item is None:
            raise Refusal(f"{self.sku} is not reserved for {self.order_id}.")
        depot.stock[self.sku].available += item.quantity
        item.reserved, order.wrapped, order.slip = None, False, None
        return {"order_id": self.order_id} | depot.line(self.sku, item.quantity)


class GiftWrap(Action):
    """Gift-wrap an order, once every item is reserved. An earlier packing slip becomes void."""

    order_id: OrderId

    def run(self, depot: Depot) -> Json:
        order = depot.unbooked(self.order_id)
        order.contents()
        order.wrapped, order.slip = True, None
        return {"order_id": self.order_id, "wrapped": True}


class MakePackingSlip(Action):
    """Make the slip of an order's final contents, after reserving and any gift wrap."""

    order_id: OrderId

    def run(self, depot: Depot) -> Json:
        order = depot.unbooked(self.order_id)
        order.slip = Slip(contents=order.contents(), wrapped=order.wrapped)
        contents = [depot.line(*line) for line in order.slip.contents.items()]
        return {"order_id": self.order_id, "contents": contents, "wrapped": order.wrapped}


class BookPickup(Action):
    """Book the courier for an order that has its packing slip. The order cannot change after."""

    annotations: ClassVar = {"consequentialHint": True}
    order_id: OrderId
    slot: Annotated[Slot, Field(description="When the courier comes.")]

    def run(self, depot: Depot) -> Json:
        order = depot.unbooked(self.order_id)
        if order.slip is None:
            raise Refusal("Make the packing slip first.")
        order.pickup = self.slot
        return {"order_id": self.order_id, "status": order.status, "slot": self.slot}


ACTIONS: dict[str, type[Action]] = {
    to_snake(action.__name__): action
    for action in (
        *(ListOrders, GetOrder, CheckStock, FindSubstitute),
        *(Reserve, Release, GiftWrap, MakePackingSlip, BookPickup),
    )
}
