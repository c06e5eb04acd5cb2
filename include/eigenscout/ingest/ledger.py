"""The ledger: the versions of matches that the store holds, by source, and which of them count."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, date, datetime
from itertools import chain

from msgspec import Struct, field

from eigenscout.core.matches import Finding, Match, Rejection


class Version(Struct, array_like=True, gc=False, eq=False):
    """A match as one file gave it. Times are generations of the ledger, so no clock decides anything."""

    match: Match
    arrived: int  # when its figures came, which saving them again does not change
    saved: int  # when its file first gave exactly this content
    listed: bool = True  # its file is still there, and still gives it
    counts: bool = False
    has_counted: bool = False
    accepted: bool = False  # the user has overruled the objection to it
    faults: tuple[Finding, ...] = ()  # the critical expectations that its rows fail
    notes: tuple[Finding, ...] = ()  # the lesser ones
    objection: Finding | None = None  # why it cannot be right beside the other versions and matches

    @property
    def usable(self) -> bool:
        return not (self.faults or self.objection)

    @property
    def figures(self) -> str:
        return self.match.figures_digest or self.match.digest

    def rejections(self) -> list[Rejection]:
        match, reasons = self.match, (self.objection,) if self.objection else self.faults
        return [Rejection(match.file, match.id, match.day, one.check, one.detail) for one in reasons]


class SeenFile(Struct, frozen=True, array_like=True, gc=False, omit_defaults=True):
    stamp: str  # changes whenever the content may have
    arrived: int = 0  # when it first had this stamp
    rejections: tuple[Rejection, ...] = ()  # what could not be read, and so is no version
    outranked: tuple[str, ...] = ()  # matches whose version here format 1 did not keep, since another had replaced it


class SourceState(Struct):
    """One source's part of the ledger."""

    key: str  # a digest of its path or URL
    name: str
    place: str = ""  # a digest of its path as seen from the store, by which it is known when both have moved
    full: bool = False  # an archive of everything, so what it lacks is withdrawn
    reading_rules: str = ""  # a digest of the code and the settings by which its files were read
    conditions: dict[str, str] = {}  # by which to tell, without listing it, that the source has not changed
    files: dict[str, SeenFile] = {}
    versions: list[Version] = []
    recently_quarantined: set[str] = set()  # files, since the last run that admitted a match

    @property
    def matches(self) -> set[str]:
        """The ids of which it holds a usable version."""
        return {version.match.id for version in self.versions if version.usable}

    def versions_of(self, match_ids: set[str]) -> dict[str, list[Version]]:
        by_id: dict[str, list[Version]] = {match_id: [] for match_id in match_ids}
        for version in self.versions:
            if version.match.id in by_id:
                by_id[version.match.id].append(version)
        return by_id

    def read_again(self, file: str) -> None:
        """Have the next run that lists this source read the file, although it has not changed."""
        self.files[file], self.conditions = SeenFile(""), {}

    def rejections(self) -> Iterator[Rejection]:
        """All that it has in quarantine."""
        for seen in self.files.values():
            yield from seen.rejections
        for version in self.versions:
            if not version.usable:
                yield from version.rejections()


class SegmentFile(Struct, frozen=True, array_like=True):
    matches: int
    bytes: int
    checksum: int | None  # format 1 kept it at the end of the file
    derivation_rules: str  # under which its derived tables were worked out


class Changes(Struct, frozen=True):
    """What one ingest did: match ids, and for `quarantined` file names."""

    added: tuple[str, ...] = ()
    corrected: tuple[str, ...] = ()
    withdrawn: tuple[str, ...] = ()
    quarantined: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.added or self.corrected or self.withdrawn or self.quarantined)

    def __str__(self) -> str:
        counts = (f"{len(ids):,} {kind}" for kind in Changes.__struct_fields__ if (ids := getattr(self, kind)))
        return ", ".join(counts) or "nothing new"


class Ledger(Struct):
    generation: int = 0
    id_scheme: str = ""  # the sport's, when the files were read
    rules: str = ""  # a digest of the expectations and the code by which the versions were judged
    reviewed: str = ""  # a digest of the matches in use, when they were last looked at all together
    order: list[str] = []  # the keys of the sources that the last run listed
    excluded: set[str] = set()  # its `exclude_matches`
    sources: list[SourceState] = []
    twins: dict[str, str] = {}  # for each second id of a match, the id under which the match counts
    notes: dict[str, tuple[Finding, ...]] = {}  # by digest, what the sport noticed in comparing matches
    late_days: set[date] = set()  # match days that arrived after later ones
    segments: dict[str, SegmentFile] = {}
    last_changes: Changes = field(default_factory=Changes)
    changed_at: datetime | None = None

    def source(self, key: str) -> SourceState | None:
        return next((source for source in self.sources if source.key == key), None)

    def versions(self) -> Iterator[Version]:
        return chain.from_iterable(source.versions for source in self.sources)

    def drop(self, versions: Iterable[Version]) -> None:
        if dropped := set(versions):
            for source in self.sources:
                source.versions = [version for version in source.versions if version not in dropped]

    def admitted(self) -> dict[str, Match]:
        return {version.match.id: version.match for version in self.versions() if version.counts}

    def counting(self) -> dict[str, Version]:
        return {version.match.id: version for version in self.versions() if version.counts}

    def outranked(self) -> Iterator[tuple[SourceState, Version, SourceState, Version]]:
        """Each usable version that does not count, and then the one that does, each after its source."""
        losers = [(source, one) for source in self.sources for one in source.versions if not one.counts and one.usable]
        sources = self.sources if losers else ()
        winners = {one.match.id: (source, one) for source in sources for one in source.versions if one.counts}
        for source, loser in losers:
            yield source, loser, *winners[self.twins.get(loser.match.id, loser.match.id)]

    def changes_since(self, before: Mapping[str, Version]) -> Changes:
        """A match that now counts under another of its ids is corrected. One that was only read again is not."""
        after = self.counting()
        renamed = {self.twins[key] for key in before.keys() & self.twins.keys()}
        replaced = {key for key, old in before.items() if (new := after.get(key, old)) is not old and _differ(old, new)}
        return Changes(
            added=tuple(sorted(after.keys() - before.keys() - renamed)),
            corrected=tuple(sorted(replaced | (renamed - before.keys()))),
            withdrawn=tuple(sorted(before.keys() - after.keys() - self.twins.keys())),
        )

    def record(self, changes: Changes) -> None:
        """End a round of changes. A batch that was staged before it is now out of date."""
        self.generation += 1
        if changes:
            self.last_changes, self.changed_at = changes, datetime.now(UTC).replace(microsecond=0)


def _differ(old: Version, new: Version) -> bool:
    return old.match.digest != new.match.digest and (old.match.file, old.saved) != (new.match.file, new.saved)
