"""The ledger's findings, as rows of the `quality` table."""

from collections.abc import Collection, Sequence
from datetime import date
from typing import Literal, NamedTuple

from eigenscout.core.matches import Match
from eigenscout.ingest.findings import kept_out, notes
from eigenscout.ingest.ledger import Ledger


class QualityRow(NamedTuple):
    source: str
    file: str | None
    match_id: str | None
    check: str
    detail: str
    outcome: Literal["quarantined", "noted"]

    def content(self) -> tuple[str, ...]:
        """What a release's id takes from it: nothing that depends on where the file lies."""
        return (self.match_id or (self.file or "").rpartition("/")[2], self.check, self.detail, self.outcome)


def quarantined(ledger: Ledger, excluded: Collection[str]) -> list[QualityRow]:
    rows = [QualityRow(*one, "quarantined") for one in kept_out(ledger, excluded)]
    return sorted(rows, key=lambda row: (row.content(), row.source, row.file))


def noted(ledger: Ledger, in_use: Sequence[Match]) -> list[tuple[date, QualityRow]]:
    """Each finding once, with the day of its match."""
    ids = {match.id for match in in_use}
    rows = {
        (match.day, match.id, note.check, note.detail): QualityRow(
            source.name, match.file, match.id, note.check, note.detail, "noted"
        )
        for source, match, note in notes(ledger)
        if match.id in ids
    }
    return [(key[0], row) for key, row in sorted(rows.items())]
