"""The runs off each delivery, however a table divides them."""

import re
from collections.abc import Sequence

import numpy as np

from eigenscout.sports.cricket.balltable.batch import DeliveryBatch
from eigenscout.sports.cricket.balltable.cells import Indices
from eigenscout.sports.cricket.balltable.order import overs_of
from eigenscout.sports.cricket.facts import Columns
from eigenscout.sports.cricket.rules import EXTRAS

_SPELLINGS = {
    "wides": "wides?|wd|w",
    "noballs": "noballs?|nb",
    "byes": "byes?|b",
    "legbyes": "legbyes?|lb",
    "penalty": "penalty(runs)?|pen",
}
_FIXED_RUNS = {"noballs": 1, "penalty": 5}  # when another kind shares the delivery
_UNKNOWN_TYPE = -1


def read_runs(batch: DeliveryBatch) -> None:
    """Add the runs and the extras to the batch's values. The checks see to it later that they add up."""
    batter, total = batch.counts("batter_runs", required=True), batch.counts("total_runs")
    extra = batch.counts("extra_runs") if "extra_runs" in batch.cells else (total - batter).clip(min=0)
    if {"wides", "noballs"} <= batch.cells.keys():
        extras = {kind: batch.counts(kind) for kind in EXTRAS}
        if batch.cells.keys() & {"extra_runs", "total_runs"} and not batch.cells.keys() & {"byes", "legbyes"}:
            # No player's figures depend on which of the fielders' extras these were.
            extras["byes"] = (extra - extras["wides"] - extras["noballs"] - extras["penalty"]).clip(min=0)
        elif "extra_runs" not in batch.cells:
            extra = np.sum(list(extras.values()), axis=0, dtype=np.int16).clip(max=99).astype(np.int8)
    else:
        extras = _by_type(batch, extra)
    runs = {
        "batter_runs": batter,
        "extra_runs": extra,
        "total_runs": total if "total_runs" in batch.cells else batter + extra,
    }
    batch.values |= runs | extras | {"non_boundary": batch.counts("non_boundary").clip(max=1)}
    _take_extras_from_the_batter(batch)


def find_hidden_noballs(batch: DeliveryBatch, balls_per_over: Sequence[int]) -> None:
    """With one kind of extra to a row, a no-ball and its byes are written as byes, and leave the over too long.

    No player's figures depend on which of an over's byes is taken for it.
    """
    if {"wides", "noballs"} <= batch.cells.keys():
        return
    values, is_legal = batch.values, batch.is_legal
    has_spare_run = (values["byes"] > 1) | (values["legbyes"] > 1) | (values["penalty"] > _FIXED_RUNS["penalty"])
    edges, is_last = overs_of(batch)
    starts = edges[:-1]
    excess = np.add.reduceat(is_legal, starts, dtype=np.int32) - np.array(balls_per_over)[batch.match[starts]]
    rows = np.flatnonzero(is_legal & has_spare_run)
    rows = rows[np.argsort(values["extra_runs"][rows] != 5, kind="stable")]  # a no-ball and four byes is the likeliest
    for row, over in zip(rows.tolist(), (np.searchsorted(starts, rows, "right") - 1).tolist(), strict=True):
        kind = max(("byes", "legbyes", "penalty"), key=lambda kind: values[kind][row])
        place = f"{batch.place(row)}: {values[kind][row]} runs as {kind}"
        if excess[over] > 0 and kind != "penalty":
            excess[over] -= 1
            values[kind][row] -= 1
            values["noballs"][row] = 1
            detail = f"{place} leave the over a ball too long, so one is taken for a no-ball"
            batch.note(batch.match[row], "hidden_noball", detail)
        elif kind == "penalty" or (is_last[over] and values[kind][row] == 5):
            detail = f"{place} count as a legal ball. If it was not one, give both kinds, as in 'noballs, byes'"
            batch.note(batch.match[row], "extras_type", detail)


def _by_type(batch: DeliveryBatch, extra: Indices) -> Columns:
    kinds = batch.cells["extras_type"].map(_kinds_named, np.int8)
    batch.reject(kinds == _UNKNOWN_TYPE, "extras_type", f"is none of {', '.join(EXTRAS)}. Correct it")
    batch.reject((kinds == 0) & (extra > 0), "extras_type", "does not say which extras the row has. Fill it in")
    batch.reject((kinds > 0) & (extra == 0), "extras_type", "is on a row without extras. Correct one or the other")
    is_shared, left, extras = (kinds & (kinds - 1)) != 0, extra, {}
    for kind in sorted(EXTRAS, key=lambda kind: kind not in _FIXED_RUNS):
        share = np.where(is_shared, np.minimum(left, _FIXED_RUNS[kind]), left) if kind in _FIXED_RUNS else left
        extras[kind] = share * (kinds >> EXTRAS.index(kind) & 1)
        left = left - extras[kind]
    return extras


def _kinds_named(text: str) -> int:
    """A bit for each of EXTRAS, as in "noballs, byes"."""
    kinds = 0
    for word in filter(None, re.split("[,;+&/|]", re.sub(r"[\s_-]|^0$", "", text.lower()))):
        named = [bit for bit, kind in enumerate(EXTRAS) if re.fullmatch(_SPELLINGS[kind], word)]
        if not named:
            return _UNKNOWN_TYPE
        kinds |= 1 << named[0]
    return kinds


def _take_extras_from_the_batter(batch: DeliveryBatch) -> None:
    """No run comes off the bat from a wide, a bye or a leg bye. Some tables add the extras to the batter's runs.

    Where a match does so on every such delivery, they are taken off again, no-balls included. Where it does so only
    on some, nothing says which of the batter's other runs are right.
    """
    values, matches = batch.values, len(batch.ids)
    rows = np.flatnonzero(values["extra_runs"])
    match, batter, extra = (values[name][rows] for name in ("match", "batter_runs", "extra_runs"))
    missed_the_bat = (values["wides"][rows] > 0) | (values["byes"][rows] > 0) | (values["legbyes"][rows] > 0)
    credited = missed_the_bat & (batter > 0)
    if not credited.any():
        return
    times = np.bincount(match[credited], minlength=matches)
    exceptions = np.bincount(match[np.where(missed_the_bat, batter != extra, batter < extra)], minlength=matches)
    is_consistent = (times > 0) & (exceptions == 0)
    # Cricsheet's own scorers have done it once in a match, and its JSON is taken at its word too.
    is_tolerated = (times == 1) & (batch.layout.preset == "csv2")
    cause = "is credited to the batter on a wide, a bye or a leg bye, unlike the match's other extras. Correct it"
    batch.reject(rows[credited & ~(is_consistent | is_tolerated)[match]], "batter_runs", cause, "extras_to_batter")
    mended = rows[is_consistent[match]]
    was_doubled = values["total_runs"][mended] == values["batter_runs"][mended] + values["extra_runs"][mended]
    values["batter_runs"][mended] -= values["extra_runs"][mended]
    values["total_runs"][mended] -= values["extra_runs"][mended] * was_doubled
    for number, runs in enumerate(np.bincount(values["match"][mended], values["extra_runs"][mended]).tolist()):
        if runs:
            detail = f"the table adds extras to the batters' runs, so {runs:.0f} have been taken off again"
            batch.note(number, "extras_to_batter", detail)
