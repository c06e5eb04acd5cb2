"""Segments: immutable files that hold the rows of many matches, as compressed Arrow tables."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import deflate
import msgspec
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from eigenscout.core.matches import Match
from eigenscout.errors import StoreError
from eigenscout.store.files import OvertakenError
from eigenscout.store.store import SEGMENTS, Store

Indexes = NDArray[np.int64]


class _Table(msgspec.Struct):
    columns: list[str]
    sizes: list[int]  # rows per match
    arrow: memoryview


class _Segment(msgspec.Struct):
    digests: list[str]
    tables: dict[str, _Table]


def pack(matches: Sequence[Match], tables: Mapping[str, pa.Table]) -> bytes:
    """Encode tables in the shape of `Reading.tables`."""
    packed = {}
    for name, table in tables.items():
        rows = table.drop_columns("match").combine_chunks()
        sink = pa.BufferOutputStream()
        with pa.ipc.new_stream(sink, rows.schema, options=pa.ipc.IpcWriteOptions(compression="zstd")) as writer:
            writer.write_table(rows)
        sizes = np.bincount(table["match"].to_numpy(), minlength=len(matches))
        packed[name] = _Table(rows.column_names, sizes.tolist(), memoryview(sink.getvalue()))
    body = msgspec.msgpack.encode(_Segment([match.digest for match in matches], packed))
    return body + _checksum(body)


class Segments:
    """A RowLoader over a store. It keeps the files it has read, which are small, but not their rows."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._opened: dict[str, _Segment] = {}

    def __call__(self, matches: Sequence[Match], table: str, columns: Sequence[str] | None = None) -> pa.Table:
        positions: dict[str, list[int]] = defaultdict(list)
        for position, match in enumerate(matches):
            positions[match.segment].append(position)
        self._open(list(positions))
        pieces: list[pa.Table] = []
        sizes, starts = np.zeros(len(matches), np.int64), np.zeros(len(matches), np.int64)
        for name, wanted in positions.items():
            piece, sizes[wanted] = _select(self._opened[name], [matches[at].digest for at in wanted], table, columns)
            starts[wanted] = sum(map(len, pieces)) + np.cumsum(sizes[wanted]) - sizes[wanted]
            pieces.append(piece)
        rows = _take_runs(pa.concat_tables(pieces), starts, sizes)
        return rows.add_column(0, "match", pa.array(np.repeat(np.arange(len(matches), dtype=np.int32), sizes)))

    def repack(self, matches: Sequence[Match]) -> bytes:
        self._open([matches[0].segment])
        return pack(matches, {table: self(matches, table) for table in self._opened[matches[0].segment].tables})

    def _open(self, names: Sequence[str]) -> None:
        paths = {f"{SEGMENTS}/{name}": name for name in names if name not in self._opened}
        for path, content in self._store.files.read_many(paths).items():
            if content is None:
                # A later run has merged it into another, which a fresh look at the ledger will show.
                raise OvertakenError(f"{self._store}/{path} is gone. Run again; if that fails, build a new store.")
            body = memoryview(content)[:-4]
            if _checksum(body) != content[-4:]:
                raise StoreError(f"{self._store}/{path} is damaged. Restore it from a backup, or build a new store.")
            self._opened[paths[path]] = msgspec.msgpack.decode(body, type=_Segment)


def _checksum(body: bytes | memoryview) -> bytes:
    return int(deflate.crc32(body)).to_bytes(4)


def _select(
    segment: _Segment, digests: Sequence[str], table: str, columns: Sequence[str] | None
) -> tuple[pa.Table, Indexes]:
    stored = segment.tables[table]
    names = [name for name in columns or stored.columns if name != "match"]
    options = pa.ipc.IpcReadOptions(included_fields=[stored.columns.index(name) for name in names])
    rows = pa.ipc.open_stream(pa.py_buffer(stored.arrow), options=options).read_all().select(names)
    place = {digest: position for position, digest in enumerate(segment.digests)}
    chosen, sizes = [place[digest] for digest in digests], np.array(stored.sizes)
    return _take_runs(rows, (np.cumsum(sizes) - sizes)[chosen], sizes[chosen]), sizes[chosen]


def _take_runs(rows: pa.Table, starts: Indexes, sizes: Indexes) -> pa.Table:
    """Join the runs of rows that begin at `starts`."""
    shifts = starts - (np.cumsum(sizes) - sizes)
    if not shifts.any():
        return rows.slice(0, sizes.sum())
    return rows.take(np.repeat(shifts.astype(np.int32), sizes) + np.arange(sizes.sum(), dtype=np.int32))
