import pytest

from skilllab.core.errors import StepError
from skilllab.core.program.units import in_unit, level, quantity, recency, unit_of, version


@pytest.mark.parametrize(
    ("text", "unit", "size"),
    [("2h 30m", "m", 150), ("1.5 km", "m", 1500), ("500 g", "kg", 0.5), ("3 weeks", "day", 21)],
)
def test_a_size_is_given_in_another_unit(text, unit, size):
    assert in_unit(text, unit) == size


def test_a_column_has_its_commonest_unit():
    assert unit_of(["3 MB", "20 KB", "1.5 MB"]) == "mb"
    assert unit_of(["3 MB", "20 kg"]) is unit_of(["1.2M", "3M"]) is unit_of(["4 stars"]) is None


def test_texts_rank_as_people_mean_them():
    assert sorted(["1.2K", "999", "Free", "$2M"], key=quantity) == ["Free", "999", "1.2K", "$2M"]
    ages = ["2 months ago", "last week", "yesterday", "an hour ago", "5 minutes ago", "just now"]
    assert sorted(set(ages), key=recency) == ages
    assert version("1.10") > version("v1.9.3")


@pytest.mark.parametrize(
    "read", [lambda: in_unit("3 boxes", "kg"), lambda: recency("Mar 3"), lambda: level("P1")]
)
def test_what_cannot_be_compared_stops_a_run(read):
    with pytest.raises(StepError, match="no telling"):
        read()
