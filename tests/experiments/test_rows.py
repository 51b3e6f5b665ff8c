import json
from datetime import date
from pathlib import Path

import polars as pl
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from skilllab.core.errors import UsageError
from skilllab.experiments.rows import read_rows
from skilllab.experiments.tables import write_table

SCHEMA = {
    "properties": {
        "zip": {"type": "string"},
        "unit_price": {"type": "number"},
        "gift": {"type": "boolean"},
        "tags": {"type": "array"},
        "pin": {"type": "string", "writeOnly": True},
    },
    "required": ["zip", "unit_price", "pin"],
}
ROWS = [
    {"zip": "00501", "unit_price": 1204.5, "gift": True},
    {"zip": "10001", "unit_price": 20, "gift": False},
]


def read(folder, text, name="rows.csv"):
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_rows(folder / name, SCHEMA)


@pytest.mark.parametrize(
    "text",
    [
        "zip,unit_price,gift\n00501,1204.5,true\n10001,20,false",
        "\ufeffZIP;Unit Price;Gift\r\n00501;1.204,50;Yes\r\n10001;20;no\r\n;;\r\n",
        'Orders, week 12\n\nzip, unit price,gift,note\n00501,"$1,204.50",1,"a\nb"\n\n10001 , 20,0,',
        "sep=\t\nzip\tunit_price\tgift\n00501\t1 204,5\tY\nzip\tunit_price\tgift\n10001\t2e1\tN\n",
        ',"zip","unit_price","gift",\r0,00501,1204.5,TRUE,\r1,10001,20.00,FALSE,\r',
    ],
)
def test_a_table_as_people_save_it_gives_the_same_rows(tmp_path, text):
    assert read(tmp_path, text) == ROWS


def test_frames_parquet_and_json_lines_give_the_same_rows(tmp_path):
    frame = pl.DataFrame(ROWS)
    frame.write_parquet(tmp_path / "rows[1].parquet")
    frame.write_ndjson(tmp_path / "rows.jsonl")
    for rows in (frame, frame.lazy(), *map(str, tmp_path.iterdir()), iter(ROWS)):
        assert read_rows(rows, SCHEMA) == ROWS


def test_every_cell_that_does_not_fit_is_named_by_row_and_column(tmp_path):
    with pytest.raises(UsageError) as caught:
        read(tmp_path, "Orders\nZip,Unit price,gift\n1,cheap,maybe\n\n2,,no\n3,4,yes\n")
    assert str(caught.value).splitlines()[1:] == [
        "  row 3, column 'Unit price': \"cheap\" is not of type 'number'",
        "  row 3, column 'gift': \"maybe\" is not of type 'boolean'",
        "  row 5, column 'Unit price': it is empty",
    ]
    with pytest.raises(UsageError, match="row 3, column 'unit_price'"):
        read(tmp_path, '{"zip": "1", "unit_price": 2}\n\n{"zip": "2"}', "rows.jsonl")


def workbook(path, **sheets):
    """A cell is a value, or a value with its number format."""
    with xlsxwriter.Workbook(path) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for down, row in enumerate(rows):
                for across, cell in enumerate(row):
                    value, style = cell if isinstance(cell, tuple) else (cell, "General")
                    sheet.write(down, across, value, book.add_format({"num_format": style}))
    return path


@pytest.mark.parametrize("first", ["00501", (501, "00000")])
def test_a_workbook_gives_the_rows_that_it_shows(tmp_path, first):
    orders = [
        [],
        [None, "Orders"],
        [None, "ZIP", "Unit Price", "Gift"],
        [None, first, (1204.5, "$#,##0.00"), True],
        [],
        [None, 10001, "20", "no"],
    ]
    path = workbook(tmp_path / "rows.xlsx", Notes=[["Read me"]], Orders=orders, Empty=[])
    assert read_rows(path, SCHEMA) == ROWS
    orders[5][2] = "soon"
    with pytest.raises(UsageError, match=r"(?s)sheet 'Orders'.*row 6, column 'Unit Price'"):
        read_rows(workbook(path, Orders=orders), SCHEMA)
    with pytest.raises(UsageError, match="several sheets: 'May', 'June'"):
        read_rows(workbook(path, May=orders, June=orders), SCHEMA)
    with pytest.raises(UsageError, match="cut off"):
        read(tmp_path, path.read_bytes()[:-200], "cut.xlsx")


def test_dates_and_choices_arrive_as_the_skill_spells_them(tmp_path):
    schema = {
        "properties": {"day": {"type": "string", "format": "date"}, "size": {"enum": ["Large"]}}
    }
    rows = [["day", "size"], [(date(2027, 1, 2), "dd/mm/yyyy"), "LARGE"]]
    path = workbook(tmp_path / "rows.xlsx", Days=rows)
    assert read_rows(path, schema) == [{"day": "2027-01-02", "size": "Large"}]
    (path := tmp_path / "rows.csv").write_text("day\n1/2/2027\n31.12.2027\n2 Mar 2027\n")
    days = [row["day"] for row in read_rows(path, schema)]
    assert days == ["2027-02-01", "2027-12-31", "2027-03-02"]
    path.write_text("day\n1/2/2027\n2027-12-31\n")
    with pytest.raises(UsageError, match="row 2: '1/2/2027' could be 2027-01-02 or 2027-02-01"):
        read_rows(path, schema)


