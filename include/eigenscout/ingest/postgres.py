"""Have PostgreSQL COPY a statement's rows to Arrow's CSV reader, which makes no Python object for a cell.

Of COPY's formats, text costs the server least, and Arrow parses it faster than ADBC decodes the binary one.
"""

import io
import re
from collections.abc import Callable
from typing import Any

import psycopg2
import pyarrow as pa
import pyarrow.csv
import sqlalchemy as sa

# The sockets' buffers hold about this much, so the server works on while a block is parsed.
BLOCK_BYTES = 4 << 20
# By the number that PostgreSQL has for each type.
_TYPES: dict[object, pa.DataType] = {16: pa.bool_(), 21: pa.int16(), 23: pa.int32(), 20: pa.int64()}
_CONTROLS = {b"b": b"\b", b"f": b"\f", b"n": b"\n", b"r": b"\r", b"t": b"\t", b"v": b"\v"}


def copy_rows(connection: sa.Connection, statement: sa.Select[Any], take: Callable[[pa.Table], None]) -> None:
    """Hand the rows to `take` a block at a time: whole numbers and flags as such, and the rest as text or null."""
    compiled = statement.compile(connection, compile_kwargs={"render_postcompile": True})
    with connection.execute(statement.limit(0)) as nothing:
        described: Any = nothing.cursor.description
    types = {column.name: _TYPES.get(column.type_code, pa.string()) for column in described}
    cursor: Any = connection.connection.cursor()
    try:
        with io.BufferedWriter(_Lines(lambda lines: take(_parsed(lines, types))), BLOCK_BYTES) as stream:
            cursor.copy_expert(cursor.mogrify(f"COPY ({compiled}) TO STDOUT (NULL '')", compiled.params), stream)
    except BaseException as error:
        is_dropped = cursor.connection.closed or isinstance(error, psycopg2.OperationalError)
        connection.invalidate()  # a rollback would first wait for the rest of the rows
        if isinstance(error, psycopg2.Error):
            raise sa.exc.DBAPIError(None, None, error, connection_invalidated=is_dropped) from None
        raise


class _Lines(io.RawIOBase):
    """A file that passes on whole lines. COPY escapes the line breaks in a cell, so these are whole rows."""

    def __init__(self, take: Callable[[bytes], None]) -> None:
        self._take, self._rest = take, b""

    def writable(self) -> bool:
        return True

    def write(self, block: Any) -> int:
        text = self._rest + block
        end = text.rfind(b"\n") + 1
        self._rest = text[end:]
        if end:
            self._take(text[:end])
        return len(block)


def _parsed(lines: bytes, types: dict[str, pa.DataType]) -> pa.Table:
    if is_escaped := b"\\" in lines:
        # COPY writes a tab as a backslash and a letter, and Arrow expects a backslash and the tab itself.
        lines = re.sub(rb"\\(.)", lambda escape: b"\\" + _CONTROLS.get(escape[1], escape[1]), lines)
    return pyarrow.csv.read_csv(
        pa.BufferReader(lines),
        pyarrow.csv.ReadOptions(use_threads=False, block_size=len(lines), column_names=list(types)),
        pyarrow.csv.ParseOptions(
            delimiter="\t", quote_char=False, escape_char=is_escaped and "\\", newlines_in_values=is_escaped
        ),
        pyarrow.csv.ConvertOptions(
            check_utf8=False,  # the server has done so
            column_types=types,
            null_values=[""],
            true_values=["t"],
            false_values=["f"],
            strings_can_be_null=True,
        ),
    )
