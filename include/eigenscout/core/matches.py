"""What the pipeline knows of a match in any sport."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING, Protocol

from msgspec import Struct

if TYPE_CHECKING:
    import pyarrow as pa


class Finding(Struct, frozen=True, array_like=True, gc=False):
    """Something a check noticed."""

    check: str
    detail: str


class Match(Struct, frozen=True, array_like=True, gc=False):
    """One version of one match. The ledger stores these fields by position, so new ones go last."""

    id: str
    digest: str  # of all that is stored of it, by which its rows are found
    file: str
    day: date  # the last listed date, from which the match counts
    first_day: date
    revision: int = 0
    competition: str = ""
    season: str = ""
    format: str = ""
    gender: str = ""
    international: bool = False
    notes: tuple[Finding, ...] = ()  # oddities that do not keep the match out
    segment: str = ""  # the stored file that holds its rows
    figures_digest: str = ""  # of the day and the figures in use, without the id: only a change to these corrects it
    play_digests: tuple[str, ...] = ()  # two ids that share one of these and their first day are the same match
    outline: str = ""  # what the sport needs to judge a correction without loading rows, in its own short encoding
    placeholder: bool = False  # nothing was played, so any other version of the match replaces it
    origin: str = ""  # the kind of file that it came from, where the sport reads several
    reach: int = 0  # how far its play has got, as a number that grows, where a file may hold only its beginning


class Rejection(Struct, frozen=True, array_like=True, gc=False):
    """Why a file, or one match in it, is kept out."""

    file: str
    match_id: str | None
    day: date | None
    check: str
    detail: str
    reach: int = 0  # as a Match's, where the file holds only the later part of the match


@dataclass(frozen=True)
class Reading:
    """What a sport made of some files.

    Each of `tables` has a column `match`, the row's position in `matches`, and is sorted by it.
    """

    matches: Sequence[Match]
    tables: dict[str, pa.Table]
    rejections: Sequence[Rejection]
    skipped: Sequence[str] = ()  # a sentence on each file that holds something other than matches


class RowLoader(Protocol):
    """Gives back stored rows in the shape of `Reading.tables`."""

    def __call__(
        self, matches: Sequence[Match], table: str, columns: Sequence[str] | None = None, *, encoded: bool = False
    ) -> pa.Table:
        """If `encoded`, each column of text has one dictionary, in no fixed order and perhaps with unused values."""
