"""The store: its layout, its format number and its small state files."""

import os
import time
from collections.abc import Collection
from contextlib import AbstractContextManager
from typing import Generic, Literal, TypeVar

import msgspec

from eigenscout.errors import StoreError
from eigenscout.store.files import Files, open_files
from eigenscout.system.locations import StorageOptions, display

FORMAT = 1

POINTER = "published/current.json"
RELEASES = "published/releases"
CURRENT = "published/current"
HISTORY = "published/history"

FORMAT_FILE = "private/format.json"
LEDGER = "private/ledger.json"  # which matches are admitted
CATALOG = "private/catalog.json"  # which releases exist
SEGMENTS = "private/segments"  # the matches' rows
AXES = "private/axes"  # a cache of earlier fits
WORK = "private/work"  # what one task hands to the next, and writes under way
LOCKS = "private/locks"

ABANDONED_AFTER_SECONDS = 24 * 3600

Value = TypeVar("Value")


class _Format(msgspec.Struct):
    format: int


class Document(Generic[Value]):
    """A JSON file as it was read. Saving fails if anyone has changed it since."""

    def __init__(self, files: Files, path: str, shape: type[Value]) -> None:
        self._files, self._path = files, path
        found = files.read(path)
        self._content = found.content if found else None
        self.version = found.version if found else None
        try:
            self.value = None if self._content is None else msgspec.json.decode(self._content, type=shape)
        except msgspec.DecodeError as error:
            raise StoreError(
                f"{display(files.root)}/{path} is damaged ({error}). Restore it from a backup, or build a new store."
            ) from None

    def save(self, value: Value) -> None:
        content = msgspec.json.encode(value)
        if content != self._content:
            self.version = self._files.swap(self._path, content, self.version)
        self._content, self.value = content, value


class Store:
    def __init__(self, location: str, options: StorageOptions | None = None) -> None:
        self.files = open_files(location, options, scratch=WORK)
        found = Document(self.files, FORMAT_FILE, _Format).value
        self.exists = found is not None
        if found and found.format > FORMAT:
            raise StoreError(
                f"The store {self} has format {found.format}, and this eigenscout reads up to format {FORMAT}. "
                "Upgrade eigenscout."
            )

    def __str__(self) -> str:
        return display(self.files.root)

    def location(self, path: str) -> str:
        return f"{self.files.root}/{path}"

    def require(self) -> None:
        if not self.exists:
            raise StoreError(f"There is no store at {self}. Name one with --store, or make it with `eigenscout run`.")

    def create(self) -> None:
        if not self.exists:
            self.files.write({FORMAT_FILE: msgspec.json.encode(_Format(FORMAT))})
            self.exists = True

    def lock(self, stage: Literal["ingest", "publish"]) -> AbstractContextManager[None]:
        self.create()
        return self.files.lock(f"{LOCKS}/{stage}")

    def new_work_folder(self) -> str:
        self.create()
        return f"{WORK}/{os.urandom(8).hex()}"

    def sweep(self, segments_in_use: Collection[str]) -> None:
        """Remove what killed runs left behind. Anything recent may belong to a run in flight."""
        cutoff = time.time() - ABANDONED_AFTER_SECONDS
        self.files.delete(
            path
            for path, written in self.files.listing(SEGMENTS).items()
            if written < cutoff and path.rpartition("/")[2] not in segments_in_use
        )
        abandoned = [path.removeprefix(f"{WORK}/") for path, at in self.files.listing(WORK).items() if at < cutoff]
        for folder in {path.partition("/")[0] for path in abandoned}:
            self.files.delete_folder(f"{WORK}/{folder}")
