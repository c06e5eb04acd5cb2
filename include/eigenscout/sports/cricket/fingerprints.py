"""Digests of a match, by which a copy, a correction and another match are told apart."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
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
_NOT_A_LETTER = re.compile(r"[\W_]")


def with_fingerprints(matches: Sequence[Match], facts: Tables, balls_by_innings: NDArray[Any]) -> list[Match]:
    contents = zip(*(_by_match(facts[name], len(matches)) for name in FACTS), strict=True)
    passages = _passages(facts["deliveries"], len(matches))
    first_innings = pairwise(edges_of(facts["innings"], len(matches)).tolist())
    first_ball, runs = edges_of(facts["deliveries"], len(matches)), facts["deliveries"]["total_runs"].to_numpy()
    sides = _sides(facts["cards"], len(matches))
    marked = []
    for at, (match, content, (first, end)) in enumerate(zip(matches, contents, first_innings, strict=True)):
        about = (match.day, match.first_day, match.competition, match.season, match.format, match.international)
        figures = digest(about, content)
        # A match that was washed out early has too little play to be known without its teams.
        play = passages[at] or [digest(sides[at], match.gender, runs[first_ball[at] : first_ball[at + 1]].data)]
        marked.append(
            replace(
                match,
                digest=digest(match.id, figures),
                figures_digest=figures,
                play_digests=tuple(one[:_SHORT_DIGEST] for one in play),
                outline=str(Outline(sides[at], balls_by_innings[first:end].tolist())),
            )
        )
    return marked


def _by_match(table: pa.Table, matches: int) -> list[tuple[bytes, ...]]:
    """Each match's rows, as a slice of the bytes of every column. A match without rows has no slices."""
    edges = edges_of(table, matches)
    with_rows = np.flatnonzero(np.diff(edges))
    edges = np.append(edges[with_rows], len(table))
    columns: list[tuple[bytes, NDArray[Any]]] = []  # bytes slice faster than views do; with where each match's begin
    for column in table.drop_columns("match").columns if len(table) else ():
        if pa.types.is_string(column.type):
            text = pa.concat_arrays(column.chunks)  # which starts at the beginning of its buffers
            offsets = np.frombuffer(text.buffers()[1], np.int32, len(text) + 1)
            columns.append((bytes(text.buffers()[2] or b""), offsets[edges]))
            numbers = np.diff(offsets)
        else:
            numbers = column.to_numpy()
        columns.append((numbers.tobytes(), edges * numbers.itemsize))
    slices = ([values[first:end] for first, end in pairwise(bounds.tolist())] for values, bounds in columns)
    found = dict(zip(with_rows.tolist(), zip(*slices, strict=True), strict=True))
    return [found.get(at, ()) for at in range(matches)]


def _passages(deliveries: pa.Table, matches: int) -> list[list[str]]:
    """Digests of the runs off each ball, which are the same whatever a source calls the players and the teams."""
    columns = numbers_of(deliveries)
    match, innings, passage = columns["match"], columns["innings"], columns["over"] // _PASSAGE_OVERS
    starts = run_starts(match, innings, passage)
    ends = np.append(starts[1:], len(match))[: len(starts)]
    wanted = (innings[starts] <= _PASSAGE_INNINGS) & (passage[starts] < _PASSAGES_AN_INNINGS)
    found: list[list[str]] = [[] for _ in range(matches)]
    every_run, spans = columns["total_runs"].tobytes(), np.column_stack([match[starts], starts, ends])
    for at, first, end in spans[wanted].tolist():
        runs = every_run[first:end]
        if len(runs) >= _FEWEST_DELIVERIES and len(runs) - runs.count(0) >= _FEWEST_SCORING:
            found[at].append(digest(runs))
    return found


def _sides(cards: pa.Table, matches: int) -> list[str]:
    """A digest of each match's teams, however their names are punctuated."""
    teams: list[set[str]] = [set() for _ in range(matches)]
    pairs = cards.take(
        run_starts(cards["match"].to_numpy(), pc.index_in(cards["team"], cards["team"].unique()).to_numpy())
    )
    for match, team in zip(pairs["match"].to_pylist(), pairs["team"].to_pylist(), strict=True):
        teams[match].add(_NOT_A_LETTER.sub("", team.casefold()))
    return [digest(sorted(names))[:4] for names in teams]
