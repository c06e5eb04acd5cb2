"""A store's catalog and ledger, read together."""

from eigenscout.ingest.ledger_file import read_ledger
from eigenscout.pipeline.admitted import AdmittedMatches
from eigenscout.publish.catalog import ReleaseEntry, read_catalog
from eigenscout.store.store import LEDGER, SEGMENTS, Store


class StoreState:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.catalog = read_catalog(store)[0]  # first, so that a run in between cannot make the ledger seem old
        self.ledger, self.ledger_file = read_ledger(store)

    def is_overtaken(self) -> bool:
        """Whether another run has saved the ledger since."""
        return self.store.files.version(LEDGER) != self.ledger_file.version

    def newer_release(self) -> ReleaseEntry | None:
        """The release than which the ledger is older, as after a partial restore. The ledger may lack its matches.

        A ledger may also differ from the last release by being newer, so there must be some other sign of its age.
        """
        catalog = self.catalog
        release = catalog.by_date()[-1] if catalog.pinned and catalog.by_date() else catalog.current
        if not (release and release.matches):
            return None
        if self.ledger.generation < catalog.ledger_generation:
            return release
        # What set the catalog back may have set the ledger back too. Format 1 left only its newer segments as a sign.
        is_in_doubt = catalog.unconfirmed or (not self.ledger.rules and self._has_unlisted_segments())
        return release if is_in_doubt and not self.has_matches_of(release) else None

    def has_matches_of(self, release: ReleaseEntry) -> bool:
        return AdmittedMatches(self.ledger, self.catalog.excluded).digests.get(release.as_of) == release.matches

    def _has_unlisted_segments(self) -> bool:
        listed = {f"{SEGMENTS}/{name}" for name in self.ledger.segments}
        return not listed or bool(self.store.files.listing(SEGMENTS).keys() - listed)
