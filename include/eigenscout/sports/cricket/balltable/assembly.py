"""Put what has been read from a batch into the tables of facts."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from eigenscout.sports.cricket.balltable.batch import DeliveryBatch
from eigenscout.sports.cricket.balltable.cards import Lineup
from eigenscout.sports.cricket.balltable.fixtures import UNKNOWN_METHOD, Fixture
from eigenscout.sports.cricket.balltable.innings import Sides
from eigenscout.sports.cricket.facts import FACTS, Tables, fact_table, owners, places, with_super_overs_apart


def facts_of(
    batch: DeliveryBatch,
    good: dict[int, Fixture],
    sides: Sequence[Sides],
    lineups: Sequence[Lineup],
    wickets: dict[str, Any],
) -> Tables:
    """The facts of the good matches, which are numbered again from 0."""
    rows = [_with_result(fixture.facts, sides[at]) for at, fixture in good.items()]
    innings = [len(sides[at].batting) for at in good]
    cards = [card for at in good for card in lineups[at].cards]
    columns: dict[str, dict[str, Any]] = {
        "matches": {"match": range(len(good)), **{name: [row[name] for row in rows] for name in FACTS["matches"]}},
        "innings": {
            "match": owners(innings),
            "innings": places(innings) + 1,
            "team": [sides[at].teams[side] for at in good for side in sides[at].batting],
        },
        "cards": {
            "match": owners([len(lineups[at].cards) for at in good]),
            "player_id": [person.stored_id for person, _ in cards],
            "player": [person.name or person.id for person, _ in cards],
            "team": [team for _, team in cards],
        },
    }
    tables = {name: fact_table(name, table) for name, table in columns.items()}
    numbers = np.full(len(sides), -1, np.int32)
    numbers[list(good)] = range(len(good))
    for name, of_all in (("deliveries", batch.values), ("wickets", wickets)):
        tables[name] = fact_table(name, of_all)
        if len(good) < len(sides):
            match = numbers[tables[name]["match"].to_numpy()]
            tables[name] = tables[name].set_column(0, "match", pa.array(match)).filter(match >= 0)
    return with_super_overs_apart(tables, np.array([sides[at].main_innings for at in good]))


def _with_result(facts: dict[str, Any], sides: Sides) -> dict[str, Any]:
    """Features allow for the rate that a chase requires, so a target that the table omits is worked out."""
    target = facts["target"]
    # A winner who is spelt unlike both teams cannot be held against their runs.
    winner = facts["winner"] if facts["winner"] in sides.teams else ""
    if not target and facts["overs"] and sides.main_innings == 2:
        set_runs, chase_runs = sides.runs
        target = set_runs + 1
        if winner and facts["method"] not in ("", UNKNOWN_METHOD):  # rain revised it, and the margin shows how
            margin = max(facts["margin_runs"], 0)
            target = chase_runs + margin + 1 if winner == sides.teams[0] else chase_runs - max(margin - 1, 0)
    return facts | {"winner": winner, "target": target}
