"""A state file with a second copy outside `private/`, so that losing one, or restoring an old one, loses nothing."""

import hashlib
import re
from typing import Generic, TypeVar

import msgspec

from eigenscout.store.files import Files, Versioned

RECOVERY = "recovery"

# Each copy ends with the number of its save and a checksum of the rest. Format 1 had neither.
_SEAL = re.compile(rb',"save":(\d+),"checksum":"([0-9a-f]{20})"}\Z')
_SEAL_BYTES = 80

Value = TypeVar("Value")


class MirroredDocument(Generic[Value]):
    """A JSON object, from the newer of its two copies. `value` is None if that is lost and the other is not its equal.

    The second copy is named by the number of its save, so that a backup copied over the store cannot hide it.
    `faults` says, by path, which copies are "missing", "damaged" or "older". Saving mends them.
    """

    def __init__(self, files: Files, path: str, shape: type[Value]) -> None:
        self._files, self._path = files, path
        self._prefix = f"{RECOVERY}/{path.rpartition('/')[2].removesuffix('.json')}-"
        self._save, copy = self._read_copy()  # in the reverse order of writing
        first = files.read(path)
        self.version = first.version if first else None
        self.value: Value | None = None
        self._body = b""  # the value as it is stored
        own_fault = self._take(first, shape)
        is_equal = first and copy and first.content == copy.content  # as they nearly always are, and a ledger is large
        copy_fault = own_fault if is_equal else self._take(copy, shape)
        faults = {path: own_fault, self._copy_path(self._save): copy_fault if self.has_copy else None}
        self.faults = {name: fault for name, fault in faults.items() if fault}

    @property
    def has_copy(self) -> bool:
        """Whether a copy was ever written. Format 1 kept none."""
        return self._save > 0

    def save(self, value: Value) -> None:
        """Raises OvertakenError if anyone has changed the file since it was read."""
        body = msgspec.json.encode(value)
        if self.faults or body != self._body:
            save = self._save + 1
            content = b"".join([memoryview(body)[:-1], b',"save":%d,"checksum":"%b"}' % (save, _checksum(save, body))])
            self.version = self._files.swap(self._path, content, self.version)
            self._files.write({self._copy_path(save): content})
            self._files.delete([self._copy_path(earlier) for earlier in self._saves() if earlier < save])
            self._save, self._body, self.faults = save, body, {}

    def _take(self, found: Versioned | None, shape: type[Value]) -> str | None:
        """Use a copy if it is the newest. Returns its fault."""
        if not found:
            return "missing"
        try:
            save, body = _unseal(found.content)
            if save < self._save:
                msgspec.json.decode(body, type=dict[str, msgspec.Raw])  # without a seal, it might be anything
                return "older"
            if self.value is None:
                self.value, self._save, self._body = msgspec.json.decode(body, type=shape), save, body
        except (ValueError, msgspec.DecodeError):
            return "damaged"
        return None

    def _read_copy(self) -> tuple[int, Versioned | None]:
        save, found = 0, None
        while not found and (newest := max(self._saves(), default=0)) > save:  # a run may replace it meanwhile
            save, found = newest, self._files.read(self._copy_path(newest))
        return save, found

    def _saves(self) -> list[int]:
        pattern = re.compile(re.escape(self._prefix) + r"(\d{8,})\.json")
        return [int(found[1]) for path in self._files.listing(RECOVERY) if (found := pattern.fullmatch(path))]

    def _copy_path(self, save: int) -> str:
        return f"{self._prefix}{save:08d}.json"


def _unseal(content: bytes) -> tuple[int, bytes]:
    """The number of the save, and the JSON."""
    if not (seal := _SEAL.search(content, max(len(content) - _SEAL_BYTES, 0))):
        return 0, content
    save, body = int(seal[1]), b"".join([memoryview(content)[: seal.start()], b"}"])
    if seal[2] != _checksum(save, body):
        raise ValueError("the checksum differs")
    return save, body


def _checksum(save: int, body: bytes) -> bytes:
    running = hashlib.sha256(b"%d" % save)
    running.update(body)
    return running.hexdigest()[:20].encode()
