"""What a sport tells the reader of users' tables: its own words, and any unit that it writes in its own way."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from eigenscout.sheets.names import fold

if TYPE_CHECKING:
    from eigenscout.sheets.cells import Floats, Mask


@dataclass(frozen=True)
class MixedUnit:
    """A unit in which the digit after the point counts parts, and not tenths: with six parts, 3.5 is 3 and 5/6."""

    name: str
    parts: int
    usual_headers: str  # a pattern for folded headers
    chosen_headers: tuple[str, ...] | None  # the user's, which replace the usual ones
    example: str
    complaint: str  # follows a number that cannot be in this unit

    def is_header(self, header: str) -> bool:
        if self.chosen_headers is None:
            return bool(re.fullmatch(self.usual_headers, fold(header)))
        return any(fold(header) in map(fold, (name, *name.split(","))) for name in self.chosen_headers)

    def are_invalid(self, written: Floats) -> Mask:
        """With six parts, 3.7 and 3.83 are invalid. 0.6 is not, since some write a whole one so."""
        parts = written % 1 * 10
        return (abs(parts - parts.round()) > 1e-4) | (parts.round() > self.parts) | (written < 0)

    def as_decimals(self, written: Floats) -> Floats:
        fraction = written % 1
        return written - fraction + (fraction * 10).round() / self.parts


@dataclass(frozen=True)
class SheetOption:
    """A setting of a sheet, as `eigenscout fit` offers it."""

    key: str
    metavar: str
    help: str
    many: bool = False  # whether it may be given several times


@dataclass(frozen=True)
class Vocabulary:
    """The reader adds these to the words that all sports share. Each word is in lower case, without spaces."""

    ids: tuple[str, ...] = ()  # headers of the players' ids, which come before the common ones
    players: tuple[str, ...] = ()  # what a player is called, and so a column of names may be
    turns: tuple[str, ...] = ()  # headers that count a player's turns in play
    appearances: tuple[str, ...] = ()  # headers that count how often a player took part
    summaries: tuple[str, ...] = ()  # labels of rows that are no player's
    units: tuple[MixedUnit, ...] = ()
    options: tuple[SheetOption, ...] = ()  # the settings from which `units` follow

    @property
    def id_headers(self) -> tuple[str, ...]:
        """Where a table has several of these, the first is the one that other tables share."""
        return (*self.ids, "player_id", "identifier")

    def unit_of(self, header: str) -> MixedUnit | None:
        return next((unit for unit in self.units if unit.is_header(header)), None)


COMMON_WORDS_ONLY = Vocabulary()
