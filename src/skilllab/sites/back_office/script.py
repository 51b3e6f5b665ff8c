"""The task "chase every overdue invoice": demonstrations of it, and unseen cases."""

import copy

from skilllab.core.demo import Demo
from skilllab.core.values import Json
from skilllab.sites.scripting import Case, Means, Page

GOAL = "Send a reminder for every overdue invoice"
LESSONS = (1, 2)
"""Seeds. Each is one lesson."""


def demonstrate(page: Page, by: Means = "ui") -> Demo:
    """Records the task on an open Back office page."""
    state = page.state
    with page.record(GOAL, {}, f"chase-{state['today']}") as recording:
        if by == "ui":
            page.click("Invoices")
            page.click("Overdue")
            for invoice_id in overdue(state):
                page.click("Remind", within=invoice_id)
        else:
            for invoice in page.call("applet_list_invoices", {"status": "overdue"})["invoices"]:
                page.call("applet_send_reminder", {"invoice_id": invoice["invoice_id"]})
    return recording.demo


def unseen(page: Page) -> list[Case]:
    """The one case of a fresh page. The answer is worked out without the site's help."""
    books = copy.deepcopy(page.state)
    for invoice in overdue(books).values():
        invoice.update(reminders=invoice["reminders"] + 1, last_reminder=books["today"])
    return [Case(inputs={}, end_state=books)]


def overdue(books: Json) -> dict[str, Json]:
    return {
        invoice_id: invoice
        for invoice_id, invoice in books["invoices"].items()
        if invoice["due"] < books["today"] and invoice["paid"] < invoice["amount"]
    }
