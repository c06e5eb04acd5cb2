"""The first half of ingest: read what is new or changed into a batch. The ledger is not touched."""

import os
from collections.abc import Callable, Collection
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import Struct
from msgspec.structs import replace

from eigenscout import __version__
from eigenscout.core.digest import digest
from eigenscout.core.matches import Match, Rejection
from eigenscout.core.progress import Progress
from eigenscout.core.settings import Settings, Source
from eigenscout.core.sport import Sport
from eigenscout.errors import InputError
from eigenscout.ingest.entries import Entry, name_order
from eigenscout.ingest.ledger import Ledger, SegmentFile, SourceState
from eigenscout.ingest.listing import Listing, is_new
from eigenscout.ingest.parsing import parse
from eigenscout.ingest.segment_files import add_segment
from eigenscout.ingest.source_keys import source_place, sources_by_key
from eigenscout.ingest.sources import list_source
from eigenscout.store import Store
from eigenscout.store.store import SEGMENTS
from eigenscout.system.locations import local_path


class Scan(Struct):
    """How one source differs from the ledger."""

    key: str
    name: str
    place: str
    reading_rules: str
    full: bool
    incremental: bool
    conditions: dict[str, str]
    stamps: dict[str, str]  # of the files that were read
    gone: set[str]  # files that are no longer there
    matches: list[Match] = []
    rejections: list[Rejection] = []
    skipped: list[str] = []  # a sentence on each file that holds something other than matches


class Batch(Struct):
    generation: int  # of the ledger that it was compared with
    scans: list[Scan] = []
    segments: dict[str, SegmentFile] = {}


def reading_rules(sport: Sport) -> str:
    """When this changes, every file is read again."""
    return digest(__version__, sport.reading_rules)


def scan(
    config: Settings,
    sport: Sport,
    store: Store,
    ledger: Ledger,
    progress: Progress,
    meanwhile: Callable[[], object] = lambda: None,
    *,
    lost: Collection[str] = (),
) -> Batch:
    """`lost` names segments that are missing or damaged, whose files are read again although they have not changed."""
    batch, rules = Batch(ledger.generation), reading_rules(sport)
    try:
        for key, source in sources_by_key(config).items():
            known = ledger.source(key) or SourceState(key, source.name)
            trusted = _trusted(known, rules, lost)
            progress(f"Checking {source.name}", 0, 0)
            with TemporaryDirectory() as scratch:
                listing = list_source(source, trusted, config, sport, Path(scratch))
                if not listing or not (difference := _difference(source, listing, known, trusted)):
                    continue
                new, gone = difference
                place, stamps = source_place(source, config), {entry.name: entry.stamp for entry in new}
                found = Scan(
                    key, source.name, place, rules, listing.full, listing.incremental, listing.conditions, stamps, gone
                )
                done = 0
                for chunk in parse(sport, new, meanwhile):
                    if count := len(chunk.matches):
                        name = add_segment(batch.segments, store, chunk.segment, count, sport.derivation_rules)
                        found.matches += [replace(match, segment=name) for match in chunk.matches]
                    found.rejections += chunk.rejections
                    found.skipped += chunk.skipped
                    progress(f"Reading {source.name}", done := done + chunk.files, len(new))
            if found.skipped and not (found.matches or found.rejections or known.versions):
                raise InputError(f"Nothing was read from {source.name}. {' '.join(found.skipped[:5])}")
            batch.scans.append(_as_one_file(found) if found.incremental else found)
    except Exception:
        discard(store, batch)
        raise
    return batch


def discard(store: Store, batch: Batch) -> None:
    store.files.delete(f"{SEGMENTS}/{name}" for name in batch.segments)


def _trusted(known: SourceState, rules: str, lost: Collection[str]) -> SourceState:
    """The source without the files that must be read again."""
    if known.reading_rules != rules:
        return replace(known, files={}, conditions={})
    if lost and (again := {one.match.file for one in known.versions if one.listed and one.match.segment in lost}):
        return replace(known, files={name: known.files[name] for name in known.files.keys() - again}, conditions={})
    return known


def _difference(
    source: Source, listing: Listing, known: SourceState, trusted: SourceState
) -> tuple[list[Entry], set[str]] | None:
    """The files to read, in order, and the names of those that are gone. None if there is nothing to record."""
    new = sorted((one for one in listing.entries if is_new(one, trusted.files)), key=lambda one: name_order(one.name))
    gone = set() if listing.incremental else known.files.keys() - {one.name for one in listing.entries}
    # New conditions alone are worth saving only where they spare a download or a query.
    has_new_conditions = listing.conditions != known.conditions and (source.query or not local_path(source.path))
    return (new, gone) if new or gone or has_new_conditions or listing.full != known.full else None


def _as_one_file(found: Scan) -> Scan:
    """A query's parts have new names each night. Under the source's name, they are edits to one file."""
    is_partly_unread = any(not one.match_id for one in found.rejections)
    return replace(
        found,
        stamps={found.name: os.urandom(8).hex()},
        conditions={} if is_partly_unread else found.conditions,  # so that everything is asked for again
        matches=[replace(match, file=found.name) for match in found.matches],
        rejections=[replace(one, file=found.name) for one in found.rejections],
    )
