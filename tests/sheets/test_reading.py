"""A file as people save it reads as the clean file does."""

import csv
import gzip
import io
import zipfile
from datetime import date

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eigenscout.errors import InputError
from eigenscout.sheets.limits import LIMITS
from eigenscout.sheets.numbers import NumberReader
from eigenscout.sheets.reading import parse_sheet, read_sheet
from eigenscout.sheets.settings import Notation
from eigenscout.sheets.sheet import AmbiguityError, letters

ROWS = [
    ["Player", "Team", "Runs", "Ave"],
    ["Zoë Müller", "Ashmere", "759", "54.21"],
    ["O'Neil, K", "Dunlow", "717", ""],
    ["NA", "Dunlow", "57", "4.75"],
    ["José Peña", "Ashmere", "88", "8.8"],
]


def written(rows=ROWS, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return text.getvalue()


def workbook(**tabs):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in tabs.items():
        tab = book.create_sheet(name)
        for row in rows:
            tab.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


def parquet(table):
    pq.write_table(table, content := io.BytesIO())
    return content.getvalue()


def parsed(content, **options):
    return parse_sheet(content.encode() if isinstance(content, str) else content, "file", **options)


def rows_of(sheet):
    columns = [[column.name, *column.texts] for column in sheet.columns]
    return [list(row) for row in zip(*columns, strict=True)]


CLEAN = written()
TYPED = [ROWS[0], *([name, team, int(runs), float(ave) if ave else None] for name, team, runs, ave in ROWS[1:])]
FORMS = {
    "clean": CLEAN,
    "semicolons": written(delimiter=";"),
    "tabs": written(delimiter="\t"),
    "pipes": written(delimiter="|"),
    "all quoted": written(quoting=csv.QUOTE_ALL),
    "padding": written([[f"  {cell} " for cell in row] for row in ROWS], delimiter=";"),
    "space before a quote": CLEAN.replace('\n"', '\n "'),
    "CR LF": written(lineterminator="\r\n"),
    "CR": written(lineterminator="\r"),
    "CR CR LF": written(lineterminator="\r\r\n"),
    "no last line end": CLEAN.rstrip(),
    "UTF-8 with a mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": written(delimiter="\t").encode("utf-16"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "decomposed accents": CLEAN.replace("ë", "e\u0308"),
    "no-break spaces": CLEAN.replace(" ", "\u00a0").replace("759", "759\u00a0"),
    "titles": "Batting, 2025\nSource: the scorer\n\n" + CLEAN,
    "padded titles": "Batting,,,\n,,,\nSeason,2025,,\n" + CLEAN,
    "titles with another delimiter": "Batting, all clubs, 2025\n" + written(delimiter=";"),
    "sep line": "sep=;\n" + written(delimiter=";"),
    "grouped header": ",,Batting,Batting\n" + CLEAN,
    "empty rows": written([[], *ROWS[:2], [], ["", "", "", ""], *ROWS[2:], []]),
    "empty columns": written([["", row[0], "", *row[1:], ""] for row in ROWS]),
    "trimmed empty cells": CLEAN.replace("717,", "717"),
    "totals row": CLEAN + "Total,,1621,\n",
    "totals row on top": written([ROWS[0], ["Grand Total:", "", "1621", ""], *ROWS[1:]]),
    "repeated header": written([*ROWS[:3], ROWS[0], *ROWS[3:]]),
    "footnotes": CLEAN + "\nCompiled by the scorer\n* not out\n",
    "gzip": gzip.compress(CLEAN.encode()),
    "web page": pd.DataFrame(ROWS[1:], columns=ROWS[0]).to_html(index=False),
    "xlsx": workbook(Batting=TYPED),
    "xlsx with a cover and titles": workbook(
        Cover=[["Read me"], ["Batting"]], Batting=[["Batting"], [], *([None, *row] for row in TYPED)]
    ),
    "parquet": parquet(pa.table({name: list(cells) for name, *cells in zip(*TYPED, strict=True)})),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_reads_as_the_clean_file(form):
    assert rows_of(parsed(FORMS[form])) == ROWS


NAMES = st.text("abcdeéü '-.,;\"", min_size=1, max_size=12).map(lambda name: f"P{name}x")


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(NAMES, st.integers(0, 999), st.integers(0, 9999)), min_size=3, max_size=8),
    st.sampled_from([",", ";", "\t"]),
    st.sampled_from([".", ","]),
    st.sampled_from(["", "Batting, 2025\n\n"]),
)
def test_whatever_is_written_is_read_back(players, delimiter, mark, title):
    rows = [["Player", "Runs", "Ave"], *([name, str(runs), f"{n // 100}{mark}{n % 100}"] for name, runs, n in players)]
    assert rows_of(parsed(title + written(rows, delimiter=delimiter))) == rows


def test_rows_keep_the_numbers_that_a_spreadsheet_shows():
    rows = [["Title"], [], *ROWS[:3], [], ROWS[3], ["Total", "", "9", ""]]
    for content in (written(rows), workbook(Tab=rows)):
        sheet = parsed(content)
        assert sheet.rows == [4, 5, 7]
        assert [finding.detail for finding in sheet.skipped] == ["Row 8 is a totals row."]


def test_titles_above_a_very_wide_table():
    header = ["Player", *(f"statistic {n}" for n in range(600))]
    rows = [header, *([name, *[f"{n},5"] * 600] for n, name in enumerate("ABC"))]
    assert rows_of(parsed("Tracking data, 2025\n\n" + written(rows, delimiter=";"))) == rows


def test_numbers_may_be_headers():
    sheet = parsed(workbook(Tab=[["Most runs"], ["Player", "Runs", 100, 50, 0], ["A", "175*", 1, 2, 3]]))
    assert [column.name for column in sheet.columns] == ["Player", "Runs", "100", "50", "0"]


def test_a_column_without_a_header_does_not_cost_the_first_row():
    assert rows_of(parsed("Player,,Runs\nA,1,2\nB,3,4\n")) == [["Player", "", "Runs"], ["A", "1", "2"], ["B", "3", "4"]]


def test_row_names_as_r_writes_them():
    assert rows_of(parsed("x\ty\nA\t1\t2\nB\t3\t4\n")) == [["", "x", "y"], ["A", "1", "2"], ["B", "3", "4"]]


def test_expected_names_find_the_header_of_a_single_column():
    assert rows_of(parsed("Our shortlist\nPlayer\nA Rao\nB Cole\n", expected=["player"])) == [
        ["Player"],
        ["A Rao"],
        ["B Cole"],
    ]


def test_a_word_for_totals_on_most_rows_is_data():
    assert len(parsed("Split,Player,Runs\nOverall,A,1\nOverall,B,2\n").rows) == 2


def test_a_last_player_with_empty_cells_is_no_footnote():
    assert parsed(CLEAN + "Li Wei,,,\n").column("player").texts[-1] == "Li Wei"


def test_columns_are_found_whatever_their_case():
    sheet = parsed("Player Name,NO,No,Runs,runs_\nA,1,2,3,4\n")
    assert sheet.column("PLAYER_NAME").texts == ["A"]
    assert (sheet.column("NO").texts, sheet.column("No").texts) == (["1"], ["2"])
    assert sheet.find("nobody") is None
    with pytest.raises(InputError, match="columns D and E are each called 'RUNS'"):
        sheet.column("RUNS")
    with pytest.raises(InputError, match="Did you mean 'Player Name'"):
        sheet.column("playr name")


def test_column_letters():
    assert [letters(position) for position in (0, 25, 26, 701, 16383)] == ["A", "Z", "AA", "ZZ", "XFD"]


def test_workbooks_keep_their_types():
    sheet = parsed(workbook(Tab=[["Player", "Born", "Ave"], ["A", date(1999, 3, 4), 1.234]]))
    assert rows_of(sheet)[1] == ["A", "1999-03-04", "1.234"]
    assert NumberReader(sheet, Notation(decimal=",")).read(sheet.column("Ave")).values.tolist() == [1.234]


def test_several_worksheets_need_a_choice():
    content = workbook(Batting=ROWS, Bowling=[["Player", "Wickets"], ["A", 3]])
    with pytest.raises(AmbiguityError, match=r"'Batting', 'Bowling'.*--worksheet"):
        parsed(content)
    assert parsed(content, worksheet="bowling").column("wickets").texts == ["3"]
    with pytest.raises(InputError, match="Choose from: Batting, Bowling"):
        parsed(content, worksheet="Fielding")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"\n \n,,\n", "is empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "is not a table"),
        (FORMS["xlsx"][:900], "not a workbook"),
        (FORMS["parquet"][:-20], "not a whole parquet file"),
        (b"Player,Runs,Ave\nA,12,3.5\nB,1,234,4.5\nC,7,2.5\n", "row 3: 4 cells under a header of 3"),
        (b'Player,Runs,Ave\nA,1,2\n"B,3,4\nC,5,6\nD",7,8\nE,9,1\n', "row 3: a quotation mark is not closed"),
        (b"Player,Runs,Ave\nA,12,3.5\nB,34,4.5\nC,7", "row 4: the file ends in the middle"),
    ],
    ids=[
        "nothing",
        "blank",
        "picture",
        "cut-off xlsx",
        "cut-off parquet",
        "unquoted comma",
        "open quote",
        "cut-off CSV",
    ],
)
def test_a_broken_file_is_refused_by_name(content, message):
    with pytest.raises(InputError, match=f"file.*{message}"):
        parsed(content)


