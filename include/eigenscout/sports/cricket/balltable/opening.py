"""Open a table of deliveries as a stream of rows, whose columns are named for their roles."""

import csv
import gzip
import sys
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import IO, cast

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

from eigenscout.core.files import SourceFile
from eigenscout.errors import InputError
from eigenscout.sheets.limits import LIMITS
from eigenscout.sheets.reading import parse_sheet
from eigenscout.sports.cricket.balltable.presets import holds_deliveries, usual_names
from eigenscout.sports.cricket.balltable.settings import BallTable
from eigenscout.sports.cricket.files import table_of_part
from eigenscout.sports.cricket.vocabulary import VOCABULARY

BATCH_ROWS = 1 << 17
_BLOCK_BYTES = 8 << 20
_LONGEST_HEADER = 1 << 16
_TEXT = pa.dictionary(pa.int32(), pa.string())


class IrregularTextError(InputError):
    """Text that Arrow's reader cannot take, and that the reader of users' sheets may."""


@dataclass(frozen=True)
class OpenTable:
    headers: Sequence[str]
    # From the headers wanted to their rows, each with its number as a spreadsheet shows it.
    read: Callable[[Sequence[str], range], Iterator[tuple[pa.Table, np.ndarray]]]
    length: int = 0  # where the file says how many rows it has

    def rows(self, headers: Mapping[str, str], wanted: range = range(sys.maxsize)) -> Iterator[pa.Table]:
        """`headers` are by role. The column `row` is added, and rows whose number is not `wanted` may be left out."""
        for rows, numbers in self.read(list(dict.fromkeys(headers.values())), wanted):
            if nested := [field.name for field in rows.schema if pa.types.is_nested(field.type)]:
                raise InputError(f"the column '{nested[0]}' holds lists or records. Export it as text, or leave it out")
            yield pa.table({role: rows[header] for role, header in headers.items()} | {"row": numbers})


def open_table(file: SourceFile, settings: BallTable) -> OpenTable:
    """Parquet, and delimited text that begins with its header, are streamed. Anything else is read whole."""
    with _errors(), _unpacked(file) as stream:
        line = stream.readline(_LONGEST_HEADER)
        if line.startswith(b"PAR1"):
            return _open_parquet(
                [file, *(one for one in file.beside if table_of_part(one.name) == table_of_part(file.name))]
            )
    text = line.decode("utf-8-sig", "replace").rstrip("\r\n")
    delimiter = max(",;\t|", key=text.count)
    headers = [] if {"\r", "\0"} & set(text) else next(csv.reader([text], delimiter=delimiter), [])
    own = {name for role in ("batter", "bowler") for name in settings.columns.get(role, ())}
    is_header = holds_deliveries(headers) or (own and own <= set(map(str.strip, headers)))
    if is_header and len(set(filter(None, headers))) == len(list(filter(None, headers))):
        return OpenTable(headers, partial(_text_rows, file, headers, delimiter))
    return open_whole(file, settings)


def open_whole(file: SourceFile, settings: BallTable) -> OpenTable:
    if file.size > LIMITS.bytes:
        raise InputError(
            f"a table of over {LIMITS.bytes:,} bytes must be parquet, or CSV in UTF-8 with its header on the first line"
        )
    expected = [name for names in (settings.columns or usual_names()).values() for name in names]
    sheet = parse_sheet(file.read(), file.name, worksheet=settings.worksheet, expected=expected, vocabulary=VOCABULARY)

    def read(headers: Sequence[str], wanted: range) -> Iterator[tuple[pa.Table, np.ndarray]]:
        if sheet.short_rows and not settings.pad_rows:
            cause = sheet.shortfall(min(sheet.short_rows)).partition(" or, if")[0]
            raise InputError(f"{cause} or, if only empty cells at the end are left out, set `pad_rows` in [ball_table]")
        yield pa.table({name: sheet.column(name).strings for name in headers}), np.asarray(sheet.rows, np.int32)

    return OpenTable([column.name for column in sheet.columns], read)


def _open_parquet(parts: Sequence[SourceFile]) -> OpenTable:
    """Rows are numbered straight through the parts."""
    footers = []
    for part in parts:
        with _unpacked(part) as stream:
            footers.append(pq.read_metadata(stream))
    if any(not footer.schema.equals(footers[0].schema) for footer in footers):
        raise InputError("its parts have different columns. Export them again, all together")

    def read(headers: Sequence[str], wanted: range) -> Iterator[tuple[pa.Table, np.ndarray]]:
        first = 1
        for part, footer in zip(parts, footers, strict=True):
            firsts = np.cumsum([first, *(footer.row_group(at).num_rows for at in range(footer.num_row_groups))])
            first += footer.num_rows
            if groups := np.flatnonzero((firsts[1:] > wanted.start) & (firsts[:-1] < wanted.stop)).tolist():
                with _errors(), _unpacked(part) as stream:
                    parquet = pq.ParquetFile(stream, metadata=footer, read_dictionary=headers, pre_buffer=False)
                    batches = parquet.iter_batches(BATCH_ROWS, groups, headers, use_threads=False)
                    yield from _numbered(batches, int(firsts[groups[0]]))

    return OpenTable(footers[0].schema.to_arrow_schema().names, read, sum(footer.num_rows for footer in footers))


def _text_rows(
    file: SourceFile, names: Sequence[str], delimiter: str, headers: Sequence[str], wanted: range
) -> Iterator[tuple[pa.Table, np.ndarray]]:
    is_small = file.size < _BLOCK_BYTES // 64
    with _errors(), _unpacked(file) as stream:
        try:
            batches = pyarrow.csv.open_csv(
                stream,
                pyarrow.csv.ReadOptions(use_threads=False, block_size=_BLOCK_BYTES, skip_rows=1, column_names=names),
                pyarrow.csv.ParseOptions(delimiter=delimiter, newlines_in_values=True, ignore_empty_lines=False),
                # The text of many small files is cheaper to encode together.
                pyarrow.csv.ConvertOptions(
                    column_types=dict.fromkeys(headers, pa.string() if is_small else _TEXT), include_columns=headers
                ),
            )
            yield from _numbered(batches, 2)
        except pa.ArrowInvalid as error:
            raise IrregularTextError(f"it is not regular CSV in UTF-8 ({str(error)[:200]}). Export it again") from None


def _numbered(batches: Iterator[pa.RecordBatch], first: int) -> Iterator[tuple[pa.Table, np.ndarray]]:
    for batch in batches:
        yield pa.Table.from_batches([batch]), np.arange(first, first + len(batch), dtype=np.int32)
        first += len(batch)


@contextmanager
def _unpacked(file: SourceFile) -> Iterator[IO[bytes]]:
    with file.open() as stream:
        yield cast("IO[bytes]", gzip.GzipFile(fileobj=stream)) if file.name.lower().endswith(".gz") else stream


@contextmanager
def _errors() -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, gzip.BadGzipFile, EOFError, zlib.error, OSError) as error:
        if isinstance(error, MemoryError) or getattr(error, "errno", None):
            raise  # the machine's trouble, and not the file's
        raise InputError(f"it is cut off or damaged ({str(error)[:200]}). Copy it again") from None
