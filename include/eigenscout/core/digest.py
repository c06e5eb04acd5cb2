"""Content fingerprints, from which match versions and release ids follow."""

import hashlib

import msgspec

_encoder = msgspec.msgpack.Encoder(order="deterministic")


def digest(*content: object) -> str:
    """Fingerprint plain values, structs and bytes. The order of a dict's keys makes no difference."""
    return hashlib.sha256(_encoder.encode(content)).hexdigest()[:20]
