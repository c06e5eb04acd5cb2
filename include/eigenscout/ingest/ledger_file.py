"""Read and save the ledger. It alone says which matches a feed has brought, so it is never taken to be empty."""

from contextlib import suppress
from operator import attrgetter

import msgspec

from eigenscout.errors import StoreError
from eigenscout.ingest import format_1
from eigenscout.ingest.ledger import Ledger
from eigenscout.store.mirrored import RECOVERY, MirroredDocument
from eigenscout.store.store import LEDGER, POINTER, SEGMENTS, Store


def read_ledger(store: Store) -> tuple[Ledger, MirroredDocument[Ledger]]:
    """The newest whole ledger, and its file, whose `faults` say what saving would mend."""
    file = MirroredDocument(store.files, LEDGER, Ledger)
    if file.value and file.has_copy:
        return file.value, file
    found = store.files.read(LEDGER)
    if found and found.version != file.version:  # another run has saved it meanwhile
        return read_ledger(store)
    if not file.has_copy:
        if found and store.upgrading:
            with suppress(ValueError, LookupError, msgspec.DecodeError):
                ledger, file.faults = format_1.decode_ledger(found.content), {}
                return ledger, file
        if not found and not (store.files.version(POINTER) and store.files.listing(SEGMENTS)):
            file.faults = {}  # nothing has been admitted yet
            return Ledger(), file
    raise StoreError(
        f"{store}/{LEDGER} is {file.faults.get(LEDGER, 'damaged')}, and has no whole copy in {RECOVERY}/. "
        "Nothing was changed. Restore the store from a backup, or build a new one with --store."
    )


def save_ledger(ledger: Ledger, file: MirroredDocument[Ledger], store: Store) -> None:
    """Segments are deleted only once both copies have let go of them."""
    in_use = {version.match.segment for version in ledger.versions()}
    unused = [f"{SEGMENTS}/{name}" for name in ledger.segments.keys() - in_use]
    ledger.segments = {name: segment for name, segment in ledger.segments.items() if name in in_use}
    for source in ledger.sources:  # so that the next run's sorts by day find their work nearly done
        source.versions.sort(key=attrgetter("match.day", "match.id"))
    file.save(ledger)
    store.files.delete(unused)
    store.sweep(in_use)
