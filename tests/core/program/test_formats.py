from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skilllab.core.errors import StepError
from skilllab.core.program.formats import number_of, read_date, write_date, write_number
from skilllab.core.program.functions import equals, mentions
from skilllab.core.program.units import quantity

NUMBERS = {
    "$1,204.50": 1204.5,
    "1.204,50 €": 1204.5,
    "1\u00a0204,5": 1204.5,
    "-$3.25": -3.25,
    "PO-17": 17,
    "4.5 stars": 4.5,
    "1,204": 1204,
    "third": 3,
    "none": None,
}


@pytest.mark.parametrize(("text", "number"), NUMBERS.items())
def test_numbers_are_read_as_people_write_them(text, number):
    assert number_of(text) == number


@settings(derandomize=True)
@given(st.integers(-(10**9), 10**9), st.sampled_from(["1234.50", "1,234.50", "1.234,50"]))
def test_a_written_number_reads_back(cents, look):
    assert number_of(write_number(cents / 100, look)) == cents / 100


@settings(derandomize=True)
@given(
    st.datetimes(datetime(2000, 1, 1), datetime(2099, 1, 1)),
    st.sampled_from(["dddd, MMMM Do YYYY h:mm A", "DD/MM/YY HH:mm", "D-MMM-YYYY hh:mma"]),
)
def test_a_written_date_reads_back(moment, pattern):
    iso = moment.replace(second=0, microsecond=0).isoformat()
    assert read_date(write_date(iso, pattern), pattern) == iso


def test_what_is_no_date_or_time_has_no_value():
    assert read_date("31/02/2030", "DD/MM/YYYY") is None


def test_a_near_miss_is_not_a_match():
    assert equals("$20.00", 20) and equals(" Oak  Row", "Oak Row")
    assert not equals("Oak Row East", "Oak Row") and not equals("Room 20", 20)
    assert mentions("Order K48 is late", "k48") and not mentions("Order K482", "K48")
    assert not mentions("Jo Lund-Smith", "Jo Lund")


def test_two_numbers_do_not_pass_for_the_first():
    assert quantity("$95.50") == 95.5
    with pytest.raises(StepError, match="2 for"):
        quantity("2 for $400")
