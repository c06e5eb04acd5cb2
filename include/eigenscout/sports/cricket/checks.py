"""What legal cricket looks like. The bounds leave room for every oddity in Cricsheet's archives."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from eigenscout.core.check import between, equal, one_of
from eigenscout.sports.cricket.rules import WICKET_KINDS

if TYPE_CHECKING:
    import pyarrow as pa

_EXTRAS = ("wides", "noballs", "byes", "legbyes", "penalty")
_MOST_RUNS = 12  # of one kind from one ball; eight have been run
_LONGEST_OVER = 40  # deliveries, with wides and no-balls

CHECKS = {
    "matches": (
        one_of("gender", ("male", "female")),
        between("balls_per_over", 4, 10),
        between("innings", 1, 4),
        between("excess_innings", None, 0, rule="a match of limited overs has at most two innings"),
        between("longest_over", 0, _LONGEST_OVER, rule=f"an over has at most {_LONGEST_OVER} deliveries"),
        between("deliveries", 1, None, name="no_deliveries", rule="a match has at least one delivery"),
        between("most_dismissals", 0, 10, rule="an innings has at most ten dismissals"),
        between("misnumbered_overs", 0, 0, name="over_numbers", rule="overs are numbered 0, 1, 2 and so on"),
        between("excess_overs", None, 0, rule="an innings has no more overs than info.overs"),
    ),
    "deliveries": (
        *(between(column, 0, _MOST_RUNS) for column in ("batter_runs", *_EXTRAS)),
        equal("total_runs", "batter_plus_extras", name="runs_total", rule="runs.total is runs.batter + runs.extras"),
        equal("extra_runs", "sum_of_extras", name="runs_extras", rule="runs.extras is the sum of the extras"),
        one_of("at_both_ends", (False,), name="two_batters", rule="the batter is not also the non-striker"),
    ),
    "wickets": (one_of("kind", sorted(WICKET_KINDS), name="wicket_kind", rule="a wicket is of a known kind"),),
    "cards": (between("not_outs", 0, None, name="out_twice", rule="a batter is out at most once an innings"),),
}


def with_derived(table: str, rows: pa.Table) -> pa.Table:
    import numpy as np
    import pyarrow as pa

    def column(name: str) -> np.ndarray:
        values: np.ndarray = rows[name].to_numpy()
        return values.astype(np.promote_types(values.dtype, np.int16))  # so that sums cannot wrap around

    derived: dict[str, Any] = {}
    if table == "matches":
        derived["excess_overs"] = np.where(column("overs") > 0, column("longest_innings") - column("overs"), 0)
        derived["excess_innings"] = np.where(column("overs") > 0, column("innings") - 2, 0)
    elif table == "deliveries":
        derived["batter_plus_extras"] = column("batter_runs") + column("extra_runs")
        derived["sum_of_extras"] = np.sum([column(name) for name in _EXTRAS], axis=0, dtype=np.int16)
        derived["at_both_ends"] = column("batter") == column("non_striker")
    elif table == "cards":
        derived["not_outs"] = column("innings") - column("dismissals")
    for name, values in derived.items():
        rows = rows.append_column(name, pa.array(values))
    return rows
