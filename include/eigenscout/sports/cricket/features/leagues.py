"""How strong each league is, from the players who appear in more than one."""

from collections.abc import Sequence

import numpy as np

from eigenscout.sports.cricket.features.spells import Floats, Indices, total
from eigenscout.sports.cricket.features.window import Window

# A league is taken to be like the rest until about this many balls by shared players say otherwise.
LINK_BALLS = 10


def league_levels(window: Window, weights: Sequence[float], rows: Indices, above: Floats) -> Floats:
    """What to add per ball to put the (counts, players) sums `above` par in the cohort's terms."""
    years = list(zip(window.sums, weights, strict=True))
    balls = np.concatenate([year.card_balls * weight for year, weight in years])
    used = balls > 0
    balls, league = balls[used], window.cards("league")[used]
    played = np.flatnonzero(np.bincount(league))
    if len(played) < 2:
        return np.zeros_like(above)
    league, player = _ranks(played)[league], _ranks(rows)[window.cards("player")[used]]
    by_league = total(player * len(played) + league, len(rows) * len(played), balls[None]).reshape(len(rows), -1)
    league_above = np.sum([year.league_above[:, played] * weight for year, weight in years], axis=0)

    ease = league_ease(by_league, above, league_above)
    (cohort,) = total(league, len(played), np.array([balls * (window.cards("side")[used] == 0)]))
    ease -= ease @ cohort[:, None] / max(cohort.sum(), 1e-9)
    levels: Floats = -(ease @ by_league.T) / by_league.sum(axis=1).clip(min=1e-9)
    return levels


def league_ease(balls: Floats, player_above: Floats, league_above: Floats) -> Floats:
    """How much more above par, per ball, one and the same player gets in each league: (counts, leagues).

    Least squares for `above = balls × (player + league)`, with the players solved out. `balls` is
    (players, leagues), and the sums above par are (counts, players) and (counts, leagues).
    """
    per_player = balls.sum(axis=1).clip(min=1e-9)
    spread = balls / np.sqrt(per_player)[:, None]
    links = np.diag(balls.sum(axis=0) + LINK_BALLS) - spread.T @ spread
    surplus = league_above - (player_above / per_player) @ balls
    return np.linalg.solve(links, surplus.T).T.astype(np.float64)


def _ranks(present: Indices) -> Indices:
    """Maps each of the ascending numbers `present` to its position."""
    ranks = np.zeros(present[-1] + 1, np.intp)
    ranks[present] = np.arange(len(present))
    return ranks
