"""All that differs between a batting and a bowling model."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from eigenscout.core.features import Convention
from eigenscout.sports.cricket.features.arrays import Floats
from eigenscout.sports.cricket.features.catalogue import CATALOGUE, CONVENTIONS, PHASE_NAMES, CricketFeature
from eigenscout.sports.cricket.features.roles import (
    Habits,
    batting_roles,
    bowling_roles,
    chance_of_part_timer,
    chance_of_tail_ender,
)


@dataclass(frozen=True, kw_only=True)
class Discipline:
    features: Mapping[str, CricketFeature]
    convention: Convention
    player: str  # the field of `Matchups` that holds the player
    opponent: str
    innings: str  # the column of `cards` that counts the player's innings
    balls: str  # which of a matchup's amounts are the player's balls
    amounts: Mapping[str, str]  # and which is each of the counts
    own_styles: tuple[str, ...]  # those that tell something of the player's rates
    opponent_styles: tuple[str, str]
    positions: tuple[float, ...]  # wickets down on coming in, between which the priors are interpolated
    # The chance of being no specialist, from the usual position and the workload.
    makeshift: Callable[[Floats, Floats], Floats]
    phased_in: tuple[str, ...]  # the counts on which a player's phases have less effect than par says
    # The covariance of players' lasting rates above par in the IPL up to 2020, in thousandths of one ball's variance,
    # once the counts are whitened by their Cholesky factor. It stands in until a cohort has years enough of its own.
    talent: tuple[tuple[float, ...], ...]
    # How a player's rates above par move in a year, as a part of the cohort's rates, in the IPL up to 2019.
    # Each year's batters outhit the last's, so an old record flatters. Bowlers' forecasts gain nothing from this.
    drift: Mapping[str, float]
    specialism: float  # the variance between one player's splits, as a multiple of that between players
    run_value: int  # what a run is worth to the player's team
    roles: Callable[[Habits], list[str]]

    @property
    def counts(self) -> tuple[str, ...]:
        return tuple(self.amounts)

    @property
    def splits(self) -> tuple[str, ...]:
        return ("all", *PHASE_NAMES, *self.opponent_styles)


DISCIPLINES = {
    "batting": Discipline(
        features=CATALOGUE["batting"],
        convention=CONVENTIONS["batting"],
        player="batter",
        opponent="bowler",
        innings="innings",
        balls="faced",
        amounts={
            "runs": "batter_runs",
            "dots": "batter_dot",
            "boundaries": "boundary",
            "sixes": "six",
            "outs": "dismissals",
        },
        own_styles=(),
        opponent_styles=("pace", "spin"),
        positions=(0, 1.5, 3, 5, 7.5),
        makeshift=chance_of_tail_ender,
        phased_in=("outs",),
        talent=(
            (3.5, 1.7, -0.6, 1.3, 1.3),
            (1.7, 6.8, -1.3, 3.3, -0.5),
            (-0.6, -1.3, 1.9, -1.2, 0.6),
            (1.3, 3.3, -1.2, 2.9, -0.6),
            (1.3, -0.5, 0.6, -0.6, 2.1),
        ),
        drift={"runs": -0.0085, "dots": 0.005, "boundaries": -0.0125, "sixes": -0.03},
        specialism=0.6,
        run_value=1,
        roles=batting_roles,
    ),
    "bowling": Discipline(
        features=CATALOGUE["bowling"],
        convention=CONVENTIONS["bowling"],
        player="bowler",
        opponent="batter",
        innings="bowling_innings",
        balls="bowled",
        amounts={
            "runs": "conceded",
            "dots": "bowler_dot",
            "boundaries": "boundary",
            "sixes": "six",
            "extras": "bowler_extras",
            "outs": "bowler_wickets",
        },
        own_styles=("pace", "spin"),
        opponent_styles=("left", "right"),
        positions=(0,),
        makeshift=chance_of_part_timer,
        phased_in=(),
        talent=(
            (2.8, -0.6, 0.2, -0.5, 0.1, 0.6),
            (-0.6, 2.3, 0.4, -1.3, 0.2, -0.4),
            (0.2, 0.4, 1.0, -1.2, -0.2, -0.2),
            (-0.5, -1.3, -1.2, 3.8, -0.9, 0.8),
            (0.1, 0.2, -0.2, -0.9, 0.9, -0.1),
            (0.6, -0.4, -0.2, 0.8, -0.1, 0.6),
        ),
        drift={},
        specialism=0.2,
        run_value=-1,
        roles=bowling_roles,
    ),
}
