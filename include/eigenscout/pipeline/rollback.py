"""Return to an earlier release, and hold it there."""

from eigenscout.errors import StoreError
from eigenscout.publish.catalog import Catalog, ReleaseEntry
from eigenscout.publish.release import Release, open_release, stored_files
from eigenscout.publish.transaction import publish_transaction
from eigenscout.sports.registry import COMMON_TABLES
from eigenscout.store import Store


def rollback(store: Store, to: str | None = None) -> Release:
    """Make an earlier release current, by default the previous one, and pin it there."""
    store.require()
    with publish_transaction(store, COMMON_TABLES) as transaction:
        catalog = transaction.catalog
        entry = catalog.find(to) if to else _previous(catalog)
        if not (files := stored_files(store, release_id := entry.release_id)):
            raise StoreError(f"The release {release_id} is damaged. Name another: `eigenscout status` lists them.")
        # What is left behind is forgotten, so that a second rollback goes further back and not to and fro.
        earlier = catalog.commits[: catalog.commits.index(release_id)] if release_id in catalog.commits else []
        catalog.pinned, catalog.commits = release_id, earlier
        transaction.save()
        transaction.make_current(entry, files)
        return open_release(store)


def unpin(store: Store) -> str | None:
    """Let runs commit again. Returns the release that was pinned."""
    store.require()
    with publish_transaction(store, COMMON_TABLES) as transaction:
        if pinned := transaction.catalog.pinned:
            transaction.catalog.mark_current(pinned)
            transaction.catalog.pinned = None
            transaction.write_pointer()
        return pinned


def _previous(catalog: Catalog) -> ReleaseEntry:
    if len(catalog.commits) > 1:
        return catalog.releases[catalog.commits[-2]]
    # After a backfill there are earlier releases that were never current.
    if earlier := [one for one in catalog.by_date() if catalog.current and one.as_of < catalog.current.as_of]:
        return earlier[-1]
    raise StoreError("There is no earlier release to return to. `eigenscout run --as-of DATE` builds one.")
