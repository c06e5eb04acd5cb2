"""The second half of ingest: validate a batch and enter it in the ledger."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import date
from operator import attrgetter

from msgspec.structs import replace

from eigenscout.core.check import CheckResult
from eigenscout.core.digest import digest
from eigenscout.core.settings import Settings
from eigenscout.core.sport import Sport
from eigenscout.core.text import shortened
from eigenscout.ingest.arrivals import enter
from eigenscout.ingest.guards import check_nothing_is_lost, check_withdrawals
from eigenscout.ingest.ledger import Changes, Ledger, Version
from eigenscout.ingest.pruning import settle
from eigenscout.ingest.rule import NOT_A_CORRECTION
from eigenscout.ingest.scan import Batch
from eigenscout.ingest.segment_files import derive_again, outdated_segments
from eigenscout.ingest.source_keys import sources_by_key
from eigenscout.store import Store
from eigenscout.validation.expectations import rules_of


@dataclass
class Admitter:
    """Changes `ledger` in memory. If `admit` raises, the ledger must not be saved."""

    ledger: Ledger
    config: Settings
    sport: Sport
    store: Store
    lost: Collection[str]  # segments that are missing or damaged
    accept_withdrawals: bool
    is_old: bool  # the ledger is older than the published tables
    checks: list[CheckResult] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def is_due(self, batch: Batch) -> bool:
        """Whether admitting the batch could change the ledger."""
        ledger = self.ledger
        return bool(
            batch.scans
            or self.lost
            or outdated_segments(ledger, self.sport)
            or (ledger.rules, ledger.order, ledger.excluded) != self._settings()
            or (self.accept_withdrawals and self._refused())
            or not ledger.reviewed
        )

    def admit(self, batch: Batch) -> Changes:
        ledger = self.ledger
        ledger.segments |= batch.segments
        derive_again(ledger, self.store, self.sport, self.lost)
        before, refused = ledger.counting(), self._refused()
        quarantined_before = {(source.key, one) for source in ledger.sources for one in source.rejections()}
        rules, ledger.order, ledger.excluded = self._settings()
        judged = {version.match.digest: version for version in ledger.versions()} if rules == ledger.rules else {}
        ledger.id_scheme, ledger.rules = self.sport.id_scheme, rules

        self._enter(batch)
        self._validate(judged)
        self._choose(refused)
        self._review()

        quarantined = [
            (source, file)
            for source in ledger.sources
            for file in {one.file for one in source.rejections() if (source.key, one) not in quarantined_before}
        ]
        for source, file in quarantined:
            source.recently_quarantined.add(file)
        changes = replace(ledger.changes_since(before), quarantined=tuple(sorted(file for _, file in quarantined)))
        if arrived := {*changes.added, *changes.corrected}:
            self._note_arrivals(arrived, {version.match.day for version in before.values()})
        ledger.record(changes)
        return changes

    def _settings(self) -> tuple[str, list[str], set[str]]:
        rules = digest(rules_of(self.config, self.sport), self.sport.derivation_rules)
        return rules, list(sources_by_key(self.config)), set(self.config.exclude_matches)

    def _enter(self, batch: Batch) -> None:
        """Rows are stored once for each digest, in the segment that first had them, unless that one is lost."""
        held = (version.match for version in self.ledger.versions() if version.match.segment not in self.lost)
        segments = {match.digest: match.segment for scan in batch.scans for match in scan.matches}
        segments |= {match.digest: match.segment for match in held}
        for scan in batch.scans:
            enter(scan, self.ledger)
        for version in self.ledger.versions():
            if (segment := segments.get(version.match.digest, version.match.segment)) != version.match.segment:
                version.match = replace(version.match, segment=segment)

    def _validate(self, judged: Mapping[str, Version]) -> None:
        """Judge the rows of each digest once, and all of them again when the expectations change."""
        unjudged: list[Version] = []
        for version in self.ledger.versions():
            if same := judged.get(version.match.digest):
                version.faults, version.notes = same.faults, same.notes
            elif version.match.segment not in self.lost:
                unjudged.append(version)
        if not unjudged:
            return
        from eigenscout.ingest.segments import Segments
        from eigenscout.validation.matches import check_matches

        matches = list({version.match.digest: version.match for version in unjudged}.values())
        found = check_matches(matches, Segments(self.store), self.sport, self.config.expectations, are_all=not judged)
        self.checks += found.results
        for version in unjudged:
            version.faults = found.faults.get(version.match.digest, ())
            version.notes = found.notes.get(version.match.digest, ())

    def _refused(self) -> list[Version]:
        """The corrections that only the user can admit."""
        return [one for one in self.ledger.versions() if one.objection and one.objection.check == NOT_A_CORRECTION]

    def _choose(self, refused_before: Collection[Version]) -> None:
        ledger = self.ledger
        withdrawn = settle(ledger, self.sport)
        if not self.accept_withdrawals:
            check_withdrawals(ledger, withdrawn)
            check_nothing_is_lost(ledger, self.lost, self.store)
        if lost := [version for version in ledger.versions() if version.match.segment in self.lost]:
            self._drop_lost(lost)
        if self.accept_withdrawals:
            is_spent = self.is_old or any(version.counts for version in lost) or any(withdrawn.values())
            self._accept_corrections(set() if is_spent else set(refused_before))

    def _accept_corrections(self, meant: Collection[Version]) -> None:
        """The option means one thing in a run, and never a correction whose refusal the user has yet to see."""
        if accepted := [version for version in self._refused() if version in meant]:
            for version in accepted:
                version.accepted = True
            settle(self.ledger, self.sport)
            self.warnings.append(f"--accept-withdrawals has admitted the corrections in {_files(accepted)}.")
        if left := self._refused():
            self.warnings.append(
                f"The corrections in {_files(left)} stay in quarantine. If they are right too, "
                "run with --accept-withdrawals again."
            )

    def _drop_lost(self, lost: Collection[Version]) -> None:
        for source in self.ledger.sources:
            for file in {one.match.file for one in source.versions if one.listed and one.match.segment in self.lost}:
                source.read_again(file)
        self.ledger.drop(lost)
        settle(self.ledger, self.sport)

    def _review(self) -> None:
        """Run the checks that need all the matches in use at once."""
        ledger = self.ledger
        in_use = [match for match in ledger.admitted().values() if match.id not in ledger.excluded]
        in_use.sort(key=attrgetter("day", "id"))
        state = digest(ledger.rules, [match.digest for match in in_use])
        if state != ledger.reviewed and in_use:
            from eigenscout.ingest.segments import Segments
            from eigenscout.validation.matches import check_jointly

            load = Segments(self.store)
            results = check_jointly(in_use, load, self.sport, self.config.expectations)
            self.checks += results
            self.warnings += [str(result) for result in results if not result.success]
            ledger.notes = {key: tuple(notes) for key, notes in self.sport.notes(in_use, load).items()}
        ledger.reviewed = state

    def _note_arrivals(self, arrived: set[str], days_before: set[date]) -> None:
        newest = max(days_before, default=date.min)
        days = {one.match.day for one in self.ledger.versions() if one.counts and one.match.id in arrived}
        self.ledger.late_days |= {day for day in days - days_before if day < newest}
        for source in self.ledger.sources:
            source.recently_quarantined = set()
            if source.key in self.ledger.order:
                continue
            # A source that is no longer read can never clear its own quarantine.
            mended = {one.file for one in source.rejections()}
            mended -= {one.file for one in source.rejections() if one.match_id not in arrived}
            for name in mended & source.files.keys():
                source.read_again(name)
            self.ledger.drop(
                one for one in source.versions if one.match.file in mended and not (one.usable or one.has_counted)
            )


def _files(versions: Collection[Version]) -> str:
    return shortened(sorted({version.match.file for version in versions}), 8)
