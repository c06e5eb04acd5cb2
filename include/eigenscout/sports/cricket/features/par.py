"""Par: what an ordinary player would have made of the same balls. It is fitted to each year by itself."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from eigenscout.sports.cricket.features.arrays import (
    CELLS,
    COHORT,
    PHASE_OF_CELL,
    PHASES,
    Floats,
    Groups,
    Indices,
    ratio,
)
from eigenscout.sports.cricket.features.spells import Cards, Spells, Year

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
    card_balls: Floats  # (cards,)
    card_above_par: Floats  # (cards, counts)
    scatter: Floats  # (counts, counts): the sum of the outer products of the spells' residuals


def total_year(year: Year, *, adjust: bool) -> YearTotals:
    """Without `adjust`, par is zero."""
    cards, spells = year.cards, year.spells
    balls, counts = spells.balls.astype(np.float64), spells.counts.astype(np.float64)
    effects, residual = fit_effects(_factors(cards, spells), balls, counts)
    above_par, context, league_par = counts, np.zeros_like(counts), np.zeros_like(counts)
    if adjust:
        side, league = Groups(cards.side[spells.card]), Groups(cards.league[spells.card])

        def mean(amounts: Floats, groups: Groups) -> Floats:
            """What each spell would have at its group's rate."""
            return ratio(groups.sum(amounts), groups.sum(balls)[:, None]).take(groups.codes, axis=0) * balls[:, None]

        # Good players get more of the balls, so their effects do not average zero until they are centred.
        above_par = residual + effects["player"]
        above_par -= mean(above_par, league)
        # A visitor is described as if playing in the cohort's circumstances.
        context = RECURRING * (side.codes == COHORT)[:, None] * sum(effects[name] for name in CIRCUMSTANCES)
        context += effects["over"]
        context -= mean(context, Groups(league.codes * CELLS + spells.cell))
        league_par = effects["league"] + mean(counts - effects["phase"] - effects["over"] - effects["league"], league)
        league_par -= mean(league_par, Groups(side.codes * CELLS + spells.cell))

    sides = int(cards.side.max()) + 1  # without other leagues, a second side would be half the memory and all zeros
    shape = (len(year.ids), sides)
    by_player = Groups(cards.player * sides + cards.side, len(year.ids) * sides)
    by_cell = Groups(by_player.codes[spells.card] * CELLS + spells.cell, by_player.size * CELLS)
    by_card = Groups(spells.card, len(cards.match))
    return YearTotals(
        year=year,
        cohort_matches=int(np.count_nonzero(np.bincount(cards.match[cards.side == COHORT]))),
        balls=by_cell.sum(balls).reshape(*shape, CELLS),
        counts=by_cell.sum(counts).reshape(*shape, CELLS, -1),
        above_par=by_cell.sum(above_par).reshape(*shape, CELLS, -1),
        context=by_cell.sum(context).reshape(*shape, CELLS, -1),
        league_par=by_cell.sum(league_par).reshape(*shape, CELLS, -1),
        matches=by_player.sum(np.ones(len(cards.match))).reshape(shape),
        innings=by_player.sum(cards.took_part).reshape(shape),
        position=by_player.sum(cards.took_part * cards.position).reshape(shape),
        card_balls=by_card.sum(balls),
        card_above_par=by_card.sum(above_par),
        scatter=residual.T @ residual,
    )


def fit_effects(factors: Mapping[str, Indices], balls: Floats, counts: Floats) -> tuple[dict[str, Floats], Floats]:
    """Ridge regression of `counts = balls × (the sum of each factor's effect)`, by backfitting.

    Gives each factor's part of the (spells, counts) fit, and the residuals.
    """
    groups = {name: Groups(codes) for name, codes in factors.items()}
    effects: dict[str, Floats] = {}
    residual = counts.copy()
    for _ in range(SWEEPS):
        for name, levels in groups.items():
            if name in effects:
                residual += effects[name]
            per_ball = levels.sum(residual) / (levels.sum(balls) + PENALTIES.get(name, 1e-9))[:, None]
            effects[name] = per_ball.take(levels.codes, axis=0)
            effects[name] *= balls[:, None]
            residual -= effects[name]
    return effects, residual


def _factors(cards: Cards, spells: Spells) -> dict[str, Indices]:
    """Each spell's level of each factor. The broad ones come first, so that few sweeps are needed."""
    phase = PHASE_OF_CELL[spells.cell]
    return {
        "phase": phase,
        "over": spells.over,
        "league": cards.league[spells.card] * CELLS + spells.cell,
        "wickets_down": spells.wickets_down * len(PHASES) + phase,
        "chase": spells.chase * len(PHASES) + phase,
        "player": cards.player[spells.card],
        "opponent": spells.opponent,
        "venue": cards.venue[spells.card],
        "match": cards.match[spells.card],
    }
