"""Digests of a match, by which a copy, a correction and another match are told apart."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
from msgspec.structs import replace
from numpy.typing import NDArray

from eigenscout.core.digest import digest
from eigenscout.core.matches import Match
from eigenscout.sports.cricket.corrections import Outline
from eigenscout.sports.cricket.facts import FACTS, Tables, edges_of, numbers_of, run_starts

# Passages of play are long enough to be unique on their day, and several, so that a few wrong balls leave one intact.
_PASSAGE_OVERS, _PASSAGES_AN_INNINGS, _PASSAGE_INNINGS = 10, 2, 2
_FEWEST_DELIVERIES, _FEWEST_SCORING = 36, 8
_SHORT_DIGEST = 10


def with_fingerprints(matches: Sequence[Match], facts: Tables, balls_by_innings: NDArray[Any]) -> list[Match]:
    contents = zip(*(_by_match(facts[name], len(matches)) for name in FACTS), strict=True)
    passages = _passages(facts["deliveries"], len(matches))
    first_innings = pairwise(edges_of(facts["innings"], len(matches)).tolist())
    first_ball, runs = edges_of(facts["deliveries"], len(matches)), facts["deliveries"]["total_runs"].to_numpy()
    teams, first_card = facts["cards"]["team"].to_pylist(), edges_of(facts["cards"], len(matches))
    marked = []
    for at, (match, content, (first, end)) in enumerate(zip(matches, contents, first_innings, strict=True)):
        about = (match.day, match.first_day, match.competition, match.season, match.format, match.international)
        figures = digest(about, content)
        sides = digest(sorted({_letters(team) for team in set(teams[first_card[at] : first_card[at + 1]])}))[:4]
        # A match that was washed out early has too little play to be known without its teams.
        play = passages[at] or [digest(sides, match.gender, runs[first_ball[at] : first_ball[at + 1]].data)]
        marked.append(
            replace(
                match,
                digest=digest(match.id, figures),
                figures_digest=figures,
                play_digests=tuple(one[:_SHORT_DIGEST] for one in play),
                outline=str(Outline(sides, balls_by_innings[first:end].tolist())),
            )
        )
    return marked


def _by_match(table: pa.Table, matches: int) -> Iterator[list[Any]]:
    """Each match's rows, as a slice of every column."""
    columns = [
        memoryview(column.to_numpy()) if pa.types.is_integer(column.type) else column.to_pylist()
        for column in table.drop_columns("match").columns
    ]
    for first, end in pairwise(edges_of(table, matches).tolist()):
        yield [column[first:end] for column in columns] if end > first else []


def _passages(deliveries: pa.Table, matches: int) -> list[list[str]]:
    """Digests of the runs off each ball, which are the same whatever a source calls the players and the teams."""
    columns = numbers_of(deliveries)
    match, innings, passage = columns["match"], columns["innings"], columns["over"] // _PASSAGE_OVERS
    starts = run_starts(match, innings, passage)
    ends = np.append(starts[1:], len(match))[: len(starts)]
    wanted = (innings[starts] <= _PASSAGE_INNINGS) & (passage[starts] < _PASSAGES_AN_INNINGS)
    found: list[list[str]] = [[] for _ in range(matches)]
    for first, end in zip(starts[wanted].tolist(), ends[wanted].tolist(), strict=True):
        runs = columns["total_runs"][first:end].tobytes()
        if len(runs) >= _FEWEST_DELIVERIES and len(runs) - runs.count(0) >= _FEWEST_SCORING:
            found[match[first]].append(digest(runs))
    return found


def _letters(team: str) -> str:
    return "".join(filter(str.isalnum, team.casefold()))
