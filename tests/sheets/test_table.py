"""What is taken for the key and the statistics, and what is said of the rest."""

from math import nan

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from eigenscout.config import parse_config
from eigenscout.errors import ConfigError, InputError, TooLittleDataError
from eigenscout.sheets.sheet import AmbiguityError
from eigenscout.sheets.table import sheet_features
from eigenscout.sports.settings import AnySportSheet


@pytest.fixture
def table_of(tmp_path):
    def read(text, **settings):
        (tmp_path / "sheet.csv").write_text(text, encoding="utf-8")
        return sheet_features("mine", AnySportSheet(sheet=tmp_path / "sheet.csv", **settings))

    return read


def names(table):
    return [feature.name for feature in table.features]


def said(table):
    return "\n".join(finding.detail for finding in table.findings)


def with_column(header, cells):
    return f"{header},Player,Runs\n" + "".join(f"{cell},P{n},{n * n + 7}\n" for n, cell in enumerate(cells))


def test_a_sheet_as_typed_gives_the_clean_numbers(table_of):
    table = table_of(
        "Batting 2025\n\n"
        ";PLAYER;Team;Runs;HS;Dot %;Ave\n"
        "0;NA;Ashmere;1.234;175*;45,2%;DNB\n"
        "1;Cole;Dunlow;9800+;31;50%;20,5\n"
        "2;Rao;;7;-;1,5%;30,5\n"
        ";Total;;11.041;;;\n"
    )
    assert table.players.to_pydict() == {
        "player_id": ["Cole", "NA", "Rao"],
        "player": ["Cole", "NA", "Rao"],
        "fitted": [True] * 3,
        "team": ["Dunlow", "Ashmere", None],
    }
    assert [(one.name, one.unit) for one in table.features] == [("Runs", ""), ("HS", ""), ("Dot %", "%"), ("Ave", "")]
    assert_array_equal(table.raw, [[9800, 31, 50, 20.5], [1234, 175, 45.2, nan], [7, nan, 1.5, 30.5]])
    assert_array_equal(table.value, [[9800, 31, 50, 20.5], [1234, 175, 45.2, 25.5], [7, 103, 1.5, 30.5]])
    assert said(table).splitlines() == [
        "Key: PLAYER",
        "Left out (a row counter): column A",
        "Left out (not numbers): Team",
        "Row 7 is a totals row.",
        "Missing values, each given its column's mean: 2, in HS (1), Ave (1).",
    ]


@pytest.mark.parametrize(
    ("header", "cells", "reason"),
    [
        ("", [0, 1, 2, 3], "a row counter"),
        ("Unnamed: 0", [0, 1, 2, 3, 4, 0, 1, 2], "a row counter"),
        ("", [7, 2, 9, 0], "an unnamed index"),
        ("No", [1, 2, 3, 4], "a row counter"),
        ("Rank", [1, 2, 2, 4], "a row counter"),
        ("Rank", [3, 10, 11, 40], "a row counter"),
        ("Sl.No.", [1, 9, 4, 2], "a row counter"),
        ("#", [1, 2, 3, 4], "a row counter"),
        ("TeamID", [4, 4, 9, 1], "an id"),
        ("Shirt No", [18, 7, 45, 10], "an id"),
        ("Auction Year", [2008, 2011, 2009, 2008], "a year or date"),
        ("Base Price", [50, 20, 20, 75], "a price"),
        ("Best", ["0", "3/24", "0", "1/7", "0", "2/9"], "figures such as 3/24, not numbers"),
        ("Notes", ["", "", "", ""], "empty"),
        ("X", [3, 1, 7, 2], "a row counter"),
        ("X.1", [1, 2, 3, 4], "a row counter"),
        ("team", [1, 14, 7, 14], "a code"),
        ("element_type", [4, 2, 2, 1], "a code"),
        ("Position", [9, 2, 2, 1], "a code"),
        ("Kick-off", ["19:45", "15:00", "12:30", "15:00"], "a time of day or a score"),
    ],
)
def test_columns_that_are_no_statistic(table_of, header, cells, reason):
    table = table_of(with_column(header, cells))
    assert names(table) == ["Runs"]
    assert f"Left out ({reason})" in said(table)


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Wickets", [1, 2, 3, 4]),
        ("X", [0.5, 2, 1, 3]),
        ("Team goals", [1, 14, 7, 14]),
        ("No", [1, 5, 3, 0]),
        ("NO", [0, 2, 5, 9]),
        ("Rank", [4, 1, 3, 2]),
        ("Key Passes", [1, 2, 3, 4]),
        ("SR", [100, 120, 130, 140]),
        ("Runs per season", [1900, 2000, 2100, 2200]),
        ("Balls faced in the season", [90, 20, 21, 22]),
    ],
)
def test_statistics_that_only_look_otherwise(table_of, header, cells):
    assert names(table_of(with_column(header, cells))) == [header, "Runs"]


