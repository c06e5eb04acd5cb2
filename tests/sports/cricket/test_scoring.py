"""The scoring rules, on a match short enough to score by eye."""

import copy
import json
from dataclasses import replace

import pytest

from eigenscout.sports.cricket.reading import read_matches
from eigenscout.sports.cricket.scoring import score_again

BATTERS, BOWLERS = ["Ada", "Bea", "Cat", "Dot", "Eve", "Sam"], ["Pip", "Quin", "Sam"]


def ball(batter, other, runs=0, bowler="Pip", out=None, non_boundary=False, **extras):
    total = {"batter": runs, "extras": sum(extras.values()), "total": runs + sum(extras.values())}
    delivery = {"batter": batter, "non_striker": other, "bowler": bowler, "runs": total}
    if non_boundary:
        total["non_boundary"] = True
    if extras:
        delivery["extras"] = extras
    if out:
        delivery["wickets"] = [{"player_out": player, "kind": kind} for player, kind in out]
    return delivery


FIRST_OVER = [
    ball("Ada", "Bea", 4),
    ball("Ada", "Bea", 4, non_boundary=True),
    ball("Ada", "Bea", wides=5),
    ball("Ada", "Bea", 6, noballs=1),
    ball("Ada", "Bea", noballs=1, legbyes=2),
    ball("Ada", "Bea", byes=4),
    ball("Ada", "Bea", penalty=5, legbyes=0),
    ball("Ada", "Bea", 1, out=[("Bea", "run out")]),
    ball("Cat", "Ada", wides=1, out=[("Cat", "stumped"), ("Dot", "timed out")]),
    ball("Eve", "Ada", out=[("Eve", "retired hurt")], bowler="Quin"),
]
MATCH = {
    "meta": {"data_version": "1.1.0", "revision": 2},
    "info": {
        "dates": ["2020-12-31", "2021-01-01"],
        "gender": "female",
        "match_type": "IT20",
        "season": 2020,
        "teams": ["Owls", "Foxes"],
        "players": {"Owls": BATTERS, "Foxes": BOWLERS},
        "registry": {"people": {name: name.lower() for name in BATTERS + BOWLERS}},
    },
    "innings": [
        {"team": "Owls", "overs": [{"over": 0, "deliveries": FIRST_OVER}]},
        {"team": "Foxes", "forfeited": True},
        {"team": "Owls", "super_over": True, "overs": [{"over": 0, "deliveries": [ball("Ada", "Bea", 6)]}]},
    ],
}


def read(match=MATCH, name="77.json", encoding="utf-8"):
    return read_matches([(name, json.dumps(match).encode(encoding))])


def cards(*columns):
    rows = read().tables["cards"].to_pylist()
    return {row["player"]: tuple(row[column] for column in columns) for row in rows if row[columns[0]]}


def test_batting():
    assert cards("innings", "dismissals", "runs", "balls", "fours", "sixes", "dots") == {
        "Ada": (1, 0, 15, 7, 1, 1, 3),
        "Bea": (1, 1, 0, 0, 0, 0, 0),
        "Cat": (1, 1, 0, 0, 0, 0, 0),
        "Dot": (1, 1, 0, 0, 0, 0, 0),
        "Eve": (1, 0, 0, 1, 0, 0, 1),
    }


def test_bowling():
    columns = ("bowling_innings", "bowling_balls", "bowling_runs", "bowling_wickets", "bowling_dots")
    assert cards(*columns) == {"Pip": (1, 5, 23, 1, 2), "Quin": (1, 1, 0, 0, 1)}


def test_what_is_known_of_the_match():
    [match] = read().matches
    assert (match.id, match.revision, match.season, match.format) == ("77", 2, "2020", "T20")
    assert (str(match.first_day), str(match.day)) == ("2020-12-31", "2021-01-01")
    hundred = copy.deepcopy(MATCH)
    hundred["info"]["balls_per_over"] = 5
    assert read(hundred).matches[0].format == "Hundred"


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("77.json", "utf-8-sig"),
        ("77.json", "utf-16"),
        ("a/b/77.JSON", "utf-8"),
        ("77 (1).json", "utf-8"),
        ("77 - Copy.json", "utf-8"),
        ("Copy of 77.json", "utf-8"),
        ("077.json", "utf-8"),
    ],
)
def test_how_a_file_is_saved_makes_no_difference(name, encoding):
    assert read(MATCH, name, encoding).matches[0].digest == read().matches[0].digest


def test_a_newer_minor_version_is_the_same_match():
    newer = copy.deepcopy(MATCH)
    newer["meta"]["data_version"] = "1.3.0"
    newer["info"]["registry"]["venues"] = {"The Oval": "0a"}
    for delivery in newer["innings"][0]["overs"][0]["deliveries"]:
        delivery["actual_delivery"] = "0.1"
    assert read(newer).matches[0].digest == read().matches[0].digest


def test_a_new_major_version_asks_for_an_upgrade():
    [rejection] = read(MATCH | {"meta": {"data_version": "2.0.0"}}).rejections
    assert "upgrade eigenscout" in rejection.detail


def test_fielders_and_super_overs_are_kept():
    match = copy.deepcopy(MATCH)
    run_out, stumping = (match["innings"][0]["overs"][0]["deliveries"][at]["wickets"][0] for at in (7, 8))
    run_out["fielders"], stumping["fielders"] = (
        [{"name": "Zed", "substitute": True}, {"name": "Pip"}],
        [{"name": "Sam"}],
    )
    tables = read(match).tables
    # Both sides have a Sam, and the Foxes' is the ninth card.
    assert tables["wickets"]["fielder"].to_pylist() == [-1, 8, -1, -1]
    assert tables["wickets"]["fielders"].to_pylist() == ["Zed | Pip", "Sam", "", ""]
    assert tables["super_over_deliveries"]["batter_runs"].to_pylist() == [6]


def test_scorecards_follow_from_the_stored_facts_alone():
    fresh = read()
    cards = fresh.tables["cards"]
    spoilt = cards.set_column(cards.column_names.index("runs"), "runs", cards["balls"])
    again = score_again(replace(fresh, tables=fresh.tables | {"cards": spoilt}))
    assert (again.tables, again.matches) == (fresh.tables, fresh.matches)
