"""Draft `[ball_table]` from a file, for `eigenscout init --from`."""

from collections import Counter
from contextlib import suppress

import numpy as np

from eigenscout.errors import InputError
from eigenscout.ingest.entries import Entry
from eigenscout.sports.cricket.balltable.cells import Coded, parts_of
from eigenscout.sports.cricket.balltable.leagues import IPL, are_ipl_teams
from eigenscout.sports.cricket.balltable.opening import OpenTable, open_table
from eigenscout.sports.cricket.balltable.presets import find_layout, headers_by_role, holds_deliveries, usual_names
from eigenscout.sports.cricket.balltable.settings import BallTable, missing_roles
from eigenscout.sports.cricket.files import is_table
from eigenscout.sports.cricket.settings import CricketModel, CricketSettings
from eigenscout.sports.cricket.sport import Cricket
from eigenscout.sports.drafting import MOST_FILES_TRIED, as_toml, files_at

# The IPL's, and an example for any other league.
_COHORT = {"competition": (IPL, "My League"), "format": ("T20", "T20"), "gender": ("male", "male")}
_CRICINFO_HEADER = "p_bat"
_ENOUGH_PLAYERS = 30  # to fit a map on


def draft_ball_table(location: str) -> str | None:
    """The TOML for the first table of deliveries in a file, a zip or a folder, or None if there is none."""
    cricket = Cricket(CricketSettings.model_validate({"models": {}}))
    with suppress(InputError), files_at(location, cricket) as found:
        files = [file for file in found if is_table(file.name)][:MOST_FILES_TRIED]
        for file in files:
            with suppress(InputError):
                if holds_deliveries((table := open_table(file, BallTable())).headers):
                    is_alone = all(one is file or one.name in {other.name for other in file.beside} for one in files)
                    return _draft(table, file, is_alone=is_alone)
    return None


def _draft(table: OpenTable, file: Entry, *, is_alone: bool) -> str:
    headers = headers_by_role(usual_names(), table.headers)
    counted = ("batter", "bowler", "batting_team", "over", "ball")
    seen = _tallies(table, {role: headers[role] for role in counted if role in headers})
    models = _models(seen) if is_alone else []
    with suppress(InputError):
        if layout := find_layout(table.headers, BallTable()):
            return "\n".join([f"# The layout is {layout.preset}, which needs no [ball_table].", *models]) + "\n"
    overs = [parts_of(text)[0] for text in seen.get("over") or seen["ball"]]
    is_ipl = are_ipl_teams(seen.get("batting_team", ()))
    lines = ["[ball_table]"]
    for role, (of_ipl, example) in _COHORT.items():
        if role not in headers and is_ipl:
            lines.append(f'{role} = "{of_ipl}"')
        elif role not in headers:
            lines += [f"# The table gives no {role}. Say it here:", f'# {role} = "{example}"']
    lines.append(f"first_over = {0 if 0 in overs else 1}")
    if headers.get("batter_id", "").strip() == _CRICINFO_HEADER:
        lines.append('ids = "cricinfo"  # with `register` set, these are joined to Cricsheet\'s')
    lines += ["", "# These are matched by their headers alone. Check each one.", "[ball_table.columns]"]
    lines += [f"{role} = {as_toml(header.strip())}" for role, header in headers.items()]
    lines += [f"# No column was found for {roles}. Add it." for roles in missing_roles(set(headers))]
    if "date" not in headers:
        lines.append(
            'date = "date"  # in the table of matches' if file.beside else "# No column was found for date. Add it."
        )
    if "player_out" not in headers:
        lines.append("# Without `player_out`, a run out that ends an innings leaves both batters not out.")
    if "non_striker" not in headers:
        lines.append("# Without `non_striker`, a batter who faces no ball has no innings.")
    return "\n".join(lines + models) + "\n"


def _models(seen: dict[str, Counter[str]]) -> list[str]:
    """In a table of a few matches, hardly anybody has faced or bowled the usual `min_balls`."""
    usual, lines = CricketModel.model_fields["min_balls"].default, []
    reached = {
        model: min((balls for _, balls in seen[role].most_common(_ENOUGH_PLAYERS)), default=usual)
        for model, role in (("batting", "batter"), ("bowling", "bowler"))
    }
    if min(reached.values()) < usual:
        lines += [
            "",
            f"# Few players have the usual {usual} balls, so the maps will be rough. Raise these as matches come.",
        ]
        for model, balls in reached.items():
            lines += [f"[models.{model}]", f"min_balls = {min(balls, usual)}"]
    return lines


def _tallies(table: OpenTable, headers: dict[str, str]) -> dict[str, Counter[str]]:
    seen = {role: Counter[str]() for role in headers}
    for rows in table.rows(headers):
        for role, values in seen.items():
            column = Coded.of(rows[role])
            for text, count in zip(column.texts, np.bincount(column.codes).tolist(), strict=False):
                if text and count:
                    values[text] += count
    return seen
