"""The estimates against simulated truth and against plainer calculations."""

import numpy as np
import pandas as pd
import pytest

from eigenscout.pca import fit_pca
from eigenscout.simulation import simulate_league
from eigenscout.sports.cricket.features import par, shrinkage
from eigenscout.sports.cricket.features.impact import run_expectancy
from tests.sports.cricket.features.library import UNTOUCHED, Library, frame

KINDS = ("batting", "bowling")
Z_90 = 1.6449


@pytest.fixture(scope="module")
def simulated():
    return simulate_league()


@pytest.fixture(scope="module")
def played(simulated):
    return Library.simulated(simulated)


@pytest.fixture(scope="module")
def trials(played):
    """Three leagues, each with a far longer replay by the same players."""
    leagues = [played, *(Library.simulated(simulate_league(seed=seed)) for seed in (1, 2))]
    return [(one, Library.simulated(simulate_league(seed=seed, dice=1, rounds=12))) for seed, one in enumerate(leagues)]


@pytest.fixture(scope="module")
def truth(trials):
    """The scorecards of the first league's replay."""
    _, replay = trials[0]
    tables = {kind: replay.table(kind, **UNTOUCHED) for kind in KINDS}
    return {
        kind: frame(table, "raw")[names(table)].where(frame(table, "samples")[names(table)] >= 1000)
        for kind, table in tables.items()
    }


def names(table):
    return [feature.name for feature in table.features]


def score_errors(played, replay, kind):
    """Each player's distance from the replay's score on each retained axis, in standard errors of the difference."""
    table, long = played.table(kind, recency=False), replay.table(kind, **UNTOUCHED)
    players = frame(table)
    value, true = players[names(table)], frame(long, "raw")[names(table)].reindex(players.index)
    pca, gap = fit_pca(value[players.fitted]), value - true
    weights = pca.weights / value[players.fitted].std().to_numpy()[:, None]
    noise = table.noise + long.noise[frame(long).index.get_indexer(players.index)]
    errors = (gap - gap[players.fitted].mean()) @ weights / np.sqrt(np.einsum("fc,pfg,gc->pc", weights, noise, weights))
    return errors.assign(fitted=players.fitted).melt("fitted", value_name="error").dropna()


@pytest.mark.parametrize("kind", KINDS)
def test_ninety_percent_intervals_hold_the_true_score(trials, kind, monkeypatch):
    # Simulated players have no form, and never change. Real seasons test the allowances for both.
    for name, value in {"FORM": 0, "USAGE_CHANGE": 0, "LASTING": 1}.items():
        monkeypatch.setattr(shrinkage, name, value)
    scores = pd.concat(score_errors(played, replay, kind) for played, replay in trials)
    holds = scores.error.abs() <= Z_90
    assert 0.85 <= holds[scores.fitted].mean() <= 0.95
    assert 0.85 <= holds.mean() <= 0.95


@pytest.mark.parametrize("kind", KINDS)
def test_rates_are_nearer_the_truth_than_the_scorecards_are(played, truth, kind):
    table = played.table(kind, recency=False)  # simulated players never change
    rates = [name for name in names(table) if not name.endswith("_share")]
    plain, estimated = ((frame(table, one)[rates] - truth[kind][rates]).abs().mean() for one in ("raw", "value"))
    assert (estimated / plain).mean() < 0.95


def test_regulars_get_their_true_role(simulated, played):
    batting, bowling = (frame(played.table(kind)).role for kind in KINDS)
    regulars = [player for player in simulated.players if player.regular]
    last_word = {"power opener": "hitter"}
    assert np.mean([batting[p.id].endswith(last_word.get(p.batting_type, p.batting_type)) for p in regulars]) >= 0.9
    nouns = {"pace": "seamer", "spin": "spinner"}
    bowlers = [player for player in regulars if player.bowling_role]
    assert np.mean([bowling[p.id] == f"{p.bowling_role} {nouns[p.bowling_type]}" for p in bowlers]) >= 0.9


def test_a_bowler_of_unknown_type_is_just_a_bowler(league):
    assert frame(Library.of(league.matches).table("bowling")).role.dropna().str.endswith(" bowler").all()


def test_recency_weights_each_year_by_seven_tenths_of_the_next(league):
    library = Library.simulated(league)
    last_day = {match.day.year: match.day for match in library.matches}
    old, new = (frame(library.table(day=day, years=1, **UNTOUCHED)).query("balls > 0") for day in last_day.values())
    expected = (0.7 * old.balls * old.strike_rate + new.balls * new.strike_rate) / (0.7 * old.balls + new.balls)
    weighted = frame(library.table(adjust=False, shrink=False)).strike_rate
    np.testing.assert_allclose(weighted[expected.dropna().index], expected.dropna())


def test_backfitting_approaches_the_ridge_regression(monkeypatch):
    rng = np.random.default_rng(0)
    factors = {"over": rng.integers(0, 5, 400), "player": rng.integers(0, 12, 400), "match": rng.integers(0, 8, 400)}
    balls = rng.integers(1, 7, 400).astype(float)
    counts = rng.poisson(balls * (1 + factors["player"] / 10))[:, None].astype(float)
    design = np.hstack([np.eye(codes.max() + 1)[codes] for codes in factors.values()])
    penalty = np.concatenate([np.full(codes.max() + 1, par.PENALTIES[name]) for name, codes in factors.items()])
    slopes = np.linalg.solve((design.T * balls) @ design + np.diag(penalty), design.T @ counts)
    monkeypatch.setattr(par, "SWEEPS", 40)
    _, residual = par.fit_effects({name: par.Factor(codes, balls) for name, codes in factors.items()}, counts)
    np.testing.assert_allclose(residual, counts - balls[:, None] * (design @ slopes), atol=1e-6)


def test_run_expectancy_is_the_mean_of_simulated_innings():
    rng = np.random.default_rng(0)
    runs, outs = rng.uniform(0.5, 2, (5, 10)), rng.uniform(0.05, 0.3, (5, 10))
    total, down = np.zeros(50_000), np.full(50_000, 4)
    for over in np.repeat(range(1, 5), 6):
        batting = down < 10
        total += batting * runs[over, down.clip(max=9)]
        down += batting & (rng.random(len(down)) < outs[over, down.clip(max=9)])
    assert run_expectancy(runs, outs, 6)[1, 4] == pytest.approx(total.mean(), rel=0.005)


def test_tail_enders_cost_runs_and_finishers_add_them(simulated, played):
    batters = frame(played.table()).query("balls > 0")
    kind = batters.index.map({player.id: player.batting_type for player in simulated.players})
    impact = batters.impact.groupby(kind).mean()
    assert impact["tail-ender"] < 0 < impact["finisher"]
