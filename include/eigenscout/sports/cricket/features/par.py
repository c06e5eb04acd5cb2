"""Par: what an ordinary player would have made of the same balls. It is fitted to each year by itself."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce
from operator import iadd

import numpy as np
from scipy import sparse  # noqa: TID253

from eigenscout.sports.cricket.features.arrays import (
    CELLS,
    COHORT,
    OPPONENT_KINDS,
    PHASES,
    Flags,
    Floats,
    Groups,
    Indices,
    ratio,
)
from eigenscout.sports.cricket.features.discipline import Discipline
from eigenscout.sports.cricket.features.matchups import Year

# The ridge penalty of each effect, in balls: it is believed as far as its own balls outweigh these.
PENALTIES = {
    "league": 120,
    "over": 30,
    "wickets_down": 1000,
    "chase": 2000,
    "player": 300,
    "opponent": 500,
    "venue": 1500,
    "match": 400,
}
SWEEPS = 2
# A player's context is the overs that the player gets, and the part of these circumstances that will recur.
CIRCUMSTANCES, RECURRING = ("wickets_down", "chase", "opponent", "venue", "match"), 0.25


@dataclass(frozen=True)
class YearTotals:
    year: Year
    cohort_matches: int
    balls: Floats  # (players, sides, cells)
    counts: Floats  # (players, sides, cells, counts)
    above_par: Floats  # (players, sides, cells, counts)
    context: Floats  # (players, sides, cells, counts): what the player's situations add to par for the cell
    league_par: Floats  # (players, sides, cells, counts): what the player's leagues add to par for the cell
    matches: Floats  # (players, sides): those in which the player was listed
    innings: Floats  # (players, sides)
    position: Floats  # (players, sides): the sum over innings of the wickets down on coming in
    card_took_part: Flags  # (cards,)
    card_balls: Floats  # (cards,)
    card_above_par: Floats  # (cards, counts)
    scatter: Floats  # (counts, counts): the sum of the outer products of the matchups' residuals


class Factor:
    """Sorts matchups into levels, each of which has its rates per ball."""

    def __init__(self, codes: Indices, balls: Floats) -> None:
        levels = Groups(codes)
        self.sum, self.balls = levels.sum, levels.sum(balls)[:, None]
        self._exposure = sparse.csr_array((balls, codes, np.arange(len(codes) + 1)), (len(codes), levels.size))

    def at(self, rates: Floats) -> Floats:
        """What each matchup would have at its level's (levels, counts) rates."""
        return np.asarray(self._exposure @ rates)

    def mean(self, amounts: Floats) -> Floats:
        """The same, at each level's mean rate of (matchups, counts) `amounts`."""
        return self.at(ratio(self.sum(amounts), self.balls))


def total_year(year: Year, discipline: Discipline, took_part: Flags, kinds: Indices, *, adjust: bool) -> YearTotals:
    """`took_part` is by card, and `kinds` gives each player's kind as an opponent. Without `adjust`, par is zero."""
    cards, matchups = year.cards, year.matchups
    card, opponent = getattr(matchups, discipline.player), cards.player[getattr(matchups, discipline.opponent)]
    balls, counts = matchups.count(discipline.balls)[:, 0], matchups.count(*discipline.amounts.values())
    cell, side, league = matchups.phase * OPPONENT_KINDS + kinds[opponent], cards.side[card], cards.league[card]
    levels = {  # the broad factors come first, so that few sweeps are needed
        "phase": matchups.phase,
        "over": matchups.over,
        "league": league * CELLS + cell,
        "wickets_down": matchups.wickets_down * len(PHASES) + matchups.phase,
        "chase": matchups.chase * len(PHASES) + matchups.phase,
        "player": cards.player[card],
        "opponent": opponent,
        "venue": cards.venue[card],
        "match": cards.match[card],
    }
    factors = {name: Factor(codes, balls) for name, codes in levels.items()}
    rates, residual = fit_effects(factors, counts)

    def effect(*names: str) -> Floats:
        return reduce(iadd, (factors[name].at(rates[name]) for name in names))

    above_par, context, league_par = counts, np.zeros_like(counts), np.zeros_like(counts)
    if adjust:
        by_league = Factor(league, balls)
        # Good players get more of the balls, so their effects do not average zero until they are centred.
        above_par = residual + effect("player")
        above_par -= by_league.mean(above_par)
        # A visitor is described as if playing in the cohort's circumstances.
        context = RECURRING * (side == COHORT)[:, None] * effect(*CIRCUMSTANCES) + effect("over")
        context -= factors["league"].mean(context)
        league_par = effect("league") + by_league.mean(counts - effect("phase", "over", "league"))
        league_par -= Factor(side * CELLS + cell, balls).mean(league_par)

    sides = int(cards.side.max()) + 1  # without other leagues, a second side would be half the memory and all zeros
    shape = (len(year.ids), sides)
    by_player = Groups(cards.player * sides + cards.side, len(year.ids) * sides)
    by_cell = Groups(by_player.codes[card] * CELLS + cell, by_player.size * CELLS)
    by_card = Groups(card, len(cards.match))
    return YearTotals(
        year=year,
        cohort_matches=int(np.count_nonzero(np.bincount(cards.match[cards.side == COHORT]))),
        balls=by_cell.sum(balls).reshape(*shape, CELLS),
        counts=by_cell.sum(counts).reshape(*shape, CELLS, -1),
        above_par=by_cell.sum(above_par).reshape(*shape, CELLS, -1),
        context=by_cell.sum(context).reshape(*shape, CELLS, -1),
        league_par=by_cell.sum(league_par).reshape(*shape, CELLS, -1),
        matches=by_player.sum(np.ones(len(cards.match))).reshape(shape),
        innings=by_player.sum(took_part).reshape(shape),
        position=by_player.sum(took_part * cards.position).reshape(shape),
        card_took_part=took_part,
        card_balls=by_card.sum(balls),
        card_above_par=by_card.sum(above_par),
        scatter=residual.T @ residual,
    )


def fit_effects(factors: Mapping[str, Factor], counts: Floats) -> tuple[dict[str, Floats], Floats]:
    """Ridge regression of `counts = balls × (the sum of each factor's effect)`, by backfitting.

    Gives each factor's (levels, counts) effects per ball, and the (matchups, counts) residuals.
    """
    rates = {name: np.zeros((len(factor.balls), counts.shape[1])) for name, factor in factors.items()}
    residual = counts.copy()
    for _ in range(SWEEPS):
        for name, factor in factors.items():
            penalty = PENALTIES.get(name, 1e-9)
            step = (factor.sum(residual) - penalty * rates[name]) / (factor.balls + penalty)
            residual -= factor.at(step)
            rates[name] += step
    return rates, residual
