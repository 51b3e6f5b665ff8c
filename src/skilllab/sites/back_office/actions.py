"""The back office's actions, as they are declared. web/logic/ has their functions."""

from skilllab.core.applet import AppletAction
from skilllab.core.values import Json

TEXT = {"type": "string", "minLength": 1, "maxLength": 200}
FLAG = {"type": "boolean"}
QUANTITY = {"type": "integer", "minimum": 1, "maximum": 100_000}
MONEY = {"type": "number", "minimum": 0.01, "maximum": 1e9}
LIMIT = MONEY | {"minimum": 0}
CUSTOMER = {"type": "string", "description": "Such as C-101."}
SKU = {"type": "string", "description": "Such as DSK-10."}
ORDER = {"type": "string", "description": "Such as SO-2001."}
INVOICE = {"type": "string", "description": "Such as INV-3001."}
STAGE = {"type": "string", "enum": ["open", "allocated", "shipped", "invoiced", "cancelled"]}
STANDING = {"type": "string", "enum": ["due", "overdue", "paid"]}


def _declare(
    name: str, description: str, optional: Json = None, /, **required: Json
) -> AppletAction:
    schema = {
        "type": "object",
        "properties": required | (optional or {}),
        "required": list(required),
        "additionalProperties": False,
    }
    reads = name.startswith(("get_", "list_"))
    return AppletAction(name=name, description=description, input_schema=schema, read_only=reads)


ACTIONS = (
    _declare("get_overview", "Today's date, what is owed and overdue, and counts of work to do."),
    _declare(
        "list_customers",
        "Customers, with credit limit, hold, exposure and overdue amount.",
        {"hold": FLAG},
    ),
    _declare("get_customer", "One customer's account.", customer_id=CUSTOMER),
    _declare("add_customer", "Open an account.", name=TEXT, email=TEXT, credit_limit=LIMIT),
    _declare(
        "set_credit_limit", "Set a customer's limit.", customer_id=CUSTOMER, credit_limit=LIMIT
    ),
    _declare(
        "place_credit_hold",
        "Put a customer on hold, so that nothing is allocated or shipped to them.",
        {"reason": TEXT},
        customer_id=CUSTOMER,
    ),
    _declare("release_credit_hold", "Take a customer off hold.", customer_id=CUSTOMER),
    _declare(
        "list_stock",
        "Products, with price and units on hand, allocated and available. Under 10 is low.",
        {"low": FLAG},
    ),
    _declare("receive_stock", "Add delivered units to stock.", sku=SKU, quantity=QUANTITY),
    _declare("set_price", "Set a product's price for later orders.", sku=SKU, price=MONEY),
    _declare(
        "list_orders",
        "Orders, with status, total and whether the customer is on hold.",
        {"status": STAGE, "customer_id": CUSTOMER},
    ),
    _declare("get_order", "One order, with its lines.", order_id=ORDER),
    _declare(
        "create_order",
        "Open an order with its first line. Gives the order.",
        customer_id=CUSTOMER,
        sku=SKU,
        quantity=QUANTITY,
    ),
    _declare("add_order_line", "Add to an open order.", order_id=ORDER, sku=SKU, quantity=QUANTITY),
    _declare(
        "allocate_order",
        "Set stock aside for an open order. Needs the stock, no hold, and room under the limit.",
        order_id=ORDER,
    ),
    _declare("ship_order", "Ship an allocated order, unless there is a hold.", order_id=ORDER),
    _declare("cancel_order", "Cancel an order before it ships, freeing its stock.", order_id=ORDER),
    _declare(
        "invoice_order",
        "Invoice a shipped order, due in 30 days. Gives the invoice.",
        order_id=ORDER,
    ),
    _declare(
        "list_invoices",
        "Invoices, with balance, status, days overdue and reminders sent.",
        {"status": STANDING, "customer_id": CUSTOMER},
    ),
    _declare("get_invoice", "One invoice.", invoice_id=INVOICE),
    _declare(
        "record_payment",
        "Record a payment of up to an invoice's balance.",
        invoice_id=INVOICE,
        amount=MONEY,
    ),
    _declare("list_payments", "The payments received."),
    _declare("send_reminder", "Chase an overdue invoice, at most once a day.", invoice_id=INVOICE),
    _declare(
        "advance_date",
        "Move the books' date on, so that invoices fall due.",
        days=QUANTITY | {"maximum": 365},
    ),
)
