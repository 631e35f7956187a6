import pytest

from fabricops.common import tables
from fabricops.common.errors import InputError
from fabricops.common.spreadsheet import original_text, write_csv
from fabricops.common.tables import read_tables
from tests.topology.core.formats.samples import workbook


@pytest.mark.parametrize(
    "content",
    [
        'name,rate,note\né,"1,5",\n'.encode(),
        "sep=;\r\nHall A, first floor\r\n;;\r\nname;rate;note\r\né;1,5\r\n".encode("windows-1252"),
        "name\trate\tnote\né\t1,5\t\nname\trate\tnote\n".encode("utf-16"),
        "name | rate | note\ré | 1,5 |\r".encode("utf-8-sig"),
        workbook({"sheet": [["Hall A"], [], ["name", "rate", "note"], [" é", "1,5"]]}),
    ],
    ids=["commas", "semicolons", "tabs", "bars", "xlsx"],
)
def test_a_table_as_people_save_it(content):
    [table] = read_tables(content, "file")
    assert (table.header, [row.cells for row in table.rows]) == (
        ["name", "rate", "note"],
        [["é", "1,5", ""]],
    )


def test_number_cells_are_shown_as_formatted_and_lose_no_digits():
    content = workbook(
        {"sheet": [list("abcd"), [3.1, 7, 2.0, 1.25]]}, {"A2": "0.00", "B2": "000", "D2": "0"}
    )
    assert read_tables(content, "file")[0].rows[0].cells == ["3.10", "007", "2", "1.25"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b",,\n", "is empty"),
        (b'a,b\n1,"2\n3,4\n', "never closed"),
        (b"x," * 300, "256 columns"),
        (b"\xd0\xcf\x11\xe0", "save it as .xlsx"),
        (workbook({"sheet": [["a"]]})[:900], "damaged or truncated"),
    ],
    ids=["empty", "quote", "wide", "xls", "cut"],
)
def test_refusals(content, cause):
    with pytest.raises(InputError, match=f"^file.*{cause}"):
        read_tables(content, "file")


def test_a_workbook_is_not_unzipped_past_the_limit(monkeypatch):
    monkeypatch.setattr(tables, "MAX_UNZIPPED_BYTES", 1000)
    with pytest.raises(InputError, match="unzips to more than"):
        read_tables(workbook({"sheet": [["a"]]}), "file")


@pytest.mark.parametrize(
    "content",
    [b"a,b,c,d\n" + b"1\n" * 30, workbook({"sheet": [["a", *[None] * 200, "b"]]})],
    ids=["csv", "xlsx"],
)
def test_empty_cells_count_towards_the_limit(monkeypatch, content):
    monkeypatch.setattr(tables, "MAX_CELLS", 100)
    with pytest.raises(InputError, match="limit of 100 cells"):
        read_tables(content, "file")


def test_written_text_cannot_be_a_formula_and_numbers_stay_numbers():
    text = write_csv(["=h", "n"], [["@SUM(1)", -1], [" +1", None], ["a;=b", 2.5]])
    assert text.splitlines() == ['\ufeff"\'=h","n"', '"\'@SUM(1)",-1', '"\' +1",""', '"a;=b",2.5']
    assert original_text("'=h") == "=h"
