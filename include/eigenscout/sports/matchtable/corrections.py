"""Whether one version of a match can be a correction of another. A correction replaces the whole match."""

import base64
import struct
import zlib
from collections.abc import Sequence

from eigenscout.core.matches import Match

_LONGEST_MOVE = 90  # days; a match moved further is more likely next season's match of the same number
_NEW_STORE = "in a new store"  # since every match's id changes


def outline_of(players: Sequence[str], lines: Sequence[int | None]) -> str:
    """Four bytes a player: three from who they are, and one from their figures, or 0 if they took no part."""
    marks = [
        zlib.crc32(player.encode()) & ~0xFF | (0 if line is None else line % 255 + 1)
        for player, line in zip(players, lines, strict=True)
    ]
    return base64.b64encode(struct.pack(f">{len(marks)}I", *marks)).decode()


def objection(held: Match, new: Match) -> str | None:
    before, after = _marks(held), _marks(new)
    kept = {mark >> 8 for mark in before} & {mark >> 8 for mark in after}
    played = {mark for mark in before if mark & 0xFF}
    # A player may give way to another, as when a name is mended, but not to nobody or to an unused substitute.
    left, joined = (sum(mark >> 8 not in kept for mark in marks if mark & 0xFF) for marks in (before, after))
    is_other_play = 2 * len(played & after) <= len(played)
    moved = abs((new.day - held.day).days)
    if (moved and is_other_play) or (moved > _LONGEST_MOVE and held.file != new.file):
        clash = f"is dated {new.day} here and was {held.day} in {held.file}{', with other figures' * is_other_play}"
        remedy = f"If they are two matches, correct the id, or add the date or the season to `match`, {_NEW_STORE}"
    elif len(after) < len(before) or left > joined or (2 * len(kept) <= len(before) and held.file != new.file):
        clash = f"had {len(before)} players in {held.file}, and has {len(kept)} of them here"
        remedy = "A correction replaces the whole match: put all its rows in one file"
        remedy += "" if kept else f", or add the team to `match`, {_NEW_STORE}"
    else:
        return None
    return f"match {new.id} {clash}. {remedy}. If this version is right, run with --accept-withdrawals"


def _marks(match: Match) -> set[int]:
    return {mark for (mark,) in struct.iter_unpack(">I", base64.b64decode(match.outline))}
