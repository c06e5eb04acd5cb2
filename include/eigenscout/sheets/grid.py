"""A file's cells as they stand, before the table is found among them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from eigenscout.sheets.cells import Cells, Positions
from eigenscout.sheets.limits import LIMITS

Row = list[str]

_BATCH_CELLS = 500_000


@dataclass(frozen=True)
class Grid:
    columns: Sequence[Cells]
    widths: Positions  # how many cells each row has in the file
    delimiter: str = ""
    ends_in_mid_line: bool = False
    header: Row | None = None  # where the file has a schema
    key: tuple[str, ...] = ()  # the columns that the file itself marks as its index

    @classmethod
    def of_columns(cls, columns: Sequence[Cells]) -> Self:
        return cls(columns, np.full(len(columns[0]) if columns else 0, len(columns)))

    @classmethod
    def of_rows(cls, rows: Iterable[Row], name: str) -> Self:
        """From rows of text of any lengths, of which only a batch is held in Python's objects at a time."""
        rows, batches, count, width = iter(rows), [], 0, 0
        while batch := list(islice(rows, _BATCH_CELLS // width + 1 if width else 100)):
            count, width = count + len(batch), max(width, *map(len, batch))
            LIMITS.check(name, count - 1, width)
            batches.append(pa.array(batch, pa.list_(pa.string())))
        lists = pa.chunked_array(batches, pa.list_(pa.string()))
        widths = pc.list_value_length(lists).to_numpy().astype(np.intp)
        # A short row takes the empty cell that is put last.
        cells = pa.concat_arrays([*(pc.utf8_trim_whitespace(batch.values) for batch in batches), pa.array([""])])
        starts = np.cumsum(widths) - widths
        return cls(
            [Cells(cells.take(np.where(at < widths, starts + at, len(cells) - 1))) for at in range(width)], widths
        )

    def rows(self, positions: Positions) -> list[Row]:
        """A few rows as text."""
        columns = [column.take(positions).strings.to_pylist() for column in self.columns]
        return [
            list(row[:width]) for row, width in zip(zip(*columns, strict=True), self.widths[positions], strict=True)
        ]
