"""Check the published files and the catalog, and say what a run will mend."""

from collections.abc import Iterator

from eigenscout.core.problem import Problem
from eigenscout.publish.catalog import HISTORY_TABLES, Catalog, Pointer, history_path, read_catalog
from eigenscout.publish.history import damaged_days, read_day
from eigenscout.publish.manifest import MANIFEST
from eigenscout.publish.release import find_release
from eigenscout.store import Store
from eigenscout.store.store import CATALOG, CURRENT, HISTORY, POINTER, RELEASES


def verify_published(store: Store) -> list[Problem]:
    catalog, document = read_catalog(store)
    problems = []
    if catalog.releases:  # a store has no catalog until it publishes
        remedy = "A run restores it from " + ("the other copy." if document.value else "what is published.")
        faults = document.faults or ({CATALOG: "older than what is published"} if catalog.unconfirmed else {})
        problems += [Problem(path, f"is {fault}", remedy, True) for path, fault in faults.items()]
    folders = {path.split("/")[2] for path in store.files.listing(RELEASES) if path.count("/") == 3}
    for release_id in sorted(folders - {catalog.current and catalog.current.release_id}):
        remedy = "It is not the current release. Restore it from a backup if you need it, or delete its folder."
        problems += [Problem(path, fault, remedy, False) for path, fault in _release_faults(store, release_id)]
    return [*problems, *verify_current(store, catalog), *verify_history(store, catalog, read_all=True)]


def verify_current(store: Store, catalog: Catalog) -> Iterator[Problem]:
    """The pointer, the release that it names, and the copies of that release."""
    if not (entry := catalog.current):
        return
    pointer = store.files.read_json(POINTER, Pointer)
    if not pointer or (pointer.release_id, pointer.as_of) != (entry.release_id, entry.as_of):
        fault = f"does not name the current release, {entry.release_id}" if pointer else _fault(store, POINTER)
        yield Problem(POINTER, fault, "A run writes it again.", True)
    remedy = "Roll back to another release, or unpin it and run." if catalog.pinned else "A run builds it again."
    for path, fault in _release_faults(store, entry.release_id):
        yield Problem(path, fault, remedy, not catalog.pinned)
    if release := find_release(store, entry.release_id):
        for path in (f"{CURRENT}/{name}" for name in release.differing_files(f"{CURRENT}/")):
            fault = _fault(store, path, "is not the current release's")
            yield Problem(path, fault, "A run copies it again.", True)


def verify_history(store: Store, catalog: Catalog, *, read_all: bool = False) -> Iterator[Problem]:
    noticed = damaged_days(store, catalog)  # by a run, which reads only the files that have been touched
    for day in damaged_days(store, catalog, reread=catalog.history) if read_all else noticed:
        entry, found = catalog.history[day], read_day(store, day)
        missing = [path for table in HISTORY_TABLES if (path := history_path(table, day)) not in found]
        path = missing[0] if len(missing) == 1 else f"{HISTORY}/*/{day}.parquet"
        fault = "is missing" if len(missing) in (1, len(HISTORY_TABLES)) else "has a file that is missing or changed"
        release = find_release(store, entry.release_id)
        if day not in noticed and entry != catalog.current:
            command = f"Run `eigenscout backfill --from {day} --to {day}`."
            remedy, mended = command if entry.matches else "Restore it from a backup.", False
        elif release and not release.differing_files():
            remedy, mended = "A run copies it again from its release.", True
        elif entry.matches and day not in catalog.failed_rebuilds and not _has_sheets(store, catalog):
            remedy, mended = "A run builds that date again, unless a pin holds it back.", True
        else:
            remedy, mended = "No run rebuilds that date. Restore it from a backup, or delete all its files.", False
        yield Problem(path, fault, remedy, mended)


def _release_faults(store: Store, release_id: str) -> list[tuple[str, str]]:
    release = find_release(store, release_id)
    paths = (f"{RELEASES}/{release_id}/{name}" for name in (release.differing_files() if release else [MANIFEST]))
    return [(path, _fault(store, path)) for path in paths]


def _has_sheets(store: Store, catalog: Catalog) -> bool:
    release = find_release(store, catalog.current.release_id) if catalog.current else None
    return bool(release and any(name.startswith("sheet:") for name in release.manifest.inputs.digests))


def _fault(store: Store, path: str, otherwise: str = "is damaged") -> str:
    return otherwise if store.files.version(path) else "is missing"
