"""What the store asks of a disk or a bucket."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, suppress
from typing import NamedTuple, Protocol, TypeVar

import msgspec

from eigenscout.errors import StoreError, TransientError
from eigenscout.system.locations import StorageOptions, display, local_path

Shape = TypeVar("Shape")

LOCK_PATIENCE_SECONDS = 1800

# What a file browser leaves in a folder. The empty name is the marker by which S3's console stands for a folder.
_CLUTTER = ("", ".DS_Store", ".gitignore", ".gitkeep", ".keep", "Thumbs.db", "desktop.ini")
_LEFTOVERS = ("private/work/", "private/locks/")  # of a run that was killed before it had made its store


class OvertakenError(TransientError):
    """Another run changed the store first. Starting again from its result cures it."""


class Versioned(NamedTuple):
    content: bytes
    version: str


class Files(Protocol):
    """Paths count from `root`. A write is seen whole or not at all, even if the process is killed."""

    root: str

    def read(self, path: str) -> Versioned | None: ...

    def read_each(self, paths: Iterable[str]) -> Iterator[tuple[str, bytes | None]]:
        """Each path with its content, or None if it is missing. A bucket reads ahead of its caller."""

    def read_many(self, paths: Iterable[str]) -> dict[str, bytes | None]:
        return dict(self.read_each(paths))

    def read_json(self, path: str, shape: type[Shape]) -> Shape | None:
        """None if the file is missing, or is not JSON of that shape."""
        if found := self.read(path):
            with suppress(msgspec.DecodeError, UnicodeError):
                return msgspec.json.decode(found.content, type=shape)
        return None

    def version(self, path: str) -> str | None: ...

    def walk(self, folder: str) -> Iterator[tuple[str, float]]:
        """Every file below `folder`, with the time it was written."""

    def listing(self, folder: str) -> dict[str, float]:
        return dict(self.walk(folder))

    def is_empty(self) -> bool:
        return all(path.rpartition("/")[2] in _CLUTTER or path.startswith(_LEFTOVERS) for path, _ in self.walk(""))

    def write(self, files: Mapping[str, bytes]) -> None: ...

    def write_each(self, files: Iterable[tuple[str, bytes]]) -> None:
        """As `write`, but in order, and without holding more than one file in memory."""

    def swap(self, path: str, content: bytes, version: str | None) -> str:
        """Write only if the file is still at `version` (None: absent), or raise OvertakenError."""

    def delete(self, paths: Iterable[str]) -> None: ...

    def delete_folder(self, folder: str) -> None: ...

    def lock(self, path: str) -> AbstractContextManager[None]:
        """Wait for a lock, which a killed process does not keep."""


def open_files(location: str, options: StorageOptions | None = None, *, scratch: str = "") -> Files:
    """`scratch` is the folder in which a disk prepares its writes."""
    if path := local_path(location):
        from eigenscout.store.disk import Disk

        return Disk(path, scratch)
    if location.startswith(("s3://", "s3a://")):
        from eigenscout.store.bucket import Bucket

        return Bucket(location, options)
    raise StoreError(
        f"Cannot publish to {display(location)}: that backend has no conditional writes that eigenscout can rely on. "
        "Use a folder or an s3:// URL."
    )
