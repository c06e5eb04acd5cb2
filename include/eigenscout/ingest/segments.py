"""Segments: immutable files that hold the rows of many matches.

Each is a zip of one parquet file per table, with an index that says which rows belong to which version of a match.
"""

import io
import threading
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from eigenscout.core.matches import Match
from eigenscout.errors import StoreError
from eigenscout.ingest import format_1
from eigenscout.store.files import OvertakenError
from eigenscout.store.store import SEGMENTS, Store

Indexes = NDArray[np.int64]

_INDEX = "index.json"
_GROUP_ROWS = 1 << 16  # a few matches are read from a large table without unpacking the rest
_MOST_SLICES = 100


class _Index(msgspec.Struct):
    digests: list[str]
    rows: dict[str, list[int]]  # by table, the number of rows of each match


def pack(matches: Sequence[Match], tables: Mapping[str, pa.Table]) -> bytes:
    """Encode tables in the shape of `Reading.tables`."""
    sizes = {name: np.bincount(rows["match"].to_numpy(), minlength=len(matches)) for name, rows in tables.items()}
    index = _Index([match.digest for match in matches], {name: counts.tolist() for name, counts in sizes.items()})
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr(zipfile.ZipInfo(_INDEX), msgspec.json.encode(index), zipfile.ZIP_DEFLATED, 1)
        for name, table in tables.items():
            archive.writestr(zipfile.ZipInfo(f"{name}.parquet"), _as_parquet(table.drop_columns("match")))
    return content.getvalue()


def _as_parquet(rows: pa.Table) -> memoryview:
    # Parquet widens every integer to four bytes or more. Split into streams, the empty ones cost almost nothing.
    integers = {field.name: "BYTE_STREAM_SPLIT" for field in rows.schema if pa.types.is_integer(field.type)}
    # A column that is declared to have no nulls needs no mark of presence in each row.
    required = {name for name in integers if not rows[name].null_count}
    schema = pa.schema(field.with_nullable(field.name not in required) for field in rows.schema)
    sink = pa.BufferOutputStream()
    pq.write_table(
        pa.table(rows.columns, schema=schema),
        sink,
        _GROUP_ROWS,
        max_rows_per_page=_GROUP_ROWS,
        column_encoding=integers,
        use_dictionary=[name for name in rows.column_names if name not in integers],
        compression="zstd",
        write_statistics=False,
    )
    return memoryview(sink.getvalue())


def unpack(store: Store, name: str, matches: Sequence[Match]) -> dict[str, pa.Table]:
    """All the tables of some of a whole segment's matches, in either format, in the shape of `Reading.tables`."""
    [content] = _read(store, [name])
    if content.startswith(b"PK"):
        segment = _Segment(content)
        return {table: _numbered(*segment.select(matches, table)) for table in segment.index.rows}
    digests, tables = format_1.decode_segment(content)
    position = {digest: at for at, digest in enumerate(digests)}
    unpacked = {}
    for table, (rows, all_sizes) in tables.items():
        starts, sizes = _runs(all_sizes, [position[match.digest] for match in matches])
        unpacked[table] = _numbered(_take_runs(rows, starts, sizes), sizes)
    return unpacked


def _read(store: Store, names: Sequence[str]) -> Iterator[bytes]:
    for path, content in store.files.read_each(f"{SEGMENTS}/{name}" for name in names):
        if content is None:  # a later run has probably merged it, which a fresh look at the ledger will show
            raise OvertakenError(f"{store}/{path} is gone. Run again, from the ingest task.")
        yield content


