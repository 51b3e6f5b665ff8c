"""The sheets of an Excel workbook, as the text that their cells show."""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import TypeAlias
from xml.etree import ElementTree

import fastexcel
import polars as pl

from skilllab.core.errors import UsageError

Grid: TypeAlias = list[list[str | None]]

PADDED = re.compile(r"0[0 -]*0")
"""A number format that shows leading zeros, as for a postcode."""
MIDNIGHT = r"^(\d{4}-\d\d-\d\d) 00:00:00$"


def sheets(path: Path, limit: int) -> dict[str, Grid]:
    """Each sheet that shows and is not empty, from its cell A1."""
    try:
        padded = list(_padded_cells(path, limit)) if zipfile.is_zipfile(path) else []
        book = fastexcel.read_excel(path)
        loaded = (
            book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
            for name in book.sheet_names
        )
        grids = {each.name: _grid(each) for each in loaded if each.visible == "visible"}
    except (fastexcel.FastExcelError, zipfile.BadZipFile, ElementTree.ParseError, KeyError):
        raise UsageError(
            f"{path} is not a workbook that can be read. It may be cut off, have a password, or be "
            "text under another name. Save it again as .xlsx or as CSV."
        ) from None
    for sheet, row, column, pattern in padded:
        if sheet in grids and (digits := grids[sheet][row][column] or "").isdecimal():
            grids[sheet][row][column] = _formatted(digits, pattern)
    return {name: grid for name, grid in grids.items() if grid}


def _grid(sheet: fastexcel.ExcelSheet) -> Grid:
    frame = sheet.to_polars().select(pl.all().str.replace(MIDNIGHT, "$1"))
    margin = [None] * min((column.absolute_index for column in sheet.selected_columns), default=0)
    return [[*margin, *row] for row in frame.rows()]


def _formatted(digits: str, pattern: str) -> str:
    spare = max(len(digits) - pattern.count("0"), 0)
    rest = digits[spare:].zfill(pattern.count("0"))
    return digits[:spare] + pattern.replace("0", "{}").format(*rest)


def _padded_cells(path: Path, limit: int) -> Iterator[tuple[str, int, int, str]]:
    """The sheet, row, column and format of each number that shows with leading zeros.

    Those zeros are only in the cell's style, which the reader of values does not see.
    """
    with zipfile.ZipFile(path) as book:
        if sum(part.file_size for part in book.infolist()) > limit:
            raise UsageError(f"{path} unpacks to over {limit // 10**6} MB. Dispatch it in parts.")
        if "xl/styles.xml" not in book.namelist():
            return

        def find(part: str, tag: str) -> Iterator[ElementTree.Element]:
            return ElementTree.fromstring(book.read(f"xl/{part}")).iterfind(f".//{{*}}{tag}")

        formats = {
            each.get("numFmtId"): re.sub(r'[\\"]', "", each.get("formatCode", ""))
            for each in find("styles.xml", "numFmts/*")
        }
        styles = {
            str(number): pattern
            for number, style in enumerate(find("styles.xml", "cellXfs/*"))
            if PADDED.fullmatch(pattern := formats.get(style.get("numFmtId"), ""))
        }
        parts = {
            link.get("Id"): link.get("Target", "").removeprefix("/xl/")
            for link in find("_rels/workbook.xml.rels", "Relationship")
        }
        for sheet in find("workbook.xml", "sheet") if styles else ():
            link = next(value for key, value in sheet.items() if key.endswith("}id"))
            for cell in find(parts[link], "c"):
                place = re.fullmatch(r"([A-Z]+)(\d+)", cell.get("r", ""))
                is_number = cell.get("t", "n") == "n" and cell.findtext("{*}v")
                if place and is_number and (pattern := styles.get(cell.get("s", ""), "")):
                    letters = reversed(place[1])
                    column = sum((ord(sign) - 64) * 26**at for at, sign in enumerate(letters))
                    yield sheet.get("name", ""), int(place[2]) - 1, column - 1, pattern
