"""Enter what a scan has read as versions, each with the time at which its figures arrived."""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from operator import attrgetter

from msgspec.structs import replace

from eigenscout.core.matches import Match, Rejection
from eigenscout.ingest.entries import name_order
from eigenscout.ingest.ledger import Ledger, SeenFile, SourceState, Version
from eigenscout.ingest.scan import Scan


def enter(scan: Scan, ledger: Ledger) -> None:
    """A version that its file no longer gives is only marked here. `pruning` decides whether it goes."""
    now = ledger.generation + 1
    if not (source := ledger.source(scan.key)):
        now = 0 if _is_old_archive(scan, ledger) else now
        ledger.sources.append(source := SourceState(scan.key, scan.name))
    by_id = source.versions_of({match.id for match in scan.matches})
    given = {(one.match.file, one.match.id): one for versions in by_id.values() for one in versions if one.listed}
    _unlist(scan, source)
    brought = {match.figures_digest or match.digest for match in scan.matches}
    alike = sorted((one for one in ledger.versions() if one.figures in brought), key=attrgetter("arrived"))
    known_figures = {one.figures: one.arrived for one in alike}
    for match in scan.matches:
        before, seen = given.get((match.file, match.id)), source.files.get(match.file)
        if before and before.match.digest == match.digest:
            before.match, before.listed = replace(match, revision=max(match.revision, before.match.revision)), True
            continue
        version = Version(match, now, now)
        if seen and match.id in seen.outranked:
            version.arrived = version.saved = 0
        elif seen and seen.stamp == scan.stamps[match.file]:  # the same bytes, under new rules for reading them
            version.arrived, version.saved = (before.arrived, before.saved) if before else (seen.arrived,) * 2
            version.has_counted = bool(before and before.has_counted)
        elif version.figures in known_figures and not _is_changed_back(version, by_id[match.id]):
            version.arrived = known_figures[version.figures]
        source.versions.append(version)
        by_id[match.id].append(version)
    _note_files(scan, source, now)
    source.place, source.full = scan.place, scan.full
    source.reading_rules, source.conditions = scan.reading_rules, scan.conditions


def _is_old_archive(scan: Scan, ledger: Ledger) -> bool:
    """A newly named archive that ends before the store does is a snapshot from the past, and corrects nothing."""
    held = max((match.day for match in ledger.admitted().values()), default=date.min)
    return scan.full and max((match.day for match in scan.matches), default=date.min) < held


def _unlist(scan: Scan, source: SourceState) -> None:
    # A file that is too broken to be read still vouches for the last good version of what it held.
    rejected = {(one.file, one.match_id) for one in scan.rejections}
    brought = {match.id for match in scan.matches}
    for version in source.versions:
        file, match_id = version.match.file, version.match.id
        is_read = file in scan.stamps and (match_id in brought or not scan.incremental)
        is_vouched_for = version.usable and ((file, match_id) in rejected or (file, None) in rejected)
        if file in scan.gone or (is_read and not is_vouched_for):
            version.listed = False


def _is_changed_back(new: Version, others: Sequence[Version]) -> bool:
    """Whether its own file, or the one before it in a numbered series, last gave other figures.

    Known figures are then a deliberate return to them. In any other file they are just another copy.
    """
    differing = {_series(one.match) for one in others if one.figures != new.figures}
    if (series := _series(new.match)) not in differing:
        return False
    place = name_order(new.match.file)
    earlier = [one for one in others if _series(one.match) == series and name_order(one.match.file) <= place]
    last = max(earlier, key=lambda one: (one.usable, name_order(one.match.file), one.saved), default=new)
    return last.figures != new.figures


def _series(match: Match) -> str:
    return re.sub(r"\d+", "0", match.file)


def _note_files(scan: Scan, source: SourceState, now: int) -> None:
    rejections: dict[str, list[Rejection]] = defaultdict(list)
    if scan.incremental:  # what it does not send again stays as it was
        sent = {None, *(match.id for match in scan.matches), *(one.match_id for one in scan.rejections)}
        for name in scan.stamps.keys() & source.files.keys():
            rejections[name] = [one for one in source.files[name].rejections if one.match_id not in sent]
    for rejection in scan.rejections:
        rejections[rejection.file].append(rejection)
    for name in scan.gone:
        del source.files[name]
    for name, stamp in scan.stamps.items():
        seen = source.files.get(name, SeenFile(""))
        is_unread = any(not one.match_id for one in rejections[name])
        arrived = seen.arrived if seen.stamp == stamp else now
        source.files[name] = SeenFile(stamp, arrived, tuple(rejections[name]), seen.outranked if is_unread else ())
