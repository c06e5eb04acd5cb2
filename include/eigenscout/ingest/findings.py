"""What the ledger has to say for the `quality` table: what is kept out, and what is odd about the matches in use."""

from collections.abc import Collection, Iterator
from datetime import date
from typing import Literal, NamedTuple

from eigenscout.core.matches import Finding, Match
from eigenscout.ingest.ledger import Ledger, SourceState


class QualityRow(NamedTuple):
    source: str
    file: str | None
    match_id: str | None
    check: str
    detail: str  # the place, the cause and the remedy
    outcome: Literal["quarantined", "noted"]

    def __str__(self) -> str:
        place = self.file if self.file == self.source else f"{self.source}: {self.file}"
        match = f", match {self.match_id}" if self.match_id and self.match_id not in (self.file or "") else ""
        return f"{place}{match}: {self.detail}"

    def content(self) -> tuple[str, ...]:
        """What a release's id takes from it: nothing that depends on where the file lies."""
        return (self.match_id or (self.file or "").rpartition("/")[2], self.check, self.detail, self.outcome)


def kept_out(ledger: Ledger, excluded: Collection[str]) -> list[QualityRow]:
    rows = [
        QualityRow(source.name, one.file, one.match_id, one.check, one.detail, "quarantined")
        for source in ledger.sources
        for one in source.rejections()
        if one.match_id not in excluded
    ]
    return sorted(rows, key=lambda row: (row.content(), row.source, row.file))


def noted(ledger: Ledger, excluded: Collection[str]) -> list[tuple[date, QualityRow]]:
    """Each finding once, with the day of its match."""
    rows = {
        (match.day, match.id, note.check, note.detail): QualityRow(
            source.name, match.file, match.id, note.check, note.detail, "noted"
        )
        for source, match, note in _notes(ledger)
        if match.id not in excluded
    }
    return [(key[0], row) for key, row in sorted(rows.items())]


def same_match(copy: Match, counted: Match) -> str:
    return (
        f"{copy.file} has match {copy.id} with the day and the play of {counted.id}, so the two count once. "
        "If they are two matches, correct the figures"
    )


def _notes(ledger: Ledger) -> Iterator[tuple[SourceState, Match, Finding]]:
    for source in ledger.sources:
        for version in source.versions:
            if version.counts:
                for note in version.match.notes + version.notes + ledger.notes.get(version.match.digest, ()):
                    yield source, version.match, note
    for source, version, winners_source, winner in ledger.outranked():
        if not version.listed or (version.match.file, version.match.id) == (winner.match.file, winner.match.id):
            continue
        if version.match.id != winner.match.id:
            yield source, winner.match, Finding("same_match", same_match(version.match, winner.match))
        elif version.figures != winner.figures and winners_source is source:
            detail = f"{winner.match.file} is used, and not the other version in {version.match.file}"
            yield source, winner.match, Finding("two_versions", detail)
