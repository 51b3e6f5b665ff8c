"""The back office's suite: order to cash, and what must stop an order."""

from skilllab.core.suite import Suite
from skilllab.core.values import Json

ORDER, INVOICE, CUSTOMER = "SO-2001", "INV-3001", "C-101"
BOOKS = {
    "today": "2026-06-01",
    "customers": {
        CUSTOMER: {
            "name": "Acme Ltd",
            "email": "accounts@acme.example",
            "credit_limit": 1000,
            "hold": False,
            "hold_reason": "",
        }
    },
    "stock": {"DSK-10": {"name": "Oak desk", "price": 250, "on_hand": 6, "allocated": 0}},
    "orders": {},
    "invoices": {},
    "payments": {},
}


def _call(tool: str, fails: bool | str = False, **arguments: Json) -> Json:
    return {"do": "call", "tool": tool, "arguments": arguments, "fails": fails}


def _click(name: str, within: str | None = None) -> Json:
    return {"do": "click", "name": name, "within": within}


def _fill(name: str, text: Json) -> Json:
    return {"do": "fill", "name": name, "text": text}


def _stored(path: str, value: Json) -> Json:
    return {"do": "expect_state", "path": path, "equals": value}


def _order(quantity: int) -> Json:
    return _call("create_order", customer_id=CUSTOMER, sku="DSK-10", quantity=quantity)


CASES = {
    "order to cash": [
        *(_click("Orders"), _click("New order"), _fill("Quantity", 2), _click("Save")),
        _click("Allocate", ORDER),
        _stored("stock.DSK-10.allocated", 2),
        _click("Ship", ORDER),
        _stored("stock.DSK-10.on_hand", 4),
        _click("Send invoice", ORDER),
        *(_click("Invoices"), _click("Record payment", INVOICE), _click("Save")),
        {"do": "restart"},
        _click("Payments"),
        {"do": "expect_text", "text": "$500.00"},
        _call("get_invoice", invoice_id=INVOICE),
        {"do": "expect_result", "path": "status", "equals": "paid"},
    ],
    "a hold stops a shipment": [
        _order(1),
        _call("allocate_order", order_id=ORDER),
        _call("place_credit_hold", customer_id=CUSTOMER),
        _call("ship_order", "on credit hold", order_id=ORDER),
        _call("release_credit_hold", customer_id=CUSTOMER),
        _call("ship_order", order_id=ORDER),
        _stored(f"orders.{ORDER}.status", "shipped"),
    ],
    "allocating needs credit and stock": [
        _order(7),
        _call("allocate_order", "$750.00 over its credit limit", order_id=ORDER),
        _call("set_credit_limit", customer_id=CUSTOMER, credit_limit=2000),
        _call("allocate_order", "7 needed, 6 in stock", order_id=ORDER),
        _call("receive_stock", sku="DSK-10", quantity=1),
        _call("allocate_order", order_id=ORDER),
        _stored("stock.DSK-10.allocated", 7),
        _call("cancel_order", order_id=ORDER),
        _stored("stock.DSK-10.allocated", 0),
    ],
    "only what is overdue is chased": [
        _order(2),
        *(_call(f"{verb}_order", order_id=ORDER) for verb in ("allocate", "ship", "invoice")),
        _call("record_payment", invoice_id=INVOICE, amount=100),
        _call("record_payment", "only $400.00 left", invoice_id=INVOICE, amount=401),
        _call("advance_date", days=30),
        _call("send_reminder", "not overdue", invoice_id=INVOICE),
        _call("advance_date", days=1),
        _call("send_reminder", invoice_id=INVOICE),
        _call("send_reminder", "a reminder today", invoice_id=INVOICE),
        _stored(f"invoices.{INVOICE}.reminders", 1),
    ],
}
SUITE = Suite([{"name": name, "state": BOOKS, "steps": steps} for name, steps in CASES.items()])
