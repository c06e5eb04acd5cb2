"""The `announce` task."""

from eigenscout.config import Config
from eigenscout.publish.catalog import Catalog, read_catalog
from eigenscout.publish.release import Release, find_release
from eigenscout.publish.transaction import publish_transaction
from eigenscout.sports.registry import COMMON_TABLES
from eigenscout.store import Store


def announce(config: Config) -> Release | None:
    """The current release, if its readers have yet to hear of it. Of overlapping runs, only one is given it.

    The store remembers what was announced and not who committed, so a rollback is announced too, and so is the commit
    of a task that died straight after.
    """
    store = Store(config.store, config.storage_options)
    if not store.exists:
        return None
    with publish_transaction(store, COMMON_TABLES) as transaction:
        catalog = transaction.catalog
        if catalog.current and _is_news(catalog) and (release := find_release(store, catalog.current.release_id)):
            catalog.announced = release.manifest.release_id
            return release
    return None


def announced(config: Config) -> Release | None:
    """The release that `announce` last gave."""
    store = Store(config.store, config.storage_options)
    return find_release(store, release_id) if (release_id := read_catalog(store)[0].announced) else None


def _is_news(catalog: Catalog) -> bool:
    """A release that differs only in its findings, as when a file is quarantined, has the same figures."""
    new, old = catalog.current, catalog.releases.get(catalog.announced or "")
    if not new or not old:
        return True
    if catalog.pinned:
        return new.release_id != old.release_id
    return (new.as_of, new.matches, new.settings_id) != (old.as_of, old.matches, old.settings_id)
