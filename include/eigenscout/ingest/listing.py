"""A source's match files, whatever kind of source it is."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from eigenscout.core.digest import digest
from eigenscout.core.sport import Sport
from eigenscout.ingest.entries import MAX_ZIP_BYTES, Entry, is_zip_name, list_zip
from eigenscout.ingest.ledger import SeenFile
from eigenscout.system.locations import check_size


@dataclass(frozen=True)
class Listing:
    entries: list[Entry]
    full: bool  # an archive of everything, so what it lacks is withdrawn
    conditions: dict[str, str] = field(default_factory=dict)  # with which to ask next time whether it has changed
    incremental: bool = False  # it lists only what is new or changed, and earlier files are not listed again


def is_new(entry: Entry, seen: Mapping[str, SeenFile]) -> bool:
    return entry.name not in seen or seen[entry.name].stamp != entry.stamp


def has_new_rules(seen: Mapping[str, SeenFile], sport: Sport) -> bool:
    """Whether a file must be read again although it has not changed."""
    return any(not seen[name].stamp.endswith(needs.rules) for name, needs in sport.needs(list(seen)).items())


def with_zipped(entries: Iterable[Entry], shown: str) -> list[Entry]:
    """A folder's files, and those inside its zips."""
    found = list(entries)
    for archive in [entry for entry in found if is_zip_name(entry.name)]:
        check_size(f"{shown}/{archive.name}", archive.size, MAX_ZIP_BYTES)
        found += list_zip(Path(archive.path), f"{shown}/{archive.name}", prefix=f"{archive.name}/")
    return found


def match_files(entries: Sequence[Entry], sport: Sport, shown: str, nearby: Sequence[Entry] = ()) -> list[Entry]:
    """Those that the sport reads, each stamped with all that its reading depends on.

    The files `nearby` are no part of the source, but may be read with one that is.
    """
    own = {entry.name: entry for entry in entries}
    known = {entry.name: entry for entry in nearby} | own
    chosen = {name: own[name] for name in sorted(sport.choose_files(list(own), shown))}
    for name, needs in sport.needs(list(known)).items():
        if entry := chosen.get(name):
            beside = tuple(known[other] for other in needs.beside)
            stamp = f"{entry.stamp}+{digest([(one.name, one.stamp) for one in beside])}+{needs.rules}"
            chosen[name] = entry._replace(
                stamp=stamp, beside=beside, max_bytes=needs.max_bytes, divisible=needs.divisible
            )
    return list(chosen.values())
