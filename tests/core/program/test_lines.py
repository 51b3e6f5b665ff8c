import pytest

from skilllab.core.errors import StepError
from skilllab.core.program.lines import form_of, records_in

LISTED = "2 flights:\n1. KL 1001 to Oslo, seats: 4, $120.50\n2. BA 22 to Lima, seats: 12, $1,099\nBook soon."


def test_lines_that_are_alike_become_records():
    form = form_of([LISTED])
    assert form == "{number}. {name} to {to}, seats: {seats}, ${price}"
    assert records_in(LISTED, form)[1] == {
        "number": "2",
        "name": "BA 22",
        "to": "Lima",
        "seats": "12",
        "price": "1,099",
    }
    assert records_in("No flights.", form) == []


def test_a_listed_line_of_another_form_is_not_passed_over():
    with pytest.raises(StepError, match="sold out"):
        records_in(LISTED + "\n3. LH 7 to Riga, sold out", form_of([LISTED]))


def test_prose_has_no_form():
    assert form_of(["It was saved.\nThank you, and goodbye!"]) is None
