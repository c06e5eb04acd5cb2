"""Parse files into segments, in a pool of processes when there are enough to repay it."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from eigenscout.core.matches import Match, Rejection
from eigenscout.core.sport import Sport
from eigenscout.ingest.entries import Entry, read_entry
from eigenscout.system.locations import translate_io_errors
from eigenscout.system.workers import process_pool, worker_count

CHUNK_BYTES = 96 << 20  # bounds a worker's memory, and makes a segment of about a megabyte
POOL_FROM_BYTES = 32 << 20


@dataclass(frozen=True)
class Parsed:
    files: int
    matches: Sequence[Match]
    rejections: Sequence[Rejection]
    segment_name: str
    segment: bytes
    skipped: Sequence[str]


def parse(sport: Sport, entries: Sequence[Entry], meanwhile: Callable[[], object]) -> Iterator[Parsed]:
    """Yield chunks in the order of `entries`. `meanwhile` is work for this process while the pool is busy."""
    chunks = list(_chunks(entries, sport.max_file_bytes))
    if sum(entry.size for entry in entries) < POOL_FROM_BYTES:
        yield from (_parse_chunk(sport, chunk) for chunk in chunks)
        return
    with process_pool(worker_count(len(chunks))) as pool:
        parsed = pool.map(_parse_chunk, [sport] * len(chunks), chunks)
        meanwhile()
        yield from parsed


def _chunks(entries: Sequence[Entry], max_file_bytes: int) -> Iterator[list[Entry]]:
    chunk: list[Entry] = []
    size = 0
    for entry in entries:
        chunk.append(entry)
        size += min(entry.size, max_file_bytes)
        if size >= CHUNK_BYTES:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def _parse_chunk(sport: Sport, entries: Sequence[Entry]) -> Parsed:
    from eigenscout.ingest.segments import pack

    limit = sport.max_file_bytes
    too_large = [
        Rejection(entry.name, sport.match_id_of(entry.name), None, "size", f"over the limit of {limit >> 20} MiB")
        for entry in entries
        if entry.size > limit
    ]
    reading = sport.read(_contents([entry for entry in entries if entry.size <= limit]))
    name = os.urandom(10).hex()
    matches = [replace(match, segment=name) for match in reading.matches]
    segment = pack(matches, reading.tables) if matches else b""
    return Parsed(len(entries), matches, [*too_large, *reading.rejections], name, segment, reading.skipped)


def _contents(entries: Sequence[Entry]) -> Iterator[tuple[str, bytes]]:
    for entry in entries:
        with translate_io_errors("read", entry.path):
            content = read_entry(entry)
        yield entry.name, content
