"""Files on a local or mounted disk: renames make writes atomic, and the kernel keeps the locks."""

import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from eigenscout.errors import StoreError, TransientError
from eigenscout.store.files import LOCK_PATIENCE_SECONDS, Files, OvertakenError, Versioned
from eigenscout.system.locations import translate_io_errors


class Disk(Files):
    def __init__(self, root: Path, scratch: str) -> None:
        self.root, self._root, self._scratch = str(root), root, root / scratch

    def read(self, path: str) -> Versioned | None:
        with translate_io_errors("read", f"{self.root}/{path}", StoreError):
            try:
                with (self._root / path).open("rb") as file:
                    return Versioned(file.read(), _version(os.fstat(file.fileno())))
            except FileNotFoundError:
                return None

    def read_each(self, paths: Iterable[str]) -> Iterator[tuple[str, bytes | None]]:
        return ((path, found.content if (found := self.read(path)) else None) for path in paths)

    def version(self, path: str) -> str | None:
        try:
            return _version((self._root / path).stat())
        except (FileNotFoundError, NotADirectoryError):
            return None

    def walk(self, folder: str) -> Iterator[tuple[str, float]]:
        with translate_io_errors("list", self.root, StoreError), suppress(FileNotFoundError, NotADirectoryError):
            for entry in list(os.scandir(self._root / folder)):
                path = f"{folder}/{entry.name}".removeprefix("/")
                with suppress(FileNotFoundError):
                    yield from self.walk(path) if entry.is_dir() else [(path, entry.stat().st_mtime)]

    def write(self, files: Mapping[str, bytes]) -> None:
        if files:
            self.write_each(files.items())

    def write_each(self, files: Iterable[tuple[str, bytes]]) -> None:
        with self._staging_folder() as staging:
            # All are written before any is shown, so that a full disk cannot leave a mixture.
            targets: list[Path] = []
            for path, content in files:
                _write_durably(staging / str(len(targets)), content)
                targets.append(self._root / path)
                del content  # before the next is made
            for folder in (folders := {target.parent for target in targets}):
                folder.mkdir(parents=True, exist_ok=True)
            for number, target in enumerate(targets):
                (staging / str(number)).replace(target)
            for folder in folders:
                _flush_folder(folder)

    def swap(self, path: str, content: bytes, version: str | None) -> str:
        # Callers hold a lock, which on a disk cannot lapse, so nothing comes between the check and the write.
        if self.version(path) != version:
            raise OvertakenError(f"Another run changed {self.root}/{path}. Run again.")
        self.write({path: content})
        return _version((self._root / path).stat())

    def delete(self, paths: Iterable[str]) -> None:
        with translate_io_errors("write to", self.root, StoreError):
            for path in paths:
                (self._root / path).unlink(missing_ok=True)

    def delete_folder(self, folder: str) -> None:
        with self._staging_folder() as staging, suppress(FileNotFoundError):
            (self._root / folder).rename(staging / "old")

    @contextmanager
    def lock(self, path: str) -> Iterator[None]:
        import filelock

        lock = filelock.FileLock(self._root / path)
        with translate_io_errors("lock", self.root, StoreError):
            try:
                lock.acquire(timeout=LOCK_PATIENCE_SECONDS)
            except filelock.Timeout:
                raise TransientError(f"Another run still holds {self.root}/{path}. Run again later.") from None
        try:
            yield
        finally:
            lock.release()

    @contextmanager
    def _staging_folder(self) -> Iterator[Path]:
        staging = self._scratch / f".{os.urandom(8).hex()}"
        with translate_io_errors("write to", self.root, StoreError):
            staging.mkdir(parents=True)
            try:
                yield staging
            finally:
                shutil.rmtree(staging, ignore_errors=True)


def _version(stat: os.stat_result) -> str:
    return f"{stat.st_ino}-{stat.st_mtime_ns}-{stat.st_size}"


def _write_durably(path: Path, content: bytes) -> None:
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def _flush_folder(folder: Path) -> None:
    """Make a rename outlast a power cut, on the systems that let a folder be flushed."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
