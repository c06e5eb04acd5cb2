"""Join a user's own list of players to a release."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from eigenscout.config import Config
from eigenscout.core.section import suggestion
from eigenscout.core.text import shortened
from eigenscout.errors import InputError
from eigenscout.scouting.names import Directory
from eigenscout.scouting.prices import Prices, price_columns, read_prices
from eigenscout.sheets.names import NAME_HEADERS, fold, restore_ids
from eigenscout.sheets.reading import read_sheet
from eigenscout.sheets.sheet import Sheet, SheetColumn
from eigenscout.sports.registry import VOCABULARY

HINTS = 3
_REMARKS = re.compile(r"\([^()]*\)|[*†✈\ufe0f]")  # as in "MS Dhoni (c) †"

Reason = Literal["ambiguous", "unmatched", "absent", "repeated"]
REASONS: dict[Reason, str] = {
    "ambiguous": "could be more than one player",
    "unmatched": "not a known name or id",
    "absent": "known, but not in this release",
    "repeated": "on the list more than once",
}


@dataclass(frozen=True)
class Unjoined:
    """A row of the sheet that was not joined."""

    row: int  # as a spreadsheet shows it
    name: str
    reason: Reason
    candidates: tuple[str, ...] = ()  # such as "V Kohli [ba607b88]"

    def __str__(self) -> str:
        return f"{self.name} (row {self.row}" + (f": {' or '.join(self.candidates)}?)" if self.candidates else ")")


@dataclass(frozen=True)
class Shortlist:
    name: str
    columns: tuple[str, ...]  # the sheet's other columns
    players: dict[str, tuple[str, ...]]  # player_id to their cells in `columns`, as text
    unjoined: tuple[Unjoined, ...]
    price_column: str | None = None  # by default, the first whose header speaks of a price

    @property
    def file_name(self) -> str:
        return self.name.rpartition("/")[2]

    def column(self, typed: str) -> str:
        """The header that a typed one means."""
        for header in self.columns:
            if fold(header) == fold(typed):
                return header
        advice = suggestion(typed, self.columns) if self.columns else "It has only the players."
        raise InputError(f"{self.name} has no column '{typed}'. {advice}")

    def cells(self, column: str) -> dict[str, str]:
        at = self.columns.index(column)
        return {player: " ".join(cells[at].split()) for player, cells in self.players.items()}

    @cached_property
    def prices(self) -> Prices | None:
        found = [self.column(self.price_column)] if self.price_column else price_columns(self.columns)
        return read_prices(found[0], self.cells(found[0])) if found else None

    @cached_property
    def price_cells(self) -> dict[str, str]:
        """Each player's price as it was typed."""
        return self.cells(self.prices.column) if self.prices else {}

    def unjoined_by_reason(self) -> dict[Reason, list[str]]:
        groups = {reason: [str(row) for row in self.unjoined if row.reason == reason] for reason in REASONS}
        return {reason: rows for reason, rows in groups.items() if rows}


def read_list(location: str, config: Config, worksheet: str | None = None) -> Sheet:
    # What a sport calls its players is also found under "Type", so it is no sign of the header row.
    expected, options = (*VOCABULARY.id_headers, *NAME_HEADERS), config.storage_options
    return read_sheet(location, storage_options=options, worksheet=worksheet, expected=expected, vocabulary=VOCABULARY)


def join_shortlist(sheet: Sheet, directory: Directory) -> Shortlist:
    """Join each row by its id or, where it has none, by its name. A row in any doubt is listed and left out."""
    ids, names = _key_columns(sheet, directory)
    carried = [column for column in sheet.columns if column not in (ids, names)]
    rows: dict[str, list[int]] = {}
    unjoined = []
    labels = []
    given_ids = restore_ids(ids.texts, directory.names) if ids else [""] * len(sheet.rows)
    for at, row in enumerate(sheet.rows):
        given_id, name = given_ids[at], names.texts[at] if names else ""
        labels.append(name or given_id or "(blank)")
        found = [given_id] if given_id else [name] if name in directory.names else _called(name, directory)
        if len(found) == 1 and found[0] in directory.names:
            rows.setdefault(found[0], []).append(at)
        elif directory.names.keys() & found:
            unjoined.append(Unjoined(row, labels[at], "ambiguous", tuple(map(directory.described, found))))
        elif found and not given_id:
            unjoined.append(Unjoined(row, labels[at], "absent"))
        else:
            hints = tuple(map(directory.described, directory.resembling(name)[:HINTS]))
            unjoined.append(Unjoined(row, labels[at], "unmatched", hints))

    players = {}
    for player, places in rows.items():
        versions = {tuple(column.texts[at] for column in carried) for at in places}
        if len(versions) == 1:
            (players[player],) = versions
        else:  # two prices for one player, or two namesakes
            unjoined += [Unjoined(sheet.rows[at], labels[at], "repeated") for at in places]
    headers = tuple(column.label for column in carried)
    return Shortlist(sheet.name, headers, players, tuple(sorted(unjoined, key=lambda entry: entry.row)))


def _called(name: str, directory: Directory) -> list[str]:
    return directory.called(name) or directory.called(_REMARKS.sub("", name))


def _key_columns(sheet: Sheet, directory: Directory) -> tuple[SheetColumn | None, SheetColumn | None]:
    ids, names = sheet.find(*VOCABULARY.id_headers, "id"), sheet.find(*NAME_HEADERS, *VOCABULARY.players)
    if ids and names and not directory.names.keys() & restore_ids(ids.texts, directory.names):
        ids = None  # the sheet's own numbering
    elif ids and names and fold(ids.name) == "id" and not directory.names.keys() & ids.texts:
        ids = None  # a serial number, which only happens to be an id without its zeros
    if not ids and not names:
        raise InputError(
            f"{sheet.name} has no column of players, only {shortened([column.label for column in sheet.columns], 12)}. "
            "Head the names 'player', or the ids 'player_id'."
        )
    return ids, names