class _Segment:
    def __init__(self, content: bytes) -> None:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            self.index = msgspec.json.decode(archive.read(_INDEX), type=_Index)
            self._tables = {name: archive.read(f"{name}.parquet") for name in self.index.rows}
        self._position = {digest: at for at, digest in enumerate(self.index.digests)}

    def select(
        self, matches: Sequence[Match], table: str, columns: Sequence[str] | None = None, *, encoded: bool = False
    ) -> tuple[pa.Table, Indexes]:
        """The matches' rows, and how many each has."""
        starts, sizes = _runs(self.index.rows[table], [self._position[match.digest] for match in matches])
        content = pa.BufferReader(self._tables[table])
        file = pq.ParquetFile(content)
        names = [name for name in columns or file.schema_arrow.names if name != "match"]
        if encoded:
            file = pq.ParquetFile(content, metadata=file.metadata, read_dictionary=names)
        group_rows = file.metadata.row_group(0).num_rows or 1
        first, end = int(starts.min()) // group_rows, -(-int((starts + sizes).max()) // group_rows)
        rows = file.read_row_groups(range(first, end), names, use_threads=False)
        return _take_runs(pa.table({name: rows[name] for name in names}), starts - first * group_rows, sizes), sizes


class Segments:
    """A RowLoader over a store. It keeps the files it has read, which are small, but not their rows."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._opened: dict[str, _Segment] = {}
        self._opening = threading.Lock()  # or each model's thread would read its own copy of every file

    def __call__(
        self, matches: Sequence[Match], table: str, columns: Sequence[str] | None = None, *, encoded: bool = False
    ) -> pa.Table:
        positions: dict[str, list[int]] = defaultdict(list)
        for position, match in enumerate(matches):
            positions[match.segment].append(position)
        with self._opening:
            self._open(list(positions))
        pieces: list[pa.Table] = []
        sizes, starts = np.zeros(len(matches), np.int64), np.zeros(len(matches), np.int64)
        for name, wanted in positions.items():
            own = [matches[at] for at in wanted]
            piece, sizes[wanted] = self._opened[name].select(own, table, columns, encoded=encoded)
            starts[wanted] = sum(map(len, pieces)) + np.cumsum(sizes[wanted]) - sizes[wanted]
            pieces.append(piece)
        rows = pa.concat_tables(pieces)
        return _numbered(_take_runs(rows.unify_dictionaries() if encoded else rows, starts, sizes), sizes)

    def repack(self, matches: Sequence[Match]) -> bytes:
        self._open([matches[0].segment])
        return pack(matches, {table: self(matches, table) for table in self._opened[matches[0].segment].index.rows})

    def _open(self, names: Sequence[str]) -> None:
        names = [name for name in names if name not in self._opened]
        for name, content in zip(names, _read(self._store, names), strict=True):
            try:
                self._opened[name] = _Segment(content)
            except Exception:  # damage surfaces from zipfile, zlib and msgspec as errors of a dozen kinds
                fault = "is still in format 1" if format_1.is_whole_segment(content) else "is damaged"
                path = f"{self._store}/{SEGMENTS}/{name}"
                raise StoreError(f"{path} {fault}. `eigenscout run` will rewrite it.") from None


def _runs(all_sizes: Sequence[int], chosen: Sequence[int]) -> tuple[Indexes, Indexes]:
    """The first row and the number of rows of each chosen match."""
    sizes = np.array(all_sizes, np.int64)
    return (np.cumsum(sizes) - sizes)[chosen], sizes[chosen]


def _take_runs(rows: pa.Table, starts: Indexes, sizes: Indexes) -> pa.Table:
    """Join the runs of rows that begin at `starts`."""
    shifts = starts - (np.cumsum(sizes) - sizes)
    firsts = np.flatnonzero(np.diff(shifts, prepend=shifts[0] - 1))
    if len(firsts) <= _MOST_SLICES:  # a few matches out of order must not cost a copy of every row
        lengths = np.add.reduceat(sizes, firsts)
        return pa.concat_tables([rows.slice(*run) for run in zip(starts[firsts], lengths, strict=True)])
    return rows.take(np.repeat(shifts.astype(np.int32), sizes) + np.arange(sizes.sum(), dtype=np.int32))


def _numbered(rows: pa.Table, sizes: Indexes) -> pa.Table:
    return rows.add_column(0, "match", pa.array(np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)))
