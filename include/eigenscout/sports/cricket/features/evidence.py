"""Add up a window's years into what is known of each player."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from eigenscout.sports.cricket.features.catalogue import COUNTS
from eigenscout.sports.cricket.features.leagues import league_levels
from eigenscout.sports.cricket.features.spells import Floats, Indices
from eigenscout.sports.cricket.features.window import Window

# Until a season has shown otherwise, six balls of one innings say as much about a player's phases as one would.
FIRST_CLUMPING = np.array([60.0, 10.0])
_OUTS = COUNTS["batting"].index("outs")  # the same for bowlers


@dataclass(frozen=True)
class Evidence:
    """A row for each player who took part, by id. Sums are weighted for recency, except `scorecard`.

    A player's own matches are those in the cohort or, for a visitor, those in the other leagues.
    """

    rows: Indices  # positions in the window's ids
    visitor: NDArray[np.bool_]
    scorecard: Floats  # (balls then counts, players, cells), in own matches
    all_balls: Floats  # (players,): unweighted, in all matches
    own_balls: Floats  # (2, players, cells): those balls under the weights, and under their squares
    balls: Floats  # (2, players, cells): the same in all matches
    amounts: Floats  # (counts, players, cells): above par in the cohort's terms or, unadjusted, the plain counts
    level: Floats  # (players,): the runs per ball that were added for the strength of the player's leagues
    wickets_down: Floats  # (players,): the mean on taking strike
    opens: Floats  # (players,): the share of innings begun with none down
    par: Floats  # (balls then counts, cells): par over the cohort's balls
    scatter: Floats  # (counts, counts): the covariance of one ball
    clumping: float  # how many balls say as much about a player's phases as one independent ball would


def gather(window: Window, weights: Sequence[float], *, adjust: bool) -> Evidence:
    """`weights` has one for each of the window's years."""
    years = window.sums
    innings = _weighted((year.innings for year in years), weights)
    rows = np.flatnonzero(innings[0].any(axis=0))
    visitor = innings[0, 0, rows] == 0
    side = visitor.astype(np.intp)

    counts = _weighted((year.counts for year in years), weights).take(rows, axis=2)
    above = _weighted((year.above for year in years), weights).take(rows, axis=2)
    squared = _weighted((year.counts[0] for year in years), [weight**2 for weight in weights]).take(rows, axis=1)
    balls = np.stack([counts[0], squared])
    par = np.ones(len(rows)) @ counts[:, 0]
    par[1:] -= np.ones(len(rows)) @ above[:, 0]

    amounts = (above if adjust else counts[1:]).sum(axis=1)
    level = np.zeros(amounts.shape[:2])
    if adjust and len(window.leagues) > 1:
        level = league_levels(window, weights, rows, amounts.sum(axis=2))
        amounts = _levelled(amounts, level, par, counts[0].sum(axis=0))

    scorecard = sum((year.counts for year in years[1:]), years[0].counts)
    faced, down, opened = innings[1:, side, rows]
    between, singly = sum((year.clumping for year in years), FIRST_CLUMPING)
    return Evidence(
        rows=rows,
        visitor=visitor,
        scorecard=scorecard[:, side, rows],
        all_balls=scorecard[0].take(rows, axis=1).sum(axis=(0, 2)),
        own_balls=balls[:, side, np.arange(len(rows))],
        balls=balls.sum(axis=1),
        amounts=amounts,
        level=level[0],
        wickets_down=down / faced.clip(min=1e-9),
        opens=opened / faced.clip(min=1e-9),
        par=par,
        scatter=np.sum([year.scatter for year in years], axis=0) / max(scorecard[0].sum(), 1),
        clumping=max(between / singly, 1),
    )


def _levelled(above: Floats, level: Floats, par: Floats, balls: Floats) -> Floats:
    """Add each player's `level` per ball. Taking dismissals off could leave none, so those are scaled down."""
    levelled = above + level[..., None] * balls
    outs = par[1 + _OUTS]
    at_par, factor = balls * outs / par[0].clip(min=1), np.exp(level[_OUTS] * par[0].sum() / max(outs.sum(), 1))
    fewer = factor < 1
    levelled[_OUTS, fewer] = ((at_par + above[_OUTS]) * factor[:, None] - at_par)[fewer]
    return levelled


def _weighted(yearly: Iterable[Floats], weights: Sequence[float]) -> Floats:
    first, *rest = (sums * weight for sums, weight in zip(yearly, weights, strict=True))
    for sums in rest:
        first += sums
    return first
