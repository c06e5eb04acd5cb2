"""Results that are slow to work out and the same in every store, kept in the user's cache folder."""

from collections.abc import Callable
from contextlib import suppress

import platformdirs

from eigenscout import __version__
from eigenscout.core.digest import digest
from eigenscout.errors import EigenscoutError
from eigenscout.store.disk import Disk


def cached(name: str, inputs: object, make: Callable[[], bytes]) -> bytes:
    """What `make` gave when it last had these `inputs`. A cache that is damaged or read-only only costs time."""
    folder, key = Disk(platformdirs.user_cache_path("eigenscout"), ""), digest(__version__, inputs)
    with suppress(EigenscoutError, OSError):
        if kept := folder.read(name):
            seal, _, result = kept.content.partition(b"\n")
            if seal == digest(key, result).encode():
                return result
    result = make()
    with suppress(EigenscoutError, OSError):
        folder.write({name: b"%b\n%b" % (digest(key, result).encode(), result)})
    return result
