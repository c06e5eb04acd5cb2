"""Every change to `published/`. Each holds the publish lock, and finishes what a killed run left undone."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import date

from msgspec.structs import replace

from eigenscout.core.digest import digest
from eigenscout.errors import StoreError, TransientError
from eigenscout.publish.catalog import HISTORY_TABLES, Pointer, ReleaseEntry, history_path, read_catalog, read_pointer
from eigenscout.publish.release import Release, find_release, is_published_table
from eigenscout.store import Store
from eigenscout.store.store import CURRENT, RELEASES


@dataclass(frozen=True)
class Verified:
    """A stored release whose files have just been read back and checked."""

    entry: ReleaseEntry
    release: Release
    contents: Mapping[str, bytes]


class PublishTransaction:
    """The published state of a store while its lock is held."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.catalog, self._catalog_file = read_catalog(store)
        self._pointer_file = read_pointer(store)

    @property
    def current(self) -> Pointer | None:
        return self._pointer_file.value

    def save(self) -> None:
        self._catalog_file.save(self.catalog)

    def verified(self, release_id: str) -> Verified | None:
        """None unless the release is there, whole and unchanged."""
        if (entry := self.catalog.releases.get(release_id)) and (release := find_release(self._store, release_id)):
            with suppress(StoreError):
                return Verified(replace(entry, whole=True), release, release.contents())
        return None

    def write(self, entry: ReleaseEntry, files: Mapping[str, bytes]) -> Verified:
        self.catalog.releases[entry.release_id] = replace(entry, whole=False)
        self.save()
        self._store.files.write_folder(f"{RELEASES}/{entry.release_id}", files)
        if not (written := self.verified(entry.release_id)):
            raise TransientError(f"The release {entry.release_id} did not read back as it was written. Run again.")
        return written

    def make_current(self, verified: Verified) -> None:
        entry = verified.entry
        self._pointer_file.save(Pointer(entry.release_id, entry.as_of))  # the commit
        wanted = {f"{CURRENT}/{name}": content for name, content in verified.contents.items()}
        self._store.files.write(self._differing(wanted))
        # A table that only an earlier release had must not linger, but a user's own file is not ours to delete.
        others = self._store.files.read_many(self._store.files.listing(CURRENT).keys() - wanted.keys())
        self._store.files.delete(path for path, content in others.items() if content and is_published_table(content))
        self.enter_in_history(verified)
        if self.catalog.commits[-1:] != [entry.release_id]:
            self.catalog.commits = [one for one in self.catalog.commits if one != entry.release_id]
            self.catalog.commits.append(entry.release_id)

    def enter_in_history(self, verified: Verified) -> None:
        entry = verified.entry
        wanted = {history_path(table, entry.as_of): verified.contents[f"{table}.parquet"] for table in HISTORY_TABLES}
        if differing := self._differing(wanted):
            self.catalog.history[entry.as_of] = replace(entry, whole=False)
            self.save()
            self._store.files.write(differing)
        self.catalog.history[entry.as_of] = self.catalog.releases[entry.release_id] = entry
        self.catalog.history_digests[entry.as_of] = digest(wanted)

    def finish_last_commit(self) -> None:
        """Bring the pointer and its copies into line, if a run or a rollback was killed between them."""
        target = self.catalog.pinned or (self.current and self.current.release_id)
        settled = self.current and self.catalog.commits[-1:] == [self.current.release_id] == [target]
        if target and not settled and (verified := self.verified(target)):
            self.make_current(verified)
            self.save()

    def drop_history(self, days: list[date]) -> None:
        self._store.files.delete(history_path(table, day) for day in days for table in HISTORY_TABLES)
        for day in days:
            del self.catalog.history[day]
            self.catalog.history_digests.pop(day, None)

    def prune(self, keep: int, *, sparing: str) -> None:
        """Keep the current, the previous and the `sparing` release, and then the latest, up to `keep` in all."""
        needed = dict.fromkeys(
            [sparing, *self.catalog.commits[-2:], *([self.current.release_id] if self.current else [])]
        )
        kept = list(needed | dict.fromkeys(one.release_id for one in reversed(self.catalog.by_date())))
        for release_id in self.catalog.releases.keys() - set(kept[: max(keep, len(needed))]):
            self._store.files.delete_folder(f"{RELEASES}/{release_id}")
            del self.catalog.releases[release_id]
        self.catalog.commits = [one for one in self.catalog.commits if one in self.catalog.releases]

    def _differing(self, wanted: Mapping[str, bytes]) -> dict[str, bytes]:
        found = self._store.files.read_many(wanted)
        return {path: content for path, content in wanted.items() if found[path] != content}


@contextmanager
def publish_transaction(store: Store) -> Iterator[PublishTransaction]:
    with store.lock("publish"):
        transaction = PublishTransaction(store)
        transaction.finish_last_commit()
        yield transaction
        transaction.save()


def rollback(store: Store, to: str | None = None) -> Release:
    """Make an earlier release current, by default the previous one, and pin it there."""
    store.require()
    with publish_transaction(store) as transaction:
        catalog = transaction.catalog
        release_id = catalog.find(to).release_id if to else _previous(transaction)
        if not (verified := transaction.verified(release_id)):
            raise StoreError(f"The release {release_id} is damaged. Name another: `eigenscout status` lists them.")
        # What is left behind is forgotten, so that a second rollback goes further back and not to and fro.
        earlier = catalog.commits[: catalog.commits.index(release_id)] if release_id in catalog.commits else []
        catalog.pinned, catalog.commits = release_id, earlier
        transaction.save()
        transaction.make_current(verified)
        return verified.release


def unpin(store: Store) -> str | None:
    """Let runs commit again. Returns the release that was pinned."""
    store.require()
    with publish_transaction(store) as transaction:
        pinned, transaction.catalog.pinned = transaction.catalog.pinned, None
        return pinned


def claim_announcement(store: Store, release_id: str) -> bool:
    """True once for each change of the current release, and only to a run that has that release."""
    with publish_transaction(store) as transaction:
        if (
            not transaction.current
            or transaction.current.release_id != release_id
            or transaction.catalog.announced == release_id
        ):
            return False
        transaction.catalog.announced = release_id
        return True


def _previous(transaction: PublishTransaction) -> str:
    if len(transaction.catalog.commits) > 1:
        return transaction.catalog.commits[-2]
    # After a backfill there are earlier releases that were never current.
    earlier = [
        one for one in transaction.catalog.by_date() if transaction.current and one.as_of < transaction.current.as_of
    ]
    if not earlier:
        raise StoreError("There is no earlier release to return to. `eigenscout run --as-of DATE` builds one.")
    return earlier[-1].release_id
