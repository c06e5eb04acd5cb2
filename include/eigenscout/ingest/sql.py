"""A query as a source: the matches that have changed are streamed into parquet files, as an export would be."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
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
    import pyarrow.parquet as pq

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
        with _MatchFiles(source, key, scratch) as files:
            database.read(key, changed, files.add)
    entries = [list_file(file, file.name) for file in files.paths]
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


class _MatchFiles(ExitStack):
    """Parquet files of whole matches. Each row goes to its file as it comes, which spares the database a sort."""

    def __init__(self, source: Source, key: Sequence[str], scratch: Path) -> None:
        super().__init__()
        self._source, self._key, self._scratch = source, key, scratch
        self.paths: list[Path] = []
        self._writers: list[pq.ParquetWriter] = []
        self._file_of: dict[str, int] = {}  # by match
        self._matches_in_last = self._cells_in_last = 0

    def add(self, rows: pa.Table) -> None:
        import numpy as np
        import pyarrow.compute as pc

        if lacking := [name for name in self._key if rows[name].null_count]:
            raise InputError(
                f"The query of {self._source.name} gives a row with no '{lacking[0]}', so any match may be short of a "
                "row. Fill it in, or leave the row out with WHERE."
            )
        keys = pc.binary_join_element_wise(*(rows[name].cast("string") for name in self._key), "\x1f")
        matches = keys.combine_chunks().dictionary_encode()
        numbers = [self._file(match, rows.schema) for match in matches.dictionary.to_pylist()]
        files = np.array(numbers, np.int32)[matches.indices]
        for file in set(numbers):
            is_own = files == file
            self._writers[file].write_table(rows if is_own.all() else rows.filter(is_own))
        self._cells_in_last += int(np.sum(files == len(self.paths) - 1)) * rows.num_columns

    def _file(self, match: str, schema: pa.Schema) -> int:
        import pyarrow.parquet as pq

        if match not in self._file_of:
            if not self.paths or self._matches_in_last >= MATCHES_PER_FILE or self._cells_in_last >= CELLS_PER_FILE:
                self.paths.append(path := self._scratch / f"{len(self.paths):06}-{os.urandom(4).hex()}.parquet")
                texts = [field.name for field in schema if field.type == "string"]  # numbers are quicker left plain
                writer = pq.ParquetWriter(path, schema, use_dictionary=texts, write_statistics=False)
                self._writers.append(self.enter_context(writer))
                self._matches_in_last = self._cells_in_last = 0
            self._file_of[match] = len(self.paths) - 1
            self._matches_in_last += 1
        return self._file_of[match]
