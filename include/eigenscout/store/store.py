"""The store: its layout and its format number."""

import os
import re
import time
from collections.abc import Collection
from contextlib import AbstractContextManager
from typing import Literal

import msgspec

from eigenscout.errors import ConfigError, StoreError
from eigenscout.store.files import open_files
from eigenscout.store.mirrored import RECOVERY
from eigenscout.system.locations import StorageOptions, display

FORMAT = 2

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
CLAIMED = "private/claimed.txt"  # the latest batches that `validate` has taken from WORK

ABANDONED_AFTER_SECONDS = 24 * 3600


class _Format(msgspec.Struct, omit_defaults=True):
    format: int
    upgrading: bool = False  # some files may still be in an earlier format


# Files by which a store that has lost its format file is known, with keys that nobody else's file would have.
_MARKS = {POINTER: {"release_id", "as_of"}, LEDGER: {"generation", "sources", "segments"}}


def check_work_folder(folder: str) -> None:
    """A task deletes the folder that it is handed, so it takes none but those that `new_work_folder` names."""
    if not re.fullmatch(f"{WORK}/[0-9a-f]+", folder):
        raise ConfigError(f"'{display(folder)}' is not a task's work folder. Pass on what the task before returned.")


class Store:
    def __init__(self, location: str, options: StorageOptions | None = None) -> None:
        self.files = open_files(location, options, scratch=WORK)
        self._read_format()

    def __str__(self) -> str:
        return display(self.files.root)

    def location(self, path: str) -> str:
        return f"{self.files.root}/{path}"

    def require(self) -> None:
        if not self.exists:
            raise StoreError(f"There is no store at {self}. Name one with --store, or make it with `eigenscout run`.")

    def create(self) -> None:
        """Get ready to write. An older store is marked first, so that older code cannot open it half upgraded."""
        if self.format == FORMAT:
            return
        is_empty = self.files.is_empty()
        self._read_format()  # another run may have made the store meanwhile
        if not (self.exists or is_empty):
            raise StoreError(
                f"{self} holds other files, and is not an eigenscout store. Nothing was changed. "
                "Name a new or empty folder with --store."
            )
        if self.format != FORMAT:
            self._write_format(upgrading=self.exists)

    def finish_upgrade(self) -> None:
        self._write_format(upgrading=False)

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

    def _read_format(self) -> None:
        found = self.files.read_json(FORMAT_FILE, _Format)
        self.format = found.format if found else None
        self.exists = found is not None or self._is_ours()
        # Every step of an upgrade can be repeated, so a store of unknown format is put through them all.
        self.upgrading = found.upgrading or found.format < FORMAT if found else self.exists
        if found and found.format > FORMAT:
            raise StoreError(
                f"The store {self} has format {found.format}, and this eigenscout reads up to format {FORMAT}. "
                "Upgrade eigenscout."
            )

    def _write_format(self, *, upgrading: bool) -> None:
        self.files.write({FORMAT_FILE: msgspec.json.encode(_Format(FORMAT, upgrading))})
        self.format, self.exists, self.upgrading = FORMAT, True, upgrading

    def _is_ours(self) -> bool:
        copies = [path for path in self.files.listing(RECOVERY) if path.startswith(f"{RECOVERY}/ledger")]
        marks = _MARKS | dict.fromkeys(copies[-1:], _MARKS[LEDGER])
        found = {path: self.files.read_json(path, dict[str, msgspec.Raw]) or {} for path in marks}
        return any(keys <= found[path].keys() for path, keys in marks.items())
