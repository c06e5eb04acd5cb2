"""The estimates against simulated truth, and against held-out IPL seasons."""

import copy

import numpy as np
import pandas as pd
import pytest

from eigenscout.simulation import simulate_league, simulate_weaker_league
from eigenscout.sports.cricket.features.leagues import LINK_BALLS, league_ease
from tests.benchmarks.accuracy import MEASURES, HeldOut, by_period, read_archives
from tests.sports.cricket.features.library import UNTOUCHED, Library, frame
from tests.sports.cricket.features.truth import Trial

KINDS = ("batting", "bowling")


@pytest.fixture(scope="module")
def trials():
    return [Trial(seed, replay_rounds=12) for seed in range(3)]


@pytest.fixture(scope="module")
def two_leagues():
    first = simulate_league()
    return first, simulate_weaker_league(first, strength=0.75)


@pytest.fixture(scope="module")
def ipl(real_data):
    return read_archives(real_data, "ipl_json.zip")


@pytest.mark.parametrize("kind", KINDS)
def test_ninety_percent_intervals_hold_the_true_score(trials, kind):
    scores = pd.concat(trial.coverage(kind) for trial in trials)
    assert 0.85 <= scores.holds[scores.fitted].mean() <= 0.95
    assert 0.85 <= scores.holds.mean() <= 0.95


@pytest.mark.parametrize("kind", KINDS)
def test_regulars_get_their_true_role(trials, kind):
    assert np.concatenate([trial.roles_right(kind) for trial in trials]).mean() >= 0.9


@pytest.mark.parametrize(("kind", "feature"), [("batting", "strike_rate"), ("bowling", "economy")])
def test_shrinking_and_adjusting_each_bring_values_nearer_the_truth(trials, kind, feature):
    truth = trials[0].true_values(kind)[feature]
    steps = (UNTOUCHED, {"shrink": False}, {})
    plain, adjusted, shrunk = ((frame(trials[0].played.table(kind, **s))[feature] - truth).abs().mean() for s in steps)
    assert plain > adjusted > shrunk


def test_recency_weights_each_year_by_three_quarters_of_the_next(league):
    library = Library.simulated(league)
    last_day = {match.day.year: match.day for match in library.matches}
    old, new = (frame(library.table(day=day, years=1, **UNTOUCHED)).query("balls > 0") for day in last_day.values())
    expected = (0.75 * old.balls * old.strike_rate + new.balls * new.strike_rate) / (0.75 * old.balls + new.balls)
    weighted = frame(library.table(adjust=False, shrink=False)).strike_rate
    np.testing.assert_allclose(weighted[expected.dropna().index], expected.dropna())


def test_league_ease_is_ridge_least_squares():
    rng = np.random.default_rng(0)
    balls = rng.integers(1, 200, (30, 4)) * (rng.random((30, 4)) < 0.6)
    above = rng.normal(size=balls.shape) * balls
    player, league = np.nonzero(balls)
    root = np.sqrt(balls[player, league])
    design = np.vstack(
        [np.c_[np.eye(30)[player], np.eye(4)[league]] * root[:, None], LINK_BALLS**0.5 * np.eye(34)[30:]]
    )
    expected = np.linalg.lstsq(design, np.r_[above[player, league] / root, np.zeros(4)])[0][30:]
    np.testing.assert_allclose(league_ease(1.0 * balls, above.sum(axis=1)[None], above.sum(axis=0)[None])[0], expected)


def test_a_weaker_leagues_players_are_projected_and_marked_down(two_leagues):
    first, second = two_leagues
    library = Library.simulated(first, second)
    alone = frame(library.table(competition=first.name), "raw")
    table = library.table(competition=first.name, other_leagues=second.name.upper())
    raw, value = frame(table, "raw"), frame(table)
    visitors = value.projected_from.notna()
    assert set(value.projected_from[visitors]) == {second.name}
    assert not value.fitted[visitors].any()
    pd.testing.assert_frame_equal(
        raw[~visitors].drop(columns=["projected_from", "role", "balls_elsewhere"]), alone.drop(columns="role")
    )

    abroad = frame(library.table(competition=second.name)).balls
    assert value.balls_elsewhere[~visitors].to_dict() == abroad.reindex(alone.index, fill_value=0).to_dict()

    # They face weaker bowling, so their scorecards flatter them.
    regulars = visitors & (value.balls >= 300)
    assert value.strike_rate[regulars].mean() < raw.strike_rate[regulars].mean() - 8


@pytest.mark.parametrize("change", [{"gender": "female"}, {"match_type": "ODI"}], ids=str)
def test_other_leagues_never_cross_gender_or_format(two_leagues, change):
    first, second = two_leagues
    others = {key: match | {"info": match["info"] | change} for key, match in list(second.matches.items())[:10]}
    table = Library.of(first.matches | others).table(competition=first.name, other_leagues=["all", second.name])
    np.testing.assert_allclose(table.value, Library.of(first.matches).table().value)
    assert table.findings[-1].detail == f"'{second.name}' has no male T20 match in these years."


def test_a_misspelt_league_is_a_finding_that_suggests_the_name(league):
    (finding,) = Library.simulated(league).table(other_leagues="Simulated Premier Leage").findings
    assert f"Try: '{league.name}'" in finding.detail


def test_tours_are_pooled_so_their_names_make_no_difference(league):
    def internationals(tour_of):
        matches = copy.deepcopy(league.matches)
        for key, match in matches.items():
            match["info"] |= {"team_type": "international", "event": {"name": tour_of(key)}}
        return Library.of(matches).table(competition="Internationals").value

    np.testing.assert_array_equal(internationals(lambda key: f"Tour {key}"), internationals(lambda key: "Cup"))


@pytest.mark.parametrize(("measure", "floor"), list(zip(MEASURES, (0.35, 0.45, 0.33), strict=True)), ids=str)
def test_the_estimates_predict_the_next_ipl_season(ipl, measure, floor):
    held_out = HeldOut(ipl)
    plain, estimated = (by_period(held_out.cases(*measure, **settings)) for settings in (UNTOUCHED, {}))
    assert estimated["all"] >= floor
    assert all(estimated[period] > plain[period] for period in ("to 2019", "2020 on"))


def test_shrinking_buys_agreement_between_halves_and_not_just_a_larger_pc1(ipl):
    plain, estimated = (HeldOut(ipl).halves("batting", 2026, **settings) for settings in (UNTOUCHED, {}))
    assert all(estimated[measure] > plain[measure] + 0.1 for measure in ("PC1", "features", "distances"))


def test_ipl_roles(ipl):
    batting, bowling = (frame(ipl.table(kind)).set_index("player").role for kind in KINDS)
    assert set(batting[["MS Dhoni", "KD Karthik", "TH David", "H Klaasen"]]) == {"finisher"}
    assert list(batting[["Abhishek Sharma", "TM Head", "V Kohli"]]) == ["power opener", "power opener", "anchor"]
    assert batting["Kuldeep Yadav"] == "tail-ender"
    assert list(bowling[["TA Boult", "YS Chahal", "M Pathirana"]]) == [
        "new-ball bowler",
        "middle-overs bowler",
        "death bowler",
    ]
