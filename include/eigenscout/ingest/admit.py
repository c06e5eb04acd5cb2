"""The second half of ingest: validate a batch and enter it in the ledger."""

from collections.abc import Mapping
from datetime import date

from msgspec.structs import replace

from eigenscout.core.digest import digest
from eigenscout.core.matches import Match
from eigenscout.core.settings import Settings
from eigenscout.core.sport import Sport
from eigenscout.ingest.guards import check_withdrawals
from eigenscout.ingest.identity import sources_by_key
from eigenscout.ingest.ledger import Changes, Ledger, SourceState
from eigenscout.ingest.scan import Batch, Scan
from eigenscout.ingest.ties import settle_ties
from eigenscout.ingest.versions import Faults, enter
from eigenscout.store import Store
from eigenscout.validation.expectations import joint_checks, rules_of


def is_due(batch: Batch, ledger: Ledger, config: Settings, sport: Sport) -> bool:
    """Whether admitting the batch could change the ledger."""
    if batch.scans or not ledger.sources:
        return bool(batch.scans)
    admitted = ledger.admitted()
    return (
        ledger.rules != rules_of(config, sport)
        or ledger.ties != settle_ties(ledger, list(sources_by_key(config)), admitted)
        or ledger.checked_jointly != _to_check_jointly(admitted, config, sport)[1]
    )


def admit(
    batch: Batch, ledger: Ledger, config: Settings, sport: Sport, store: Store, accept_withdrawals: bool
) -> Changes:
    """Change `ledger` in memory. If this raises, the ledger must not be saved."""
    before, rules, read = ledger.admitted(), rules_of(config, sport), list(sources_by_key(config))
    stored = {match.digest: match for match in ledger.held()}
    faults = _validate(batch, stored, ledger.rules != rules, config, sport, store)
    for source in ledger.sources:
        for match in source.matches.values():
            if match.faults != faults.get(match.digest, ()):
                source.matches[match.id] = replace(match, faults=faults.get(match.digest, ()))

    quarantined: list[str] = []
    dropped: dict[str, list[Match]] = {}
    fresh: set[str] = set()
    for scan in batch.scans:
        stale = not ledger.source(scan.key) and _is_old_archive(scan, before)
        if not (source := ledger.source(scan.key)):
            ledger.sources.append(source := SourceState(scan.key, scan.name))
        known = {match.digest for match in source.matches.values()}
        fresh |= set() if stale else {match.digest for match in scan.matches} - known
        quarantined += enter(scan, source, stored, faults, sport, trusting=accept_withdrawals)
        source.rules = rules
        if scan.full:
            dropped[scan.key] = [source.matches.pop(key) for key in source.matches.keys() - source.listed()]
    if not accept_withdrawals:
        check_withdrawals(ledger, dropped)
    ledger.ties = settle_ties(ledger, read, before, fresh)

    after = ledger.admitted()
    _check_jointly(ledger, after, config, sport, store)
    changes = _compare(before, after, quarantined)
    if arrived := {*changes.added, *changes.corrected}:
        _note_arrivals(ledger, arrived, read)
        days_before = {match.day for match in before.values()}
        newest = max(days_before, default=date.min)
        ledger.late_days |= {day for day in {after[key].day for key in arrived} - days_before if day < newest}
    ledger.segments |= batch.segments
    ledger.layout, ledger.rules = sport.layout, rules
    ledger.record(changes)
    return changes


def _validate(
    batch: Batch, stored: Mapping[str, Match], new_rules: bool, config: Settings, sport: Sport, store: Store
) -> Faults:
    """Judge each version once, and all of them again when the user's expectations change."""
    judged = {} if new_rules else stored
    versions = {match.digest: match for scan in batch.scans for match in scan.matches} | dict(stored)
    faults = {digest: match.faults for digest, match in judged.items() if match.faults}
    if unjudged := [match for digest, match in versions.items() if digest not in judged]:
        from eigenscout.ingest.segments import Segments
        from eigenscout.validation.matches import find_faults

        faults |= find_faults(unjudged, Segments(store), sport, config.expectations, are_all=not judged)
    return faults


def _to_check_jointly(admitted: Mapping[str, Match], config: Settings, sport: Sport) -> tuple[list[Match], str]:
    """The matches for the expectations that compare rows, if there are any, and a digest of both."""
    if not any(joint_checks(config.expectations, table) for table in sport.checks):
        return [], ""
    in_use = [match for match in admitted.values() if match.id not in config.exclude_matches]
    return in_use, digest(rules_of(config, sport), sorted(match.digest for match in in_use))


def _check_jointly(ledger: Ledger, admitted: Mapping[str, Match], config: Settings, sport: Sport, store: Store) -> None:
    matches, state = _to_check_jointly(admitted, config, sport)
    if matches and state != ledger.checked_jointly:
        from eigenscout.ingest.segments import Segments
        from eigenscout.validation.matches import check_jointly

        check_jointly(matches, Segments(store), sport, config.expectations)
    ledger.checked_jointly = state


def _is_old_archive(scan: Scan, admitted: Mapping[str, Match]) -> bool:
    held, brought = (max((m.day for m in matches), default=date.min) for matches in (admitted.values(), scan.matches))
    return scan.full and brought < held


def _compare(before: Mapping[str, Match], after: Mapping[str, Match], quarantined: list[str]) -> Changes:
    return Changes(
        added=tuple(sorted(after.keys() - before.keys())),
        corrected=tuple(sorted(key for key in after.keys() & before.keys() if after[key].digest != before[key].digest)),
        withdrawn=tuple(sorted(before.keys() - after.keys())),
        quarantined=tuple(sorted(quarantined)),
    )


def _note_arrivals(ledger: Ledger, arrived: set[str], read: list[str]) -> None:
    for source in ledger.sources:
        for name, quarantine in list(source.quarantine.items()):
            quarantine.recent = False
            # A source that is no longer read can never clear its own quarantine.
            if source.key not in read and all(one.match_id in arrived for one in quarantine.rejections):
                del source.quarantine[name], source.files[name]
                source.conditions = {}
