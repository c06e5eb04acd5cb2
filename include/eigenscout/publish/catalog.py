"""The pointer to the current release, and the private catalog of everything else that is published.

`published/` is the truth, and the catalog is an index of it. Whatever the index lacks is added as it is read, so a
catalog that is missing or old hides nothing, and causes nothing to be deleted.
"""

from collections import defaultdict
from collections.abc import Collection
from datetime import date

from msgspec import Struct, field
from msgspec.structs import replace

from eigenscout.core.cohort import Cohort
from eigenscout.core.digest import digest
from eigenscout.errors import StoreError
from eigenscout.publish.manifest import MANIFEST, Manifest, checksum, read_manifest
from eigenscout.store.mirrored import MirroredDocument
from eigenscout.store.store import CATALOG, CURRENT, HISTORY, POINTER, RELEASES, Store
from eigenscout.tables import TABLES

HISTORY_TABLES = tuple(name for name, table in TABLES.items() if table.in_history)


class Pointer(Struct, frozen=True, omit_defaults=True):
    release_id: str
    as_of: date
    pinned: bool = False  # as in the catalog, so that a pin outlives the loss of either


class ReleaseEntry(Struct, frozen=True):
    """A release, with the digests by which to tell that it is out of date."""

    release_id: str  # empty for a date of history of which nothing is known but its files
    as_of: date
    matches: str  # of the matches up to `as_of`
    settings_id: str = field(name="recipe")  # of everything else that its figures depend on
    whole: bool = True  # a release is listed before it is written, so that a crash leaves nothing unaccounted for

    @classmethod
    def of(cls, manifest: Manifest) -> "ReleaseEntry":
        return cls(
            manifest.release_id, manifest.as_of, manifest.inputs.digests.get("matches", ""), manifest.settings_id
        )


class FailedRebuild(Struct, frozen=True):
    inputs: str  # a digest: the date is tried again when it changes
    reason: str


class Catalog(Struct):
    releases: dict[str, ReleaseEntry] = {}  # in the order of writing
    history: dict[date, ReleaseEntry] = {}
    history_digests: dict[date, str] = {}  # of each date's files
    history_stamps: dict[date, str] = {}  # of their times of writing, when they last had that digest
    history_schema: str = ""  # a digest of the columns that every file of history has
    failed_rebuilds: dict[date, FailedRebuild] = {}
    commits: list[str] = []  # the releases that have been current, the present one last
    pinned: str | None = None
    announced: str | None = None  # the last release of which Airflow's Asset was told
    unconfirmed: bool = False  # it was found to be missing or old, and so the ledger may be too
    ledger_generation: int = 0  # at the last commit, by which an older ledger is known
    # What the current release's run was asked for, which `status` cannot know otherwise.
    settings_id: str = field(name="recipe", default="")
    excluded: tuple[str, ...] = ()
    cohorts: dict[str, Cohort] = {}

    @property
    def current(self) -> ReleaseEntry | None:
        return self.releases.get(self.pinned or (self.commits[-1] if self.commits else ""))

    @property
    def pointer(self) -> Pointer | None:
        """What current.json should say."""
        return Pointer(self.current.release_id, self.current.as_of, bool(self.pinned)) if self.current else None

    def mark_current(self, release_id: str) -> None:
        self.commits = [*(one for one in self.commits if one != release_id), release_id]

    def by_date(self) -> list[ReleaseEntry]:
        return sorted((one for one in self.releases.values() if one.whole), key=lambda one: one.as_of)

    def find(self, wanted: str) -> ReleaseEntry:
        """A release by its id, or the last one written for an as-of date."""
        for entry in reversed(self.by_date()):
            if wanted in (entry.release_id, entry.as_of.isoformat()):
                return entry
        latest = ", ".join(f"{one.release_id} ({one.as_of})" for one in self.by_date()[-5:])
        raise StoreError(f"The store has no release '{wanted}'. Give an id or an as-of date, such as: {latest}.")