def test_features_and_exclude_overrule_the_guess(table_of):
    text = "Player,Price,Runs,100,SR\nA,5,1,0,9\nB,7,2,1,x\nC,6,4,3,8\n"
    assert names(table_of(text, features="price, RUNS")) == ["Price", "Runs"]
    assert names(table_of(text, exclude=["SR", 100])) == ["Runs"]
    with pytest.raises(InputError, match=r"no column 'Rns'. Did you mean 'Runs'"):
        table_of(text, features="Rns")


@pytest.mark.parametrize(
    ("text", "ids", "players"),
    [
        ("Team,Player,x\nT,B,1\nU,A,2\n", ["A", "B"], ["A", "B"]),
        ("Club,Who,x\nT,B,1\nT,A,2\n", ["A", "B"], ["A", "B"]),
        ("player_id,Name,x\n7,Rao,1\n5,Rao,2\n", ["5", "7"], ["Rao", "Rao"]),
        ("id,Side,x\n7,T,1\n5,T,2\n", ["5", "7"], ["5", "7"]),
        ("Player,x\n1,5\n2,3\n", ["1", "2"], ["1", "2"]),
        ("First name,Surname,x\nA,Rao,1\nB,Rao,2\n", ["A / Rao", "B / Rao"], ["A Rao", "B Rao"]),
        ("x\n1\n2\n", ["row 2", "row 3"], ["row 2", "row 3"]),
    ],
)
def test_finding_the_key(table_of, text, ids, players):
    table = table_of(text)
    assert (table.players["player_id"].to_pylist(), table.players["player"].to_pylist()) == (ids, players)
    assert names(table) == ["x"]


def test_a_repeated_key_offers_ways_out_that_work(table_of):
    text = "Year,Player,Runs\n2024,Rao,1\n2025,Rao,2\n2025,Cole,3\n"
    with pytest.raises(AmbiguityError, match=r"(?s)'Rao' is in rows 2, 3.*--id \"Player,Year\".*--repeats first"):
        table_of(text)
    ids = {
        way: table_of(text, **{key: way}).players["player_id"].to_pylist()
        for key, way in [("id", "Player,Year"), ("repeats", "first"), ("repeats", "keep")]
    }
    assert ids == {
        "Player,Year": ["Cole / 2025", "Rao / 2024", "Rao / 2025"],
        "first": ["Cole", "Rao"],
        "keep": ["Cole", "Rao", "Rao (row 3)"],
    }
    assert "1 row with the key of an earlier row: row 3 (Rao)" in said(table_of(text, repeats="first"))


def test_one_bad_cell_is_reported_by_row_and_column(table_of):
    text = "Title\nPlayer,Runs,SR\nA,1,9\nB,2O,8\nC,3,6\n"
    with pytest.raises(InputError, match=r"(?s)row 4, column 'Runs': '2O' is not a number.*--missing.*--exclude"):
        table_of(text)
    assert table_of(text, missing="2O").value[:, 0].tolist() == [1, 2, 3]


