"""A failure that a site reports as an ordinary result fails the run; a good result does not."""

import pytest
from simulated import Simulated

from skilllab.core.errors import StepError
from skilllab.synthesis import synthesize


def linked(text):
    return [{"@context": "https://schema.org", "@type": "Message", "text": text}]


WELCOME = "Hello {}, we look forward to seeing you on {} at 19:00"
FAILURES = {
    "status": ({"status": "ok", "id": 4}, {"status": "error", "id": None}),
    "flag": ({"success": True, "id": 4}, {"success": False, "id": 0}),
    "nested flag": ({"data": {"booked": True}}, {"data": {"booked": False}}),
    "error field": ({"id": 4}, {"id": None, "error": "Closed"}),
    "other fields": ({"id": 4, "table": 2}, {"note": "Closed on Mondays"}),
    "another verdict": ({"status": "confirmed", "id": 4}, {"status": "waitlisted", "id": 5}),
    "a code": ({"id": 4}, {"id": 0, "code": 409}),
    "prose": ("Booked a table for Ada", "Sorry, no table is left for Bo"),
    "unlike prose": ("Booked a table for Ada", "We are closed on that day"),
    "like prose": ("Booked a table for Ada", "A table for Bo could not be booked"),
    "a list of errors": (
        WELCOME.format("Ada", "Friday"),
        [{"field": "name", "message": "Too short"}],
    ),
    "linked data": (
        linked("The booking for Ada is made."),
        linked("The booking for Bo was rejected."),
    ),
    "nothing": ({"id": 4}, None),
    "false": (None, False),
    "a count of none": ({"booked": 1}, {"booked": 0}),
}
SUCCESSES = {
    "another date": (
        WELCOME.format("Ada", "Friday, May 3"),
        WELCOME.format("Bo", "Monday, June 10"),
    ),
    "an optional field": ({"id": 4, "table": 2, "note": "By the door"}, {"id": 5, "table": 1}),
    "an empty list": ({"id": 4, "extras": [{"name": "Cake"}]}, {"id": 5, "extras": []}),
    "a count": ("Booked 1 table for Ada", "Booked 12 tables for Bo"),
    "keyed by the argument": ({"Ada": {"table": 2}}, {"Bo": {"table": 7}}),
    "another flag": (
        {"id": 4, "table": 2, "outdoors": True},
        {"id": 5, "table": 3, "outdoors": False},
    ),
    "no error": ({"id": 4, "error": None}, {"id": 5, "error": None}),
    "another good word": ({"status": "created"}, {"status": "updated"}),
    "any reply": ("The owl hoots softly.", "A deer looks up."),
}


def run_after(shown, result, tool="book_table", guest="Bo"):
    site = Simulated({tool: lambda guest: shown})
    site(tool, guest="Ada")
    skill = synthesize([site.demo(guest="Ada")], "book")
    return Simulated({tool: lambda guest: result}).run(skill, {"guest": guest})


@pytest.mark.parametrize(("shown", "result"), FAILURES.values(), ids=FAILURES)
def test_one_demonstration_is_enough_to_know_a_failure(shown, result):
    error = run_after(shown, result)
    assert isinstance(error, StepError) and error.step == 1


@pytest.mark.parametrize(("shown", "result"), SUCCESSES.values(), ids=SUCCESSES)
def test_a_good_result_may_vary(shown, result):
    assert run_after(shown, result) == result


def test_an_input_that_sounds_like_a_failure_is_not_one():
    said = "Booked a table for Fatal Error"
    assert run_after("Booked a table for Ada", said, guest="Fatal Error") == said


def test_what_a_read_describes_may_itself_have_failed():
    payment = {"id": 2, "amount": 9, "status": "failed"}
    assert run_after({"id": 1, "amount": 5, "status": "paid"}, payment, "get_payment") == payment
