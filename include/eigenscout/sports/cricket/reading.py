"""Turn Cricsheet files into the four stored tables: matches, cards, deliveries and wickets.

`batter`, `non_striker`, `bowler` and `player_out` are positions among the match's cards.
A card is one listed player's figures in one match.
"""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike, NDArray

from eigenscout.core.matches import Reading, Rejection
from eigenscout.sports.cricket.rules import BOWLER_WICKETS, RETIREMENTS, Scoring
from eigenscout.sports.cricket.scorebook import (
    BALL_COLUMNS,
    RARE_COLUMNS,
    Scorebook,
    UnreadableMatchError,
    decode,
    match_id_of,
    score,
)

Columns = dict[str, NDArray[Any]]


def read_matches(files: Iterable[tuple[str, bytes]]) -> Reading:
    matches, books, rejections = [], [], []
    for name, content in files:
        decoded = None
        try:
            decoded = decode(name, content)
            match, book = score(name, decoded)
        except UnreadableMatchError as error:
            day = decoded.info.dates[-1] if decoded else None
            rejections.append(Rejection(name, match_id_of(name), day, error.check, str(error)))
        else:
            matches.append(match)
            books.append(book)
    return Reading(matches, _tabulate(books) if books else {}, rejections)


def _tabulate(books: Sequence[Scorebook]) -> dict[str, pa.Table]:
    first_ball = _starts([len(book) for book in books])
    deliveries = _deliveries(books, first_ball)
    wickets = _wickets(books)
    wicket_rows = first_ball[wickets["match"]] + wickets["ball"]
    dismissed = np.array([kind not in RETIREMENTS for kind in wickets["kind"]], bool)
    credited = np.array([kind in BOWLER_WICKETS for kind in wickets["kind"]], bool)
    for name, chosen in (("dismissals", dismissed), ("bowler_wickets", credited)):
        deliveries[name] = np.bincount(wicket_rows[chosen], minlength=first_ball[-1]).clip(max=99).astype(np.int8)
    wickets |= {"innings": deliveries["innings"][wicket_rows], "dismissed": dismissed}
    tables = {
        "matches": _matches(books, wickets),
        "cards": _cards(books, deliveries, wickets),
        "deliveries": deliveries,
        "wickets": wickets,
    }
    return {name: pa.table({key: _arrow(values) for key, values in table.items()}) for name, table in tables.items()}


def _deliveries(books: Sequence[Scorebook], first_ball: NDArray[np.int64]) -> Columns:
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


def _cards(books: Sequence[Scorebook], deliveries: Columns, wickets: Columns) -> Columns:
    sizes = [len(book.players) for book in books]
    first_card = _starts(sizes)
    count = first_card[-1]
    offset = first_card[deliveries["match"]]
    batter, non_striker, bowler = (offset + deliveries[name] for name in ("batter", "non_striker", "bowler"))
    player_out = first_card[wickets["match"]] + wickets["player_out"]

    def total(cards: NDArray[Any], amounts: ArrayLike) -> NDArray[np.int32]:
        return np.bincount(cards, amounts, count).astype(np.int32)

    def innings_of(*appearances: tuple[NDArray[Any], NDArray[Any]]) -> NDArray[np.int32]:
        seen = np.zeros((count, max(len(book.totals) for book in books) + 1), bool)
        for cards, innings in appearances:
            seen[cards, innings] = True
        counted: NDArray[np.int32] = seen.sum(axis=1, dtype=np.int32)
        return counted

    scoring, innings = Scoring(deliveries), deliveries["innings"]
    people = np.fromiter((text for book in books for player in book.players for text in player), object).reshape(-1, 3)
    return {
        "match": _owners(sizes),
        "player_id": people[:, 0],
        "player": people[:, 1],
        "team": people[:, 2],
        # A batter can be run out, timed out or retired out without facing a ball.
        "innings": innings_of((batter, innings), (non_striker, innings), (player_out, wickets["innings"])),
        "dismissals": total(player_out, wickets["dismissed"]),
        "runs": total(batter, scoring.batter_runs),
        "balls": total(batter, scoring.faced),
        "fours": total(batter, scoring.four),
        "sixes": total(batter, scoring.six),
        "dots": total(batter, scoring.batter_dot),
        "bowling_innings": innings_of((bowler, innings)),
        "bowling_balls": total(bowler, scoring.bowled),
        "bowling_runs": total(bowler, scoring.conceded),
        "bowling_wickets": total(bowler, scoring.bowler_wickets),
        "bowling_dots": total(bowler, scoring.bowler_dot),
    }


def _matches(books: Sequence[Scorebook], wickets: Columns) -> Columns:
    fallen = np.zeros((len(books), wickets["innings"].max(initial=0) + 1), np.int32)
    np.add.at(fallen, (wickets["match"], wickets["innings"]), wickets["dismissed"].astype(np.int32))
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
        "most_dismissals": fallen.max(axis=1),
        "target": np.array([book.target for book in books], np.int32),
    }


def _starts(sizes: Sequence[int]) -> NDArray[np.int64]:
    return np.cumsum([0, *sizes])


def _owners(sizes: Sequence[int]) -> NDArray[np.int32]:
    """For rows that come in runs of these sizes, the run that each belongs to."""
    return np.repeat(np.arange(len(sizes), dtype=np.int32), np.array(sizes, np.int64))


def _arrow(values: NDArray[Any]) -> pa.Array:
    return pa.array(values, pa.string() if values.dtype == object else None)
