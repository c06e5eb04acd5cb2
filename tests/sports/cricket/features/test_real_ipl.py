"""The estimates against held-out IPL seasons, and the map that they make."""

import pandas as pd
import pytest

from eigenscout.sports.cricket.features.catalogue import CATALOGUE
from tests.benchmarks.held_out import (
    LAST_TUNED,
    WINDOW_ENDS,
    HeldOut,
    correlation,
    coverage,
    periods,
    read_archives,
    slope,
)
from tests.benchmarks.maps import role_changes, summarize_map
from tests.sports.cricket.features.library import frame


@pytest.fixture(scope="module")
def ipl(real_data):
    return HeldOut(read_archives(real_data, "ipl_json.zip"))


@pytest.mark.parametrize(("figure", "floor"), [("strike_rate", 0.33), ("economy", 0.43), ("dismissal_rate", 0.28)])
def test_values_foretell_next_seasons_scorecard_and_their_errors_are_honest(ipl, figure, floor):
    cases = ipl.cases(figure)
    assert correlation(cases) >= floor
    assert correlation(cases) > correlation(ipl.cases(figure, "raw"))
    assert 0.7 <= slope(cases) <= 1.3
    assert 0.85 <= coverage(cases) <= 0.95


def test_above_par_foretells_next_seasons_runs_above_par(ipl):
    assert correlation(ipl.cases("strike_rate", "above_par")) >= 0.40


@pytest.mark.parametrize(("kind", "floor"), [("batting", 0.2), ("bowling", 0.27)])
def test_impact_foretells_itself_better_than_its_plain_mean(ipl, kind, floor):
    cases = ipl.impacts(kind)
    assert correlation(cases) >= floor
    assert all(correlation(rows) > correlation(rows, "plain") for rows in periods(cases).values())


@pytest.mark.parametrize(("kind", "feature", "worse"), [("batting", "strike_rate", -1), ("bowling", "economy", 1)])
def test_fringe_players_are_expected_to_do_worse_than_regulars(ipl, kind, feature, worse):
    players = frame(ipl.table(kind, 2026), "above_par")
    fringe, regulars = (players[feature][rows] for rows in (players.balls.between(1, 30), players.fitted))
    assert worse * (fringe.mean() - regulars.mean()) > regulars.std() / 2


def test_the_map_shows_roles(ipl):
    maps = pd.DataFrame(summarize_map(ipl.table("batting", year)) for year in range(2010, 2027))
    assert (maps["finishers less anchors"] > 0).all()
    assert maps["finishers"].between(0.1, 0.3).all()
    assert (maps["same role on the map"] >= 0.7).sum() >= len(maps) - 2
    assert maps["same role among neighbours"].mean() >= 0.7


def test_the_bowling_map_shows_roles(ipl):
    maps = pd.DataFrame(summarize_map(ipl.table("bowling", year)) for year in range(2010, 2027))
    assert maps["same role on the map"].mean() >= 0.7
    assert (maps["same role among neighbours"] >= 0.7).all()


def test_the_default_bowling_features_are_the_reliable_ones(ipl):
    features = CATALOGUE["bowling"]
    tables = [ipl.table("bowling", year, features=tuple(features)) for year in WINDOW_ENDS if year <= LAST_TUNED]
    reliable = pd.DataFrame([table.reliability for table in tables]).mean().round(2) >= 0.5
    assert list(reliable) == [feature.default for feature in features.values()]


@pytest.mark.parametrize("kind", ["batting", "bowling"])
def test_an_established_player_changes_role_at_most_three_times_in_a_season(ipl, kind):
    assert 0 < role_changes(ipl, kind, 2025).max() <= 3


def test_well_known_players(ipl):
    batting, bowling = (frame(ipl.table(kind, 2026)).set_index("player") for kind in ("batting", "bowling"))
    assert set(batting.role[["MS Dhoni", "KD Karthik", "TH David", "AD Russell"]]) == {"finisher"}
    assert set(batting.role[["Abhishek Sharma", "TM Head"]]) == {"top-order hitter"}
    assert list(batting.role[["V Kohli", "H Klaasen", "Kuldeep Yadav"]]) == [
        "top-order anchor",
        "middle-order hitter",
        "tail-ender",
    ]
    assert list(bowling.role[["TA Boult", "YS Chahal", "M Pathirana"]]) == [
        "new-ball seamer",
        "middle-overs spinner",
        "death seamer",
    ]
    assert batting.strike_rate["RA Tripathi"] < batting.strike_rate[["TH David", "H Klaasen"]].min()
    assert batting.average["V Kohli"] > batting.average["Shahbaz Ahmed"] + 8
    assert set(bowling.impact.nlargest(2).index) == {"JJ Bumrah", "SP Narine"}
