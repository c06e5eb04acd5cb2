"""Which version of a match counts.

1. Versions are of one match if they have the same id, or the same play on the same day.
2. A version that fails a check, or cannot be a correction of the one before it, is quarantined.
3. Of the rest, the highest revision counts, and a placeholder only if there is nothing else.
4. Then a source that the run lists earlier beats one that it lists later.
5. Then the figures that arrived last count, and within one run those of the later file name.
"""

import heapq
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from eigenscout.core.matches import Finding
from eigenscout.core.sport import Sport
from eigenscout.ingest.entries import name_order
from eigenscout.ingest.ledger import Ledger, Version

NOT_A_CORRECTION = "not_a_correction"


class _Rank(NamedTuple):
    """The higher counts. What follows `arrived` only settles ties."""

    played: bool
    revision: int
    arrived: int
    id: tuple[bool, bool, int, list[int]]
    saved: int
    has_counted: bool
    file: list[str | int]
    listed: bool


class Rule:
    """Without a sport, the objections that are on record stand, and no new one is raised."""

    def __init__(self, ledger: Ledger, sport: Sport | None) -> None:
        self._ledger, self._sport = ledger, sport
        positions = {key: position for position, key in enumerate(ledger.order)}
        self._position = {
            version: positions[source.key]
            for source in ledger.sources
            if source.key in positions
            for version in source.versions
        }

    def apply(self) -> None:
        """Set `objection` and `counts` on every version, and the ledger's `twins`."""
        versions = list(self._ledger.versions())
        if self._sport:
            _mark_misfits(versions, self._sport)
            _mark_beginnings(versions, self._ledger)
        chosen: dict[str, Version] = {}
        contested: dict[str, list[Version]] = {}
        for version in versions:
            version.counts = False
            if version.usable and (first := chosen.setdefault(version.match.id, version)) is not version:
                contested.setdefault(version.match.id, [first]).append(version)
        chosen |= {match_id: self._choose(group) for match_id, group in contested.items()}
        twins: dict[str, str] = {}
        for group in self._same_matches(chosen):
            # A match that is excluded under one of its ids must not come back under another.
            kept = self._choose([one for one in group if one.match.id in self._ledger.excluded] or group, twins=True)
            twins |= {one.match.id: kept.match.id for one in group if one is not kept}
        for match_id, version in chosen.items():
            version.counts = match_id not in twins
        self._ledger.twins = twins

    def _choose(self, versions: Sequence[Version], *, twins: bool = False) -> Version:
        ranking = self._ranking(versions, twins)
        if self._sport and len({version.figures for version in versions}) > 1:
            self._judge_corrections(ranking)
        return next(version for version in ranking if version.usable)

    def _ranking(self, versions: Iterable[Version], twins: bool) -> list[Version]:
        """Best first. A source that the run leaves out has no place in the order, and competes by arrival alone."""
        ranks, position = {version: _rank(version, twins) for version in versions}, self._position
        best_first = sorted(ranks, key=ranks.__getitem__, reverse=True)
        listed = [version for version in best_first if version in position]
        listed.sort(key=lambda version: (not ranks[version].played, -ranks[version].revision, position[version]))
        left_out = [version for version in best_first if version not in position]
        return list(heapq.merge(listed, left_out, key=ranks.__getitem__, reverse=True))

    def _judge_corrections(self, ranking: Sequence[Version]) -> None:
        """Take the versions as they came, and judge each against the one that counted until then."""
        place = {version: at for at, version in enumerate(ranking)}
        played = [version for version in reversed(ranking) if not version.match.placeholder]
        played.sort(key=lambda version: (version.arrived, version.saved, not version.has_counted))
        held = (played or ranking)[0]
        for new in played[1:]:
            objection = None if new.has_counted or new.accepted else self._objection(held, new)
            if objection and new.match.revision >= held.match.revision:
                new.objection = Finding(NOT_A_CORRECTION, objection)
            elif place[new] > place[held] and not (objection or held.accepted or new.has_counted):
                # The newcomer is outranked, but may show that the one held was never whole.
                shown = self._objection(new, held)
                held.objection = Finding(NOT_A_CORRECTION, shown) if shown else held.objection
            if new.usable and (place[new] < place[held] or not held.usable):
                held = new

    def _objection(self, held: Version, new: Version) -> str | None:
        return self._sport.objection(held.match, new.match) if self._sport and held.figures != new.figures else None

    def _same_matches(self, by_id: Mapping[str, Version]) -> list[list[Version]]:
        """The groups of ids that are one match. Twins are remembered, so that correcting one does not part them."""
        remembered = [
            (by_id[first], by_id[second])
            for second, first in self._ledger.twins.items()
            if second in by_id and first in by_id and self._could_be_one(by_id[first], by_id[second])
        ]
        groups: dict[Version, list[Version]] = {}
        for pair in (*remembered, *_same_plays(by_id.values())):
            joined = list(dict.fromkeys(member for version in pair for member in groups.get(version, [version])))
            groups |= dict.fromkeys(joined, joined)
        return [group for version, group in groups.items() if group[0] is version]

    def _could_be_one(self, one: Version, other: Version) -> bool:
        if one.match.placeholder or other.match.placeholder:
            return False
        clash = self._objection(one, other) and self._objection(other, one)
        return one.match.first_day == other.match.first_day and not clash


def _same_plays(versions: Iterable[Version]) -> Iterator[tuple[Version, Version]]:
    first_day = attrgetter("match.first_day")
    for _, of_the_day in groupby(sorted(versions, key=first_day), first_day):
        by_play: dict[str, Version] = {}
        for version in of_the_day:
            for play in version.match.play_digests:
                if (first := by_play.setdefault(play, version)) is not version:
                    yield first, version


def _rank(version: Version, twins: bool) -> _Rank:
    match = version.match
    # Of two ids, keep the one that is still in a file, then the one in use, then the shorter: a copy adds to a name.
    by_id = (version.listed, version.has_counted, -len(match.id), [-ord(letter) for letter in match.id])
    return _Rank(
        not match.placeholder,
        match.revision,
        version.arrived,
        by_id if twins else (False, False, 0, []),
        version.saved,
        version.has_counted,
        name_order(match.file),
        version.listed,
    )


def _mark_misfits(versions: Sequence[Version], sport: Sport) -> None:
    distinct = {version.match.digest: version.match for version in versions if not version.faults}
    misfits = sport.misfits(sorted(distinct.values(), key=attrgetter("day", "id", "digest")))
    for version in versions:
        version.objection = misfits.get(version.match.digest)


def _mark_beginnings(versions: Sequence[Version], ledger: Ledger) -> None:
    """The beginning of a match may pass every check. That another file has later play shows that it is not whole."""
    rejections = (one for source in ledger.sources for seen in source.files.values() for one in seen.rejections)
    ends = {one.match_id: one for one in sorted(rejections, key=attrgetter("reach")) if one.reach}
    for version in versions if ends else ():
        if (end := ends.get(version.match.id)) and 0 < version.match.reach < end.reach and not version.faults:
            version.objection = Finding("split_match", f"it goes on in {end.file}. Put the whole match in one file")
