"""Read a published release."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING

import msgspec

from eigenscout.errors import StoreError
from eigenscout.publish.catalog import Pointer, history_path, read_catalog
from eigenscout.publish.manifest import MANIFEST, Manifest, checksum, encode_manifest, read_manifest
from eigenscout.store import Store
from eigenscout.store.files import Files, open_files
from eigenscout.store.store import POINTER, RELEASES
from eigenscout.system.locations import StorageOptions, display

if TYPE_CHECKING:
    import pyarrow as pa
    import pyarrow.parquet as pq


@dataclass(frozen=True)
class Release:
    """A folder of tables with its manifest: a release in a store, or the output of `eigenscout fit`."""

    manifest: Manifest
    files: Files
    folder: str = ""  # within `files`; empty, or with a closing slash
    store: Store | None = None

    @property
    def location(self) -> str:
        return f"{self.files.root}/{self.folder}".rstrip("/")

    def has(self, table: str) -> bool:
        return f"{table}.parquet" in self.manifest.files

    def table(self, name: str, columns: Sequence[str] | None = None) -> pa.Table:
        return self.parquet(name).read(columns, use_threads=False)

    def parquet(self, name: str) -> pq.ParquetFile:
        """The table's file, checked against the manifest. A release of an earlier version lacks the newer columns."""
        file = f"{name}.parquet"
        return _open_parquet(self._checked([file])[file])

    def contents(self) -> dict[str, bytes]:
        """Every table's file, checked against the manifest."""
        return self._checked(self.manifest.files)

    def differing_files(self, folder: str | None = None) -> list[str]:
        """The tables that are missing or changed in the release's own folder, or in a `folder` of copies."""
        return [name for name, content in self._read(self.manifest.files, folder or self.folder) if content is None]

    def history_days(self) -> list[date]:
        """The earlier dates of the store's history that were built with this release's settings, oldest first."""
        catalog = read_catalog(self.store)[0] if self.store else None
        if not catalog or not (own := catalog.releases.get(self.manifest.release_id)):
            return []
        alike = (day for day, entry in catalog.history.items() if entry.settings_id == own.settings_id)
        return sorted(day for day in alike if day < own.as_of)

    def history(self, table: str, days: Sequence[date], columns: Sequence[str] | None = None) -> list[pa.Table]:
        """The table on each of those of `days` that have it."""
        found, root = self.files.read_each(history_path(table, day) for day in days), display(self.files.root)
        return [read_table(content, f"{root}/{path}", columns) for path, content in found if content is not None]

    def _checked(self, names: Collection[str]) -> dict[str, bytes]:
        contents = {}
        for name, content in self._read(names, self.folder):
            if content is None:
                raise StoreError(
                    f"{display(self.location)}/{name} is missing, or is not the file that its manifest lists. "
                    "Run again to rebuild it."
                )
            contents[name] = content
        return contents

    def _read(self, names: Collection[str], folder: str) -> Iterator[tuple[str, bytes | None]]:
        """None stands for a file that is missing, or is not the one that the manifest lists."""
        for path, content in self.files.read_each(folder + name for name in names):
            listed = self.manifest.files.get(name := path.removeprefix(folder))
            yield name, content if content and listed and checksum(content) == listed.sha256 else None


@dataclass(frozen=True)
class ReleaseFiles:
    """A release in memory."""

    contents: Mapping[str, bytes]  # by name, the manifest last
    is_stored: bool = False  # it was read from the store, and not built by this run

    @cached_property
    def manifest(self) -> Manifest:
        return msgspec.json.decode(self.contents[MANIFEST], type=Manifest)


def open_release(store: Store, wanted: str | None = None) -> Release:
    """The current release, or the one that `wanted` names by id or by as-of date."""
    store.require()
    pointer = None if wanted else store.files.read_json(POINTER, Pointer)
    if pointer and (release := find_release(store, pointer.release_id)):
        return release
    catalog = read_catalog(store)[0]
    if not (entry := catalog.find(wanted) if wanted else catalog.current):
        raise StoreError(f"Nothing is published in {store} yet. `eigenscout run` publishes.")
    if not (release := find_release(store, entry.release_id)):
        raise StoreError(f"The release {entry.release_id} in {store} is missing or damaged. Run again to rebuild it.")
    return release


def find_release(store: Store, release_id: str) -> Release | None:
    folder = f"{RELEASES}/{release_id}/"
    manifest = read_manifest(store.files, folder)
    return Release(manifest, store.files, folder, store) if manifest and manifest.release_id == release_id else None


def stored_files(store: Store, release_id: str) -> ReleaseFiles | None:
    """None unless the release is there, whole and unchanged."""
    if release := find_release(store, release_id):
        with suppress(StoreError):
            return ReleaseFiles(release.contents() | {MANIFEST: encode_manifest(release.manifest)}, is_stored=True)
    return None


def open_folder(location: str, options: StorageOptions | None = None) -> Release:
    files = open_files(location, options)
    if not (manifest := read_manifest(files, "")):
        raise StoreError(f"{display(location)} has no {MANIFEST} of eigenscout's. Name a folder of published tables.")
    return Release(manifest, files)


def read_table(content: bytes, path: str, columns: Sequence[str] | None = None) -> pa.Table:
    """Parse a file for which there is no checksum at hand."""
    with _damage_is_named(path):
        file = _open_parquet(content)
        if file.schema_arrow.names[:1] != ["release_id"]:
            raise ValueError("it is not a table of eigenscout's")
        rows = file.read(columns, use_threads=False)
        rows.validate(full=True)
        return rows


def release_id_in(content: bytes) -> str | None:
    """The id on a published table's rows, which is empty if it has none. None for any other file."""
    with suppress(StoreError), _damage_is_named(""):
        if (file := _open_parquet(content)).schema_arrow.names[:2] == ["release_id", "as_of"]:
            first = next(file.iter_batches(1, columns=["release_id"], use_threads=False), None)
            return str(first[0][0]) if first else ""
    return None


@contextmanager
def _damage_is_named(path: str) -> Iterator[None]:
    import pyarrow as pa

    try:
        yield
    except (pa.ArrowException, OSError, ValueError):
        raise StoreError(f"{path} is damaged. `eigenscout run` mends it, and `eigenscout verify` says more.") from None


def _open_parquet(content: bytes) -> pq.ParquetFile:
    import pyarrow as pa
    import pyarrow.parquet as pq

    # Arrow's threads could still hold `content` as Python exits, so neither this nor any read uses them.
    return pq.ParquetFile(pa.BufferReader(content), pre_buffer=False, page_checksum_verification=True)
