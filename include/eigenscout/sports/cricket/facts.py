"""The facts of play, which every reader gives and the store keeps. Everything else is worked out from them.

Each table has a column `match` and is in the order of play. `batter`, `non_striker`, `bowler`, `player_out` and
`fielder` are positions among the match's cards, and a card is one listed player in one match.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from eigenscout.sports.cricket.rules import EXTRAS

Columns = dict[str, NDArray[Any]]
Tables = dict[str, pa.Table]

UNKNOWN = -1  # in place of a player, or of a margin

_TEXT, _FLAG = pa.scalar(""), pa.scalar(False)
_BYTE, _NUMBER = pa.scalar(0, pa.int8()), pa.scalar(0, pa.int32())
_PLAYER, _MARGIN = pa.scalar(UNKNOWN, pa.int8()), pa.scalar(UNKNOWN, pa.int32())

# Each column's type, and its value where a source does not say.
FACTS: dict[str, dict[str, pa.Scalar]] = {
    "matches": {
        **dict.fromkeys(("venue", "gender", "toss_winner", "toss_decision", "winner"), _TEXT),
        "result": _TEXT,  # where nobody won: "tie", "draw" or "no result"
        "method": _TEXT,  # such as D/L
        **dict.fromkeys(("balls_per_over", "overs", "target"), _NUMBER),
        "target_overs": pa.scalar(0.0),
        **dict.fromkeys(("margin_runs", "margin_wickets"), _MARGIN),
    },
    "innings": {
        "innings": _BYTE,
        "team": _TEXT,
        "penalty_runs": _NUMBER,  # awarded outside any delivery
        "declared": _FLAG,
        "powerplay": pa.scalar(0.0),  # the delivery that ended the first, as in 5.6
    },
    "cards": dict.fromkeys(("player_id", "player", "team"), _TEXT),
    "deliveries": {
        "innings": _BYTE,
        "over": pa.scalar(0, pa.int16()),  # from 0
        **dict.fromkeys(("batter", "non_striker", "bowler"), _PLAYER),
        **dict.fromkeys(("batter_runs", "extra_runs", "total_runs", "non_boundary", *EXTRAS), _BYTE),
    },
    "wickets": {
        "innings": _BYTE,
        "ball": _NUMBER,  # a position among the match's deliveries
        "player_out": _PLAYER,
        "kind": _TEXT,
        "fielder": _PLAYER,  # the first named, unless a substitute
        "fielders": _TEXT,  # all their names, joined by " | "
    },
}
# Super overs count for nothing, so they are kept apart.
SUPER_OVER_TABLES = {f"super_over_{name}": name for name in ("innings", "deliveries", "wickets")}
FACTS |= {apart: FACTS[name] for apart, name in SUPER_OVER_TABLES.items()}


def fact_table(name: str, columns: Mapping[str, Any]) -> pa.Table:
    """The declared columns in their declared types, with any that are missing filled in."""
    match = pa.array(np.asarray(columns.get("match", ()), np.int32))
    table = {"match": match}
    for column, default in FACTS[name].items():
        values = columns[column] if column in columns else pa.repeat(default, len(match))
        table[column] = values if isinstance(values, pa.ChunkedArray) else pa.array(values, default.type)
    return pa.table(table)


def with_super_overs_apart(tables: Mapping[str, pa.Table], main_innings: NDArray[Any]) -> Tables:
    """Move each match's innings after its first `main_innings` into tables of their own."""
    facts = dict(tables)
    for apart, name in SUPER_OVER_TABLES.items():
        rows = tables[name]
        is_super = rows["innings"].to_numpy() > main_innings.astype(np.int8)[rows["match"].to_numpy()]
        facts[name], facts[apart] = (
            (rows.filter(~is_super), rows.filter(is_super)) if is_super.any() else (rows, rows[:0])
        )
    return facts


def stored_facts(stored: Mapping[str, pa.Table]) -> Tables:
    """The facts among stored tables. A store of format 1 has fewer of them, and only a count of the innings."""
    columns = {name: dict(zip(table.column_names, table.columns, strict=True)) for name, table in stored.items()}
    if "innings" not in columns:
        counts = stored["matches"]["innings"].to_numpy()
        columns["innings"] = {"match": owners(counts), "innings": places(counts) + 1}
    return {name: fact_table(name, columns.get(name, {})) for name in FACTS}


def numbers_of(table: pa.Table) -> Columns:
    return {field.name: table[field.name].to_numpy() for field in table.schema if pa.types.is_integer(field.type)}


def edges_of(rows: pa.Table, matches: int) -> NDArray[np.intp]:
    return edges_of_matches(rows["match"].to_numpy(), matches)


def edges_of_matches(match: NDArray[Any], matches: int) -> NDArray[np.intp]:
    """Where each match's rows begin, and then where the last one's end."""
    return np.searchsorted(match, np.arange(matches + 1, dtype=match.dtype))


def owners(sizes: Sequence[int] | NDArray[Any]) -> NDArray[np.int32]:
    """For rows that come in runs of these sizes, the run that each belongs to."""
    return np.repeat(np.arange(len(sizes), dtype=np.int32), np.asarray(sizes, np.int64))


def places(sizes: Sequence[int] | NDArray[Any]) -> NDArray[np.int64]:
    """For rows that come in runs of these sizes, the position of each in its run."""
    counts = np.asarray(sizes, np.int64)
    return np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)


def run_starts(*keys: NDArray[Any]) -> NDArray[np.intp]:
    """The rows at which any of the keys changes."""
    changes = np.zeros(len(keys[0]), bool)
    changes[:1] = True
    for key in keys:
        changes[1:] |= key[1:] != key[:-1]
    return np.flatnonzero(changes)
