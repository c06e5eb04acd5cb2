"""Compare the runs in each match with its own target and result. The checks judge the gaps, and any gap is noted."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from msgspec.structs import replace

from eigenscout.core.matches import Finding, Match
from eigenscout.sports.cricket.facts import UNKNOWN, Columns, Tables, edges_of

_WIDEST_WINNING_LEAD = 7  # a six off a no-ball, with the scores level
# Rain that stops a chase for good may leave the file's last target out of date, but only by a few overs.
_MOST_OVERS_CUT = 5
_PENALTY_RUNS = 5


class Result(NamedTuple):
    overs: int
    target: int
    target_overs: float
    winner: str
    result: str
    method: str
    margin_runs: int
    margin_wickets: int

    @property
    def is_played_out(self) -> bool:
        return bool(self.winner or self.result == "tie") and self.method.lower() != "awarded"


def compare_with_results(matches: Sequence[Match], tables: Tables) -> tuple[list[Match], dict[str, Columns]]:
    """The matches with their notes, and new columns by table."""
    teams, totals, overs = (tables["innings"][name].to_pylist() for name in ("team", "runs", "overs"))
    off_target, off_result = np.zeros((2, len(totals)), np.int32)
    innings_missing = np.zeros(len(matches), np.int32)
    noted = []
    spans = pairwise(edges_of(tables["innings"], len(matches)).tolist())
    for at, (match, result, (first, end)) in enumerate(zip(matches, _results(tables["matches"]), spans, strict=True)):
        notes = {}
        if result.is_played_out and end - first < 2:
            innings_missing[at] = 2 - (end - first)
        elif result.is_played_out:
            runs, side = totals[first:end], result.winner or teams[first]
            lead = sum(total if team == side else -total for team, total in zip(teams[first:end], runs, strict=True))
            off_target[first], gap = _off_target(result, runs), 0
            if off_target[first]:
                notes["target"] = f"the target is {result.target}, but the first innings adds up to {runs[0]}"
            if not result.method:
                gap = _off_margin(result, lead)
            elif result.target_overs - overs[end - 1] > _MOST_OVERS_CUT:
                gap = _off_revised_target(result, runs, teams[end - 1])
            if gap:
                off_result[end - 1] = gap
                notes["margin"] = f"{_words(result)}, but the deliveries give a lead of {lead}"
            if match.origin:  # a table of deliveries has no row for penalty runs that were awarded between them
                for gaps in (off_target[first:end], off_result[first:end]):
                    gaps[abs(gaps) == _PENALTY_RUNS] = 0
        kept = [note for note in match.notes if note.check not in notes]
        noted.append(replace(match, notes=(*kept, *map(Finding, notes, notes.values()))) if notes else match)
    by_innings = {"runs_off_target": off_target, "runs_off_result": off_result}
    return noted, {"matches": {"innings_missing": innings_missing}, "innings": by_innings}


def _results(matches: pa.Table) -> list[Result]:
    return list(map(Result, *(matches[name].to_pylist() for name in Result._fields)))


def _off_target(result: Result, runs: Sequence[int]) -> int:
    # Rain can revise the target of a shortened chase without the file naming a method.
    is_unrevised = not result.method and result.target_overs == result.overs
    return runs[0] + 1 - result.target if result.target and len(runs) == 2 and is_unrevised else 0


def _off_margin(result: Result, lead: int) -> int:
    if result.margin_runs != UNKNOWN:
        return lead - result.margin_runs
    if result.margin_wickets != UNKNOWN:
        return lead - min(max(lead, 1), _WIDEST_WINNING_LEAD)
    return 0 if result.winner else lead


def _off_revised_target(result: Result, runs: Sequence[int], chasers: str) -> int:
    """Under a rain rule the chase is measured against the revised target, whichever side is ahead of it."""
    if not result.target or len(runs) != 2 or not result.winner:
        return 0
    ahead = runs[1] - (result.target - 1)
    if result.margin_runs != UNKNOWN:
        return (ahead if chasers == result.winner else -ahead) - result.margin_runs
    return min(ahead - 1, 0) if result.margin_wickets != UNKNOWN else 0


def _words(result: Result) -> str:
    if not result.winner:
        return "the match was tied"
    margin = f"{result.margin_wickets} wickets" if result.margin_runs == UNKNOWN else f"{result.margin_runs} runs"
    return f"{result.winner} won by {margin}" + (f" ({result.method})" if result.method else "")