def test_a_row_without_statistics_is_reported(table_of):
    table = table_of("Player,x,y\nA,1,2\nB,No stats,-\nC,3,5\n")
    assert table.players["player_id"].to_pylist() == ["A", "C"]
    assert "1 row with no statistics: row 3 (B)" in said(table)


@pytest.mark.parametrize("label", ["", "Whole squad"])
def test_a_totals_row_is_known_by_its_sums(table_of, label):
    table = table_of(f"Player,x,y,rate\nA,1,2,.5\nB,3,5,.6\nC,2,2,1\nD,4,8,.5\nE,5,3,1.7\n{label},15,20,.75\n")
    assert len(table.players) == 5
    assert "the sum of the other rows: row 7" in said(table)


def test_a_dash_is_zero_only_among_counts_that_never_show_one(table_of):
    hundreds = ["-"] * 6 + [1] * 5 + [2, 4]
    assert table_of(with_column("100s", hundreds)).raw[:, 0].sum() == 11
    assert "Dashes read as 0" in said(table_of(with_column("100s", hundreds)))
    assert np.isnan(table_of(with_column("100s", hundreds), missing="-").raw[:, 0]).sum() == 6
    assert np.isnan(table_of(with_column("100s", [*hundreds, 0])).raw[:, 0]).sum() == 6
    assert np.isnan(table_of(with_column("100s", ["-", 1, 1, 3])).raw[:, 0]).sum() == 1


def test_a_gap_leaves_a_constant_column_constant(table_of):
    assert set(table_of(with_column("x", [0.1, 0.1, 0.1, ""])).value[:, 0]) == {0.1}


@pytest.mark.parametrize(
    ("text", "error", "message"),
    [
        ("Player,x\nA,1\n", TooLittleDataError, "fewer than two rows"),
        ("Player,Team\nA,T\nB,U\n", InputError, r"no column of statistics. Left out: Team \(not numbers\)"),
        ("Player,x\nA,1\n,2\nC,7\n", InputError, "row 3: statistics with nothing under 'Player'"),
        ("A,1.5,20\nB,2.5,30\nC,3.5,10\n", InputError, "seems to have no header"),
        ("Player,Runs,Runs\nA,1,2\nB,3,4\n", InputError, "columns B and C are each called 'Runs'"),
    ],
)
def test_refusals(table_of, text, error, message):
    with pytest.raises(error, match=message):
        table_of(text)


@pytest.mark.parametrize("header", ["2023,2024,2025", "2023.0,2024.0,2025.0", "-2,-1,0"])
def test_consecutive_numbers_may_head_the_statistics(table_of, header):
    assert names(table_of(f"Player,{header}\nA,1,5,2\nB,4,2,2\n")) == header.split(",")


def test_the_order_of_rows_changes_no_bit(table_of):
    random = np.random.default_rng(1)
    lines = [f"P{n},{random.normal()!r},{'' if n % 7 == 0 else repr(random.normal() * 1e6)}\n" for n in range(60)]
    one, other = (table_of("Player,x,y\n" + "".join(random.permutation(lines))) for _ in range(2))
    assert one.value.tobytes() == other.value.tobytes()


def test_a_parquet_table_from_pandas(tmp_path):
    frame = pd.DataFrame({"player": ["B", "A", "C"], "x": [1.234, nan, 3.0], "n": [3, 1, 2]}, index=[9, 4, 4])
    frame.to_parquet(tmp_path / "table.parquet")
    table = sheet_features("mine", AnySportSheet(sheet=tmp_path / "table.parquet"))
    assert_array_equal(table.raw, [[nan, 1], [1.234, 3], [3, 2]])


def test_a_sheet_model_cannot_be_frozen():
    with pytest.raises(ConfigError, match="cannot be frozen"):
        parse_config({"models": {"mine": {"sheet": "a.csv", "frozen_on": "2025-01-01"}}})


