"""Merge the small segments that nightly runs leave, so that an old store is as quick as a new one."""

import os
from collections import defaultdict

from msgspec.structs import replace

from eigenscout.core.matches import Match
from eigenscout.ingest.ledger import Ledger, SegmentSize
from eigenscout.store import Store
from eigenscout.store.store import SEGMENTS, Document

SMALL_BYTES = 256 << 10
MOST_SMALL_SEGMENTS = 8


def save(ledger: Ledger, document: Document[Ledger], store: Store) -> None:
    unused = _compact(ledger, store)
    document.save(ledger)
    store.files.delete(unused)
    store.sweep(ledger.segments)


def _compact(ledger: Ledger, store: Store) -> list[str]:
    """Write merged segments, point `ledger` at them, and return the files to delete once it is saved."""
    live: dict[str, dict[str, Match]] = defaultdict(dict)
    for match in ledger.held():
        live[match.segment][match.digest] = match
    small = [name for name in live if ledger.segments[name].bytes < SMALL_BYTES]
    groups = [small] if len(small) > MOST_SMALL_SEGMENTS else []
    groups += [[name] for name in live if name not in small and 2 * len(live[name]) < ledger.segments[name].matches]
    for group in groups:
        _merge(ledger, store, [match for name in group for match in live[name].values()])
    unused = ledger.segments.keys() - {match.segment for match in ledger.held()}
    for name in unused:
        del ledger.segments[name]
    return [f"{SEGMENTS}/{name}" for name in unused]


def _merge(ledger: Ledger, store: Store, matches: list[Match]) -> None:
    from eigenscout.ingest.segments import Segments

    name, content = os.urandom(10).hex(), Segments(store).repack(matches)
    store.files.write({f"{SEGMENTS}/{name}": content})
    ledger.segments[name] = SegmentSize(len(matches), len(content))
    merged = {match.segment for match in matches}
    for source in ledger.sources:
        source.matches |= {key: replace(m, segment=name) for key, m in source.matches.items() if m.segment in merged}
