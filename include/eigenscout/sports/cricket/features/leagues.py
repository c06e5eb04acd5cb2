"""How strong each league is, from the players who appear in more than one."""

from dataclasses import dataclass

import numpy as np

from eigenscout.sports.cricket.features.arrays import COHORT, SIDES, Floats, Groups, ratio
from eigenscout.sports.cricket.features.pool import PooledYears, Weights

# A league is taken to be like the rest until about this many balls by shared players say otherwise.
LINK_BALLS = 10
# Players move up after a lucky run and down after an unlucky one, so their figures overstate the gap between leagues.
GAP_BELIEVED = 0.7
# Whoever is picked for a strong league is no worse for also playing in weak ones. So a player's peers are those of
# the strongest leagues in which the player has had this many balls.
PEER_BALLS = 100


@dataclass(frozen=True)
class Levels:
    """How far above the cohort's par per ball a league's ordinary player is, averaged over each player's leagues."""

    played: Floats  # (players, sides, counts): over all the player's balls
    peers: Floats  # (players, counts): over the player's PEER_BALLS in the strongest leagues


def league_levels(pool: PooledYears, weights: Weights, above_par: Floats, worth: Floats) -> Levels:
    """`above_par` is (players, counts) sums, and `worth` is the (counts,) direction in which a player is better."""
    players, counts = above_par.shape
    names = sorted({league for totals in pool.years.values() for league in totals.year.leagues})
    if len(names) < 2:
        return Levels(np.zeros((players, len(SIDES), counts)), np.zeros((players, counts)))
    balls, league_above_par = np.zeros((players + 1, len(SIDES), len(names))), np.zeros((len(names), counts))
    for year, totals in pool.years.items():
        cards = totals.year.cards
        row, league = pool.rows[year][cards.player], np.searchsorted(names, totals.year.leagues)[cards.league]
        np.add.at(balls, (row, cards.side, league), weights[year] * totals.card_balls)
        league_above_par += weights[year] * Groups(league, len(names)).sum(totals.card_above_par * (row >= 0)[:, None])
    balls = balls[:-1]  # without the players who have left
    in_all = balls.sum(axis=1)
    ease = league_ease(in_all, above_par, league_above_par)
    cohort = balls[:, COHORT].sum(axis=0)
    level = GAP_BELIEVED * (ratio(cohort @ ease, cohort.sum()) - ease)
    strongest_first = np.argsort(-level @ worth)
    by_strength, ranked_level = in_all[:, strongest_first], level[strongest_first]
    hardest = np.diff(by_strength.cumsum(axis=1).clip(max=PEER_BALLS), prepend=0)
    peers = _mean(ranked_level, hardest)
    # Guests from stronger leagues lift a league's average, so those who go no higher are below it.
    lift = _mean(peers, by_strength.T) - ranked_level
    return Levels(_mean(level, balls), peers - _mean(lift, hardest))


def _mean(rows: Floats, weights: Floats) -> Floats:
    return ratio(weights @ rows, weights.sum(axis=-1, keepdims=True))


def league_ease(balls: Floats, player_above_par: Floats, league_above_par: Floats) -> Floats:
    """How much more above par, per ball, one and the same player gets in each league: (leagues, counts).

    Least squares for `above par = balls × (player + league)`, with the players solved out. `balls` is
    (players, leagues), and the sums above par are (players, counts) and (leagues, counts).
    """
    share = ratio(balls, balls.sum(axis=1, keepdims=True))
    links = np.diag(balls.sum(axis=0) + LINK_BALLS) - share.T @ balls
    return np.linalg.solve(links, league_above_par - share.T @ player_above_par).astype(np.float64)