@pytest.mark.parametrize(("cell", "number"), [("−1.5", -1.5), ("€3", 3), ("₹ 500", 500)])
def test_symbols_in_utf_8_without_a_mark(table_of, cell, number):
    table = table_of("Player,PM,PTS\n" + "".join(f"P{n},{cell},{n}\n" for n in range(8)))
    assert_array_equal(table.raw[:, 0], [number] * 8)


@pytest.mark.parametrize(
    "label",
    ["Ashmere Total,", ",League Avg", ",Total général", "Ashmere,8 Players", ",Median", "Total,2", "Average,All teams"],
)
def test_subtotals_are_no_players(table_of, label):
    table = table_of(f"Team,Player,Runs\nAshmere,A,1\nAshmere,B,5\n{label},6\nDunlow,C,4\n")
    assert table.players["player_id"].to_pylist() == ["A", "B", "C"]
    assert "Row 4 is a totals row." in said(table)


@pytest.mark.parametrize(
    "opening",
    [
        "Form,Player,x,y\nAverage,A",
        "Form,Batter,x,y\nAbove average,A",
        "Team,Who,x,y\nTotal Energies,A",
        "Name,Type,x,y\nA,Player",
    ],
)
def test_a_player_is_not_taken_for_totals_or_a_header(table_of, opening):
    assert len(table_of(f"{opening},3,3\nB,B,5,1\nC,C,4,2\n").players) == 3


def test_a_forgotten_header_shifts_nothing(table_of):
    with pytest.raises(InputError, match="4 cells under a header of 3"):
        table_of("Player,Runs,Ave\nKohli,741,61.75,154.7\nGill,426,38.7,147.4\n")


@pytest.mark.parametrize(
    ("above", "expected"),
    [
        (",Totals,,Per 90,\nPlayer,Gls,Ast,Gls,Ast", ["Totals Gls", "Totals Ast", "Per 90 Gls", "Per 90 Ast"]),
        ("Player,Batting,,Bowling,\n,Runs,Ave,Wkts,Econ", ["Runs", "Ave", "Wkts", "Econ"]),
        ("Most runs, IPL, 2024 season, all teams, men\nPlayer,Runs,Ave,Wkts,Econ", ["Runs", "Ave", "Wkts", "Econ"]),
    ],
    ids=["groups", "merged down", "wide title"],
)
def test_headers_of_two_rows(table_of, above, expected):
    assert names(table_of(f"{above}\nA,1,2,3,4\nB,5,7,2,1\nC,9,1,1,8\n")) == expected


@pytest.mark.parametrize(
    ("header", "cells", "is_statistic"),
    [
        ("Unnamed: 0.1", range(8), False),
        ("S/N", range(1, 9), False),
        ("Platz", range(1, 9), False),
        ("No", [1, 3, 4, 7, 9, 12, 15, 16], False),
        ("MLBAMID", [5007, 5000, 6014], False),
        ("Index", [101, 88, 95], True),
        ("Minutes this season", [2161, 2741, 1999], True),
        ("Passes Key", [4, 9, 2], True),
    ],
)
def test_more_counters_and_their_look_alikes(table_of, header, cells, is_statistic):
    assert (header in names(table_of(with_column(header, cells)))) is is_statistic
    assert len(names(table_of(with_column(header, cells)))) == 1 + is_statistic


def test_true_and_false_count_once_they_are_named(table_of):
    table = table_of(with_column("Keeper", ["TRUE", "false", ""]), features=["Keeper", "Runs"])
    assert_array_equal(table.raw[:, 0], [1, 0, nan])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("<html><table>", "a web page with no table"),
        ('{"a": 1}', "XML or JSON"),
        ("Player Runs\nA 1\nB 2\n", "only one column"),
    ],
)
def test_what_is_no_table_is_named(table_of, text, message):
    with pytest.raises(InputError, match=message):
        table_of(text)
