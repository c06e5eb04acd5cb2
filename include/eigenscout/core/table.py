"""A published table is declared once. Its Arrow schema, its checks and its data dictionary follow."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    import pyarrow as pa

ColumnType = Literal["string", "int64", "double", "bool", "date32"]

CHUNK_ROWS = 2**18

# The published columns that hold a sample, in any sport and unit. Readers' queries depend on these names.
SAMPLE = "balls"
SAMPLE_ELSEWHERE = f"{SAMPLE}_elsewhere"


@dataclass(frozen=True)
class Column:
    name: str
    type: ColumnType
    description: str
    nullable: bool = False
    bounds: tuple[float, float | None] | tuple[None, None] = (None, None)


STAMP = (
    Column("release_id", "string", "The release that the row belongs to."),
    Column("as_of", "date32", "The last match day that the release covers."),
)
SETTINGS_ID = Column("settings_id", "string", "Equal on rows made with the same settings and version.", nullable=True)


@dataclass(frozen=True)
class Table:
    """`columns` leaves out those that publishing adds. New columns go last, where they move no reader's positions."""

    name: str
    description: str
    key: tuple[str, ...]
    columns: tuple[Column, ...]
    may_be_empty: bool = False
    in_history: bool = False  # whether the store keeps a copy for each published day

    @cached_property
    def schema(self) -> pa.Schema:
        return _schema(self.columns)

    @cached_property
    def published_schema(self) -> pa.Schema:
        return _schema((*STAMP, *self.columns, SETTINGS_ID))

    def build(self, values: Mapping[str, Any]) -> pa.Table:
        """Make the table from its columns. A nullable column may be left out or None, and NaN in one becomes null.

        A dictionary-encoded column stays so until it is published.
        """
        import pyarrow as pa

        rows, arrays = len(values[self.columns[0].name]), []
        for column, field in zip(self.columns, self.schema, strict=True):
            given = values.get(column.name) if column.nullable else values[column.name]
            if given is None:
                arrays.append(tile(pa.nulls(1, field.type), rows))
            elif isinstance(given, pa.Array | pa.ChunkedArray):
                arrays.append(given if given.type == pa.dictionary(pa.int32(), field.type) else given.cast(field.type))
            else:
                arrays.append(pa.array(given, field.type, from_pandas=column.nullable))
        return pa.Table.from_arrays(arrays, self.schema.names)

    def conform(self, rows: pa.Table) -> pa.Table:
        """`rows` with the declared columns alone, in their order. A nullable one that it lacks is null."""
        return self.build(dict(zip(rows.column_names, rows.columns, strict=True)))

    def published(self, rows: pa.Table, release_id: str, as_of: date, settings_id: str) -> pa.Table:
        """The rows as their file holds them, in one chunk. Pass a large table a slice at a time."""
        import pyarrow as pa

        first, second, last = (pa.repeat(value, len(rows)) for value in (release_id, as_of, settings_id))
        return pa.Table.from_arrays([first, second, *rows.columns, last], schema=self.published_schema).combine_chunks()


def tile(values: pa.Array, times: int) -> pa.ChunkedArray:
    """`values` over and over. The chunks share one buffer, so millions of rows take no more memory than one chunk."""
    import numpy as np
    import pyarrow as pa

    in_chunk = max(min(CHUNK_ROWS // len(values), times), 1)
    chunk = values.take(np.tile(np.arange(len(values)), in_chunk))
    return pa.chunked_array([chunk] * -(-times // in_chunk), values.type)[: times * len(values)]


def _schema(columns: tuple[Column, ...]) -> pa.Schema:
    import pyarrow as pa

    # Nullability is a check and not part of the schema, so that a null is reported and does not crash the writer.
    return pa.schema([(column.name, pa.type_for_alias(column.type)) for column in columns])
