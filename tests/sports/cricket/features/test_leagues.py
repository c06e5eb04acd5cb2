"""Other leagues, and the names that competitions go by."""

import copy

import numpy as np
import pandas as pd
import pytest

from eigenscout.errors import ConfigError
from eigenscout.simulation import simulate_league, simulate_weaker_league
from eigenscout.sports.cricket.features import leagues
from eigenscout.sports.cricket.features.leagues import LINK_BALLS, league_ease
from tests.sports.cricket.features.library import Library, frame


@pytest.fixture(scope="module")
def two_leagues():
    first = simulate_league()
    return first, simulate_weaker_league(first, strength=0.75)


def renamed(matches, competition):
    return {key: match | {"info": match["info"] | {"event": {"name": competition}}} for key, match in matches}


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
    ease = league_ease(1.0 * balls, above.sum(axis=1)[:, None], above.sum(axis=0)[:, None])
    np.testing.assert_allclose(ease[:, 0], expected)


def test_a_weaker_leagues_players_are_projected_and_marked_down(two_leagues, monkeypatch):
    monkeypatch.setattr(leagues, "GAP_BELIEVED", 1)  # no simulated player moves up by luck
    first, second = two_leagues
    library = Library.simulated(first, second)
    alone = frame(library.table(competition=first.name), "raw")
    table = library.table(competition=first.name, other_leagues=second.name.upper())
    raw, value = frame(table, "raw"), frame(table)
    visitors = value.projected_from.notna()
    assert set(value.projected_from[visitors]) == {second.name}
    assert not value.fitted[visitors].any()
    names = [feature.name for feature in table.features]
    pd.testing.assert_frame_equal(raw[~visitors][["team", "balls", *names]], alone[["team", "balls", *names]])

    abroad = frame(library.table(competition=second.name), "raw").reindex(alone.index)
    assert list(value.balls_elsewhere[~visitors]) == list(abroad.balls.fillna(0))
    pd.testing.assert_frame_equal(frame(table, "raw_elsewhere")[~visitors][names], abroad[names])

    # They face weaker bowling, so their scorecards flatter them.
    marked = (value.strike_rate - raw.strike_rate)[value.balls >= 300].groupby(visitors).mean()
    assert marked[True] < marked[False] - 8


def test_in_a_cohort_of_two_leagues_value_is_the_scorecard_and_above_par_allows_for_the_league(two_leagues):
    first, second = two_leagues
    table = Library.simulated(first, second).table()
    raw, value, above_par = (frame(table, figures).query("fitted") for figures in ("raw", "value", "above_par"))
    weaker = ~value.index.isin([player.id for player in first.players])
    assert value.strike_rate[weaker].mean() == pytest.approx(raw.strike_rate[weaker].mean(), abs=4)
    assert above_par.strike_rate[weaker].mean() < above_par.strike_rate[~weaker].mean() - 8


def test_a_regular_of_the_stronger_league_is_not_taken_for_a_player_of_the_weaker(two_leagues):
    first, second = two_leagues
    library = Library.simulated(first, second)
    alone, both = (
        frame(library.table(competition=first.name, **settings)).query("fitted")
        for settings in ({}, {"other_leagues": "all"})
    )
    change, guests = both.strike_rate - alone.strike_rate, both.balls_elsewhere >= 100
    assert guests.sum() >= 5
    assert change[guests].mean() == pytest.approx(change[~guests].mean(), abs=1.5)


@pytest.mark.parametrize("change", [{"gender": "female"}, {"match_type": "ODI"}], ids=str)
def test_other_leagues_never_cross_gender_or_format(two_leagues, change):
    first, second = two_leagues
    others = {key: match | {"info": match["info"] | change} for key, match in list(second.matches.items())[:10]}
    library = Library.of(first.matches | others)
    table = library.table(competition=first.name, other_leagues="all")
    np.testing.assert_array_equal(table.value, library.table(competition=first.name).value)
    with pytest.raises(ConfigError, match=f"male T20 matches, and '{second.name}' has none"):
        library.table(competition=first.name, other_leagues=second.name)


@pytest.mark.parametrize(
    ("name", "message"),
    [("Simulated Premier Leage", "Try: 'Simulated Premier League'"), ("PSL", "'Pakistan Super League'. Add a source")],
)
def test_an_unknown_league_is_refused(league, name, message):
    with pytest.raises(ConfigError, match=message):
        Library.of(league.matches).table(other_leagues=name)


@pytest.mark.parametrize("name", ["Vitality Blast", "vitality blast men", "T20 Blast", "blast"])
def test_a_renamed_competition_is_one_by_any_of_its_names(league, name):
    matches = list(league.matches.items())
    half = len(matches) // 2
    library = Library.of(renamed(matches[:half], "Vitality Blast") | renamed(matches[half:], "Vitality Blast Men"))
    table = library.table(competition=name)
    assert table.scope.startswith("Vitality Blast, ")
    np.testing.assert_array_equal(table.value, Library.of(league.matches).table().value)


def test_a_league_that_covers_little_or_nothing_says_so(two_leagues):
    first, second = two_leagues
    few = renamed(list(second.matches.items())[-2:], "Syed Mushtaq Ali Trophy")
    library = Library.of(first.matches | few)
    timeline = library.timeline(competition=first.name, other_leagues="SMAT", features="strike_rate")
    overs = (over for match in few.values() for innings in match["innings"] for over in innings["overs"])
    balls = sum("wides" not in ball.get("extras", {}) for over in overs for ball in over["deliveries"])
    assert f"'SMAT' has only {balls} balls in these years" in timeline.table(library.matches[-1].day).findings[0].detail
    assert timeline.table(library.matches[60].day).findings[0].detail == "'SMAT' has no male T20 match in these years."


def test_the_opposing_country_does_not_depend_on_the_order_of_cards(league):
    internationals = {
        key: one | {"info": one["info"] | {"team_type": "international"}} for key, one in league.matches.items()
    }
    library = Library.of(internationals)
    grouped = library.table().value
    # A ball-by-ball table lists players as they appear. Here each match's last card changes places with its second.
    cards = library.tables["cards"]
    starts = np.searchsorted(cards["match"].to_numpy(), np.arange(len(internationals) + 1))
    order = np.arange(len(cards))
    order[starts[:-1] + 1], order[starts[1:] - 1] = starts[1:] - 1, starts[:-1] + 1
    library.tables = library.tables | {"cards": cards.take(order)}
    for table, columns in {"deliveries": ("batter", "non_striker", "bowler"), "wickets": ("player_out",)}.items():
        rows = library.tables[table]
        first = starts[rows["match"].to_numpy()]
        for name in columns:
            moved = order[first + rows[name].to_numpy()] - first
            rows = rows.set_column(rows.column_names.index(name), name, [moved])
        library.tables[table] = rows
    np.testing.assert_allclose(library.table().value, grouped)


def test_tours_are_pooled_so_their_names_make_no_difference(league):
    def internationals(tour_of):
        matches = copy.deepcopy(league.matches)
        for key, match in matches.items():
            match["info"] |= {"team_type": "international", "event": {"name": tour_of(key)}}
        return Library.of(matches).table(competition="Internationals").value

    np.testing.assert_array_equal(internationals(lambda key: f"Tour {key}"), internationals(lambda key: "Cup"))
