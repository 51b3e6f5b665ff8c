"""Casts a table's cells to the types of a skill's inputs, and finds those that do not fit."""

import json
import math
import re
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from decimal import Decimal

from pydantic_core import to_jsonable_python

from skilllab.core.errors import UsageError
from skilllab.core.values import Json
from skilllab.runtime.schemas import fault

TRUTHS = {
    **dict.fromkeys(("true", "t", "yes", "y", "on", "1"), True),
    **dict.fromkeys(("false", "f", "no", "n", "off", "0"), False),
}
NUMBERS = {
    point: re.compile(
        rf"[+-]?(?=[{point}]?\d)"
        rf"(\d*|[1-9]\d{{0,2}}(?P<gap>[{group} '])\d{{3}}((?P=gap)\d{{3}})*)"
        rf"([{point}]\d+)?(e[+-]?\d{{1,2}})?",
        re.IGNORECASE | re.ASCII,
    )
    for point, group in (".,", ",.")
}
"""How a number is written, for each decimal mark."""
TYPOGRAPHY = str.maketrans("\u2212\u2019", "-'", "$€£¥")
DATES = ("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")
MAX_DIGITS = 100
SHOWN = 10


class AmbiguousError(Exception):
    """A cell can be read in two ways."""


def is_blank(cell: Json) -> bool:
    if isinstance(cell, float):
        return math.isnan(cell)
    return cell is None or (isinstance(cell, str) and not cell.strip())


def cast_column(cells: dict[int, Json], schema: dict[str, Json], points: bool) -> dict[int, Json]:
    """The cells of one column, by row number. With `points`, 1.234 is taken for a fraction."""
    declared = schema.get("type", ())
    types = {declared} if isinstance(declared, str) else set(declared)
    if types & {"number", "integer"} and "string" not in types:
        return _numbers(cells, points)
    if schema.get("format") == "date":
        return _dates(cells)
    return {row: _cast(cell, types, schema) for row, cell in cells.items()}


def is_needed(name: str, schema: dict[str, Json]) -> bool:
    """A secret may come from elsewhere."""
    return name in schema.get("required", ()) and not schema["properties"][name].get("writeOnly")


def check_cells(
    rows: Mapping[int, dict[str, Json]],
    schema: dict[str, Json],
    source: str,
    titles: Mapping[str, str],
) -> None:
    """Names every cell that does not fit. `titles` are the inputs' names in the table's header."""
    properties = schema.get("properties", {})
    faults: list[tuple[int, str, str]] = []
    for name, accepts in properties.items():
        title = titles.get(name, name)
        values = {number: row[name] for number, row in rows.items() if name in row}
        if accepts.get("writeOnly"):
            values = {number: value for number, value in values.items() if value}
        faults += ((number, title, why) for number, why in _refusals(values, accepts))
        if is_needed(name, schema):
            faults += ((number, title, "it is empty") for number in rows.keys() - values)
    if schema.get("additionalProperties") is False:
        unknown = ((number, name) for number, row in rows.items() for name in row)
        faults += ((*at, "it is no input") for at in unknown if at[1] not in properties)
    if faults:
        lines = [f"\n  row {row}, column {name!r}: {why}" for row, name, why in sorted(faults)]
        more = f"\n  and {len(lines) - SHOWN:,} more" if len(lines) > SHOWN else ""
        raise UsageError(
            f"{source} does not fit the skill's inputs, so nothing was run. Correct these cells:"
            + "".join(lines[:SHOWN])
            + more
        )


def _refusals(values: dict[int, Json], schema: dict[str, Json]) -> Iterator[tuple[int, str]]:
    """The row of each value that the schema refuses, and why. A secret is not quoted."""
    verdicts: dict[str, str | None] = {}
    for row, value in values.items():
        if (key := repr(value)) not in verdicts:
            verdicts[key] = fault(schema, to_jsonable_python(value, fallback=str))
        if why := verdicts[key]:
            yield row, "the secret does not fit" if schema.get("writeOnly") else why


def _cast(cell: Json, types: set[str], schema: dict[str, Json]) -> Json:
    if types == {"string"} and type(cell) in (int, float, Decimal):
        return str(_exact(cell) if isinstance(cell, float) else cell)
    if "boolean" in types and "string" not in types:
        return TRUTHS.get(str(cell).strip().lower(), cell)
    if not isinstance(cell, str) or schema.get("writeOnly"):
        return _without_gaps(cell)
    if types & {"array", "object"}:
        with suppress(ValueError, RecursionError):
            return json.loads(cell)
    text = cell.strip()
    choices = [each for each in schema.get("enum", ()) if str(each).casefold() == text.casefold()]
    return choices[0] if len(choices) == 1 else text


def _without_gaps(cell: Json) -> Json:
    """A frame gives each object the fields of all the others, as nulls."""
    if isinstance(cell, dict):
        return {name: _without_gaps(value) for name, value in cell.items() if value is not None}
    return list(map(_without_gaps, cell)) if isinstance(cell, list) else cell


def _dates(cells: dict[int, Json]) -> dict[int, Json]:
    """A cell such as 01/02/2027 is read in the order that the rest of its column uses."""
    readings = {text: _days(text) for text in set(map(str, cells.values()))}
    orders = {form for found in readings.values() if len(found) == 1 for form in found}
    dates = dict(cells)
    for row, cell in cells.items():
        found = readings[str(cell)]
        days = {day for form, day in found.items() if form in orders} or set(found.values())
        if len(days) > 1:
            raise AmbiguousError(
                f"row {row}: {cell!r} could be {' or '.join(sorted(days))}. Write one of those."
            )
        dates[row] = days.pop() if days else cell
    return dates


def _days(cell: str) -> dict[str, str]:
    """The date that a cell means, for each form under which it is one."""
    text = " ".join(re.split(r"[\s,./-]+", re.sub(r"[ T]00:00(:00)?$", "", cell.strip())))
    days = {}
    for form in DATES:
        with suppress(ValueError):
            days[form] = datetime.strptime(text, form).date().isoformat()
    return days


def _numbers(cells: dict[int, Json], points: bool) -> dict[int, Json]:
    """A cell such as 1,234 is read by the decimal mark that the rest of its column uses."""
    readings = {row: _readings(cell) for row, cell in cells.items() if isinstance(cell, str)}
    marks = {mark for found in readings.values() if len(found) == 1 for mark in found}
    numbers = {
        row: _exact(cell) if isinstance(cell, float | Decimal) else cell
        for row, cell in cells.items()
    }
    for row, found in readings.items():
        if len(set(found.values())) == 1:
            numbers[row] = next(iter(found.values()))
        elif found and len(marks) == 1 and not (points and marks == {","} and "." in cells[row]):
            numbers[row] = found[next(iter(marks))]
        elif found and points and not marks and "." in cells[row]:
            numbers[row] = found["."]
        elif found:
            small, large = sorted(found.values(), key=abs)
            raise AmbiguousError(
                f"row {row}: {cells[row]!r} could be {small} or {large}. "
                f"Write {small:.4f} or {large}."
            )
    return numbers


def _readings(cell: str) -> dict[str, float]:
    """The number that a cell means, for each decimal mark under which it is one."""
    text = unicodedata.normalize("NFKC", cell).translate(TYPOGRAPHY).strip()
    return {
        point: _exact(Decimal(re.sub(rf"[^\deE+\-{point}]", "", text).replace(point, ".")))
        for point, pattern in NUMBERS.items()
        if len(text) <= MAX_DIGITS and pattern.fullmatch(text)
    }


def _exact(number: float | Decimal) -> float:
    return int(number) if math.isfinite(number) and number == int(number) else float(number)
