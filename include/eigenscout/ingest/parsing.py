"""Parse files into segments, in a pool of processes when there are enough to repay it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from math import ceil

from eigenscout.core.matches import Match, Rejection
from eigenscout.core.sport import Sport
from eigenscout.ingest.entries import Entry
from eigenscout.system.workers import process_pool, worker_count

CHUNK_BYTES = 96 << 20  # bounds a worker's memory, and makes a segment of about a megabyte
POOL_FROM_BYTES = 32 << 20
_COMPRESSION = 20  # about how many times smaller gzip and parquet make a table


@dataclass(frozen=True)
class Parsed:
    matches: Sequence[Match]
    segment: bytes  # their rows
    rejections: Sequence[Rejection]
    skipped: Sequence[str] = ()
    files: int = 0  # how many it completes


def parse(sport: Sport, entries: Sequence[Entry], meanwhile: Callable[[], object]) -> Iterator[Parsed]:
    """Yield chunks in the order of `entries`. `meanwhile` is work for this process while the pool is busy."""
    weights = [_weight(entry, sport.max_file_bytes) for entry in entries]
    if (total := sum(weights)) <= POOL_FROM_BYTES:
        yield from _parse_chunk(sport, entries) if entries else ()
        return
    # Chunks are alike, and each worker gets as many, so that none idles at the end.
    workers = worker_count(ceil(total / CHUNK_BYTES))
    rounds = ceil(total / (workers * CHUNK_BYTES))
    chunks = list(_chunks(entries, weights, total / (workers * rounds)))
    with process_pool(min(workers, len(chunks))) as pool:
        results = pool.map(_parse_chunk, [sport] * len(chunks), chunks)
        meanwhile()
        reported: set[Rejection] = set()  # every share of a file that cannot be opened says so
        for parsed in chain.from_iterable(results):
            yield replace(parsed, rejections=[one for one in parsed.rejections if one not in reported])
            reported.update(parsed.rejections)


def _weight(entry: Entry, max_file_bytes: int) -> int:
    """About how many bytes there are to parse."""
    if entry.size > entry.limit(max_file_bytes):
        return 0
    size = entry.size + sum(other.size for other in entry.beside if entry.divisible)
    return size * (_COMPRESSION if entry.name.lower().endswith((".gz", ".parquet")) else 1)


def _chunks(entries: Sequence[Entry], weights: Sequence[int], chunk_bytes: float) -> Iterator[list[Entry]]:
    chunk: list[Entry] = []
    size = 0
    for entry, weight in zip(entries, weights, strict=True):
        shares = worker_count(weight // CHUNK_BYTES) if entry.divisible and weight > CHUNK_BYTES else 1
        for number in range(shares):
            chunk.append(entry._replace(share=(number, shares)) if shares > 1 else entry)
            if (size := size + weight) >= chunk_bytes:
                yield chunk
                chunk, size = [], 0
    if chunk:
        yield chunk


def _parse_chunk(sport: Sport, entries: Sequence[Entry]) -> list[Parsed]:
    """The last result counts the files, and names those that are too large."""
    from eigenscout.ingest.segments import pack

    readable, too_large = [], []
    for entry in entries:
        if entry.size <= (limit := entry.limit(sport.max_file_bytes)):
            readable.append(entry)
        else:
            detail = f"over the limit of {limit >> 20:,} MiB. Split or remove it"
            too_large.append(Rejection(entry.name, sport.match_id_of(entry.name), None, "size", detail))
    places, results = {entry.name: at for at, entry in enumerate(entries)}, []
    for reading in sport.read_files(readable):
        segment = pack(reading.matches, reading.tables) if reading.matches else b""
        matches = sorted(reading.matches, key=lambda match: places.get(match.file, 0))  # a sport may reorder them
        results.append(Parsed(matches, segment, reading.rejections, reading.skipped))
    return [*results, Parsed((), b"", too_large, files=sum(entry.share[0] == 0 for entry in entries))]
