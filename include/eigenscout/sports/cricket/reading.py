"""Read Cricsheet files into columns of facts, and have them scored."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from eigenscout.core.matches import Reading, Rejection
from eigenscout.sports.cricket.scorebook import (
    BALL_COLUMNS,
    RARE_COLUMNS,
    Scorebook,
    UnreadableMatchError,
    decode,
    flatten,
    match_id_of,
)
from eigenscout.sports.cricket.scoring import Columns, score


def read_matches(files: Iterable[tuple[str, bytes]]) -> Reading:
    matches, books, rejections = [], [], []
    for name, content in files:
        decoded = None
        try:
            decoded = decode(name, content)
            match, book = flatten(name, decoded)
        except UnreadableMatchError as error:
            day = decoded.info.dates[-1] if decoded else None
            rejections.append(Rejection(name, match_id_of(name), day, error.check, str(error)))
        else:
            matches.append(match)
            books.append(book)
    return Reading(matches, _tabulate(books) if books else {}, rejections)


def _tabulate(books: Sequence[Scorebook]) -> dict[str, pa.Table]:
    tables = score(_matches(books), _players(books), _deliveries(books), _wickets(books))
    return {name: pa.table({key: _arrow(values) for key, values in table.items()}) for name, table in tables.items()}


def _deliveries(books: Sequence[Scorebook]) -> Columns:
    first_ball = _starts([len(book) for book in books])
    innings = [(number, overs) for book in books for number, overs in enumerate(book.overs, start=1)]
    over_sizes = np.fromiter(chain.from_iterable(overs for _, overs in innings), np.int64)
    over_counts = [len(overs) for _, overs in innings]
    owner = _owners(over_counts)
    over_numbers = np.arange(len(owner)) - _starts(over_counts)[owner]
    columns: Columns = {
        "match": _owners([len(book) for book in books]),
        "innings": np.repeat(np.array([number for number, _ in innings], np.int8)[owner], over_sizes),
        "over": np.repeat(over_numbers.clip(max=np.iinfo(np.int16).max).astype(np.int16), over_sizes),
    }
    balls = np.frombuffer(b"".join([book.balls for book in books]), np.int8).reshape(-1, len(BALL_COLUMNS))
    columns |= zip(BALL_COLUMNS, balls.T.copy(), strict=True)
    rare = np.frombuffer(b"".join([book.rare for book in books]), np.int8).reshape(-1, len(RARE_COLUMNS))
    rows = first_ball[_owners([len(book.rare_balls) for book in books])]
    rows += np.fromiter(chain.from_iterable(book.rare_balls for book in books), np.int64)
    for position, name in enumerate(RARE_COLUMNS):
        columns[name] = np.zeros(first_ball[-1], np.int8)
        columns[name][rows] = rare[:, position]
    return columns


def _wickets(books: Sequence[Scorebook]) -> Columns:
    wickets = [wicket for book in books for wicket in book.wickets]
    return {
        "match": _owners([len(book.wickets) for book in books]),
        "ball": np.array([wicket[0] for wicket in wickets], np.int32),
        "player_out": np.array([wicket[1] for wicket in wickets], np.int8),
        "kind": np.array([wicket[2] for wicket in wickets], object),
    }


def _players(books: Sequence[Scorebook]) -> Columns:
    people = np.fromiter((text for book in books for player in book.players for text in player), object).reshape(-1, 3)
    match = _owners([len(book.players) for book in books])
    return {"match": match, "player_id": people[:, 0], "player": people[:, 1], "team": people[:, 2]}


def _matches(books: Sequence[Scorebook]) -> Columns:
    return {
        "match": np.arange(len(books), dtype=np.int32),
        "venue": np.array([book.info.venue for book in books], object),
        "gender": np.array([book.info.gender for book in books], object),
        "balls_per_over": np.array([book.info.balls_per_over for book in books], np.int32),
        "overs": np.array([book.info.overs or 0 for book in books], np.int32),
        "longest_innings": np.array([max(map(len, book.overs), default=0) for book in books], np.int32),
        "longest_over": np.array([max(chain(*book.overs), default=0) for book in books], np.int32),
        "misnumbered_overs": np.array([book.misnumbered_overs for book in books], np.int32),
        "innings": np.array([len(book.totals) for book in books], np.int32),
        "deliveries": np.array([len(book) for book in books], np.int32),
        "target": np.array([book.target for book in books], np.int32),
    }


def _starts(sizes: Sequence[int]) -> NDArray[np.int64]:
    return np.cumsum([0, *sizes])


def _owners(sizes: Sequence[int]) -> NDArray[np.int32]:
    """For rows that come in runs of these sizes, the run that each belongs to."""
    return np.repeat(np.arange(len(sizes), dtype=np.int32), np.array(sizes, np.int64))


def _arrow(values: NDArray[Any]) -> pa.Array:
    return pa.array(values, pa.string() if values.dtype == object else None)
