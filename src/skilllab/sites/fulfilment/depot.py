"""One instance's whole state: the stock and the orders."""

import random
from typing import Literal, Self, TypeAlias

from pydantic import BaseModel, ConfigDict, NonNegativeInt, PositiveInt, model_validator

Slot: TypeAlias = Literal["morning", "afternoon", "evening"]

FAMILIES = {
    "tea": ("Jasmine Tea", "Earl Grey Tea", "Rooibos Tea"),
    "chocolate": ("Dark Chocolate", "Sea Salt Chocolate", "Hazelnut Chocolate"),
    "jar": ("Heather Honey", "Apricot Jam", "Lemon Curd"),
    "soap": ("Lavender Soap", "Oatmeal Soap", "Rosemary Soap"),
    "socks": ("Wool Socks", "Striped Socks", "Hiking Socks"),
    "biscuits": ("Ginger Biscuits", "Almond Biscuits", "Shortbread"),
}
FIRST_NAMES = ("Amara", "Bruno", "Chiyo", "Dev", "Elin", "Farid", "Greta", "Hugo", "Ines", "Jonah")
SURNAMES = ("Adeyemi", "Berg", "Costa", "Duval", "Eze", "Fischer", "Gill", "Haddad", "Ito", "Novak")
OCCASIONS = ("Birthday", "Thank you", "New home", "Get well", "Anniversary")
ORDER_IDS = tuple(f"G-{number}" for number in range(1001, 1013))
MOST_OF_ONE_ITEM = 4


class Refusal(Exception):
    """Something that the depot's rules do not allow. The message says what to do."""


class Record(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Product(Record):
    name: str
    family: str
    """Products of one family can stand in for each other."""
    available: NonNegativeInt


class Item(Record):
    sku: str
    quantity: PositiveInt
    reserved: str | None = None
    """The SKU set aside for it: its own, or a substitute's."""


class Slip(Record):
    contents: dict[str, int]
    wrapped: bool


class Order(Record):
    customer: str
    occasion: str
    gift_wrap: bool
    items: list[Item]
    wrapped: bool = False
    slip: Slip | None = None
    pickup: Slot | None = None

    @property
    def status(self) -> str:
        if self.pickup:
            return "booked"
        return "packing" if any(item.reserved for item in self.items) else "open"

    def contents(self) -> dict[str, int]:
        """What is in the box, once every item is reserved."""
        if waiting := [item.sku for item in self.items if not item.reserved]:
            raise Refusal(f"Reserve every item first. Still waiting: {', '.join(waiting)}.")
        return {item.reserved: item.quantity for item in self.items if item.reserved}


class Depot(Record):
    stock: dict[str, Product]
    orders: dict[str, Order]

    @model_validator(mode="after")
    def _orders_name_known_products(self) -> Self:
        for order in self.orders.values():
            named = {sku for item in order.items for sku in (item.sku, item.reserved) if sku}
            if unknown := named.union(order.slip.contents if order.slip else ()) - set(self.stock):
                raise ValueError(f"an order names {min(unknown)}, which is not in the stock")
        return self

    @classmethod
    def seeded(cls, seed: int) -> Self:
        """Each family has a scarce product, a modest one, and one with enough for every order."""
        chance = random.Random(seed)
        plenty = len(ORDER_IDS) * MOST_OF_ONE_ITEM
        stock = {}
        for family, names in FAMILIES.items():
            levels = [chance.randint(0, 2), chance.randint(2, 14), plenty + chance.randint(0, 12)]
            chance.shuffle(levels)
            for letter, name, level in zip("ABC", names, levels, strict=True):
                sku = f"{family[:3].upper()}-{letter}"
                stock[sku] = Product(name=name, family=family, available=level)

        def item(family: str) -> Item:
            skus = [sku for sku, product in stock.items() if product.family == family]
            return Item(sku=chance.choice(skus), quantity=chance.randint(1, MOST_OF_ONE_ITEM))

        orders = {
            order_id: Order(
                customer=f"{chance.choice(FIRST_NAMES)} {chance.choice(SURNAMES)}",
                occasion=chance.choice(OCCASIONS),
                gift_wrap=chance.random() < 0.5,
                items=[item(each) for each in chance.sample(list(FAMILIES), chance.randint(2, 4))],
            )
            for order_id in ORDER_IDS
        }
        return cls(stock=stock, orders=orders)

    def product(self, sku: str) -> Product:
        if sku not in self.stock:
            raise Refusal(f"No product has the SKU {sku}. Take one from get_order.")
        return self.stock[sku]

    def order(self, order_id: str) -> Order:
        if order_id not in self.orders:
            raise Refusal(f"No order has the id {order_id}. Take one from list_orders.")
        return self.orders[order_id]

    def unbooked(self, order_id: str) -> Order:
        order = self.order(order_id)
        if order.pickup:
            raise Refusal(f"{order_id} is booked for the {order.pickup} and cannot be changed.")
        return order

    def line(self, sku: str, quantity: int) -> dict[str, str | int]:
        return {"sku": sku, "name": self.product(sku).name, "quantity": quantity}
