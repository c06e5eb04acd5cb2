"""The first half of ingest: read what is new or changed into a batch. The ledger is not touched."""

from collections.abc import Callable, Collection
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import Struct
from msgspec.structs import replace

from eigenscout.core.matches import Match, Rejection
from eigenscout.core.progress import Progress
from eigenscout.core.settings import Settings
from eigenscout.core.sport import Sport
from eigenscout.ingest.entries import name_order
from eigenscout.ingest.identity import source_place, sources_by_key
from eigenscout.ingest.ledger import Ledger, SegmentSize, SourceState
from eigenscout.ingest.parsing import parse
from eigenscout.ingest.sources import is_new, list_source
from eigenscout.store import Store
from eigenscout.store.store import SEGMENTS
from eigenscout.validation.expectations import rules_of


class Scan(Struct):
    """How one source differs from the ledger."""

    key: str
    name: str
    place: str
    full: bool
    conditions: dict[str, str]
    stamps: dict[str, str]  # of the files that were read
    gone: set[str]  # files that are no longer there
    matches: list[Match] = []
    rejections: list[Rejection] = []


class Batch(Struct):
    generation: int  # of the ledger that it was compared with
    scans: list[Scan] = []
    segments: dict[str, SegmentSize] = {}


def scan(
    config: Settings,
    sport: Sport,
    store: Store,
    ledger: Ledger,
    progress: Progress,
    meanwhile: Callable[[], object] = lambda: None,
    *,
    retry: bool = False,
) -> Batch:
    """With `retry`, files in quarantine are read again although they have not changed."""
    batch = Batch(ledger.generation)
    try:
        for key, source in sources_by_key(config).items():
            known = ledger.source(key) or SourceState(key, source.name)
            trusted = _trusted(known, sport, retry or known.rules != rules_of(config, sport))
            progress(f"Checking {source.name}", 0, 0)
            with TemporaryDirectory() as scratch:
                if not (listing := list_source(source, trusted, config, sport, Path(scratch))):
                    continue
                gone = known.files.keys() - {entry.name for entry in listing.entries}
                again = _uncovered(known, gone) if listing.all_at_hand else set()
                new = [entry for entry in listing.entries if is_new(entry, trusted.files) or entry.name in again]
                new.sort(key=lambda entry: name_order(entry.name))
                if not (new or gone) and listing.conditions == known.conditions:
                    continue
                place, stamps = source_place(source, config), {entry.name: entry.stamp for entry in new}
                found = Scan(key, source.name, place, listing.full, listing.conditions, stamps, gone)
                done = 0
                for chunk in parse(sport, new, meanwhile):
                    if chunk.matches:
                        store.create()
                        store.files.write({f"{SEGMENTS}/{chunk.segment_name}": chunk.segment})
                        batch.segments[chunk.segment_name] = SegmentSize(len(chunk.matches), len(chunk.segment))
                    found.matches += chunk.matches
                    found.rejections += chunk.rejections
                    progress(f"Reading {source.name}", done := done + chunk.files, len(new))
                batch.scans.append(found)
    except Exception:
        discard(store, batch)
        raise
    return batch


def discard(store: Store, batch: Batch) -> None:
    store.files.delete(f"{SEGMENTS}/{name}" for name in batch.segments)


def _trusted(known: SourceState, sport: Sport, retry: bool) -> SourceState:
    """Forget the files that must be read again: all under new reading rules, and with `retry` those in quarantine."""
    if known.reading_rules != sport.reading_rules:
        return replace(known, files={}, conditions={})
    if retry and known.quarantine:
        kept = {name: seen for name, seen in known.files.items() if name not in known.quarantine}
        return replace(known, files=kept, conditions={})
    return known


def _uncovered(known: SourceState, gone: Collection[str]) -> set[str]:
    """Files of one match whose second copy has been deleted, and which therefore count again."""
    if not gone:
        return set()
    freed = {match.id for match in known.matches.values() if match.file in gone}
    return {name for name, seen in known.files.items() if len(seen.matches) == 1 and seen.matches.keys() <= freed}
