"""Read a published release."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING

import msgspec

from eigenscout.errors import StoreError
from eigenscout.publish.catalog import history_path, read_catalog, read_pointer
from eigenscout.publish.manifest import MANIFEST, Manifest, checksum
from eigenscout.store import Store
from eigenscout.store.files import Files, open_files
from eigenscout.store.store import RELEASES
from eigenscout.system.locations import StorageOptions, display

if TYPE_CHECKING:
    import pyarrow as pa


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
        file = f"{name}.parquet"
        return _parse(self._checked([file])[file], columns)

    def contents(self) -> dict[str, bytes]:
        """Every table's file, checked against the manifest."""
        return self._checked(list(self.manifest.files))

    def history_days(self) -> list[date]:
        """The earlier dates of the store's history that were built with this release's settings, oldest first."""
        catalog = read_catalog(self.store)[0] if self.store else None
        if not catalog or not (own := catalog.releases.get(self.manifest.release_id)):
            return []
        return sorted(
            day for day, one in catalog.history.items() if day < own.as_of and one.settings_id == own.settings_id
        )

    def history(self, table: str, days: Sequence[date], columns: Sequence[str] | None = None) -> list[pa.Table]:
        """The table on each of those of `days` that have it."""
        found = self.files.read_many(history_path(table, day) for day in days)
        return [_parse(content, columns) for content in found.values() if content]

    def _checked(self, names: Sequence[str]) -> dict[str, bytes]:
        found = self.files.read_many(self.folder + name for name in names)
        contents = {}
        for name, content in zip(names, found.values(), strict=True):
            if (
                content is None
                or name not in self.manifest.files
                or checksum(content) != self.manifest.files[name].sha256
            ):
                raise StoreError(
                    f"{display(self.location)}/{name} is missing, or is not the file that its manifest lists. "
                    "Run again to rebuild it."
                )
            contents[name] = content
        return contents


def open_release(store: Store, wanted: str | None = None) -> Release:
    """The current release, or the one that `wanted` names by id or by as-of date."""
    store.require()
    if wanted:
        release_id = read_catalog(store)[0].find(wanted).release_id
    elif pointer := read_pointer(store).value:
        release_id = pointer.release_id
    else:
        raise StoreError(f"Nothing is published in {store} yet. `eigenscout run` publishes.")
    if not (release := find_release(store, release_id)):
        raise StoreError(f"The release {release_id} is missing from {store}. Run again to rebuild it.")
    return release


def find_release(store: Store, release_id: str) -> Release | None:
    folder = f"{RELEASES}/{release_id}/"
    manifest = read_manifest(store.files, folder)
    return Release(manifest, store.files, folder, store) if manifest else None


def stored_files(store: Store, release_id: str) -> dict[str, bytes] | None:
    """A release's files, the manifest last. None unless they are all there and unchanged."""
    if (release := find_release(store, release_id)) and (manifest := store.files.read(release.folder + MANIFEST)):
        with suppress(StoreError):
            return release.contents() | {MANIFEST: manifest.content}
    return None


def open_folder(location: str, options: StorageOptions | None = None) -> Release:
    files = open_files(location, options)
    if not (manifest := read_manifest(files, "")):
        raise StoreError(f"{display(location)} has no {MANIFEST} of eigenscout's. Name a folder of published tables.")
    return Release(manifest, files)


def read_manifest(files: Files, folder: str) -> Manifest | None:
    found = files.read(folder + MANIFEST)
    try:
        return msgspec.json.decode(found.content, type=Manifest) if found else None
    except msgspec.DecodeError:
        return None


def is_published_table(content: bytes) -> bool:
    """Whether eigenscout wrote this file."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        return bool(pq.read_schema(pa.BufferReader(content)).names[:2] == ["release_id", "as_of"])
    except (pa.ArrowException, OSError):
        return False


def _parse(content: bytes, columns: Sequence[str] | None) -> pa.Table:
    import pyarrow as pa
    import pyarrow.parquet as pq

    # Not read_table, which imports pandas; nor Arrow's threads, which could still hold `content` as Python exits.
    return pq.ParquetFile(pa.BufferReader(content), pre_buffer=False).read(columns, use_threads=False)
