"""Which columns of a player sheet are statistics, and why the rest are not."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from eigenscout.errors import InputError
from eigenscout.sheets.headers import why_no_statistic
from eigenscout.sheets.numbers import NumberReader, Numbers
from eigenscout.sheets.settings import SheetModel
from eigenscout.sheets.sheet import Sheet, SheetColumn, listing, setting
from eigenscout.sheets.spellings import DASHES, shapes_of

_PAIR = re.compile(r"\d+ ?[-/] ?\d+|\d{4}-\d\d-\d\d")  # 3/24 or a span of years, even once Excel has made it a date
_FEWEST_DASHES = 5


@dataclass(frozen=True)
class Selection:
    statistics: dict[SheetColumn, Numbers]
    left_out: dict[SheetColumn, str]  # each with its reason


def select_statistics(sheet: Sheet, model: SheetModel, reader: NumberReader, key: Collection[SheetColumn]) -> Selection:
    named, excluded = sheet.select(model.features), set(sheet.select(model.exclude))
    for unit in sheet.vocabulary.units:
        sheet.select(unit.chosen_headers or ())  # refuses a name that is no header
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
            statistics[column] = in_decimals(sheet, column, numbers)
    refuse_bad_cells(sheet, statistics)
    for column in statistics:
        sheet.find(column.label)  # refuses a header that two columns share
    if not statistics:
        raise _no_statistics(sheet, left_out)
    if not named:
        _refuse_numbers_as_header(sheet, [column.name for column in statistics])
    return Selection(statistics, left_out)


def in_decimals(sheet: Sheet, column: SheetColumn, numbers: Numbers) -> Numbers:
    """Convert a column that is in a mixed unit. A usual header does not convert one that is mostly other decimals."""
    if not (unit := sheet.vocabulary.unit_of(column.name)):
        return numbers
    invalid, fractions = np.flatnonzero(unit.are_invalid(numbers.values)), np.count_nonzero(numbers.known % 1)
    if not fractions or (unit.chosen_headers is None and 2 * len(invalid) >= fractions):
        return numbers
    if len(invalid):
        at = invalid[0]
        raise InputError(f"{sheet.name}, {sheet.place(column, at)}: {numbers.values[at]:g} {unit.complaint}.")
    return replace(numbers, values=unit.as_decimals(numbers.values), unit=unit.name)


def dashes_that_mean_zero(statistics: Mapping[SheetColumn, Numbers]) -> dict[SheetColumn, list[int]]:
    """Some sites print a count of nothing as a dash. Such counts crowd at 1, and yet are never 0."""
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
        if min(len(dashes), frequencies[0]) >= _FEWEST_DASHES and frequencies[0] == frequencies.max():
            return counts
    return {}


def _why_left_out(sheet: Sheet, column: SheetColumn, numbers: Numbers) -> str | None:
    if not numbers.bad and not len(numbers.known):
        return "empty"
    if numbers.is_text:
        return "not numbers"
    if len(numbers.bad) > max(2, len(numbers.known) / 10) and all(
        _PAIR.fullmatch(column.texts[at]) for at in numbers.bad
    ):
        return f"figures such as {column.texts[numbers.bad[0]]}, not numbers"
    return why_no_statistic(sheet, column, numbers)


def refuse_bad_cells(sheet: Sheet, statistics: Mapping[SheetColumn, Numbers]) -> None:
    bad = [(at, column) for column, numbers in statistics.items() for at in numbers.bad]
    if bad:
        shown = "\n  ".join(f"{sheet.quote(column, at)} is not a number" for at, column in bad[:5])
        more = f"\n  and {len(bad) - 5:,} more cells" if len(bad) > 5 else ""
        raise InputError(
            f"{sheet.name}, {shown}{more}\nCorrect the cell, name its text as a missing number with "
            f"{setting('missing', 'TEXT')}, or leave the column out with {setting('exclude', 'COLUMN')}."
        )
    for column, numbers in statistics.items():
        if not len(numbers.known):
            raise InputError(f"{sheet.name}: column '{column.label}' holds no numbers. Take it out of the features.")


def _no_statistics(sheet: Sheet, left_out: Mapping[SheetColumn, str]) -> InputError:
    if len(sheet.columns) == 1:
        return InputError(f"{sheet.name} has only one column. Separate cells with commas, semicolons, tabs or bars.")
    reasons = listing([f"{column.label} ({why})" for column, why in left_out.items()], 10)
    return InputError(
        f"{sheet.name} has no column of statistics. Left out: {reasons or 'nothing'}. Give a sheet with a row per "
        f"player and a column per statistic, or name the columns with {setting('features', 'A,B')}."
    )


def _refuse_numbers_as_header(sheet: Sheet, header: list[str]) -> None:
    """Consecutive numbers are headers, as years are, and as pandas' 0, 1, 2 are."""
    are_whole = all(re.fullmatch(r"-?\d+(\.0)?", name) for name in header)
    are_consecutive = are_whole and set(np.diff(list(map(float, header)))) in ({1}, {-1})
    if shapes_of(pa.array(header)).are_numeric and not are_consecutive:
        raise InputError(
            f"{sheet.name} seems to have no header: its statistics would be called {listing(header)}. "
            f"Add a row of column names or, if those are the names, give them with {setting('features', 'A,B')}."
        )
