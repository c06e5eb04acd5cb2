"""Every change to `published/`. Each holds the publish lock, and first finishes what a killed run left undone."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import date

import msgspec
from msgspec.structs import replace

from eigenscout.core.table import Table
from eigenscout.errors import TransientError
from eigenscout.publish.catalog import HISTORY_TABLES, ReleaseEntry, history_path, read_catalog
from eigenscout.publish.history import (
    damaged_days,
    day_digest,
    day_of_release,
    history_schema,
    is_as_written,
    read_day,
    with_todays_columns,
)
from eigenscout.publish.manifest import MANIFEST
from eigenscout.publish.release import ReleaseFiles, find_release, release_id_in, stored_files
from eigenscout.store import Store
from eigenscout.store.files import Versioned
from eigenscout.store.store import CURRENT, POINTER, RELEASES

UNWRITTEN_BYTES = 32 << 20


@contextmanager
def publish_transaction(store: Store, declared: Mapping[str, Table]) -> Iterator["PublishTransaction"]:
    """`declared` gives the tables by name, with the columns that history must have."""
    with store.lock("publish"):
        transaction = PublishTransaction(store, declared)
        transaction.upgrade_history()
        transaction.restore_current()
        transaction.save()
        yield transaction
        transaction.save()


class PublishTransaction:
    """The published state of a store while its lock is held."""

    def __init__(self, store: Store, declared: Mapping[str, Table]) -> None:
        self._store, self._files, self._tables = store, store.files, [declared[name] for name in HISTORY_TABLES]
        self._pointer_file = store.files.read(POINTER)
        self.catalog, self._catalog_file = read_catalog(store)
        self._unwritten: dict[str, bytes] = {}  # of history, gathered so that each folder is flushed to disk once
        self._days_written: set[date] = set()

    def save(self) -> None:
        self._write_history()
        self._catalog_file.save(self.catalog)

    def write_releases(self, releases: Mapping[ReleaseEntry, ReleaseFiles]) -> None:
        self.catalog.releases |= {entry.release_id: replace(entry, whole=False) for entry in releases}
        self.save()
        for entry, files in releases.items():
            for names in (files.manifest.files, [MANIFEST]):  # a release is whole once its manifest is there
                self._files.write({f"{RELEASES}/{entry.release_id}/{name}": files.contents[name] for name in names})
            if not (written := find_release(self._store, entry.release_id)) or written.differing_files():
                raise TransientError(f"The release {entry.release_id} did not read back as it was written. Run again.")
            self.catalog.releases[entry.release_id] = entry

    def make_current(self, entry: ReleaseEntry, files: ReleaseFiles) -> None:
        self.catalog.mark_current(entry.release_id)
        self.write_pointer()  # the commit
        copies = {f"{CURRENT}/{name}": files.contents[name] for name in files.manifest.files}
        self._files.write(copies)
        # A table that only an earlier release had must not linger, but a user's own file is not ours to delete.
        self._files.delete(filter(self._is_a_copy, self._files.listing(CURRENT).keys() - copies))
        self.enter_in_history(entry, files)

    def write_pointer(self) -> None:
        content, (old, version) = msgspec.json.encode(self.catalog.pointer), self._pointer_file or (None, None)
        if self.catalog.pointer and content != old:
            self._pointer_file = Versioned(content, self._files.swap(POINTER, content, version))

    def enter_in_history(self, entry: ReleaseEntry, files: ReleaseFiles) -> None:
        self._write_day(entry, day_of_release(entry, files, self._tables))
        self.catalog.failed_rebuilds.pop(entry.as_of, None)

    def restore_current(self) -> None:
        """Bring the pointer and the copies into line with the current release, after a kill or a loss."""
        catalog, entry = self.catalog, self.catalog.current
        if not entry or not (release := find_release(self._store, entry.release_id)):
            return
        self.write_pointer()
        is_settled = catalog.commits[-1:] == [entry.release_id] and catalog.history.get(entry.as_of) == entry
        is_due = not is_settled or release.differing_files(f"{CURRENT}/")
        if is_due and (files := stored_files(self._store, entry.release_id)):
            self.make_current(entry, files)

    def upgrade_history(self) -> None:
        """Give every file today's columns. Readers of a folder drop a column that only some files have, or fail."""
        if self.catalog.history_schema == (schema := history_schema(self._tables)):
            return
        for day, entry in sorted(self.catalog.history.items()):
            if files := stored_files(self._store, entry.release_id):
                self._write_day(entry, day_of_release(entry, files, self._tables))
            elif found := read_day(self._store, day):
                kept = entry if is_as_written(self.catalog, day, found) else replace(entry, whole=False)
                self._write_day(kept, with_todays_columns(entry, found, self._tables))
        self.catalog.history_schema = schema
        self._days_written.clear()  # so that a file which could not be read is found to be damaged

    def mend_history(self) -> None:
        """Copy a damaged date again from its release. Where that is gone, mark the date to be rebuilt."""
        self._write_history()
        for day in damaged_days(self._store, self.catalog, just_written=self._days_written):
            entry = self.catalog.history[day]
            if self.catalog.unconfirmed:  # the files may be newer than the catalog, and not damaged
                self.catalog.history[day] = ReleaseEntry("", day, "", "")
                self.catalog.history_digests.pop(day, None)
            elif files := stored_files(self._store, entry.release_id):
                self.enter_in_history(replace(entry, whole=True), files)
            elif (entry.matches and day not in self.catalog.failed_rebuilds) or read_day(self._store, day):
                self.catalog.history[day] = replace(entry, whole=False)
            else:  # it cannot be rebuilt, and someone has deleted all of its files
                self.drop_history([day])

    def drop_history(self, days: list[date]) -> None:
        catalog = self.catalog
        self._write_history()
        self._files.delete(history_path(table, day) for day in days for table in HISTORY_TABLES)
        for day in days:
            for by_day in (catalog.history, catalog.history_digests, catalog.history_stamps, catalog.failed_rebuilds):
                by_day.pop(day, None)

    def retained(self, keep: int, new: list[ReleaseEntry], *, spare: bool) -> set[str]:
        """The current, previous and announced releases, `new` if spared, and then the latest, up to `keep` in all."""
        catalog = self.catalog
        needed = [*(one.release_id for one in new if spare), *catalog.commits[-2:], catalog.pinned, catalog.announced]
        latest = sorted([*catalog.by_date(), *new], key=lambda entry: entry.as_of)[::-1]
        first = dict.fromkeys(filter(None, needed))
        return set(list(first | dict.fromkeys(entry.release_id for entry in latest))[: max(keep, len(first))])

    def prune(self, retained: set[str]) -> None:
        for release_id in self.catalog.releases.keys() - retained:
            self._files.delete_folder(f"{RELEASES}/{release_id}")
            del self.catalog.releases[release_id]
        self.catalog.commits = [one for one in self.catalog.commits if one in retained]

    def _is_a_copy(self, path: str) -> bool:
        found = self._files.read(path) if path.endswith(".parquet") else None
        release_id = found and release_id_in(found.content)
        release = find_release(self._store, release_id) if release_id else None
        return bool(release and path.removeprefix(f"{CURRENT}/") in release.manifest.files)

    def _write_day(self, entry: ReleaseEntry, wanted: Mapping[str, bytes]) -> None:
        found = read_day(self._store, entry.as_of) if entry.as_of in self.catalog.history else {}
        found |= self._unwritten
        self._unwritten |= {path: content for path, content in wanted.items() if found.get(path) != content}
        if sum(map(len, self._unwritten.values())) > UNWRITTEN_BYTES:
            self._write_history()
        self._days_written.add(entry.as_of)
        self.catalog.history[entry.as_of] = entry
        self.catalog.history_digests[entry.as_of] = day_digest(wanted)

    def _write_history(self) -> None:
        self._files.write(self._unwritten)
        self._unwritten = {}
