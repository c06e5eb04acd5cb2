"""Read a sheet's columns as numbers."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from eigenscout.sheets.cells import Floats, as_mask
from eigenscout.sheets.settings import Notation
from eigenscout.sheets.sheet import AmbiguityError, Sheet, SheetColumn, setting
from eigenscout.sheets.spellings import Shapes, is_clock, is_missing, marks_of, parse_minutes, parse_numbers, shapes_of

_FLAGS = {"true": 1, "false": 0}
_TEXT_SAMPLE = 100
_LARGEST = 1e100  # whose square still fits a float


@dataclass(frozen=True)
class Numbers:
    values: Floats  # NaN where missing or bad
    bad: Sequence[int]  # the positions of cells that are neither a number nor a way to say "missing"
    unit: str = ""  # where the cells show one

    @property
    def known(self) -> Floats:
        return self.values[~np.isnan(self.values)]

    @property
    def is_text(self) -> bool:
        """Whether the column is one of text, and not one of numbers with bad cells."""
        return bool(self.bad) and len(self.bad) > len(self.known)


class NumberReader:
    """Reads the columns of one sheet, in which the clear cells settle the doubtful ones."""

    def __init__(self, sheet: Sheet, notation: Notation | None = None) -> None:
        self._sheet = sheet
        self._notation = notation or Notation()

    def read(self, column: SheetColumn) -> Numbers:
        text, values = self._split(column)
        shapes = shapes_of(text)
        mark = self._notation.decimal or self._decimal_mark(column, shapes)
        good = {shape for shape in shapes.counts if mark in marks_of(shape)}
        clocks = set(filter(is_clock, shapes.counts))
        percentages = {shape for shape in good if shape.endswith("%")}
        bad = shapes.mask({shape for shape in shapes.counts.keys() - good - clocks if not is_missing(shape)})
        if good:
            where = shapes.mask(good)
            values[where] = parse_numbers(text.filter(where), good, mark)
        if clocks:
            where = shapes.mask(clocks)
            values[where] = parse_minutes(text.filter(where))
            bad |= where & np.isnan(values)
        if percentages:
            self._refuse_fractions(column, np.where(shapes.mask(percentages), 0, values))
        bad |= np.abs(values) > _LARGEST
        unit = "%" if percentages else "minutes" if clocks else ""
        # One NaN and one zero, so that equal numbers are equal bytes.
        return Numbers(np.where(bad | np.isnan(values), np.nan, values + 0.0), np.flatnonzero(bad).tolist(), unit)

    def read_chosen(self, column: SheetColumn) -> Numbers:
        """A column that the user asked for by name, which may then also be of true and false."""
        numbers = self.read(column)
        flags = {at: _FLAGS[text] for at in numbers.bad if (text := column.texts[at].casefold()) in _FLAGS}
        if not flags or len(numbers.known):
            return numbers
        numbers.values[list(flags)] = list(flags.values())
        return Numbers(numbers.values, [at for at in numbers.bad if at not in flags])

    def _split(self, column: SheetColumn) -> tuple[pa.Array, Floats]:
        """The cells that are text, and those that the file holds as numbers, after the user's own spellings."""
        text, held = column.cells.text, column.cells.numbers
        values = np.full(len(text), np.nan) if held is None else np.array(held, np.float64)
        values[np.isinf(values)] = np.nan  # a division by zero
        for spellings, value in ((self._notation.missing, np.nan), (self._notation.zero, 0)):
            if spellings:
                found = pc.is_in(pc.utf8_lower(column.strings), pc.utf8_lower(pa.array(spellings)))
                text, values[as_mask(found)] = pc.if_else(found, "", text), value
        return text, values

    def _refuse_fractions(self, column: SheetColumn, unsigned: Floats) -> None:
        """A workbook holds 0.452 where it shows 45.2%, while the text 45.2% is read as 45.2."""
        sizes = np.abs(unsigned)
        fractions = np.flatnonzero((sizes > 0) & (sizes <= 1))
        if len(fractions) and len(fractions) >= np.count_nonzero(sizes > 1):
            at = int(fractions[0])
            raise AmbiguityError(
                f"{self._sheet.name}, {self._sheet.place(column, at)}: {column.text(at)} stands among percentages, and "
                f"may mean {100 * unsigned[at]:g}%. Write the whole column in one way."
            )

    def _decimal_mark(self, column: SheetColumn, shapes: Shapes) -> str:
        votes = _votes(shapes)
        doubtful = [shape for shape in shapes.counts if len(marks_of(shape)) == 2 and ("." in shape or "," in shape)]
        if not doubtful or not shapes.are_numeric:
            return "," if votes[","] > votes["."] else "."
        # One odd cell must not change what the doubtful ones mean, so a column goes its own way only on two.
        evidence = votes if len(votes) == 1 and votes.total() > 1 else self._sheet_votes
        if len(evidence) == 1:
            return next(iter(evidence))
        if self._sheet.delimiter == "," and not votes[","]:
            has_whole_numbers = any(shape.isdigit() for shape in shapes.counts)
            if has_whole_numbers or not any("," in shape for shape in doubtful):
                return "."
        at = int(shapes.mask(set(doubtful)).argmax())
        raise AmbiguityError(
            f"{self._sheet.name}, {self._sheet.place(column, at)}: {column.text(at)} may be "
            "thousands or a decimal, and the other cells do not settle it. "
            f"""Name the decimal mark with {setting("decimal", "'.' or ','")}."""
        )

    @cached_property
    def _sheet_votes(self) -> Counter[str]:
        columns = (shapes_of(self._split(column)[0]) for column in self._sheet.columns)
        return sum((_votes(shapes) for shapes in columns if shapes.are_numeric), Counter())


def holds_text(column: SheetColumn) -> bool:
    """Judged by its first cells."""
    return not shapes_of(column.cells.take(np.arange(min(len(column.cells), _TEXT_SAMPLE))).strings).are_numeric


def _votes(shapes: Shapes) -> Counter[str]:
    """Count the cells that are numbers under one mark only."""
    votes: Counter[str] = Counter()
    for shape, count in shapes.counts.items():
        if len(marks := marks_of(shape)) == 1:
            votes[marks] += count
    return votes
