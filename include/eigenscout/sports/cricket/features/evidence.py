"""Add up the years into what is known of each player."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from eigenscout.sports.cricket.features.arrays import COHORT, ELSEWHERE, SPLITS, Flags, Floats, Indices, ratio
from eigenscout.sports.cricket.features.leagues import league_levels
from eigenscout.sports.cricket.features.par import YearTotals
from eigenscout.sports.cricket.settings import CricketModel

# The weight of a year against the one after it. How a player is used changes faster than how good the player is.
SKILL_FADE = 0.7
USAGE_FADE = 0.4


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
    cohort_share: Floats  # (players,): of the matches
    level: Floats  # (players, counts): what was added per ball for the strength of the player's leagues
    ball_covariance: Floats  # (counts, counts)


@dataclass(frozen=True)
class Usage:
    """Sums and means weighted by USAGE_FADE."""

    balls: Floats  # (players, splits)
    context: Floats  # (players, splits, counts): what the player's situations added to par
    leagues: Floats  # (players, counts): how much easier per ball the player's leagues are than the whole cohort
    innings: Floats  # (players,)
    balls_per_match: Floats  # (players,)
    workload: Floats  # (players,): the same, as a multiple of a regular's
    position: Floats  # (players,): the mean wickets down on coming in to bat
    cohort_balls: Floats  # (cells,)
    cohort_counts: Floats  # (cells, counts)


@dataclass(frozen=True)
class Evidence:
    """A row for each player who took part in the window, by id.

    The scorecard and the usage come from the cohort's matches or, for a visitor, from the other leagues'.
    """

    ids: list[str]
    visitor: Flags
    scorecard: Scorecard
    elsewhere: Scorecard  # of the cohort's players in the other leagues
    performance: Performance
    usage: Usage
    rows: Mapping[int, Indices]  # by year, the row of each of its players, or -1


def _weights(years: Mapping[int, YearTotals], fade: float) -> dict[int, float]:
    """Earlier years fade as the latest is played, so that nothing jumps on its first night."""
    *earlier, latest = years
    sizes = [years[year].year.cards.match[-1] + 1 for year in years]
    unplayed = max(1 - sizes[-1] / sizes[-2], 0) if earlier else 0
    return {year: fade ** (latest - year - unplayed) for year in earlier} | {latest: 1.0}


def gather(years: Mapping[int, YearTotals], window_start: int, model: CricketModel) -> Evidence:
    window = {year: float(year >= window_start) for year in years}
    skill, usage = (_weights(years, fade if model.recency else 1.0) for fade in (SKILL_FADE, USAGE_FADE))
    ids = sorted(
        {
            totals.year.ids[player]
            for year, totals in years.items()
            if window[year]
            for player in np.flatnonzero(totals.innings.any(axis=1)).tolist()
        }
    )
    row_of = {player: row for row, player in enumerate(ids)}
    rows = {year: np.array([row_of.get(player, -1) for player in totals.year.ids]) for year, totals in years.items()}

    def pool(field: str, weights: Mapping[int, float]) -> Floats:
        """A field of the years' totals: (players, sides, ...). The last row collects those who have left."""
        pooled = np.zeros((len(ids) + 1, *getattr(years[max(years)], field).shape[1:]))
        for year, totals in years.items():
            if weights[year]:
                pooled[rows[year]] += weights[year] * getattr(totals, field)
        return pooled[:-1]

    visitor = pool("innings", window)[:, COHORT] == 0
    own = np.arange(len(ids)), np.where(visitor, ELSEWHERE, COHORT)
    window_balls, skill_balls, usage_balls = (pool("balls", weights) @ SPLITS.T for weights in (window, skill, usage))
    window_counts = SPLITS @ pool("counts", window)
    scorecard = Scorecard(window_balls[own], window_counts[own])
    elsewhere = Scorecard(window_balls.sum(axis=1) - scorecard.balls, window_counts.sum(axis=1) - scorecard.counts)

    balls, above_par = skill_balls.sum(axis=1), SPLITS @ pool("above_par", skill).sum(axis=1)
    level = np.zeros((len(ids), 2, above_par.shape[-1]))
    if model.adjust:
        level = league_levels(years, skill, rows, above_par[:, 0])
    mean_level = ratio((level * skill_balls[..., :1]).sum(axis=1), balls[:, :1])
    squared = pool("balls", {year: weight**2 for year, weight in skill.items()}).sum(axis=1) @ SPLITS.T
    matches = pool("matches", skill)
    yearly_balls, yearly_sums = (
        np.zeros((len(ids) + 1, len(years))),
        np.zeros((len(ids) + 1, len(years), level.shape[2])),
    )
    for at, (year, totals) in enumerate(years.items()):
        yearly_balls[rows[year], at] = np.einsum("psc->p", totals.balls)
        yearly_sums[rows[year], at] = np.einsum("psck->pk", totals.above_par)
    performance = Performance(
        balls=balls,
        yearly_balls=yearly_balls[:-1],
        yearly_rates=ratio(yearly_sums, yearly_balls[..., None])[:-1] + mean_level[:, None],
        effective_balls=ratio(balls**2, squared),
        above_par=above_par + balls[..., None] * mean_level[:, None],
        matches=matches.sum(axis=1),
        cohort_share=matches[:, COHORT] / matches.sum(axis=1),
        level=mean_level,
        ball_covariance=ratio(
            sum(totals.scatter for totals in years.values()), sum(totals.balls.sum() for totals in years.values())
        ),
    )

    def cohort_total(field: str) -> Floats:
        return np.asarray(sum(usage[year] * getattr(one, field)[:, COHORT].sum(axis=0) for year, one in years.items()))

    innings = pool("innings", usage)[own]
    own_balls = usage_balls[own][:, 0]
    balls_per_match = ratio(own_balls, pool("matches", usage)[own])
    used = Usage(
        balls=usage_balls[own],
        context=SPLITS @ pool("context", usage)[own],
        leagues=(ratio(pool("league_par", usage)[:, COHORT], own_balls[:, None]) - level[:, COHORT])
        * ~visitor[:, None],
        balls_per_match=balls_per_match,
        workload=ratio(balls_per_match, ratio(balls_per_match @ own_balls, own_balls.sum())),
        innings=innings,
        position=ratio(pool("position", usage)[own], innings),
        cohort_balls=cohort_total("balls"),
        cohort_counts=cohort_total("counts"),
    )
    return Evidence(ids, visitor, scorecard, elsewhere, performance, used, rows)
