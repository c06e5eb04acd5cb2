"""Check every file of a store. Nothing is changed."""

from eigenscout.core.problem import Problem
from eigenscout.ingest.verify import verify_ingest
from eigenscout.publish.verify import verify_published
from eigenscout.store import Store


def verify(store: Store) -> list[Problem]:
    store.require()
    return verify_ingest(store) + verify_published(store)
