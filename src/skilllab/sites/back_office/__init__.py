"""Back office: an office furnisher's books, from order to cash. It is the reference applet."""

from functools import cache
from pathlib import Path

from skilllab.core.applet import Applet
from skilllab.javascript import linked


@cache
def applet() -> Applet:
    from skilllab.sites.back_office.actions import ACTIONS
    from skilllab.sites.back_office.suite import SUITE

    web = Path(__file__).parent / "web"
    sheets = (web / "../../shared/base.css", web / "style.css")
    exported = ", ".join(("seed", *(action.name for action in ACTIONS)))
    return Applet(
        "back-office",
        description="Customers, stock, orders, invoices and payments of an office furnisher.",
        html=(web / "index.html").read_text("utf-8"),
        css="\n".join(sheet.read_text("utf-8") for sheet in sheets),
        js=linked(web / "view" / "main.js"),
        logic=f"{linked(web / 'logic' / 'seed.js')}\nexport {{ {exported} }};\n",
        actions=ACTIONS,
        suite=SUITE,
    )
