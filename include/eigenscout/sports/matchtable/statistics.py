"""The numbers of one file of match statistics."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection
from contextlib import suppress

import numpy as np

from eigenscout.errors import InputError
from eigenscout.sheets.headers import is_counter
from eigenscout.sheets.names import fold
from eigenscout.sheets.numbers import NumberReader, Numbers
from eigenscout.sheets.overs import is_overs, not_overs, overs_complaint
from eigenscout.sheets.sheet import Sheet, SheetColumn
from eigenscout.sports.matchtable.settings import MatchTable, UsedColumns


class Statistics:
    """Every column with numbers, used or not, so that a new formula does not need the files again."""

    def __init__(self, sheet: Sheet, settings: MatchTable, used: UsedColumns, keys: Collection[SheetColumn]) -> None:
        optional = set(map(fold, settings.optional))
        needed = {sheet.column(name) for name in used.all if fold(name) not in optional or sheet.find(name)}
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
        # By row: the first bad cell in a column that a model uses, and every other bad cell.
        self.faults: dict[int, str] = {}
        self.slips: dict[int, list[str]] = defaultdict(list)
        for at, bad in self._bad_cells(columns, needed).items():
            for column in bad:
                if column in needed:
                    self.faults.setdefault(at, f"{reader.complaint(column, at)}. Correct it, or add it to `missing`")
                else:
                    self.slips[at].append(reader.complaint(column, at))
        for column, numbers in columns.items():
            if column in needed and is_overs(column.name, settings):
                for at in np.flatnonzero(not_overs(numbers.values, settings)).tolist():
                    self.faults.setdefault(at, overs_complaint(sheet.place(column, at), numbers.values[at]))

    def _bad_cells(
        self, columns: dict[SheetColumn, Numbers], needed: Collection[SheetColumn]
    ) -> dict[int, list[SheetColumn]]:
        """The same words across a row without figures, such as "Personal reasons", say why a player was absent."""
        bad = defaultdict(list)
        for column, numbers in columns.items():
            for at in numbers.bad if column in needed or not numbers.are_the_exception else ():
                bad[at].append(column)
        for at in [at for at in bad if all(np.isnan(values[at]) for values in self.used.values())]:
            counts = Counter(column.texts[at] for column in bad[at])
            bad[at] = [one for one in bad[at] if counts[one.texts[at]] < 2 or re.search(r"\d", one.texts[at])]
        return bad
