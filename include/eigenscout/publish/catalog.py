"""The pointer to the current release, and the private catalog of the others."""

from datetime import date

from msgspec import Struct, field

from eigenscout.core.cohort import Cohort
from eigenscout.core.digest import digest
from eigenscout.errors import StoreError
from eigenscout.store.store import CATALOG, HISTORY, POINTER, Document, Store

HISTORY_TABLES = ("players", "scores", "loadings", "variance", "features")


class Pointer(Struct, frozen=True):
    release_id: str
    as_of: date


class ReleaseEntry(Struct, frozen=True):
    """A release, with the digests by which to tell that it is out of date."""

    release_id: str
    as_of: date
    matches: str  # of the matches up to `as_of`
    settings_id: str = field(name="recipe")  # of everything else that its figures depend on
    whole: bool = True  # a release is listed before it is written, so that a crash leaves nothing unaccounted for

    @property
    def recipe(self) -> str:
        return self.settings_id


class Catalog(Struct):
    releases: dict[str, ReleaseEntry] = {}  # in the order of writing
    history: dict[date, ReleaseEntry] = {}
    history_digests: dict[date, str] = {}  # of each date's files
    commits: list[str] = []  # the releases that have been current, the latest last
    pinned: str | None = None
    announced: str | None = None  # the last release of which Airflow's Asset was told
    # What the current release's run was asked for, which `status` cannot know otherwise.
    settings_id: str = field(name="recipe", default="")
    excluded: tuple[str, ...] = ()
    cohorts: dict[str, Cohort] = {}

    def by_date(self) -> list[ReleaseEntry]:
        return sorted((one for one in self.releases.values() if one.whole), key=lambda one: one.as_of)

    def find(self, wanted: str) -> ReleaseEntry:
        """A release by its id, or the last one written for an as-of date."""
        for entry in reversed(self.by_date()):
            if wanted in (entry.release_id, entry.as_of.isoformat()):
                return entry
        latest = ", ".join(f"{one.release_id} ({one.as_of})" for one in self.by_date()[-5:])
        raise StoreError(f"The store has no release '{wanted}'. Give an id or an as-of date, such as: {latest}.")


def history_path(table: str, day: date) -> str:
    return f"{HISTORY}/{table}/{day}.parquet"


def history_is_intact(store: Store, catalog: Catalog, day: date) -> bool:
    found = store.files.read_many(history_path(table, day) for table in HISTORY_TABLES)
    return digest(found) == catalog.history_digests.get(day)


def read_catalog(store: Store) -> tuple[Catalog, Document[Catalog]]:
    document = Document(store.files, CATALOG, Catalog)
    return document.value or Catalog(), document


def read_pointer(store: Store) -> Document[Pointer]:
    return Document(store.files, POINTER, Pointer)
