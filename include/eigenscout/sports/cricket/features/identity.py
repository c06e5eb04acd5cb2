"""Who each row is: the latest name and team, and the league that a visitor comes from."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from eigenscout.core.cohort import INTERNATIONALS
from eigenscout.core.matches import Match
from eigenscout.sports.cricket.features.evidence import Evidence
from eigenscout.sports.cricket.features.spells import Indices
from eigenscout.sports.cricket.features.window import Window


def identify(window: Window, evidence: Evidence, played: Sequence[Sequence[Match]]) -> dict[str, pa.Array]:
    """`played` holds the window's matches, year by year."""
    matches = [match for year in played for match in year]
    starts = np.cumsum([0, *map(len, played)])[:-1]
    match = window.cards("match") + np.repeat(starts, [len(year.card_balls) for year in window.sums])
    player = window.cards("player")
    day = np.array([one.day.toordinal() for one in matches])[match]
    visitor = np.zeros(len(window.ids), bool)
    visitor[evidence.rows] = evidence.visitor
    own = window.cards("side") == visitor[player]

    def latest(column: str, rank: Indices) -> pa.Array:
        best = np.zeros(len(window.ids), np.int64)
        np.maximum.at(best, player, rank * len(player) + np.arange(len(player)))
        return window.names()[column].take(best[evidence.rows] % len(player)).combine_chunks()

    columns = {
        "player_id": pa.array(window.ids[evidence.rows].tolist()),
        "player": latest("player", day),
        "team": latest("team", day * own),
    }
    if evidence.visitor.any():
        labels = [INTERNATIONALS if one.international else one.competition for one in matches]
        leagues, league = np.unique(labels, return_inverse=True)
        balls = np.zeros((len(window.ids), len(leagues)))
        played_there = np.concatenate([year.card_balls for year in window.sums]) + window.cards("took_part")
        np.add.at(balls, (player, league[match]), played_there)
        busiest = leagues[balls[evidence.rows].argmax(axis=1)]
        columns["projected_from"] = pa.array(busiest.tolist(), pa.string(), mask=~evidence.visitor)
    return columns
