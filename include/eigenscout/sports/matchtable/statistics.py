"""The numbers of one file of match statistics."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress

import numpy as np

from eigenscout.errors import InputError
from eigenscout.sheets.headers import is_counter
from eigenscout.sheets.names import fold
from eigenscout.sheets.numbers import NumberReader, Numbers
from eigenscout.sheets.sheet import Sheet, SheetColumn
from eigenscout.sports.matchtable.settings import MatchTable, UsedColumns


class FileStatistics:
    """Every column with numbers, used or not, so that a new formula does not need the files again."""

    def __init__(self, sheet: Sheet, settings: MatchTable, used: UsedColumns, keys: Collection[SheetColumn]) -> None:
        optional = set(map(fold, settings.optional))
        needed = {sheet.column(name) for name in used.all if fold(name) not in optional or sheet.find(name)}
        for unit in sheet.vocabulary.units:  # a misspelt name would leave the column that was meant unconverted
            sheet.select([name for name in unit.chosen_headers or () if fold(name) not in optional])
        reader, columns = NumberReader(sheet, settings), dict[SheetColumn, Numbers]()
        for column in sorted(sheet.columns, key=lambda column: fold(column.name)):
            if column in needed:
                columns[column] = reader.read_chosen(column)
            elif column.name and column not in keys and not is_counter(sheet, column):
                with suppress(InputError):  # what is ambiguous is not stored, and a model that wants it is told so
                    if sheet.find(column.name) and len((numbers := reader.read(column)).known):
                        columns[column] = numbers

        self.headers = [column.name for column in columns]
        self.values = np.array([numbers.values for numbers in columns.values()]).reshape(-1, len(sheet.rows)).T
        self.used = dict.fromkeys(map(fold, used.all), np.full(len(sheet.rows), np.nan))
        self.used |= {fold(column.name): columns[column].values for column in needed}
        self.faults: dict[int, str] = {}  # by row, the first bad cell in a column that a model uses
        self.ignored: list[tuple[int, str]] = []  # the bad cells of other columns, with their rows
        for at, column in self._bad_cells(columns, needed):
            complaint = f"{sheet.quote(column, at)} is not a number"
            if column in needed:
                self.faults.setdefault(at, f"{complaint}. Correct it, or add it to `missing`")
            else:
                self.ignored.append((at, complaint))
        for column, numbers in columns.items():
            if column in needed and (mixed := sheet.vocabulary.unit_of(column.name)):
                for at in np.flatnonzero(mixed.are_invalid(numbers.values)).tolist():
                    self.faults.setdefault(at, f"{sheet.place(column, at)}: {numbers.values[at]:g} {mixed.complaint}")

    def _bad_cells(
        self, columns: dict[SheetColumn, Numbers], needed: Collection[SheetColumn]
    ) -> Iterator[tuple[int, SheetColumn]]:
        """The same words across a row without figures, such as "Personal reasons", say why a player was absent."""
        by_row: dict[int, dict[SheetColumn, str]] = defaultdict(dict)
        for column, numbers in columns.items():
            for at in numbers.bad if column in needed or not numbers.is_text else ():
                by_row[at][column] = column.texts[at]
        for at, cells in sorted(by_row.items()):
            counts, has_figures = Counter(cells.values()), not all(np.isnan(one[at]) for one in self.used.values())
            for column, text in cells.items():
                if has_figures or counts[text] == 1 or re.search(r"\d", text):
                    yield at, column
