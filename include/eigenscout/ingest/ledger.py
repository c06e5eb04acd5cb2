"""The ledger: what each source holds, and so which version of each match is admitted."""

from collections.abc import Iterator
from datetime import UTC, date, datetime

from msgspec import Struct, field

from eigenscout.core.matches import Finding, Match, Rejection
from eigenscout.store.store import LEDGER, Document, Store


class SeenFile(Struct, frozen=True, array_like=True, gc=False):
    stamp: str  # changes whenever the content may have
    matches: dict[str, str]  # the digest of each by its id; empty for one that is rejected


class Quarantine(Struct):
    rejections: list[Rejection]
    recent: bool = True  # quarantined since the last run that admitted a match


class SourceState(Struct):
    """One source's part of the ledger."""

    key: str  # a digest of its path or URL
    name: str
    place: str = ""  # a digest of its path as seen from the store, by which it is known when both have moved
    reading_rules: str = ""  # Sport.reading_rules when its files were read
    rules: str = ""  # Ledger.rules when its quarantine was last tried
    conditions: dict[str, str] = {}  # with which to ask a server whether the source has changed
    files: dict[str, SeenFile] = {}
    matches: dict[str, Match] = {}  # the last good version of each
    quarantine: dict[str, Quarantine] = {}  # by file

    def listed(self) -> set[str]:
        """The matches that its files now hold, good or bad."""
        return {match_id for seen in self.files.values() for match_id in seen.matches}

    def rejections(self) -> Iterator[Rejection]:
        for quarantine in self.quarantine.values():
            yield from quarantine.rejections
        for match in self.matches.values():
            for fault in match.faults:
                yield Rejection(match.file, match.id, match.day, fault.check, fault.detail)

    def notes(self) -> Iterator[tuple[Match, Finding]]:
        """What is worth knowing about matches that are in use."""
        for match in self.matches.values():
            for note in match.notes:
                yield match, note
        for name, seen in self.files.items():
            for match_id, digest in seen.matches.items():
                if digest and (held := self.matches[match_id]).digest != digest and held.file != name:
                    yield held, Finding("two_versions", f"{held.file} is used, and not the other version in {name}")


class SegmentSize(Struct, frozen=True, array_like=True):
    matches: int
    bytes: int


class Changes(Struct, frozen=True):
    """What one ingest did: match ids, and for `quarantined` file names."""

    added: tuple[str, ...] = ()
    corrected: tuple[str, ...] = ()
    withdrawn: tuple[str, ...] = ()
    quarantined: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.added or self.corrected or self.withdrawn or self.quarantined)

    def __str__(self) -> str:
        counts = (f"{len(ids):,} {kind}" for kind in self.__struct_fields__ if (ids := getattr(self, kind)))
        return ", ".join(counts) or "nothing new"


class Ledger(Struct):
    generation: int = 0
    layout: str = ""  # Sport.layout when the files were read
    rules: str = ""  # a digest of the rules by which they were judged
    checked_jointly: str = ""  # a digest of the matches that last passed the expectations that compare rows
    sources: list[SourceState] = []
    ties: dict[str, str] = {}  # by match id, the digest that counts where sources differ at one revision
    late_days: set[date] = set()  # match days that arrived after later ones
    segments: dict[str, SegmentSize] = {}
    last_changes: Changes = field(default_factory=Changes)
    changed_at: datetime | None = None

    def source(self, key: str) -> SourceState | None:
        return next((source for source in self.sources if source.key == key), None)

    def held(self) -> Iterator[Match]:
        """Every stored version, admitted or outranked."""
        for source in self.sources:
            yield from source.matches.values()

    def admitted(self) -> dict[str, Match]:
        best: dict[str, Match] = {}
        for match in self.held():
            if not match.faults and (match.id not in best or self._rank(match) > self._rank(best[match.id])):
                best[match.id] = match
        return best

    def record(self, changes: Changes) -> None:
        """End a round of changes. A batch that was staged before it is now out of date."""
        self.generation += 1
        if changes:
            self.last_changes, self.changed_at = changes, datetime.now(UTC).replace(microsecond=0)

    def _rank(self, match: Match) -> tuple[int, bool]:
        return match.revision, self.ties.get(match.id) == match.digest


def read_ledger(store: Store) -> tuple[Ledger, Document[Ledger]]:
    document = Document(store.files, LEDGER, Ledger)
    return document.value or Ledger(), document
