"""Work out each day's features once in a backfill."""

from collections.abc import Collection
from contextlib import suppress
from datetime import date

from eigenscout.core.features import FeatureTable, FittedRows, Timeline
from eigenscout.pipeline.plan import DAY_ERRORS

MOST_BYTES = 64 << 20  # for each model


class KeptTables:
    """A timeline that keeps the tables of `days` until they are published, the latest first.

    The signs of a day's axes follow from the nights before it, which are fitted for that alone. A night's table costs
    little while its estimates are at hand, and twice as much once they must be made again.
    """

    def __init__(self, timeline: Timeline, days: Collection[date]) -> None:
        self._timeline, self._days = timeline, set(days)
        self.matches, self.convention = timeline.matches, timeline.convention
        self._tables: dict[date, FeatureTable] = {}
        self._fitted_rows: dict[date, FittedRows] = {}

    def window_start(self, day: date) -> date:
        return self._timeline.window_start(day)

    def fitted_rows(self, day: date) -> FittedRows:
        if day in self._fitted_rows:
            return self._fitted_rows[day]
        rows = self._timeline.fitted_rows(day)
        if day in self._days and sum(map(_size, self._tables.values())) < MOST_BYTES:
            with suppress(*DAY_ERRORS):  # which that day's own turn will raise
                self._tables[day], self._fitted_rows[day] = self._timeline.table(day), rows
        return rows

    def table(self, day: date) -> FeatureTable:
        return self._tables.get(day) or self._timeline.table(day)

    def drop(self, day: date) -> None:
        self._days.discard(day)
        self._tables.pop(day, None)
        self._fitted_rows.pop(day, None)


def _size(table: FeatureTable) -> int:
    """Roughly: a table has several matrices of the shape of `value`."""
    return int(6 * table.value.nbytes + (0 if table.noise is None else table.noise.nbytes))
