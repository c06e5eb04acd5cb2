"""Whether one version of a match can be a correction of another. A correction replaces the whole match."""

import base64
import struct
from collections import Counter

from eigenscout.core.matches import Match

_LONGEST_MOVE = 90  # days; a match moved further is more likely next season's match of the same number
_NEW_STORE = "in a new store"  # since every match's id changes


def objection(held: Match, new: Match, *, id_gives_day: bool) -> str | None:
    """Where rounds or a table of matches date the rows, a wrong id brings a wrong date, which then shows nothing."""
    before, after = _marks(held), _marks(new)
    kept = {mark >> 8 for mark in before} & {mark >> 8 for mark in after}
    played = {mark for mark in before if mark & 0xFF}
    is_other_play = 2 * len(played & after) <= len(played)
    moved, is_other_file = abs((new.day - held.day).days), held.file != new.file
    remedy = f"If they are two matches, correct the id, or add the date or the season to `match`, {_NEW_STORE}"
    if (moved and is_other_play) or (moved > _LONGEST_MOVE and is_other_file):
        clash = f"is dated {new.day} here and was {held.day} in {held.file}{', with other figures' * is_other_play}"
    elif _loses_players(held, new, kept):
        clash = f"had {len(before)} players in {held.file}, and has {len(kept)} of them here"
        remedy = "A correction replaces the whole match: put all its rows in one file"
        remedy += "" if kept else f", or add the team to `match`, {_NEW_STORE}"
    elif id_gives_day and is_other_play and is_other_file and held.id == new.id:
        clash = f"had other figures for most of its players in {held.file}"
    else:
        return None
    return f"match {new.id} {clash}. {remedy}. If this version is right, run with --accept-withdrawals"


def _loses_players(held: Match, new: Match, kept: set[int]) -> bool:
    """A player may give way to another, as when a name is mended. In another file the figures must pass on too."""
    before, after = _marks(held), _marks(new)
    left, joined = (
        Counter(mark & 0xFF for mark in marks if mark & 0xFF and mark >> 8 not in kept) for marks in (before, after)
    )
    if len(after) < len(before) or left.total() > joined.total():
        return True
    return held.file != new.file and (2 * len(kept) <= len(before) or (held.id == new.id and bool(left - joined)))


def _marks(match: Match) -> set[int]:
    """An outline has four bytes a player: three from who they are, and one from their figures, or 0 for none."""
    return {mark for (mark,) in struct.iter_unpack(">I", base64.b64decode(match.outline))}
