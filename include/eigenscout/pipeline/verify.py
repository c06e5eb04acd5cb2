"""Check every file of a store. Nothing is changed."""

from contextlib import suppress

from eigenscout.core.problem import Problem
from eigenscout.errors import StoreError
from eigenscout.ingest.ledger_file import read_ledger
from eigenscout.ingest.verify import verify_ingest
from eigenscout.pipeline.old_ledger import find_shortfall
from eigenscout.publish.verify import verify_published
from eigenscout.store import Store
from eigenscout.store.store import LEDGER


def verify(store: Store) -> list[Problem]:
    store.require()
    return verify_ingest(store) + _old_ledger(store) + verify_published(store)


def _old_ledger(store: Store) -> list[Problem]:
    with suppress(StoreError):  # a ledger that cannot be read has been reported
        ledger, file = read_ledger(store)
        # Without the lock, a run may have saved and published a newer one meanwhile.
        if (shortfall := find_shortfall(ledger, store)) and file.version == store.files.version(LEDGER):
            fault = f"is missing or older than the release {shortfall.release.release_id}"
            remedy = "Restore private/ and recovery/ from a newer backup, or run with sources that have every match."
            return [Problem(LEDGER, fault, remedy, False)]
    return []
