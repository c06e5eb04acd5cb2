"""Keep the ledger's segments whole, few, and derived under today's rules.

A night with nothing new only checks them, so pyarrow is imported where they are rewritten.
"""

import os
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager

from deflate import crc32
from msgspec.structs import replace

from eigenscout.core.matches import Match, Reading
from eigenscout.core.sport import Sport
from eigenscout.ingest import format_1
from eigenscout.ingest.ledger import Ledger, SegmentFile
from eigenscout.store import Store
from eigenscout.store.store import SEGMENTS

SMALL_BYTES = 256 << 10
MOST_SMALL_SEGMENTS = 8


def add_segment(segments: dict[str, SegmentFile], store: Store, content: bytes, matches: int, rules: str) -> str:
    """Write a segment, enter it among `segments`, and return its name."""
    name = os.urandom(10).hex()
    store.create()
    store.files.write({f"{SEGMENTS}/{name}": content})
    segments[name] = SegmentFile(matches, len(content), crc32(content), rules)
    return name


@contextmanager
def new_segments_undone(ledger: Ledger, store: Store) -> Iterator[None]:
    """If the block fails, delete the segments that it has added to `ledger`, which must then not be saved."""
    saved = set(ledger.segments)
    try:
        yield
    except Exception:
        store.files.delete(f"{SEGMENTS}/{name}" for name in ledger.segments.keys() - saved)
        raise


def lost_segments(store: Store, segments: Mapping[str, SegmentFile]) -> dict[str, str]:
    """What is wrong with each segment that cannot be used, by its name."""
    lost = {}
    for path, content in store.files.read_each(f"{SEGMENTS}/{name}" for name in segments):
        checksum = segments[name := path.rpartition("/")[2]].checksum
        if content is None:
            lost[name] = "missing"
        elif not (format_1.is_whole_segment(content) if checksum is None else crc32(content) == checksum):
            lost[name] = "damaged"
    return lost


def outdated_segments(ledger: Ledger, sport: Sport) -> list[str]:
    rules = sport.derivation_rules
    return [name for name, file in ledger.segments.items() if file.checksum is None or file.derivation_rules != rules]


def derive_again(ledger: Ledger, store: Store, sport: Sport, lost: Collection[str]) -> None:
    """Rewrite each outdated segment from its facts, which needs no source file, and point `ledger` at the new one."""
    if not (outdated := outdated_segments(ledger, sport)):
        return
    from eigenscout.ingest.segments import pack, unpack

    live, derived = _by_segment(ledger), {}
    for name in outdated:
        if name in lost or not (matches := list(live[name].values())):
            continue
        reading = sport.rederive(Reading(matches, unpack(store, name, matches), ()))
        content = pack(reading.matches, reading.tables)
        new_name = add_segment(ledger.segments, store, content, len(matches), sport.derivation_rules)
        for old, new in zip(matches, reading.matches, strict=True):
            derived[name, old.digest] = replace(new, segment=new_name)
    for source in ledger.sources:
        new_ids = {}
        for version in source.versions:
            # Versions with one digest share their rows, but not their file or revision.
            if found := derived.get(((old := version.match).segment, old.digest)):
                version.match, new_ids[old.id] = replace(found, file=old.file, revision=old.revision), found.id
        for name, seen in source.files.items():
            source.files[name] = replace(seen, outranked=tuple(new_ids.get(key, key) for key in seen.outranked))


def merge_small_segments(ledger: Ledger, store: Store) -> None:
    """Merge those that nightly runs leave, and shrink the half empty, so that an old store is as quick as a new one."""
    live = _by_segment(ledger)
    small = [name for name in live if ledger.segments[name].bytes < SMALL_BYTES]
    groups = [small] if len(small) > MOST_SMALL_SEGMENTS else []
    groups += [[name] for name in live if name not in small and 2 * len(live[name]) < ledger.segments[name].matches]
    for group in groups:
        from eigenscout.ingest.segments import Segments

        matches = [match for name in group for match in live[name].values()]
        content, rules = Segments(store).repack(matches), ledger.segments[group[0]].derivation_rules
        merged = add_segment(ledger.segments, store, content, len(matches), rules)
        for version in ledger.versions():
            if version.match.segment in group:
                version.match = replace(version.match, segment=merged)


def _by_segment(ledger: Ledger) -> dict[str, dict[str, Match]]:
    live: dict[str, dict[str, Match]] = defaultdict(dict)
    for version in ledger.versions():
        live[version.match.segment][version.match.digest] = version.match
    return live