@pytest.mark.parametrize("form", ["clean", "CR", "xlsx", "parquet"])
@pytest.mark.parametrize("limit", ["rows", "columns", "cells"])
def test_limits(form, limit, monkeypatch):
    monkeypatch.setattr(LIMITS, limit, 3)
    with pytest.raises(InputError, match=f"{limit}, and the limit is 3"):
        parsed(FORMS[form])


def test_a_stray_cell_far_away_is_refused_before_the_worksheet_is_loaded():
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD900000"] = "Player", "x"
    book.save(content := io.BytesIO())
    with pytest.raises(InputError, match="reaches cell XFD900000"):
        parsed(content.getvalue())


def test_a_workbook_that_unpacks_too_far_is_refused(monkeypatch):
    unpacked = sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(FORMS["xlsx"])).infolist())
    monkeypatch.setattr(LIMITS, "workbook_bytes", unpacked - 1)
    with pytest.raises(InputError, match="unpacks to over"):
        parsed(FORMS["xlsx"])
    monkeypatch.setattr(LIMITS, "bytes", 50)
    with pytest.raises(InputError, match="unpacks to over"):
        parsed(FORMS["gzip"])


def test_a_file_past_the_size_limit_is_not_read(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(LIMITS.bytes + 1)
    with pytest.raises(InputError, match="larger than the limit"):
        read_sheet(str(tmp_path / "huge.csv"))
