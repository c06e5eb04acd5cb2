"""Reduce a year's deliveries, once, to spells: one player's balls in one over against one kind of opponent."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from eigenscout.core.cohort import Cohort
from eigenscout.core.matches import Match
from eigenscout.sports.cricket.features.catalogue import COUNTS, OPPONENTS
from eigenscout.sports.cricket.rules import Scoring

Indices = NDArray[np.integer[Any]]
Floats = NDArray[np.float64]

OPPONENT_KINDS = 3  # the two in OPPONENTS, then unknown

_SCORED = ("match", "over", "batter", "bowler", "batter_runs", "non_boundary", "wides")
DELIVERY_COLUMNS = {
    "batting": (*_SCORED, "innings", "dismissals"),
    "bowling": (*_SCORED, "noballs", "bowler_wickets"),
}
_LISTED = ("match", "player_id", "player", "team")
CARD_COLUMNS = {"batting": (*_LISTED, "innings", "dismissals"), "bowling": (*_LISTED, "bowling_innings")}


@dataclass(frozen=True)
class Cards:
    """A row per listed player and match, in match order."""

    match: Indices  # a position among the year's matches
    side: Indices  # 0 in the cohort, 1 in another league
    player: Indices  # a position in OverTotals.ids
    league: Indices  # a position in OverTotals.leagues
    took_part: NDArray[np.bool_]
    wickets_down: Indices  # when the batter first took strike
    names: pa.Table  # player and team


@dataclass(frozen=True)
class OverTotals:
    """In card order, so the year up to any day is a prefix of every column."""

    ids: NDArray[np.str_]
    leagues: NDArray[np.str_]
    cards: Cards
    card: Indices
    over: Indices
    opponent: Indices
    counts: NDArray[np.int16]  # (balls then COUNTS, spells)


def total(groups: Indices, size: int, amounts: NDArray[Any]) -> Floats:
    """Sum each row of `amounts` by group: (rows, size)."""
    return np.array([np.bincount(groups, row, size) for row in amounts], np.float64)


def reduce_to_spells(
    kind: str,
    matches: Sequence[Match],
    cards: pa.Table,
    deliveries: pa.Table,
    *,
    cohort: Cohort,
    overs: int,
    styles: Mapping[str, str],
) -> OverTotals:
    """`styles` gives each known opponent's kind. Overs past `overs` count as the last one."""
    column = {name: deliveries[name].to_numpy() for name in DELIVERY_COLUMNS[kind]}
    start = cards["match"][0].as_py()
    match = cards["match"].to_numpy() - start
    first_card = np.searchsorted(match, np.arange(len(matches) + 1))
    offset = first_card[column["match"] - start]
    own, other = ("batter", "bowler") if kind == "batting" else ("bowler", "batter")
    card = offset + column[own]

    ids, player = _encode(cards["player_id"])
    codes = {name: code for code, name in enumerate(OPPONENTS[kind])}
    style = np.array([codes.get(styles.get(one, ""), OPPONENT_KINDS - 1) for one in ids])
    key = (card * overs + column["over"].clip(max=overs - 1)) * OPPONENT_KINDS + style[player][offset + column[other]]

    took_part = cards["innings" if kind == "batting" else "bowling_innings"].to_numpy() > 0
    # A card's last spell. One who was run out without facing gets an empty spell.
    last_key = np.arange(len(match)) * overs * OPPONENT_KINDS
    np.maximum.at(last_key, card, key)
    keys, inverse = np.unique(np.concatenate([key, last_key[took_part]]), return_inverse=True)
    amounts = _amounts(kind, Scoring(column))
    counts = np.zeros((1 + len(COUNTS[kind]), len(keys)), np.int16)
    for row, name in enumerate(("balls", *COUNTS[kind])):
        if name in amounts:
            counts[row] = np.bincount(inverse[: len(key)], amounts[name], len(keys))
        else:  # the batter who is out may be the non-striker, so dismissals come from the cards
            counts[row, inverse[len(key) :]] = cards["dismissals"].to_numpy()[took_part]

    leagues, league = _leagues(matches, match, first_card, cards["team"])
    wickets_down = _wickets_down(column, card, len(match)) if kind == "batting" else np.zeros(len(match), np.int8)
    side = np.array([not cohort.holds(one) for one in matches], np.intp)[match]
    listed = Cards(match, side, player, league, took_part, wickets_down, cards.select(["player", "team"]))
    spell_card, over, opponent = np.unravel_index(keys, (len(match), overs, OPPONENT_KINDS))
    return OverTotals(
        np.array(ids),
        leagues,
        listed,
        spell_card.astype(np.int32),
        over.astype(np.int8),
        opponent.astype(np.int8),
        counts,
    )


def _amounts(kind: str, scoring: Scoring) -> dict[str, NDArray[Any]]:
    hits = {"boundaries": scoring.four | scoring.six, "sixes": scoring.six}
    if kind == "batting":
        return hits | {"balls": scoring.faced, "runs": scoring.batter_runs, "dots": scoring.batter_dot}
    return hits | {
        "balls": scoring.bowled,
        "runs": scoring.conceded,
        "dots": scoring.bowler_dot,
        "outs": scoring.bowler_wickets,
        "extras": scoring.bowler_extras,
    }


def _wickets_down(column: Mapping[str, Indices], card: Indices, cards: int) -> Indices:
    innings = column["match"].astype(np.int64) * 128 + column["innings"]
    before = np.cumsum(column["dismissals"]) - column["dismissals"]
    opens = np.diff(innings, prepend=-1) != 0
    fallen = before - np.maximum.accumulate(before * opens)
    down = np.full(cards, 9)
    np.minimum.at(down, card, fallen)
    return down.astype(np.int8)


def _leagues(
    matches: Sequence[Match], match: Indices, first_card: Indices, teams: pa.ChunkedArray
) -> tuple[NDArray[np.str_], Indices]:
    """A card's league is its competition. Tours are too short and uneven, so there it is the opposing country."""
    team_names, team = _encode(teams)
    opposition = team[first_card[match]] + team[first_card[match + 1] - 1] - team
    labels = np.array([f"v {name}" for name in team_names] + [one.competition for one in matches])
    international = np.array([one.international for one in matches])
    used, label = np.unique(np.where(international[match], opposition, len(team_names) + match), return_inverse=True)
    leagues, league = np.unique(labels[used], return_inverse=True)
    return leagues, league[label]


def _encode(texts: pa.ChunkedArray) -> tuple[list[str], Indices]:
    encoded = texts.cast(pa.string()).combine_chunks().dictionary_encode()
    return encoded.dictionary.to_pylist(), encoded.indices.to_numpy()
