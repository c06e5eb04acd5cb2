"""A user's table once it is read: named columns of cells, which remember where they stood."""

import difflib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import pyarrow as pa

from eigenscout.core.matches import Finding
from eigenscout.core.text import shortened
from eigenscout.errors import InputError
from eigenscout.sheets.cells import Cells
from eigenscout.sheets.names import fold
from eigenscout.sheets.vocabulary import COMMON_WORDS_ONLY, Vocabulary


class AmbiguityError(InputError):
    """A file can be read in two ways, and a setting must choose."""


@dataclass(frozen=True, eq=False)
class SheetColumn:
    name: str  # "" under a blank header
    position: int
    cells: Cells

    @property
    def strings(self) -> pa.Array:
        """The cells as they would be typed, trimmed. An empty one is ""."""
        return self.cells.strings

    @cached_property
    def texts(self) -> list[str]:
        """`strings` as a list."""
        texts: list[str] = self.strings.to_pylist()
        return texts

    def text(self, position: int) -> str:
        return str(self.strings[position])

    @property
    def label(self) -> str:
        """The header or, without one, the place."""
        return self.name or f"column {letters(self.position)}"


@dataclass(frozen=True, eq=False)
class Sheet:
    name: str  # safe to show
    columns: tuple[SheetColumn, ...]
    rows: Sequence[int]  # each row's number, as a spreadsheet shows it
    delimiter: str = ""
    skipped: tuple[Finding, ...] = ()  # rows under the header that are not data, such as totals
    key: tuple[str, ...] = ()  # the columns that the file itself marks as its index
    # By position, how many cells each row has that stops before the last column. They may stand in the wrong columns.
    short_rows: Mapping[int, int] = field(default_factory=dict)
    vocabulary: Vocabulary = COMMON_WORDS_ONLY

    def find(self, *names: str) -> SheetColumn | None:
        """The column of the first name that has one, whatever its case, spaces or underscores."""
        for name in names:
            alike = self._by_name.get(fold(name), [])
            found = [column for column in alike if column.name == name] or alike
            if len(found) > 1:
                places = " and ".join(letters(column.position) for column in found)
                raise InputError(f"{self.name}: columns {places} are each called '{name}'. Rename or delete one.")
            if found:
                return found[0]
        return None

    def has(self, name: str) -> bool:
        return fold(name) in self._by_name

    def column(self, name: str) -> SheetColumn:
        """As `find`, but a missing column is an error that suggests the nearest."""
        if column := self.find(name):
            return column
        close = difflib.get_close_matches(fold(name), self._by_name, n=1)
        hint = (
            f"Did you mean '{self._by_name[close[0]][0].label}'?"
            if close
            else f"Its columns are: {listing([column.label for column in self.columns], 30)}."
        )
        raise InputError(f"{self.name} has no column '{name}'. {hint}")

    def select(self, names: Sequence[str]) -> list[SheetColumn]:
        """The named columns, each once. A name that is no header may be a list of them, with commas."""
        parts = (part for name in names for part in ([name] if self.find(name) else name.split(",")))
        return list(dict.fromkeys(self.column(part.strip()) for part in parts if part.strip()))

    def place(self, column: SheetColumn, position: int) -> str:
        return f"row {self.rows[position]}, column '{column.label}'"

    def quote(self, column: SheetColumn, position: int) -> str:
        return f"{self.place(column, position)}: {column.text(position)!r:.60}"

    def shortfall(self, position: int) -> str:
        """What is wrong with one of `short_rows`."""
        return (
            f"row {self.rows[position]}: {self.short_rows[position]} cells under a header of "
            f"{self.columns[-1].position + 1}, so some may stand in the wrong columns. Put the missing separators in "
            "or, if only empty cells at the end are left out, set `pad_rows = true` (for `fit`, --pad-rows)"
        )

    @cached_property
    def _by_name(self) -> dict[str, list[SheetColumn]]:
        columns: dict[str, list[SheetColumn]] = {}
        for column in self.columns:
            columns.setdefault(fold(column.label), []).append(column)
        return columns


def letters(position: int) -> str:
    """A spreadsheet's name for the column at `position`, which counts from 0."""
    before, last = divmod(position, 26)
    return (letters(before - 1) if before else "") + chr(ord("A") + last)


def listing(items: Sequence[object], most: int = 5) -> str:
    return shortened(list(map(str, items)), most)


def setting(key: str, value: str) -> str:
    """Name a setting for users of the command line and of the config alike."""
    return f"--{key.replace('_', '-')} {value} (in a config: `{key}`)"
