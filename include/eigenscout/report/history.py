"""Where players stood in earlier releases, and who has moved."""

from collections.abc import Mapping, Sequence
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from eigenscout.core.table import SAMPLE
from eigenscout.publish.release import Release
from eigenscout.report.shapes import Axis, Dot, Move
from eigenscout.scouting.model import Floats, floats

PATH_DAYS = 16
RECENT_DAYS = 150  # match days from which they are drawn: about two seasons
MOVES = 6
NOTICEABLE = 0.01  # standard deviations
_COLUMNS = ["as_of", "model", "player_id", SAMPLE, "established", "role", "pc1", "pc2"]


def read_history(release: Release) -> dict[date, pa.Table]:
    """The `players` table of some earlier days with the same settings, oldest first and always with the latest."""
    earlier = release.history_days()[-RECENT_DAYS:]
    chosen = np.unique(np.linspace(len(earlier) - 1, 0, min(len(earlier), PATH_DAYS)).round().astype(int))
    tables = release.history("players", [earlier[at] for at in chosen], _COLUMNS)
    return {table["as_of"][0].as_py(): table for table in tables}


def paths(ids: pa.ChunkedArray, history: Mapping[date, pa.Table]) -> Floats:
    """(players, days, 2): PC1 and PC2, or NaN on a day when the player was not on the map."""
    places = np.empty((len(ids), len(history), 2))
    for at, table in enumerate(history.values()):
        rows = table.take(pc.index_in(ids, table["player_id"]))
        places[:, at] = np.transpose([floats(rows["pc1"]), floats(rows["pc2"])])
    return places


def find_moves(players: Sequence[Dot], before: pa.Table, axes: Sequence[Axis], unit: str) -> list[Move]:
    """The established players who are new, have a new role, or moved furthest on the map.

    Everyone shifts a little as the league does, which is no news of a player: only those who have played are named.
    """
    earlier = {row["player_id"]: row for row in before.drop_columns("as_of").to_pylist()}
    ranked = []
    for at, player in enumerate(players):
        if not player.established:
            continue
        was = earlier.get(player.player_id)
        if not was:
            ranked.append((True, 0.0, Move(at, "new on the map")))
            continue
        played = (player.sample or 0) - (was[SAMPLE] or 0)
        if player.sample is not None and played <= 0:
            continue
        steps = [(now - then, axis) for now, then, axis in zip(player.scores, player.path[-1], axes, strict=False)]
        step, axis = max((one for one in steps if np.isfinite(one[0])), key=lambda one: abs(one[0]))
        size = abs(step) / axis.spread if axis.spread else 0.0
        news = (
            [f"now {player.role}, was {was['role']}"] if was["role"] and player.role not in (was["role"], None) else []
        )
        news += [] if was["established"] else ["now has a full sample"]
        words = [f"{abs(step):.2f} toward {axis.high if step > 0 else axis.low}"] * (size >= NOTICEABLE)
        if news or words:
            words += [f"{played:+,} {unit}".strip()] * (played != 0)
            ranked.append((bool(news), size, Move(at, "; ".join(news + words))))
    return [move for *_, move in sorted(ranked, key=lambda one: one[:2], reverse=True)[:MOVES]]
