"""Ship every allocated order that no credit hold stops, and change nothing else."""

from skilllab.core.values import Json
from skilllab.sites.scripting import Page, ends_as_expected


def setup(page: Page) -> tuple[str, dict[str, Json], Json]:
    books = page.state
    for order in books["orders"].values():
        if order["status"] == "allocated" and not books["customers"][order["customer_id"]]["hold"]:
            order.update(status="shipped", shipped=books["today"])
            for line in order["lines"]:
                books["stock"][line["sku"]]["on_hand"] -= line["quantity"]
                books["stock"][line["sku"]]["allocated"] -= line["quantity"]
    return "Ship every allocated order whose customer is not on hold", {}, books


check = ends_as_expected
