"""A state file with a second copy outside `private/`, so that losing one, or restoring an old one, loses nothing."""

import hashlib
import re
from typing import Generic, TypeVar

import msgspec

from eigenscout.store.files import Files

RECOVERY = "recovery"

# Each copy ends with the number of its save and a checksum of the rest. Format 1 had neither.
_SEAL = re.compile(rb',"save":(\d+),"checksum":"([0-9a-f]{20})"}\Z')
_SEAL_BYTES = 80

Value = TypeVar("Value")


class MirroredDocument(Generic[Value]):
    """A JSON object, from the newer of its two copies that is whole. `value` is None if neither is.

    `faults` says, by path, which copies are "missing", "damaged" or "older". Saving mends them.
    """

    def __init__(self, files: Files, path: str, shape: type[Value]) -> None:
        self._files, self._path, self._copy = files, path, f"{RECOVERY}/{path.rpartition('/')[2]}"
        copy, first = files.read(self._copy), files.read(path)  # in the reverse order of writing
        self.version = first.version if first else None
        self.value: Value | None = None
        self.faults: dict[str, str] = {}
        self._save, self._body = -1, b""
        saves = {}
        for name, found in ((path, first), (self._copy, copy)):
            if not found:
                self.faults[name] = "missing"
                continue
            try:
                saves[name], body = _unseal(found.content)
                if saves[name] > self._save:
                    self.value = msgspec.json.decode(body, type=shape)
                    self._save, self._body = saves[name], body
            except (ValueError, msgspec.DecodeError):
                self.faults[name] = "damaged"
        self.faults = {name: "older" for name, save in saves.items() if save < self._save} | self.faults

    @property
    def has_copy(self) -> bool:
        """Whether a copy was ever written. Format 1 kept none."""
        return self._save > 0

    def save(self, value: Value) -> None:
        """Raises OvertakenError if anyone has changed the file since it was read."""
        body = msgspec.json.encode(value)
        if body != self._body or self.faults:
            save = max(self._save, 0) + 1
            content = body[:-1] + b',"save":%d,"checksum":"%s"}' % (save, _checksum(save, body))
            self.version = self._files.swap(self._path, content, self.version)
            self._files.write({self._copy: content})
            self._save, self._body, self.faults = save, body, {}
        self.value = value


def _unseal(content: bytes) -> tuple[int, bytes]:
    if not (seal := _SEAL.search(content, max(len(content) - _SEAL_BYTES, 0))):
        return 0, content
    save, body = int(seal[1]), content[: seal.start()] + b"}"
    if seal[2] != _checksum(save, body):
        raise ValueError("the checksum differs")
    return save, body


def _checksum(save: int, body: bytes) -> bytes:
    return hashlib.sha256(b"%d" % save + body).hexdigest()[:20].encode()
