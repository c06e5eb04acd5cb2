"""A published table is declared once. Its Arrow schema, its checks and its data dictionary follow."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import pyarrow as pa

ColumnType = Literal["string", "int64", "double", "bool", "date32"]


@dataclass(frozen=True)
class Column:
    name: str
    type: ColumnType
    description: str
    nullable: bool = False
    bounds: tuple[float | None, float | None] = (None, None)


STAMP = (
    Column("release_id", "string", "The release that the row belongs to."),
    Column("as_of", "date32", "The last match day that the release covers."),
)


@dataclass(frozen=True)
class Table:
    """`columns` leaves out `release_id` and `as_of`, which publishing puts in front."""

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
        return _schema(STAMP + self.columns)

    def build(self, values: Mapping[str, Any]) -> pa.Table:
        """Make the table from its columns. A nullable column may be left out, and NaN in one becomes null."""
        rows = len(values[self.columns[0].name])
        arrays = [
            pa.nulls(rows, field.type)
            if column.nullable and column.name not in values
            else pa.array(values[column.name], field.type, from_pandas=column.nullable)
            for column, field in zip(self.columns, self.schema, strict=True)
        ]
        return pa.Table.from_arrays(arrays, schema=self.schema)


def _schema(columns: tuple[Column, ...]) -> pa.Schema:
    # Nullability is a check and not part of the schema, so that a null is reported and does not crash the writer.
    return pa.schema([(column.name, pa.type_for_alias(column.type)) for column in columns])
