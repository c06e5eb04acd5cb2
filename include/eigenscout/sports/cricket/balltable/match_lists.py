"""What other files say of a table's matches: a table of matches, or Cricsheet's info file for each."""

import csv
import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

import pyarrow as pa

from eigenscout.core.files import SourceFile
from eigenscout.errors import InputError
from eigenscout.sheets.cells import Cells
from eigenscout.sheets.dates import Order, read_dates
from eigenscout.sheets.sheet import Sheet, SheetColumn
from eigenscout.sports.cricket.balltable.cells import cell_text, label_of
from eigenscout.sports.cricket.balltable.opening import open_table
from eigenscout.sports.cricket.balltable.presets import Layout, headers_by_role, holds_deliveries
from eigenscout.sports.cricket.balltable.settings import MATCH_ROLES, BallTable
from eigenscout.sports.cricket.files import info_id, table_of_part

DATE_ROLES = ("date", "last_date")
_INFO_ROLES = {
    "event": "competition",
    "match_type": "format",
    "overs": "scheduled_overs",
    "outcome": "result",
    "winner_runs": "margin_runs",
    "winner_wickets": "margin_wickets",
    "target_runs": "target",
}


@dataclass
class ListedMatch:
    facts: dict[str, str]  # by role; a role that is there and empty is known to be nothing
    dates: list[date]
    squads: dict[str, list[str]] = field(default_factory=dict)  # by team
    registry: dict[str, str] = field(default_factory=dict)  # ids by name
    fault: str = ""


class MatchLists:
    """Each table of matches is read once, however many files it stands beside."""

    def __init__(self, settings: BallTable) -> None:
        self._settings = settings
        self._tables: dict[tuple[str, str], dict[str, ListedMatch]] = {}

    def beside(self, file: SourceFile, layout: Layout, ids: Sequence[str]) -> dict[str, ListedMatch]:
        """By id, what the files beside `file` say of these matches."""
        found: dict[str, ListedMatch] = {}
        wanted = set(ids)
        for other in (one for one in file.beside if table_of_part(one.name) != table_of_part(file.name)):
            if match_id := info_id(other.name):
                found |= {match_id: self._info(other)} if match_id in wanted else {}
                continue
            if (key := (other.name, layout.preset)) not in self._tables:
                self._tables[key] = self._table(other, layout)
            for match_id in wanted & self._tables[key].keys():
                _add(found, match_id, self._tables[key][match_id], f"{other.name} and another table of matches differ")
        return found

    def _table(self, file: SourceFile, layout: Layout) -> dict[str, ListedMatch]:
        try:
            table = open_table(file, self._settings.model_copy(update={"worksheet": None}))
            names = {role: layout.names[role] for role in MATCH_ROLES if role in layout.names}
            headers = headers_by_role(names | {"match": [*layout.names["match"], "match_id", "id"]}, table.headers)
            if "match" not in headers or holds_deliveries(table.headers):
                return {}
            rows = [row for piece in table.rows(headers) for row in piece.to_pylist()]
        except InputError as error:
            raise InputError(f"its table of matches, {file.name}, cannot be read: {error}") from None
        numbers = [row.pop("row") for row in rows]
        cells = [{role: cell_text(value) for role, value in row.items()} for row in rows]
        texts = {row.get(role, ""): number for row, number in zip(cells, numbers, strict=True) for role in DATE_ROLES}
        days = dates_of(file.name, headers.get("date", "date"), texts, self._settings.date_order)
        found: dict[str, ListedMatch] = {}
        for number, facts in zip(numbers, cells, strict=True):
            dates = [day for role in DATE_ROLES if (day := days[facts.pop(role, "")])]
            conflict = f"{file.name}, row {number} lists it again, with other facts"
            _add(found, label_of(facts.pop("match")), ListedMatch(facts, dates), conflict)
        return found

    def _info(self, file: SourceFile) -> ListedMatch:
        content = file.read()
        lines = content.decode(json.detect_encoding(content), "replace").splitlines()
        listed = ListedMatch(dict.fromkeys(("competition", "method"), ""), [], defaultdict(list))
        written: dict[str, int] = {}
        delimiter = next((line[4] for line in lines if line.startswith("info") and len(line) > 4), ",")
        for number, row in enumerate(csv.reader(lines, delimiter=delimiter), start=1):
            match list(filter(None, map(cell_text, row))):
                case ["info", "player" | "players", team, name]:
                    listed.squads[team].append(name)
                case ["info", "registry", "people", name, player_id]:
                    listed.registry[name] = player_id
                case ["info", "date", text]:
                    written[text] = number
                case ["info", "target_runs" | "target_overs" as key, "2", value] | ["info", key, value]:
                    listed.facts[_INFO_ROLES.get(key, key)] = value
        listed.dates = sorted(filter(None, dates_of(file.name, "date", written, self._settings.date_order).values()))
        unregistered = [name for names in listed.squads.values() for name in names if name not in listed.registry]
        if unregistered or not (listed.dates and listed.squads):
            lacking = f"the id of '{unregistered[0]}'" if unregistered else "the dates or the players"
            listed.fault = f"{file.name} does not give {lacking}. Copy it again, or correct it"
        return listed


def dates_of(file: str, header: str, rows: Mapping[str, int], order: Order | None) -> dict[str, date | None]:
    """The day that each spelling means. `rows` gives a row in which it stands."""
    column = SheetColumn(header.strip(), 0, Cells(pa.array(list(rows), pa.string())))
    return dict(zip(rows, read_dates(Sheet(file, (column,), list(rows.values())), column, order), strict=True))


def _add(found: dict[str, ListedMatch], match_id: str, listed: ListedMatch, conflict: str) -> None:
    if found.setdefault(match_id, listed) != listed:
        found[match_id] = ListedMatch({}, [], fault=f"{conflict}. Keep one row for the match")
