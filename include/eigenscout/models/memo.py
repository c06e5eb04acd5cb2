"""Axes that were worked out before."""

import hashlib

import msgspec

from eigenscout.models.axes import SignedAxes

MAX_BYTES = 2**19
_CHECKSUM_BYTES = 32


class AxesMemo:
    """Saves time and changes no result. `salt` covers all that axes depend on, other than the matches.

    A stored memo that is damaged, or was made with another salt, is ignored.
    """

    def __init__(self, salt: str = "", stored: bytes | None = None) -> None:
        self.changed = False
        self._salt = salt
        checksum, body = (stored or b"")[:_CHECKSUM_BYTES], (stored or b"")[_CHECKSUM_BYTES:]
        self._remembered = (
            msgspec.msgpack.decode(body, type=dict[bytes, SignedAxes]) if checksum == self._checksum(body) else {}
        )

    def recall(self, key: bytes) -> SignedAxes | None:
        if key in self._remembered:
            # The most recently used go last, and are the last to be dropped.
            self._remembered[key] = self._remembered.pop(key)
        return self._remembered.get(key)

    def keep(self, key: bytes, signed: SignedAxes) -> None:
        self._remembered[key] = signed
        self.changed = True

    def dump(self) -> bytes:
        kept, size = [], 0
        for entry in reversed(self._remembered.items()):
            size += len(msgspec.msgpack.encode(entry))
            if size > MAX_BYTES:
                break
            kept.append(entry)
        body = msgspec.msgpack.encode(dict(reversed(kept)))
        return self._checksum(body) + body

    def _checksum(self, body: bytes) -> bytes:
        return hashlib.sha256(self._salt.encode() + body).digest()
