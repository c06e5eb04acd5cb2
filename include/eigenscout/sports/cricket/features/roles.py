"""Name each player's role from the numbers: where in an innings the player is used, and how a batter scores."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from eigenscout.sports.cricket.features.arrays import DEATH, POWERPLAY, Flags, Floats, Groups, ratio

# Positions are the usual wickets down on coming in, and a phase's use is a multiple of the cohort's share of balls.
TAIL_POSITIONS = (4.5, 7)  # between these, the chance of being a tail-ender rises from none to MOST_LIKELY
PART_TIME_WORKLOADS = (0.2, 0.7)  # between these, the chance of being a part-time bowler falls to none
MOST_LIKELY = 0.95
TOP_ORDER_POWERPLAY_USE = 0.8
FINISHER_DEATH_USE = 1.6
FINISHER_SCORING = -0.04  # one who scores this much slower than other batters holds an end, however late
# A hitter leads other batters in runs and in boundaries or, once the field has spread, in sixes.
# These vary more than runs do, so they weigh less.
BOUNDARY_WEIGHT, SIX_WEIGHT = 0.5, 0.2


@dataclass(frozen=True)
class Habits:
    """How each player is used, and what is expected of the player."""

    phase_use: Floats  # (players, phases)
    rates: Mapping[str, Floats]  # per ball, by count, without what the player's leagues add
    makeshift: Floats  # the chance of being a tail-ender or a part-time bowler
    balls: Floats
    visitor: Flags  # visitors are compared with one another
    styles: Sequence[str]


def chance_of_tail_ender(position: Floats, workload: Floats) -> Floats:
    return np.interp(position, TAIL_POSITIONS, (0, MOST_LIKELY))


def chance_of_part_timer(position: Floats, workload: Floats) -> Floats:
    return np.interp(workload, PART_TIME_WORKLOADS, (MOST_LIKELY, 0))


def batting_roles(habits: Habits) -> list[str]:
    tail = habits.makeshift > 0.5
    peers, weight = Groups(habits.visitor.astype(np.intp)), habits.balls * ~tail
    lead = {
        name: ratio(rates, ratio(peers.sum(rates * weight), peers.sum(weight))[peers.codes], 1) - 1
        for name, rates in habits.rates.items()
    }
    top_order = habits.phase_use[:, POWERPLAY] >= TOP_ORDER_POWERPLAY_USE
    first_that_fits = {
        "tail-ender": tail,
        "top-order hitter": top_order & (lead["runs"] + BOUNDARY_WEIGHT * lead["boundaries"] > 0),
        "top-order anchor": top_order,
        "finisher": (habits.phase_use[:, DEATH] >= FINISHER_DEATH_USE) & (lead["runs"] > FINISHER_SCORING),
        "middle-order hitter": lead["runs"] + SIX_WEIGHT * lead["sixes"] > 0,
    }
    roles: list[str] = np.select(list(first_that_fits.values()), list(first_that_fits), "middle-order anchor").tolist()
    return roles


def bowling_roles(habits: Habits) -> list[str]:
    """The phase in which the bowler is used most for its length, then pace or spin where that is known."""
    phases, nouns = ("new-ball", "middle-overs", "death"), {"pace": "seamer", "spin": "spinner"}
    busiest = habits.phase_use.argmax(axis=1).tolist()
    return [f"{phases[at]} {nouns.get(style, 'bowler')}" for at, style in zip(busiest, habits.styles, strict=True)]
