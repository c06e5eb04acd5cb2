"""A year's sums up to a day: what each player did, and how far that was above par."""

from dataclasses import dataclass

import numpy as np

from eigenscout.sports.cricket.features.spells import OPPONENT_KINDS, Floats, Indices, OverTotals, total

PHASE_COUNT = 3
CELLS = PHASE_COUNT * OPPONENT_KINDS

# Each step of par is believed as far as its balls outweigh these.
OVER_BALLS = 30
LEAGUE_BALLS = 120
MATCH_BALLS = 300


@dataclass(frozen=True)
class YearSums:
    """Side 0 is the cohort and side 1 the other leagues. A cell is a phase and a kind of opponent."""

    matches: int  # how many of the year's matches count
    counts: Floats  # (balls then counts, sides, players, cells)
    above: Floats  # (counts, sides, players, cells): the counts less par
    innings: Floats  # (4, sides, players): innings, those with a ball, their sum of wickets down, those with none down
    league_above: Floats  # (counts, leagues)
    card_balls: Floats  # (cards,)
    scatter: Floats  # (counts, counts): the sum over balls of the products of their surprises
    clumping: Floats  # how much phase shares vary between innings, and how much they would if balls came singly


def sum_year(spells: OverTotals, matches: int, shape: tuple[int, int, int], phase_of: Indices) -> YearSums:
    """Sum the year's first `matches`. `shape` is (sides, players, leagues), and `phase_of` has an entry per over."""
    sides, players, leagues = shape
    listed = spells.cards
    cards = int(np.searchsorted(listed.match, matches))
    rows = np.searchsorted(spells.card, cards)
    card, over = spells.card[:rows].astype(np.intp), spells.over[:rows].astype(np.intp)
    counts = spells.counts[:, :rows].astype(np.float64)
    balls, phase, league = counts[0], phase_of[over], listed.league[:cards]

    situation = league[card] * len(phase_of) + over
    by_over = total(situation, leagues * len(phase_of), counts).reshape(len(counts), leagues, -1)
    above = counts[1:] - balls * _par(by_over, phase_of).reshape(len(counts) - 1, -1).take(situation, axis=1)
    phase_balls = total(phase * cards + card, PHASE_COUNT * cards, counts[:1]).reshape(PHASE_COUNT, cards)
    card_balls, card_above = phase_balls.sum(axis=0), total(card, cards, above)
    conditions = _conditions(listed.match[:cards], card_balls, card_above)
    above -= balls * conditions.take(card, axis=1)

    slot = listed.side[:cards] * players + listed.player[:cards]
    cell = (slot[card] * PHASE_COUNT + phase) * OPPONENT_KINDS + spells.opponent[:rows]
    faced, down = card_balls > 0, listed.wickets_down[:cards]
    innings = np.array([listed.took_part[:cards], faced, faced * down, faced & (down == 0)])
    return YearSums(
        matches,
        total(cell, sides * players * CELLS, counts).reshape(-1, sides, players, CELLS),
        total(cell, sides * players * CELLS, above).reshape(-1, sides, players, CELLS),
        total(slot, sides * players, innings).reshape(-1, sides, players),
        total(league, leagues, card_above - card_balls * conditions),
        card_balls,
        above @ above.T,
        _clumping(slot, phase_balls, card_balls),
    )


def _par(by_over: Floats, phase_of: Indices) -> Floats:
    """The year's rate in each over, moved by how each league differs in that phase: (counts, leagues, overs)."""
    same_phase = phase_of[:, None] == phase_of
    year = by_over.sum(axis=1)
    in_phase = year @ same_phase
    rate = (year[1:] + OVER_BALLS * in_phase[1:] / in_phase[0].clip(min=1)) / (year[0] + OVER_BALLS)
    surplus = np.concatenate([by_over[:1], by_over[1:] - by_over[0] * rate[:, None]])
    starts = np.flatnonzero(np.diff(phase_of, prepend=-1))
    by_phase = np.add.reduceat(surplus, starts, axis=2)[..., phase_of]
    par: Floats = rate[:, None] + by_phase[1:] / (by_phase[0] + LEAGUE_BALLS)
    return par


def _conditions(match: Indices, balls: Floats, above: Floats) -> Floats:
    """The pitch, the ground and the weather, read from how everyone else did in the same match: (counts, cards)."""
    own = np.vstack([balls, above])
    others = total(match, 0, own).take(match, axis=1) - own
    conditions: Floats = others[1:] / (others[0] + MATCH_BALLS)
    return conditions


def _clumping(slot: Indices, phase_balls: Floats, balls: Floats) -> Floats:
    usual = total(slot, 0, phase_balls).take(slot, axis=1)
    season_balls = usual.sum(axis=0).clip(min=1)
    usual /= season_balls
    singly = balls * (1 - (usual**2).sum(axis=0)) * (1 - balls / season_balls)
    return np.array([((phase_balls - balls * usual) ** 2).sum(), singly.sum()])
