"""Numbers as sports tables write them: 1,234, 2,00,00,000, 45,2, 45.2%, 175*, 9800+, and DNB for none."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import cast

import numpy as np
from numpy.typing import NDArray

from eigenscout.sheets.settings import Notation
from eigenscout.sheets.sheet import AmbiguityError, Sheet, SheetColumn, setting, text_of

DASHES = frozenset({"-", "--", "---", "–", "—", "−"})
_MISSING = DASHES | {
    *("", "?", ".", "na", "n/a", "n.a.", "nan", "null", "none", "<na>", "\\n", "#n/a", "#div/0!"),
    *("dnb", "tdnb", "dnp", "dnf", "dns", "absent", "did not bat", "did not bowl", "did not play"),
    *("no stats", "no data"),
}
_FLAGS = {"true": 1, "false": 0}
_NUMERIC = (float, int)
_TEXT_SAMPLE = 100
LARGEST = 1e100  # whose square still fits a float

# A column has few shapes once its digits are blurred, so each is matched once however long the column is.
_BLUR = str.maketrans("12345678", "99999999")
_DECORATION = "$€£₹%*† '’"
_GROUP = {".": ",", ",": "."}
_NUMBER = {
    mark: re.compile(
        rf"""'?(?:[-+−–]?(?:[$€£₹]\ ?)?|[$€£₹]\ ?-)
        (?:(?:[09]+|9[09]{{0,2}}(?P<group>[{group}\ '’])(?:[09]{{2,3}}(?P=group))*[09]{{3}})(?:[{mark}][09]*)?
           |[{mark}][09]+)
        (?:[eE][-+]?[09]+)?\ ?[%*†+$€£₹]?""",
        re.VERBOSE,
    )
    for mark, group in _GROUP.items()
}
_TO_PLAIN = {mark: str.maketrans(mark + "−–", ".--", group + _DECORATION + "+") for mark, group in _GROUP.items()}


@dataclass(frozen=True)
class Numbers:
    values: NDArray[np.float64]  # NaN where missing or bad
    bad: Sequence[int]  # the positions of cells that are neither a number nor a way to say "missing"

    @cached_property
    def known(self) -> NDArray[np.float64]:
        return self.values[~np.isnan(self.values)]

    @property
    def are_the_exception(self) -> bool:
        """Whether the column is one of text, and not one of numbers with bad cells."""
        return len(self.bad) > len(self.known)


class NumberReader:
    """Reads the columns of one sheet, in which the clear cells settle the doubtful ones."""

    def __init__(self, sheet: Sheet, notation: Notation | None = None) -> None:
        self._sheet = sheet
        notation = notation or Notation()
        self._decimal = notation.decimal
        self._spellings = {text.casefold(): "" for text in notation.missing}
        self._spellings |= {text.casefold(): "0" for text in notation.zero}

    def read(self, column: SheetColumn) -> Numbers:
        text, values = self._split(column)
        shapes = _shapes(text)
        counts = Counter(shapes)
        mark = self._decimal or self._decimal_mark(column, shapes, counts)
        good = {shape for shape in counts if mark in _marks(shape)}
        if good:
            plain = text.translate(_TO_PLAIN[mark]).split("\0")
            if len(good) < len(counts):
                plain = [cell if shape in good else "nan" for cell, shape in zip(plain, shapes, strict=True)]
            values = np.fmax(values, np.array(plain, np.float64))
        bad = np.abs(values) > LARGEST
        if wrong := {shape for shape in counts.keys() - good if not is_missing(shape)}:
            bad |= np.array([shape in wrong for shape in shapes])
        # One NaN and one zero, so that equal numbers are equal bytes.
        return Numbers(np.where(bad | np.isnan(values), np.nan, values + 0.0), np.flatnonzero(bad).tolist())

    def read_chosen(self, column: SheetColumn) -> Numbers:
        """A column that the user asked for by name, which may then also be of true and false."""
        numbers = self.read(column)
        flags = {at: _FLAGS[text] for at in numbers.bad if (text := column.texts[at].casefold()) in _FLAGS}
        if len(numbers.known) or not flags:
            return numbers
        numbers.values[list(flags)] = list(flags.values())
        return Numbers(numbers.values, [at for at in numbers.bad if at not in flags])

    def complaint(self, column: SheetColumn, position: int) -> str:
        return (
            f"row {self._sheet.rows[position]}, column '{column.label}': {column.texts[position]!r:.60} is not a number"
        )

    def _split(self, column: SheetColumn) -> tuple[str, NDArray[np.float64]]:
        """The cells that are text, joined so that each step is one call; and those that the file holds as numbers."""
        cells = column.cells
        if self._spellings:
            cells = [self._spellings.get(text.casefold(), cell) for cell, text in zip(cells, column.texts, strict=True)]
        if self._sheet.delimiter:
            return "\0".join(cast("Sequence[str]", cells)), np.full(len(cells), np.nan)
        return (
            "\0".join(["" if type(cell) in _NUMERIC else str(cell) for cell in cells]),
            np.array([cell if type(cell) in _NUMERIC else math.nan for cell in cells], np.float64),
        )

    def _decimal_mark(self, column: SheetColumn, shapes: Sequence[str], counts: Counter[str]) -> str:
        votes = _votes(counts)
        doubtful = [shape for shape in counts if len(_marks(shape)) == 2 and ("." in shape or "," in shape)]
        if not doubtful or not _is_numeric(counts):
            return "," if votes[","] > votes["."] else "."
        # One odd cell must not change what the doubtful ones mean, so a column goes its own way only on two.
        evidence = votes if len(votes) == 1 and votes.total() > 1 else self._sheet_votes
        if len(evidence) == 1:
            return next(iter(evidence))
        if self._sheet.delimiter == "," and not votes[","]:
            has_whole_numbers = any(shape.isdigit() for shape in counts)
            if has_whole_numbers or not any("," in shape for shape in doubtful):
                return "."
        at = shapes.index(doubtful[0])
        raise AmbiguityError(
            f"{self._sheet.name}, row {self._sheet.rows[at]}, column '{column.label}': {column.texts[at]} may be "
            "thousands or a decimal, and the other cells do not settle it. "
            f"""Name the decimal mark with {setting("decimal", "'.' or ','")}."""
        )

    @cached_property
    def _sheet_votes(self) -> Counter[str]:
        columns = (Counter(_shapes(self._split(column)[0])) for column in self._sheet.columns)
        return sum((_votes(counts) for counts in columns if _is_numeric(counts)), Counter())


def holds_text(column: SheetColumn) -> bool:
    """Judged by its first cells."""
    return not _is_numeric(Counter(_shapes("\0".join(map(text_of, column.cells[:_TEXT_SAMPLE])))))


def is_missing(text: str) -> bool:
    """Whether the text says that a number is missing. Never ask this of a name: a player may be called NA."""
    return text.casefold() in _MISSING


def _shapes(joined: str) -> list[str]:
    return joined.translate(_BLUR).split("\0")


@lru_cache(maxsize=1 << 16)
def _marks(shape: str) -> str:
    """The decimal marks under which a cell of this shape is a number."""
    return "".join(mark for mark, pattern in _NUMBER.items() if pattern.fullmatch(shape))


def _votes(shapes: Counter[str]) -> Counter[str]:
    """Count the cells that are numbers under one mark only."""
    votes: Counter[str] = Counter()
    for shape, count in shapes.items():
        if len(marks := _marks(shape)) == 1:
            votes[marks] += count
    return votes


def _is_numeric(shapes: Counter[str]) -> bool:
    return sum(count if _marks(shape) else -count for shape, count in shapes.items() if not is_missing(shape)) >= 0