def read_catalog(store: Store) -> tuple[Catalog, MirroredDocument[Catalog]]:
    """The catalog, brought into line with what is published. Nothing is written."""
    pointer = store.files.read_json(POINTER, Pointer)  # first, as a release is listed before the pointer names it
    document = MirroredDocument(store.files, CATALOG, Catalog)
    catalog = document.value or Catalog()
    listed = set(catalog.releases)
    manifests = _add_releases(store, catalog)
    for day in history_stamps(store).keys() - catalog.history.keys():
        catalog.history[day] = ReleaseEntry("", day, "", "")
    if pointer and not _is_old(pointer, catalog, document):
        if pointer.release_id in manifests:
            _recover(catalog, manifests[pointer.release_id], pointer)
        elif pointer.release_id in listed and not catalog.pinned:  # as when a run was killed straight after its commit
            catalog.mark_current(pointer.release_id)
            catalog.pinned = pointer.release_id if pointer.pinned else None
    if manifests and not listed and not catalog.current:
        _recover(catalog, _shown(store, manifests.values()) or manifests[catalog.by_date()[-1].release_id], None)
    return catalog, document


def history_path(table: str, day: date) -> str:
    return f"{HISTORY}/{table}/{day}.parquet"


def history_stamps(store: Store) -> dict[date, str]:
    """For each date that has files in history, a digest that changes when one is written or deleted."""
    times: dict[date, dict[str, float]] = defaultdict(dict)
    for path, written in store.files.listing(HISTORY).items():
        table, _, name = path.removeprefix(f"{HISTORY}/").partition("/")
        try:
            day = date.fromisoformat(name.removesuffix(".parquet"))
        except ValueError:
            continue
        if table in HISTORY_TABLES and path == history_path(table, day):
            times[day][table] = written
    return {day: digest(written) for day, written in times.items()}


def _add_releases(store: Store, catalog: Catalog) -> dict[str, Manifest]:
    """Returns the manifests of the releases that the catalog lacked."""
    paths = sorted(store.files.listing(RELEASES).items(), key=lambda item: item[1])
    stored = dict.fromkeys(path.split("/")[-2] for path, _ in paths if path.endswith(f"/{MANIFEST}"))
    catalog.releases = {name: replace(entry, whole=name in stored) for name, entry in catalog.releases.items()}
    found = {name: read_manifest(store.files, f"{RELEASES}/{name}/") for name in stored if name not in catalog.releases}
    added = {name: manifest for name, manifest in found.items() if manifest and manifest.release_id == name}
    catalog.releases |= {name: ReleaseEntry.of(manifest) for name, manifest in added.items()}
    return added


def _is_old(pointer: Pointer, catalog: Catalog, document: MirroredDocument[Catalog]) -> bool:
    """Whether the pointer has come back from a backup."""
    if not catalog.current:
        return False
    if document.faults.get(CATALOG) == "older":  # it came with the catalog's first copy, and the second is newer
        return True
    return not pointer.pinned and (pointer.release_id in catalog.commits or pointer.as_of < catalog.current.as_of)


def _recover(catalog: Catalog, current: Manifest, pointer: Pointer | None) -> None:
    """The current release is newer than the catalog, whose word on the pin and the settings no longer holds."""
    if pointer and (pointer.pinned or current.settings_id):
        pinned = pointer.pinned
    else:
        # The pointer is lost too, or is of format 1, which showed no pin. A later release may be one that was rejected.
        pinned = catalog.by_date()[-1].release_id != current.release_id
    catalog.mark_current(current.release_id)
    catalog.pinned, catalog.unconfirmed = current.release_id if pinned else None, True
    catalog.settings_id, catalog.excluded = current.settings_id, tuple(current.config.get("exclude_matches", ()))


def _shown(store: Store, manifests: Collection[Manifest]) -> Manifest | None:
    """The release of which current/ is a copy."""
    found = store.files.read(f"{CURRENT}/players.parquet")
    shown = checksum(found.content) if found else None
    return next((one for one in manifests if any(file.sha256 == shown for file in one.files.values())), None)
