"""A query as a source: the matches that have changed are streamed into parquet files, as an export would be."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from eigenscout.core.digest import digest
from eigenscout.core.section import suggestion
from eigenscout.core.settings import Source
from eigenscout.core.sport import Sport
from eigenscout.errors import ConfigError, InputError
from eigenscout.ingest.database import Database, Key, open_database
from eigenscout.ingest.entries import list_file
from eigenscout.ingest.listing import Listing

if TYPE_CHECKING:
    import pyarrow as pa

# A file takes no new match past either of these, so that it stays within what the readers accept.
MATCHES_PER_FILE = 1000
CELLS_PER_FILE = 5_000_000
MOST_NAMED_MATCHES = 900  # databases limit a statement's parameters, and past this it is as quick to read everything


def list_query(source: Source, stamps: Mapping[str, str], sport: Sport, scratch: Path) -> Listing | None:
    """`stamps` are the last listing's `conditions`. Returns None if no match has changed since."""
    with open_database(source) as database:
        key = sport.match_columns(database.headers)
        changed: list[Key] | None = None
        stamps_now: dict[str, str] = {}
        if source.updated_at:
            found = _stamps(source, database, key)
            stamps_now = {digest(repr(match)): stamp for match, stamp in found.items()}
            changed = [match for match, stamp in found.items() if stamps.get(digest(repr(match))) != stamp]
            if stamps and not changed:
                return None
            if len(changed) == len(found) or len(changed) * len(key) > MOST_NAMED_MATCHES:
                changed = None
        files = _write_whole_matches(_with_keys(database.rows(key, changed), key, source), key, scratch)
    entries = [list_file(file, file.name) for file in files]
    return Listing(entries, full=False, conditions=stamps_now, incremental=True)


def _stamps(source: Source, database: Database, key: Sequence[str]) -> dict[Key, str]:
    """A stamp for each match. One time for the whole table would miss a deleted row, or a transaction that ran late."""
    by_case = {header.casefold(): header for header in database.headers}
    if not (updated_at := by_case.get(source.updated_at.casefold())):
        hint = suggestion(source.updated_at, database.headers)
        raise ConfigError(f"The query of {source.name} has no column '{source.updated_at}'. {hint}")
    return {
        match: digest(source.query, repr(summary)) for match, summary in database.summaries(key, updated_at).items()
    }


def _with_keys(batches: Iterable[pa.RecordBatch], key: Sequence[str], source: Source) -> Iterator[pa.RecordBatch]:
    for batch in batches:
        for name in key:
            if batch[name].null_count:
                raise InputError(
                    f"The query of {source.name} gives a row with no '{name}', so any match may be short of a row. "
                    "Fill it in, or leave the row out with WHERE."
                )
        yield batch


def _write_whole_matches(batches: Iterable[pa.RecordBatch], key: Sequence[str], scratch: Path) -> list[Path]:
    """Each row goes to its match's file as it comes, which spares the database a sort."""
    import numpy as np
    import pyarrow.compute as pc
    import pyarrow.parquet as pq

    file_of: dict[str, int] = {}  # by match
    paths: list[Path] = []
    writers: list[pq.ParquetWriter] = []
    matches_in_last = cells_in_last = 0
    with ExitStack() as open_files:
        for batch in batches:
            matches = pc.binary_join_element_wise(*(batch[name] for name in key), "\x1f").dictionary_encode()
            for match in (in_batch := matches.dictionary.to_pylist()):
                if match in file_of:
                    continue
                if not paths or matches_in_last >= MATCHES_PER_FILE or cells_in_last >= CELLS_PER_FILE:
                    paths.append(scratch / f"{len(paths):06}-{os.urandom(4).hex()}.parquet")
                    writers.append(open_files.enter_context(pq.ParquetWriter(paths[-1], batch.schema)))
                    matches_in_last = cells_in_last = 0
                file_of[match] = len(paths) - 1
                matches_in_last += 1
            files = np.array([file_of[match] for match in in_batch], np.int32)[matches.indices]
            for file in np.unique(files):
                writers[file].write_batch(batch.filter(files == file))
            cells_in_last += int(np.sum(files == len(paths) - 1)) * batch.num_columns
    return paths
