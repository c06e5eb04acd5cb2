"""Who each row is: the latest name and team, and the league that a visitor comes from."""

from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa

from eigenscout.core.cohort import INTERNATIONALS
from eigenscout.core.matches import Match
from eigenscout.sports.cricket.competitions import current_name
from eigenscout.sports.cricket.features.arrays import ELSEWHERE, Indices
from eigenscout.sports.cricket.features.evidence import Evidence
from eigenscout.sports.cricket.lineups import Categorical, Lineups


def identify(evidence: Evidence, window: Mapping[int, Sequence[Match]], lineups: Lineups) -> dict[str, pa.Array]:
    years = evidence.pool.years
    cards = {year: years[year].year.cards for year in window}
    matches = [match for year in window.values() for match in year]
    starts = np.cumsum([0, *map(len, window.values())])
    match = np.concatenate([one.match + start for one, start in zip(cards.values(), starts, strict=False)])
    row = np.concatenate([evidence.pool.rows[year][one.player] for year, one in cards.items()])
    listed = np.concatenate([one.row for one in cards.values()])
    day = np.array([one.day.toordinal() for one in matches])[match]
    own = (np.concatenate([one.side for one in cards.values()]) == ELSEWHERE) == evidence.visitor[row]

    def latest(column: Categorical, rank: Indices) -> pa.Array:
        best = np.zeros(len(evidence.ids) + 1, np.int64)  # the last is for those who never took part
        np.maximum.at(best, row, rank * len(row) + np.arange(len(row)))
        return column.at(listed[best[:-1] % len(row)])

    columns = {
        "player_id": pa.array(evidence.ids),
        "player": latest(lineups.name, day),
        "team": latest(lineups.team, day * own),
    }
    if evidence.visitor.any():
        labels = [INTERNATIONALS if one.international else current_name(one.competition) for one in matches]
        leagues, league = np.unique(labels, return_inverse=True)
        balls = np.zeros((len(evidence.ids) + 1, len(leagues)))
        played = np.concatenate([years[year].card_balls + years[year].card_took_part for year in window])
        np.add.at(balls, (row, league[match]), played)
        busiest = leagues[balls[:-1].argmax(axis=1)]
        columns["projected_from"] = pa.array(busiest.tolist(), pa.string(), mask=~evidence.visitor)
    return columns
