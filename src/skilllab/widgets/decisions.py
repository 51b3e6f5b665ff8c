"""Requests and decisions as HTML. The live card is the same HTML with buttons under it."""

from skilllab.core.decision import Decision, Request
from skilllab.core.values import card
from skilllab.widgets.cards import render

ASKERS = {
    "agent": "an agent",
    "page": "a script on the page",
    "client": "an outside client",
    "skill": "a skill",
    "user": "you",
}


def asker(caller: str) -> str:
    return ASKERS.get(caller, caller)


@card.register
def request_card(request: Request) -> str:
    return render("request", request=request, asker=asker(request.caller), decision=None)


@card.register
def decision_card(decision: Decision) -> str:
    request = decision.request
    return render("request", request=request, asker=asker(request.caller), decision=decision)


def evidence(request: Request) -> str:
    """All that a person is to judge a request by."""
    return render("evidence", request=request)
