"""The scoring rules, each written once and applied to many deliveries at a time."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Mapping

    import numpy as np
    from numpy.typing import NDArray

    Counts = NDArray[np.signedinteger]
    Flags = NDArray[np.bool_]

EXTRAS = ("wides", "noballs", "byes", "legbyes", "penalty")
BOWLER_WICKETS = frozenset({"bowled", "caught", "caught and bowled", "lbw", "stumped", "hit wicket"})
# These batters may come back, so the innings stays not out.
RETIREMENTS = frozenset({"retired hurt", "retired not out"})
OTHER_DISMISSALS = frozenset(
    {"run out", "retired out", "obstructing the field", "handled the ball", "hit the ball twice", "timed out"}
)
WICKET_KINDS = BOWLER_WICKETS | RETIREMENTS | OTHER_DISMISSALS


@dataclass(frozen=True)
class Phases:
    """Where an innings' phases begin, in Cricsheet's overs, which count from 0."""

    middle: int
    death: int
    overs: int


# The Hundred's "overs" are sets of five balls, and its powerplay lasts 25. Multi-day cricket has no phases.
PHASES = {
    "T20": Phases(6, 15, 20),
    "Hundred": Phases(5, 15, 20),
    "ODI": Phases(10, 40, 50),
    "ODM": Phases(10, 40, 50),
}
FORMATS = (*PHASES, "Test", "MDM")


def format_of(match_type: str, balls_per_over: int) -> str:
    spelling = match_type.strip().upper()
    if spelling in ("T20", "IT20", "T20I", "TWENTY20"):
        return "Hundred" if balls_per_over == 5 else "T20"
    return {"TEST": "Test", "HUNDRED": "Hundred", "LIST A": "ODM", "FIRST-CLASS": "MDM"}.get(spelling, spelling)


class Scoring:
    """What each of some deliveries counts for, given their stored columns."""

    def __init__(self, deliveries: Mapping[str, Counts]) -> None:
        self._column = deliveries

    @property
    def batter_runs(self) -> Counts:
        return self._column["batter_runs"]

    @cached_property
    def faced(self) -> Flags:
        """A wide cannot be played, so it is not a ball faced. A no-ball can."""
        return self._is("wides", 0)

    @cached_property
    def bowled(self) -> Flags:
        """Wides and no-balls are bowled again, so neither is one of the bowler's balls."""
        return self.faced & self._is("noballs", 0)

    @cached_property
    def batter_dot(self) -> Flags:
        return self.faced & self._is("batter_runs", 0)

    @cached_property
    def four(self) -> Flags:
        """Four runs that were run, or came by overthrows, are no boundary."""
        return self._is("batter_runs", 4) & self._is("non_boundary", 0)

    @cached_property
    def six(self) -> Flags:
        return self._is("batter_runs", 6) & self._is("non_boundary", 0)

    @property
    def boundary(self) -> Flags:
        return self.four | self.six

    @cached_property
    def bowler_extras(self) -> Counts:
        """Byes, leg-byes and penalties are the fielders' doing, so only these are the bowler's."""
        return self._column["wides"] + self._column["noballs"]

    @cached_property
    def conceded(self) -> Counts:
        return self.batter_runs + self.bowler_extras

    @cached_property
    def bowler_dot(self) -> Flags:
        return self.bowled & self._is("batter_runs", 0)

    @property
    def bowler_wickets(self) -> Counts:
        return self._column["bowler_wickets"]

    def _is(self, column: str, value: int) -> Flags:
        flags: Flags = self._column[column] == value
        return flags
