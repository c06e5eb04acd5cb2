"""Matches held in memory, so that a timeline can be tried without a store."""

from collections import defaultdict
from datetime import date

import msgspec
import numpy as np
import pyarrow as pa

from eigenscout.sports.cricket.cohorts import choose_cohorts
from eigenscout.sports.cricket.features.statistics import statistics
from eigenscout.sports.cricket.players import Biography, PlayersTable
from eigenscout.sports.cricket.reading import read_matches
from eigenscout.sports.cricket.settings import CricketModel

LATEST = date.max
UNTOUCHED = {"adjust": False, "recency": False, "shrink": False}


class Library:
    def __init__(self, files, players=None):
        reading = read_matches(files)
        assert not reading.rejections, reading.rejections[0]
        self.tables, self.players, self.loads = reading.tables, players, defaultdict(list)
        self.position = {match.id: at for at, match in enumerate(reading.matches)}
        self.matches = sorted(reading.matches, key=lambda match: (match.day, match.id))

    @classmethod
    def of(cls, matches, players=None):
        """From {id: Cricsheet's JSON as a dict}."""
        return cls(((f"{key}.json", msgspec.json.encode(match)) for key, match in matches.items()), players)

    @classmethod
    def simulated(cls, *leagues):
        people = [player for league in leagues for player in league.players]
        styles = players_table({player.id: Biography(player.hand, player.bowling_type) for player in people})
        return cls.of({key: match for league in leagues for key, match in league.matches.items()}, styles)

    def load(self, matches, table, columns=None, *, encoded=False):
        self.loads[table] += matches
        rows = self.tables[table]
        edges = np.searchsorted(rows["match"].to_numpy(), np.arange(len(self.position) + 1))
        wanted = np.array([self.position[match.id] for match in matches])
        sizes = edges[wanted + 1] - edges[wanted]
        chosen = np.repeat(edges[wanted] - np.cumsum(sizes) + sizes, sizes) + np.arange(sizes.sum())
        rows = rows.select([name for name in columns or rows.column_names if name != "match"]).take(chosen)
        return rows.add_column(0, "match", pa.array(np.repeat(np.arange(len(matches), dtype=np.int32), sizes)))

    def timeline(self, kind="batting", matches=None, **settings):
        models = {kind: CricketModel(kind=kind, **settings)}
        cohort = choose_cohorts(models, self.matches)[kind]
        return statistics(models, matches or self.matches, self.load, self.players).timeline(kind, cohort)

    def table(self, kind="batting", day=LATEST, **settings):
        return self.timeline(kind, **settings).table(day)


def players_table(biographies):
    return PlayersTable(msgspec.msgpack.encode(biographies))


def frame(table, figures="value"):
    """A feature table's players beside one of its matrices, such as `value` or `raw`, by player id."""
    columns = {feature.name: getattr(table, figures)[:, at] for at, feature in enumerate(table.features)}
    return table.players.to_pandas().assign(**columns).set_index("player_id")
