"""Draft `[ball_table]` from a file, for `eigenscout init --from`."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from eigenscout.errors import InputError
from eigenscout.ingest.entries import Entry
from eigenscout.ingest.ledger import SourceState
from eigenscout.ingest.sources import list_source
from eigenscout.sports.cricket.balltable.cells import Coded, parts_of
from eigenscout.sports.cricket.balltable.leagues import IPL, are_ipl_teams
from eigenscout.sports.cricket.balltable.opening import OpenTable, open_table
from eigenscout.sports.cricket.balltable.presets import find_layout, headers_by_role, holds_deliveries, usual_names
from eigenscout.sports.cricket.balltable.settings import BallTable, missing_roles
from eigenscout.sports.cricket.files import is_table
from eigenscout.sports.cricket.settings import CricketSettings
from eigenscout.sports.cricket.sport import Cricket
from eigenscout.system.locations import StorageOptions

_MOST_FILES_TRIED = 20
_CRICINFO_HEADER = "p_bat"


def draft_ball_table(location: str, storage_options: StorageOptions | None = None) -> str | None:
    """The TOML for the first table of deliveries in a file, a zip or a folder, or None if there is none."""
    with TemporaryDirectory() as scratch:
        config = CricketSettings.model_validate(
            {"sources": location, "store": scratch, "models": {}, "storage_options": storage_options or {}}
        )
        for file in _tables(config, Path(scratch)):
            with suppress(InputError):
                if holds_deliveries((table := open_table(file, BallTable())).headers):
                    return _draft(table, file)
    return None


def _tables(config: CricketSettings, scratch: Path) -> Iterator[Entry]:
    [source] = config.sources
    with suppress(InputError):
        if listing := list_source(source, SourceState("", source.name), config, Cricket(config), scratch):
            yield from [entry for entry in listing.entries if is_table(entry.name)][:_MOST_FILES_TRIED]


def _draft(table: OpenTable, file: Entry) -> str:
    with suppress(InputError):
        if layout := find_layout(table.headers, BallTable()):
            return f"# The layout is {layout.preset}, which needs no [ball_table].\n"
    headers = headers_by_role(usual_names(), table.headers)
    seen = _values(table, {role: headers[role] for role in ("batting_team", "over", "ball") if role in headers})
    overs = [parts_of(text)[0] for text in seen.get("over") or seen["ball"]]
    is_ipl = are_ipl_teams(seen.get("batting_team", ()))
    lines = ["[ball_table]"]
    for role, known, example in (
        ("competition", IPL, "My League"),
        ("format", "T20", "T20"),
        ("gender", "male", "male"),
    ):
        if role not in headers:
            lines.append(
                f'{role} = "{known}"'
                if is_ipl
                else f'# The table gives no {role}. Say it here:\n# {role} = "{example}"'
            )
    lines.append(f"first_over = {0 if 0 in overs else 1}")
    if headers.get("batter_id", "").strip() == _CRICINFO_HEADER:
        lines.append('ids = "cricinfo"  # with `register` set, these are joined to Cricsheet\'s')
    lines += ["", "# These are matched by their headers alone. Check each one.", "[ball_table.columns]"]
    lines += [f"{role} = {json.dumps(header.strip(), ensure_ascii=False)}" for role, header in headers.items()]
    lines += [f"# No column was found for {roles}. Add it." for roles in missing_roles(set(headers))]
    if "date" not in headers:
        lines.append(
            'date = "date"  # in the table of matches' if file.beside else "# No column was found for date. Add it."
        )
    return "\n".join(lines) + "\n"


def _values(table: OpenTable, headers: dict[str, str]) -> dict[str, set[str]]:
    seen: dict[str, set[str]] = {role: set() for role in headers}
    for rows in table.rows(headers):
        for role, values in seen.items():
            column = Coded.of(rows[role])
            values |= {column.texts[code] for code in set(column.codes.tolist())} - {""}
    return seen
