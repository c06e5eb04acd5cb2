"""Which columns of a player sheet are statistics, and why the rest are not."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from eigenscout.errors import InputError
from eigenscout.sheets.headers import why_no_statistic
from eigenscout.sheets.numbers import NumberReader, Numbers
from eigenscout.sheets.overs import in_overs
from eigenscout.sheets.settings import SheetModel
from eigenscout.sheets.sheet import Sheet, SheetColumn, setting
from eigenscout.sheets.spellings import DASHES

_PAIR = re.compile(r"\d+ ?[-/] ?\d+|\d{4}-\d\d-\d\d")  # bowling figures or a span, even once Excel has made it a date
_ENOUGH_TO_TELL = 5


@dataclass(frozen=True)
class Selection:
    statistics: dict[SheetColumn, Numbers]
    left_out: dict[SheetColumn, str]


def select_statistics(sheet: Sheet, model: SheetModel, reader: NumberReader, key: Collection[SheetColumn]) -> Selection:
    named, excluded = sheet.select(model.features), set(sheet.select(model.exclude))
    sheet.select(model.overs or ())  # refuses a name that is no header
    statistics, left_out = {}, {}
    for column in sheet.columns:
        if column in key and column not in named:
            continue
        if column in excluded or (named and column not in named):
            left_out[column] = "excluded" if column in excluded else "not among the chosen features"
            continue
        numbers = reader.read_chosen(column) if named else reader.read(column)
        if not named and (reason := _why_left_out(sheet, column, numbers)):
            left_out[column] = reason
        else:
            statistics[column] = in_overs(sheet, column, numbers, model)
    refuse_bad_cells(sheet, reader, statistics)
    for column in statistics:
        sheet.find(column.label)  # refuses a header that two columns share
    return Selection(statistics, left_out)


def dashes_that_mean_zero(statistics: Mapping[SheetColumn, Numbers]) -> dict[SheetColumn, list[int]]:
    """Cricinfo and others print a count of nothing as a dash. Such counts crowd at 1, and yet are never 0."""
    counts = {
        column: dashes
        for column, numbers in statistics.items()
        if 0 < len(numbers.known) < len(numbers.values)
        and numbers.known.min() == 1
        and np.all(numbers.known % 1 == 0)
        and (dashes := np.flatnonzero(pc.is_in(column.cells.text, pa.array(DASHES))).tolist())
    }
    for column, dashes in counts.items():
        _, frequencies = np.unique(statistics[column].known, return_counts=True)
        if min(len(dashes), frequencies[0]) >= _ENOUGH_TO_TELL and frequencies[0] == frequencies.max():
            return counts
    return {}


def _why_left_out(sheet: Sheet, column: SheetColumn, numbers: Numbers) -> str | None:
    if not numbers.bad and not len(numbers.known):
        return "empty"
    if numbers.are_the_exception:
        return "not numbers"
    if len(numbers.bad) > max(2, len(numbers.known) / 10) and all(
        _PAIR.fullmatch(column.texts[at]) for at in numbers.bad
    ):
        return f"figures such as {column.texts[numbers.bad[0]]}, not numbers"
    return why_no_statistic(sheet, column, numbers)


def refuse_bad_cells(sheet: Sheet, reader: NumberReader, statistics: Mapping[SheetColumn, Numbers]) -> None:
    bad = [(at, column) for column, numbers in statistics.items() for at in numbers.bad]
    if bad:
        shown = "\n  ".join(reader.complaint(column, at) for at, column in bad[:5])
        more = f"\n  and {len(bad) - 5:,} more cells" if len(bad) > 5 else ""
        raise InputError(
            f"{sheet.name}, {shown}{more}\nCorrect the cell, name its text as a missing number with "
            f"{setting('missing', 'TEXT')}, or leave the column out with {setting('exclude', 'COLUMN')}."
        )
    for column, numbers in statistics.items():
        if not len(numbers.known):
            raise InputError(f"{sheet.name}: column '{column.label}' holds no numbers. Take it out of the features.")
