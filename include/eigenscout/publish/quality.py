"""The ledger's findings, as rows of the `quality` table."""

from collections.abc import Collection, Iterator, Sequence
from datetime import date
from typing import Literal, NamedTuple

from eigenscout.core.matches import Match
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
    rows = [
        QualityRow(source.name, one.file, one.match_id, one.check, one.detail, "quarantined")
        for source in ledger.sources
        for one in source.rejections()
        if one.match_id not in excluded
    ]
    return sorted(rows, key=lambda row: (row.content(), row.source, row.file))


def noted(ledger: Ledger, in_use: Sequence[Match]) -> list[tuple[date, QualityRow]]:
    """Each finding once, from the first source that has it, with the day of its match."""
    digests = {match.digest for match in in_use}
    rows = {
        (match.day, match.id, note.check, note.detail): QualityRow(
            source.name, match.file, match.id, note.check, note.detail, "noted"
        )
        for source in reversed(ledger.sources)
        for match, note in source.notes()
        if match.digest in digests
    }
    twins = dict(_twins(in_use))
    rows |= {
        (match.day, match.id, "same_match", ""): QualityRow(
            source.name, match.file, match.id, "same_match", detail, "noted"
        )
        for source in reversed(ledger.sources)
        for match_id, detail in twins.items()
        if (match := source.matches.get(match_id))
    }
    return [(key[0], row) for key, row in sorted(rows.items())]


def _twins(matches: Sequence[Match]) -> Iterator[tuple[str, str]]:
    first: dict[tuple[date, str], str] = {}
    for match in matches:
        if match.play_digest and (twin := first.setdefault((match.day, match.play_digest), match.id)) != match.id:
            yield (
                match.id,
                f"it has the day and the figures of {twin}. If they are one, put one id in `exclude_matches`",
            )
