"""The players table: who bowls pace or spin, and who bats left- or right-handed. Unknown is unknown."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from eigenscout.core.digest import digest
from eigenscout.errors import InputError
from eigenscout.sheets.reading import read_sheet
from eigenscout.sheets.sheet import Sheet

ID_LENGTH = 8
ID_COLUMNS = ("cricsheet_id", "player_id", "identifier")
BOWLING_COLUMNS = ("bowling_style",)
BATTING_COLUMNS = ("batting_style", "batting_hand")
COLUMNS = (*ID_COLUMNS, *BOWLING_COLUMNS, *BATTING_COLUMNS)

# "Slow" or "Right-arm bowler" alone could be either. "Slow medium" is a seamer.
_SPIN = re.compile(r"spin|break|orthodox|googly|chinaman|^(sla|ob|lbg?|lws)$")
_PACE = re.compile(r"fast|medium|pace|seam|^[lr](f|m|fm|mf)$")
_LEFT = re.compile(r"^(left(?!.arm)|l$|lhb?$)")
_RIGHT = re.compile(r"^(right(?!.arm)|r$|rhb?$)")


@dataclass(frozen=True)
class PlayersTable:
    """By registry id, for the players of whom it is known."""

    bowling: Mapping[str, str]  # "pace" or "spin"
    batting: Mapping[str, str]  # "left" or "right"

    @property
    def digest(self) -> str:
        return digest(self.bowling, self.batting)


def load_players(location: str, storage_options: Mapping[str, Any]) -> PlayersTable:
    return players_in(read_sheet(location, storage_options=storage_options, expected=COLUMNS))


def players_in(sheet: Sheet) -> PlayersTable:
    written = (sheet.find(*ID_COLUMNS) or sheet.column(ID_COLUMNS[0])).texts
    # A spreadsheet drops the leading zeros of an id that happens to be all digits.
    ids = [text.zfill(ID_LENGTH) if text.isdigit() else text.lower() for text in written]

    def known(columns: tuple[str, ...], classify: Callable[[str], str | None]) -> dict[str, str]:
        column = sheet.find(*columns)
        kinds: dict[str, str] = {}
        disputed = {""}
        for player, kind in zip(ids, map(cache(classify), column.texts if column else ()), strict=False):
            if kind and kinds.setdefault(player, kind) != kind:
                disputed.add(player)  # a repeated id whose rows disagree
        return {player: kind for player, kind in kinds.items() if player not in disputed}

    table = PlayersTable(known(BOWLING_COLUMNS, bowling_type), known(BATTING_COLUMNS, batting_hand))
    if not table.bowling and not table.batting:
        raise InputError(
            f"{sheet.name} gives no player's style. Beside cricsheet_id, a players table needs a column bowling_style "
            "(such as 'Right-arm fast' or 'Legbreak') or batting_style (such as 'Left-hand bat')."
        )
    return table


def bowling_type(style: str) -> str | None:
    """Cricsheet does not say which of a bowler's styles a ball was, so one who lists both pace and spin is unknown."""
    parts = [part.strip() for part in re.split(r"[,;/]", style.lower())]
    kinds = {kind for kind, words in (("spin", _SPIN), ("pace", _PACE)) if any(map(words.search, parts))}
    return kinds.pop() if len(kinds) == 1 else None


def batting_hand(style: str) -> str | None:
    return "left" if _LEFT.match(style.lower()) else "right" if _RIGHT.match(style.lower()) else None
