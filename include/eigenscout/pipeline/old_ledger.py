"""Notice a ledger that is older than the published tables, as after a partial restore. It may lack matches."""

from dataclasses import dataclass

from eigenscout.errors import StoreError
from eigenscout.ingest.ledger import Ledger
from eigenscout.pipeline.admitted import AdmittedMatches
from eigenscout.publish.catalog import ReleaseEntry, read_catalog
from eigenscout.store.store import LEDGER, SEGMENTS, Store


@dataclass(frozen=True)
class Shortfall:
    """The release whose matches an old ledger does not have."""

    release: ReleaseEntry
    excluded: tuple[str, ...]
    generation: int  # of the ledger that the store last published from, where that is known

    def is_made_up(self, ledger: Ledger) -> bool:
        return AdmittedMatches(ledger, self.excluded).digests.get(self.release.as_of) == self.release.matches

    def error(self, store: Store) -> StoreError:
        return StoreError(
            f"{store}/{LEDGER} is missing or older than the published tables: it lacks matches or corrections that "
            f"the release {self.release.release_id} was made from. Nothing was changed. Restore private/ and "
            "recovery/ from a newer backup, or run with sources that have them all. To go on with what is left, "
            "add --accept-withdrawals."
        )


def find_shortfall(ledger: Ledger, store: Store) -> Shortfall | None:
    """A ledger may also differ from the last release by being newer, so there must be some other sign of its age."""
    catalog = read_catalog(store)[0]
    release = catalog.by_date()[-1] if catalog.pinned and catalog.by_date() else catalog.current
    if not (release and release.matches):
        return None
    shortfall = Shortfall(release, catalog.excluded, catalog.ledger_generation)
    if ledger.generation < catalog.ledger_generation:
        return shortfall
    # Whatever set the catalog back may have set the ledger back too. Format 1 left only its newer segments as a sign.
    is_in_doubt = catalog.unconfirmed or (not ledger.rules and _has_unlisted_segments(ledger, store))
    return shortfall if is_in_doubt and not shortfall.is_made_up(ledger) else None


def _has_unlisted_segments(ledger: Ledger, store: Store) -> bool:
    listed = {f"{SEGMENTS}/{name}" for name in ledger.segments}
    return not ledger.segments or bool(store.files.listing(SEGMENTS).keys() - listed)
