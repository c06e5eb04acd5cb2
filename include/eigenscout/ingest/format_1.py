"""The ledger and the segments as eigenscout 0.1.0 wrote them. These shapes must never change."""

from __future__ import annotations

import zlib
from datetime import date, datetime
from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct

from eigenscout.core.matches import Finding, Match, Rejection
from eigenscout.ingest.ledger import Changes, Ledger, SeenFile, SegmentFile, SourceState, Version

if TYPE_CHECKING:
    import pyarrow as pa

# Format 1 kept no times. These two are enough to leave every match at the version that counted.
_OUTRANKED, _COUNTED = 0, 1


class _Match(Struct, array_like=True):
    id: str
    digest: str
    file: str
    day: date
    first_day: date
    revision: int
    competition: str
    season: str
    format: str
    gender: str
    international: bool
    notes: tuple[Finding, ...]
    faults: tuple[Finding, ...]
    segment: str


class _Quarantine(Struct):
    rejections: tuple[Rejection, ...]
    recent: bool


class _Source(Struct):
    key: str
    name: str
    place: str
    files: dict[str, tuple[str, dict[str, str]]]  # the stamp, and each match's digest by its id
    matches: dict[str, _Match]
    quarantine: dict[str, _Quarantine]


class _Ledger(Struct):
    generation: int
    layout: str
    sources: list[_Source]
    ties: dict[str, str]
    late_days: set[date]
    segments: dict[str, tuple[int, int]]
    last_changes: Changes
    changed_at: datetime | None


class _Table(Struct):
    sizes: list[int]
    arrow: memoryview


class _Segment(Struct):
    digests: list[str]
    tables: dict[str, _Table]


def decode_ledger(content: bytes) -> Ledger:
    """No rules are recorded in the result, so the next run derives, reads and judges everything again."""
    old = msgspec.json.decode(content, type=_Ledger)
    # The last of the ranking counts, and among equals that must be the first source's.
    usable = [match for source in reversed(old.sources) for match in source.matches.values() if not match.faults]
    ranked = sorted(usable, key=lambda match: (match.revision, old.ties.get(match.id) == match.digest))
    counted = {match.id: match for match in ranked}
    if {match.segment for source in old.sources for match in source.matches.values()} - old.segments.keys():
        raise LookupError("A match lies in a segment that the ledger does not list.")
    return Ledger(
        generation=old.generation,
        id_scheme=old.layout,
        order=[source.key for source in old.sources],
        sources=[_source(source, counted) for source in old.sources],
        late_days=old.late_days,
        segments={name: SegmentFile(*size, checksum=None, derivation_rules="") for name, size in old.segments.items()},
        last_changes=old.last_changes,
        changed_at=old.changed_at,
    )


def is_whole_segment(content: bytes) -> bool:
    return len(content) > 4 and zlib.crc32(memoryview(content)[:-4]).to_bytes(4) == content[-4:]


def decode_segment(content: bytes) -> tuple[list[str], dict[str, tuple[pa.Table, list[int]]]]:
    """The digests of its matches, and each table with its number of rows per match."""
    import pyarrow as pa

    segment = msgspec.msgpack.decode(memoryview(content)[:-4], type=_Segment)
    return segment.digests, {
        name: (pa.ipc.open_stream(pa.py_buffer(table.arrow)).read_all(), table.sizes)
        for name, table in segment.tables.items()
    }


def _source(old: _Source, counted: dict[str, _Match]) -> SourceState:
    source = SourceState(old.key, old.name, old.place)
    for name, (stamp, digests) in old.files.items():
        rejections = old.quarantine[name].rejections if name in old.quarantine else ()
        outranked = (key for key, digest in digests.items() if digest and old.matches[key].digest != digest)
        source.files[name] = SeenFile(stamp, _COUNTED, rejections, tuple(outranked))
    for held in old.matches.values():
        fields = msgspec.structs.asdict(held)
        del fields["faults"]
        winner = counted.get(held.id, held)
        time = _COUNTED if winner.digest == held.digest else _OUTRANKED
        listed = held.file in old.files and held.id in old.files[held.file][1]
        counts = winner is held and not held.faults
        source.versions.append(Version(Match(**fields), time, time, listed, counts, True, faults=held.faults))
    source.recently_quarantined = {name for name, quarantine in old.quarantine.items() if quarantine.recent}
    return source
