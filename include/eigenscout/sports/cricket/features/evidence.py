"""Add up the years into what is known of each player."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from eigenscout.sports.cricket.features.arrays import COHORT, ELSEWHERE, OVERALL, SPLITS, Flags, Floats, ratio
from eigenscout.sports.cricket.features.discipline import DISCIPLINES
from eigenscout.sports.cricket.features.leagues import Levels, league_levels
from eigenscout.sports.cricket.features.par import YearTotals
from eigenscout.sports.cricket.features.pool import PooledYears, Weights
from eigenscout.sports.cricket.settings import CricketModel

# The weight of a year against the one after it. How a player is used changes faster than how good the player is,
# and one year is nearly enough to tell a whole league's level of scoring.
SKILL_FADE = 0.7
USAGE_FADE = 0.4
SCORING_FADE = 0.2
LEAGUE_BALLS = 10  # with fewer in a split, a player's leagues are taken to differ there as they do overall
# The weight of a ball in another league against one in the cohort. Other teams use a player in other ways.
ELSEWHERE_WEIGHT, ELSEWHERE_USAGE_WEIGHT = 0.7, 0.15


@dataclass(frozen=True)
class Scorecard:
    """Plain totals over the window."""

    balls: Floats  # (players, splits)
    counts: Floats  # (players, splits, counts)


@dataclass(frozen=True)
class Performance:
    """Sums over all leagues, weighted by SKILL_FADE."""

    balls: Floats  # (players, splits)
    yearly_balls: Floats  # (players, years), unweighted
    yearly_rates: Floats  # (players, years, counts): above par per ball, in the cohort's terms
    effective_balls: Floats  # (players, splits): as many equally weighted balls would hold as much luck
    above_par: Floats  # (players, splits, counts), in the cohort's terms
    matches: Floats  # (players,)
    staleness: Floats  # (players,): by how many years the player's balls are older than all players', on average
    level: Floats  # (players, counts): what was added per ball for the strength of the player's leagues
    peers: Floats  # (players, counts): above par per ball, for an ordinary player of the player's strongest leagues
    ball_covariance: Floats  # (counts, counts)


@dataclass(frozen=True)
class Usage:
    """Sums and means weighted by USAGE_FADE or, for the cohort's and its leagues' rates, by SCORING_FADE."""

    balls: Floats  # (players, splits)
    context: Floats  # (players, splits, counts): what the player's situations added to par
    # In a cohort of several leagues, how the rates per ball in the player's own differ from the whole cohort's,
    # and how much of that is owed to the standard of their players.
    league_par: Floats  # (players, splits, counts)
    level: Floats  # (players, counts)
    matches: Floats  # (players,)
    innings: Floats  # (players,)
    balls_per_match: Floats  # (players,)
    workload: Floats  # (players,): the same, as a multiple of a regular's
    position: Floats  # (players,): the mean wickets down on coming in to bat
    cohort_balls: Floats  # (cells,)
    cohort_counts: Floats  # (cells, counts)


@dataclass(frozen=True)
class Evidence:
    """A row for each player who took part in the window, by id.

    The scorecard comes from the cohort's matches or, for a visitor, from the other leagues'.
    """

    ids: list[str]
    visitor: Flags
    scorecard: Scorecard
    elsewhere: Scorecard  # of the cohort's players in the other leagues
    performance: Performance
    usage: Usage
    pool: PooledYears


def gather(years: Mapping[int, YearTotals], window_start: int, model: CricketModel, ids: pa.Array) -> Evidence:
    """`ids` are those that the lineups' codes stand for."""
    pool = PooledYears(years, window_start)
    fades = (SKILL_FADE, USAGE_FADE, SCORING_FADE)
    skill, lately, scoring = (pool.fading(fade if model.recency else 1.0) for fade in fades)
    visitor = pool.sum("innings", pool.window)[:, COHORT] == 0
    own = np.arange(len(visitor)), np.where(visitor, ELSEWHERE, COHORT)
    balls, counts = pool.sum("balls", pool.window) @ SPLITS.T, SPLITS @ pool.sum("counts", pool.window)
    scorecard = Scorecard(balls[own], counts[own])
    elsewhere = Scorecard(balls.sum(axis=1) - scorecard.balls, counts.sum(axis=1) - scorecard.counts)
    above_par = SPLITS @ pool.sum("above_par", skill)
    discipline = DISCIPLINES[model.kind]
    worth = discipline.run_value * np.equal(discipline.counts, "runs")
    levels = league_levels(pool, skill, above_par[:, :, OVERALL].sum(axis=1), worth)
    if not model.adjust:
        levels = Levels(0 * levels.played, 0 * levels.peers)
    performance = _performance(pool, skill, above_par, levels)
    usage = _usage(pool, lately, scoring, visitor, levels)
    return Evidence(ids.take(pool.codes).to_pylist(), visitor, scorecard, elsewhere, performance, usage, pool)


