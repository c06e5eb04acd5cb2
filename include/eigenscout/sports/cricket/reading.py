"""Read Cricsheet's JSON files into the facts of play, and have them scored."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import msgspec
import numpy as np

from eigenscout.core.matches import Match, Reading, Rejection
from eigenscout.sports.cricket.cricsheet import Innings, Margin, MatchFile, Outcome, Target, Toss
from eigenscout.sports.cricket.facts import UNKNOWN, Columns, Tables, fact_table, owners, places, with_super_overs_apart
from eigenscout.sports.cricket.headers import UnreadableMatchError, header, match_id_of
from eigenscout.sports.cricket.rules import format_of
from eigenscout.sports.cricket.scorebook import BALL_COLUMNS, RARE_COLUMNS, WICKET_COLUMNS, Scorebook, decode, flatten
from eigenscout.sports.cricket.scoring import score


def read_matches(files: Iterable[tuple[str, bytes]]) -> Reading:
    matches, books, rejections = [], [], []
    for name, content in files:
        decoded = None
        try:
            decoded = decode(content)
            match, book = _header(name, decoded), flatten(decoded)
        except UnreadableMatchError as error:
            day = decoded.info.dates[-1] if decoded else None
            rejections.append(Rejection(name, match_id_of(name), day, error.check, str(error)))
        else:
            matches.append(match)
            books.append(book)
    return replace(score(matches, _facts(books)), rejections=rejections) if books else Reading([], {}, rejections)


def _header(file: str, decoded: MatchFile) -> Match:
    info = decoded.info
    match = header(
        match_id_of(file),
        file,
        info.dates,
        competition=info.event.name.strip() if info.event and info.event.name else "",
        season=str(info.season),  # one season comes as both 2012 and "2012"
        match_format=format_of(info.match_type, info.balls_per_over),
        gender=info.gender,
    )
    international = info.team_type == "international"
    return msgspec.structs.replace(match, revision=decoded.meta.revision, international=international)


def _facts(books: Sequence[Scorebook]) -> Tables:
    columns = {
        "matches": _columns([[_match(book)] for book in books], _MATCH_COLUMNS),
        "innings": _columns([map(_innings, book.innings) for book in books], _INNINGS_COLUMNS),
        "cards": _columns([book.players for book in books], ("player_id", "player", "team")),
        "wickets": _columns([book.wickets for book in books], WICKET_COLUMNS),
    }
    columns["innings"]["innings"] = places([len(book.innings) for book in books]) + 1
    columns["deliveries"] = _deliveries(books, columns["innings"]["innings"])
    main_innings = np.array([sum(not innings.super_over for innings in book.innings) for book in books])
    return with_super_overs_apart({name: fact_table(name, table) for name, table in columns.items()}, main_innings)


def _columns(rows_by_match: Sequence[Iterable[tuple[Any, ...]]], names: Sequence[str]) -> dict[str, Any]:
    rows = list(map(list, rows_by_match))
    columns = dict(zip(names, zip(*chain.from_iterable(rows), strict=True), strict=False))
    return {"match": owners(list(map(len, rows))), **columns}


_MATCH_COLUMNS = (
    *("venue", "gender", "balls_per_over", "overs", "target", "target_overs", "toss_winner", "toss_decision"),
    *("winner", "result", "method", "margin_runs", "margin_wickets"),
)
_INNINGS_COLUMNS = ("team", "penalty_runs", "declared", "powerplay")


def _match(book: Scorebook) -> tuple[Any, ...]:
    info, outcome, toss = book.info, book.info.outcome or Outcome(), book.info.toss or Toss()
    targets = [innings.target for innings in book.innings if innings.target and not innings.super_over]
    target, margin = targets[-1] if targets else Target(), outcome.by or Margin()
    return (
        *(info.venue, info.gender, info.balls_per_over, info.overs or 0, target.runs or 0, target.overs or 0.0),
        *(toss.winner, toss.decision, (outcome.winner or "").strip(), outcome.result or "", outcome.method or ""),
        *(UNKNOWN if by is None else by for by in (margin.runs, margin.wickets)),
    )


def _innings(innings: Innings) -> tuple[Any, ...]:
    penalty_runs = innings.penalty_runs.pre + innings.penalty_runs.post if innings.penalty_runs else 0
    return innings.team.strip(), penalty_runs, innings.declared, innings.powerplays[0].to if innings.powerplays else 0.0


def _deliveries(books: Sequence[Scorebook], innings_numbers: Any) -> Columns:
    sizes = np.array([len(book) for book in books])
    overs = [numbers for book in books for numbers in book.overs]
    over_sizes = np.fromiter(chain.from_iterable(book.over_sizes for book in books), np.int64)
    columns: Columns = {
        "match": owners(sizes),
        "innings": np.repeat(np.repeat(innings_numbers.astype(np.int8), list(map(len, overs))), over_sizes),
        "over": np.repeat(np.fromiter(chain.from_iterable(overs), np.int16), over_sizes),
    }
    balls = np.frombuffer(b"".join([book.balls for book in books]), np.int8).reshape(-1, len(BALL_COLUMNS))
    columns |= zip(BALL_COLUMNS, balls.T.copy(), strict=True)
    rare = np.frombuffer(b"".join([book.rare for book in books]), np.int8).reshape(-1, len(RARE_COLUMNS))
    rows = np.repeat(np.cumsum(sizes) - sizes, [len(book.rare_balls) for book in books])
    rows += np.fromiter(chain.from_iterable(book.rare_balls for book in books), np.int64)
    for position, name in enumerate(RARE_COLUMNS):
        columns[name] = np.zeros(sizes.sum(), np.int8)
        columns[name][rows] = rare[:, position]
    return columns
