"""Stored rows as the checks see them, and the words for where a row lies."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from eigenscout.sports.cricket.careers import UNCONFIRMED
from eigenscout.sports.cricket.rules import EXTRAS


def with_derived(table: str, rows: pa.Table) -> pa.Table:
    def column(name: str) -> np.ndarray:
        values: np.ndarray = rows[name].to_numpy()
        return values.astype(np.promote_types(values.dtype, np.int16))  # so that sums cannot wrap around

    derived: dict[str, Any] = {}
    if table == "matches":
        derived["excess_innings"] = np.where(column("overs") > 0, column("innings") - 2, 0)
    elif table == "deliveries":
        derived["batter_plus_extras"] = column("batter_runs") + column("extra_runs")
        derived["sum_of_extras"] = np.sum([column(name) for name in EXTRAS], axis=0, dtype=np.int16)
        derived["at_both_ends"] = column("batter") == column("non_striker")
    elif table == "cards":
        derived["not_outs"] = column("innings") - column("dismissals")
        ids = pc.replace_substring(rows["player_id"], UNCONFIRMED, "")  # the mark is not for users' expectations
        rows = rows.set_column(rows.schema.get_field_index("player_id"), "player_id", ids)
    for name, values in derived.items():
        rows = rows.append_column(name, pa.array(values))
    return rows


def place(table: str, rows: pa.Table, row: int) -> str:
    """Where in its match a row lies. Over 3.2 is the second delivery after three whole overs, wides included."""
    [cells] = rows.slice(row, 1).to_pylist()
    if table == "matches":
        return ""
    if table == "cards":
        return f"{cells['player']} of {cells['team']}"
    innings = f"innings {cells['innings']}"
    if table == "innings":
        return f"{innings} ({cells['runs']} for {cells['dismissals']} in {cells['overs']} overs)"
    if table == "overs":
        return f"{innings}, over {cells['over']}.1 to {cells['over']}.{cells['deliveries']}"
    if table == "deliveries":
        same = [rows[key].to_numpy()[: row + 1] == cells[key] for key in ("match", "innings", "over")]
        cells["delivery"] = np.logical_and.reduce(same).sum()
    return f"{innings}, over {cells['over']}.{cells['delivery']}"