def test_text_stays_text_in_a_saved_csv(tmp_path):
    texts = ["=1+1", " @SUM(A1)", "-2+3", "a;+b", "plain - text"]
    frame = pl.DataFrame({"=name": texts, "n": [-1] * 5, "output": [{"a": "=b"}] * 5})
    saved = pl.read_csv(write_table(frame, tmp_path / "results.csv"))
    assert saved["'=name"].to_list() == ["'=1+1", "' @SUM(A1)", "'-2+3", "a;'+b", "plain - text"]
    assert saved.row(0)[1:] == (-1, '{"a": "=b"}')
    assert pl.read_parquet(write_table(frame, tmp_path / "results.parquet")).equals(frame)


def test_cells_are_cast_to_the_types_of_the_inputs(tmp_path):
    assert read(tmp_path, 'zip,unit_price,tags,pin\n1,2,"[""a""]", 01\n') == [
        {"zip": "1", "unit_price": 2, "tags": ["a"], "pin": " 01"}
    ]
    tags = [{"a": 1}, {"b": 2}]
    (tmp_path / "rows.jsonl").write_text(json.dumps({"zip": 1.0, "unit_price": "3", "tags": tags}))
    assert read_rows(tmp_path / "rows.jsonl", SCHEMA) == [
        {"zip": "1", "unit_price": 3, "tags": tags}
    ]


@pytest.mark.parametrize(("other", "meaning"), [("2,5", 1.234), ("2.5", 1234)])
def test_a_column_settles_its_own_decimal_mark(tmp_path, other, meaning):
    assert read(tmp_path, f"zip;unit_price\na;1,234\nb;{other}")[0]["unit_price"] == meaning


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("zip;unit_price\na;2\nb;1,234", r"'unit_price', row 3: '1,234' could be 1.234 or 1234"),
        ("zip,unit_price\na,12,50", "row 2, has more cells"),
        ("zip,cost\na,1", "no column for the input 'unit_price'"),
        ("zip,unit_price,gifts\na,1,yes", "no column for the input 'gift'"),
        ("zip,zip,unit_price\na,b,1", "2 columns for 'zip'"),
        ('zip,unit_price\n"a,1\nb,2\n', "not closed"),
        ("zip,unit_price\ncafé,1".encode("cp1252"), "UTF-8"),
        ("", "is empty"),
        ("zip,unit_price\na,1\nb,2\nTotal,3\n\n", "row of totals"),
    ],
)
def test_a_table_that_could_be_misread_is_refused_with_the_cause(tmp_path, text, cause):
    with pytest.raises(UsageError, match=cause):
        read(tmp_path, text)


def test_a_refusal_does_not_quote_a_line_of_data(tmp_path):
    with pytest.raises(UsageError) as caught:
        read(tmp_path, "00501,3,hunter2\n")
    assert "hunter2" not in str(caught.value).replace(str(tmp_path), "")


@pytest.mark.parametrize("rows", [{"zip": "1"}, 3, ["a"], "absent.csv", Path(__file__)])
def test_what_is_not_rows_is_refused(rows):
    with pytest.raises(UsageError):
        read_rows(rows, SCHEMA)


def test_lines_may_spell_a_key_in_several_ways(tmp_path):
    (path := tmp_path / "rows.jsonl").write_text('{"gift": true}\n{"Gift": "no"}\n')
    schema = {"properties": {"gift": {"type": "boolean"}}}
    assert read_rows(path, schema) == [{"gift": True}, {"gift": False}]


def test_dicts_are_copied_as_json():
    rows = [{"day": date(2027, 1, 2), "file": Path("a.txt"), "tags": ("x",)}]
    assert read_rows(rows, {}) == [{"day": "2027-01-02", "file": "a.txt", "tags": ["x"]}]


def test_every_dict_is_checked_before_any_is_given_out():
    properties = {"n": {"type": "number"}, "pin": {"type": "string", "writeOnly": True}}
    schema = {"properties": properties, "required": ["n", "pin"], "additionalProperties": False}
    good = [{"n": 1}, {"n": 2, "pin": None}]
    assert read_rows(good, schema) == good
    with pytest.raises(UsageError) as caught:
        read_rows([*good, {"n": "3", "pin": 7391}, {"m": 4}], schema)
    assert [line.strip() for line in str(caught.value).splitlines()[1:]] == [
        "row 2, column 'n': \"3\" is not of type 'number'",
        "row 2, column 'pin': the secret does not fit",
        "row 3, column 'm': it is no input",
        "row 3, column 'n': it is empty",
    ]


WORDS = st.text('ab0 ,;"|\té\n', min_size=1).filter(lambda text: text == text.strip())
PRICES = st.integers(-(10**7), 10**7).map(lambda thousandths: thousandths / 1000)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.fixed_dictionaries({"zip": WORDS, "unit_price": PRICES}), min_size=1))
def test_any_table_that_polars_writes_is_read_back(tmp_path_factory, rows):
    assert read(tmp_path_factory.getbasetemp(), pl.DataFrame(rows).write_csv()) == rows