def _performance(pool: PooledYears, weights: Weights, above_par: Floats, levels: Levels) -> Performance:
    """`above_par` is (players, sides, splits, counts)."""
    relevance = np.array([1, ELSEWHERE_WEIGHT])
    by_side = relevance[:, None] * pool.sum("balls", weights) @ SPLITS.T
    balls = by_side.sum(axis=1)
    squared = relevance**2 @ pool.sum("balls", {year: weight**2 for year, weight in weights.items()}) @ SPLITS.T
    level = ratio((levels.played * by_side[..., OVERALL, None]).sum(axis=1), balls[:, OVERALL, None])
    yearly_balls = pool.by_year("balls")
    weighted, years = yearly_balls * [weights[year] for year in pool.years], np.array(list(pool.years))
    typical_year = ratio(weighted.sum(axis=0) @ years, weighted.sum())
    return Performance(
        balls=balls,
        effective_balls=ratio(balls**2, squared),
        above_par=np.einsum("e,pesc->psc", relevance, above_par) + balls[..., None] * level[:, None],
        level=level,
        peers=levels.peers,
        matches=pool.sum("matches", weights).sum(axis=1),
        staleness=ratio(weighted @ (typical_year - years), weighted.sum(axis=1)),
        yearly_balls=yearly_balls,
        yearly_rates=ratio(pool.by_year("above_par"), yearly_balls[..., None]) + level[:, None],
        ball_covariance=ratio(
            sum(year.scatter for year in pool.years.values()), sum(year.balls.sum() for year in pool.years.values())
        ),
    )


def _usage(pool: PooledYears, weights: Weights, scoring: Weights, visitor: Flags, levels: Levels) -> Usage:
    relevance = np.where(visitor[:, None], [0, 1], [1, ELSEWHERE_USAGE_WEIGHT])

    def own(field: str) -> Floats:
        return np.asarray(np.einsum("pe,pe...->p...", relevance, pool.sum(field, weights)))

    balls, matches, innings = own("balls") @ SPLITS.T, own("matches"), own("innings")
    overall = balls[:, OVERALL]
    balls_per_match = ratio(overall, matches)
    league_par = SPLITS @ pool.sum("league_par", scoring)[:, COHORT]
    cohort_balls = SPLITS @ pool.sum("balls", scoring)[:, COHORT, :, None]
    in_all = ratio(league_par[:, OVERALL, None], cohort_balls[:, OVERALL, None])
    return Usage(
        balls=balls,
        context=SPLITS @ own("context"),
        league_par=(league_par + LEAGUE_BALLS * in_all) / (cohort_balls + LEAGUE_BALLS) * ~visitor[:, None, None],
        level=levels.played[:, COHORT] * ~visitor[:, None],
        matches=matches,
        innings=innings,
        balls_per_match=balls_per_match,
        workload=ratio(balls_per_match, ratio(balls_per_match @ overall, overall.sum())),
        position=ratio(own("position"), innings),
        cohort_balls=pool.cohort_sum("balls", scoring),
        cohort_counts=pool.cohort_sum("counts", scoring),
    )
