"""Windows, leakage and small data."""

import copy
import itertools
import json
import random
from datetime import date

import numpy as np
import pytest

from eigenscout.errors import TooLittleDataError
from eigenscout.simulation import simulate_league, simulate_weaker_league
from eigenscout.sports.cricket.cohorts import choose_cohorts
from eigenscout.sports.cricket.features.statistics import statistics
from eigenscout.sports.cricket.settings import CricketModel
from tests.sports.cricket.features.library import LATEST, Library, frame

FIRST = "Simulated Premier League"


@pytest.fixture(scope="module")
def library():
    first = simulate_league(teams=4, seasons=5)
    # Its seasons run over the new year, and each has players whom the first league never sees.
    second = simulate_weaker_league(first, teams=6, seasons=4, month=12, rounds=1)
    return Library.simulated(
        first,
        second,
        simulate_league(teams=3, seasons=1, first_year=2026, name="Simulated Cup", first_match_id=1, month=8),
    )


def exactly(table):
    arrays = (*table.matrices.values(), table.noise, table.reliability)
    return table.features, table.players.to_pylist(), table.findings, table.scope, [a.tobytes() for a in arrays]


@pytest.mark.parametrize("kind", ["batting", "bowling"])
@pytest.mark.parametrize(
    "settings", [{"competition": FIRST}, {"competition": FIRST, "other_leagues": ["all", "Simulated Cup"]}, {}], ids=str
)
def test_no_answer_depends_on_later_matches_or_on_earlier_calls(library, kind, settings):
    whole = library.timeline(kind, min_balls=30, **settings)
    for day in random.Random(0).sample(sorted({match.day for match in library.matches})[3:], 10):
        alone = library.timeline(kind, [m for m in library.matches if m.day <= day], min_balls=30, **settings)
        fitted_rows, table = whole.fitted_rows(day), alone.table(day)
        assert exactly(whole.table(day)) == exactly(table)
        assert whole.window_start(day) == alone.window_start(day)
        assert fitted_rows.features == tuple(feature.name for feature in table.features)
        assert fitted_rows.value.tobytes() == table.value[table.players["fitted"].to_numpy()].tobytes()


def test_the_window_is_the_cohorts_latest_years(library):
    assert library.timeline(competition=FIRST).window_start(LATEST) == library.matches[0].day
    timeline = library.timeline(competition=FIRST, recency=False)
    assert timeline.window_start(date(2027, 3, 21)) == date(2024, 3, 22)
    assert timeline.window_start(date(2027, 3, 22)) == date(2025, 3, 22)
    assert timeline.table(LATEST).scope == f"{FIRST}, 2025–27"


def test_earlier_years_are_evidence_but_bring_nobody_onto_the_map(league):
    # One batter retires after the first season, and a newcomer takes his place.
    first = Library.of(league.matches)
    retired = frame(first.table()).sort_values("balls").index[-1]
    last_year = first.matches[-1].day.year
    matches = {
        key: json.loads(json.dumps(match).replace(retired, "0000abcd"))
        if match["info"]["dates"][0].startswith(str(last_year))
        else match
        for key, match in league.matches.items()
    }
    library = Library.of(matches)
    recent = [match for match in library.matches if match.day.year == last_year]
    whole, alone = (library.timeline(matches=some, years=1).table(LATEST) for some in (library.matches, recent))
    assert retired not in frame(whole).index
    assert frame(whole).index.equals(frame(alone).index)
    np.testing.assert_array_equal(whole.raw, alone.raw)
    regulars = frame(whole).fitted & (frame(whole).index != "0000abcd")
    assert (whole.noise[regulars, 1, 1] < alone.noise[regulars, 1, 1]).mean() > 0.9

    plain = [library.timeline(matches=some, years=1, recency=False).table(LATEST) for some in (library.matches, recent)]
    np.testing.assert_array_equal(plain[0].value, plain[1].value)


def test_a_model_has_its_own_last_match_day(library):
    own = [match.day for match in library.matches if match.competition == "Simulated Cup"]
    table = library.table(competition="Simulated Cup", other_leagues="all", min_balls=30)
    assert table.last_match_day == own[-1] < library.matches[-1].day


def test_a_night_reads_only_the_years_that_count_and_no_year_is_read_twice(library):
    library.loads.clear()
    timeline = library.timeline(competition=FIRST, years=1, recency=False, min_balls=30)
    timeline.fitted_rows(LATEST)
    assert {match.day.year for match in library.loads["deliveries"]} == {2027}
    for match in timeline.matches:
        timeline.fitted_rows(match.day)
    assert len(library.loads["deliveries"]) == len(timeline.matches)


def test_the_totals_and_models_of_one_cohort_share_their_reading(library):
    library.loads.clear()
    models = {kind: CricketModel(kind=kind, competition=FIRST, min_balls=30) for kind in ("batting", "bowling")}
    shared = statistics(models, library.matches, library.load, library.players)
    shared.totals(LATEST)
    for kind, cohort in choose_cohorts(models, library.matches).items():
        timeline = shared.timeline(kind, cohort)
        timeline.table(LATEST)
    assert library.loads["cards"] == library.matches
    assert library.loads["deliveries"] == timeline.matches


def test_a_player_has_the_latest_name_and_team_up_to_the_day(league):
    *_, last_id = league.matches
    last = league.matches[last_id]
    team = last["info"]["teams"][0]
    name = last["info"]["players"][team][0]
    renamed = json.loads(json.dumps(last).replace(name, "New Name").replace(team, "Simulated Movers"))
    library = Library.of(league.matches | {last_id: renamed})
    player = last["info"]["registry"]["people"][name]
    before, after = (frame(library.table(day=match.day)).loc[player] for match in library.matches[-2:])
    assert (before.player, before.team, after.player, after.team) == (name, team, "New Name", "Simulated Movers")


@pytest.mark.parametrize("kind", ["batting", "bowling"])
def test_the_first_nights_are_finite_whatever_is_switched_off(library, kind):
    for adjust, shrink in itertools.product((True, False), repeat=2):
        timeline = library.timeline(kind, min_balls=1, adjust=adjust, shrink=shrink)
        for match in library.matches[:6]:
            table = timeline.table(match.day)
            assert (table.value >= 0).all()
            assert np.isfinite(table.value).all()
            assert ((table.reliability >= 0) & (table.reliability <= 1)).all()
            assert np.isfinite(frame(table).query("balls > 0")[["impact", "impact_se"]]).all(axis=None)
            assert np.linalg.eigvalsh(table.noise).min() > -1e-9 * table.noise.max()


@pytest.mark.parametrize("kind", ["batting", "bowling"])
@pytest.mark.parametrize("overs", [0, 1, 4])
def test_a_first_match_that_is_washed_out(league, kind, overs):
    key, match = copy.deepcopy(next(iter(league.matches.items())))
    del match["innings"][1:], match["innings"][0]["overs"][overs:]
    timeline = Library.of({key: match}).timeline(kind, min_balls=1)
    assert np.isfinite(timeline.fitted_rows(LATEST).value).all()
    with pytest.raises(TooLittleDataError):
        Library.of({key: match}).table(kind)


def test_too_few_players_names_the_setting(library):
    timeline = library.timeline()
    assert (
        timeline.fitted_rows(date(2000, 1, 1)).value.shape
        == timeline.fitted_rows(library.matches[0].day).value.shape
        == (0, 12)
    )
    with pytest.raises(TooLittleDataError, match="min_balls"):
        timeline.table(library.matches[0].day)
    with pytest.raises(TooLittleDataError, match="later date"):
        timeline.table(date(2000, 1, 1))
