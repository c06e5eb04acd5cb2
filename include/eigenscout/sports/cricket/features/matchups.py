"""Reduce a year's deliveries, once, to matchups: the balls of one over between one batter and one bowler."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from eigenscout.core.cohort import Cohort
from eigenscout.core.matches import Match
from eigenscout.sports.cricket.competitions import current_name
from eigenscout.sports.cricket.facts import UNKNOWN, run_starts
from eigenscout.sports.cricket.features.arrays import COHORT, ELSEWHERE, Floats, Indices
from eigenscout.sports.cricket.lineups import Lineups
from eigenscout.sports.cricket.rules import BOWLER_WICKETS, OTHER_DISMISSALS, PHASES, Scoring

WICKETS = 10
REQUIRED_RATES = (4, 5.5, 7, 8.5, 10, 12)  # runs an over, which part a chase into bands

# What a matchup counts: the rules of `Scoring`, and then its wickets.
_RULES = ("faced", "bowled", "batter_runs", "conceded", "batter_dot", "bowler_dot", "boundary", "six", "bowler_extras")
_AMOUNTS = (*_RULES, "dismissals", "bowler_wickets")

_COLUMNS = {
    "matches": ("match", "venue", "target"),
    "wickets": ("match", "ball", "player_out", "kind"),
    "deliveries": (
        *("match", "innings", "over", "batter", "non_striker", "bowler"),
        *("batter_runs", "total_runs", "non_boundary", "wides", "noballs", "dismissals"),
    ),
}


@dataclass(frozen=True)
class _Columns:
    def head(self, rows: int) -> Self:
        return replace(self, **{field.name: getattr(self, field.name)[:rows] for field in fields(self)})


@dataclass(frozen=True)
class Cards(_Columns):
    """A row per match and listed player, in match order."""

    row: Indices  # among the lineups' cards
    match: Indices
    venue: Indices
    league: Indices
    side: Indices
    player: Indices
    position: Indices  # the wickets down when the player came in to bat


@dataclass(frozen=True)
class Matchups(_Columns):
    """In the order of the batters' cards. The state of the innings is that before the first ball."""

    batter: Indices  # a card
    bowler: Indices  # a card
    phase: Indices
    over: Indices
    wickets_down: Indices
    chase: Indices  # 0 when setting a target, or else the band of the required rate
    amounts: Indices  # (matchups, _AMOUNTS)

    def count(self, *names: str) -> Floats:
        """(matchups, names)"""
        return self.amounts[:, [_AMOUNTS.index(name) for name in names]].astype(np.float64, order="C")


@dataclass(frozen=True)
class Year:
    """Players, leagues and venues are numbered as they first appear, so later matches only add to the end."""

    ids: Indices  # each player's code in the lineups
    leagues: list[str]
    cards: Cards
    matchups: Matchups

    def head(self, matches: int) -> Self:
        """The year as it stood after so many matches."""
        cards = self.cards.head(int(np.searchsorted(self.cards.match, matches)))
        matchups = self.matchups.head(int(np.searchsorted(self.matchups.batter, len(cards.match))))
        ids, leagues = self.ids[: cards.player.max() + 1], self.leagues[: cards.league.max() + 1]
        return replace(self, ids=ids, leagues=leagues, cards=cards, matchups=matchups)


def read_years(years: Collection[Indices], lineups: Lineups, cohort: Cohort) -> Iterator[Year]:
    """Each year is some positions among the lineups' matches. All are read at once, since a read has a fixed cost."""
    matches = [lineups.matches[at] for year in years for at in year.tolist()]
    tables = {name: lineups.load(matches, name, wanted) for name, wanted in _COLUMNS.items()}
    edges = np.cumsum([0, *map(len, years)]).tolist()
    row_edges = {name: np.searchsorted(table["match"].to_numpy(), edges) for name, table in tables.items()}
    for at, year in enumerate(years):
        rows = {}
        for name, table in tables.items():
            piece = table[row_edges[name][at] : row_edges[name][at + 1]]
            rows[name] = piece.set_column(0, "match", pa.array(piece["match"].to_numpy() - edges[at]))
        yield _reduce(year, rows, lineups, cohort)


def _reduce(positions: Indices, rows: Mapping[str, pa.Table], lineups: Lineups, cohort: Cohort) -> Year:
    matches = [lineups.matches[at] for at in positions.tolist()]
    row, match = lineups.cards_of(positions)
    first_card = np.searchsorted(match, np.arange(len(matches)))
    ball = {name: rows["deliveries"][name].to_numpy() for name in _COLUMNS["deliveries"]}
    ball["non_striker"] = np.where(ball["non_striker"] == UNKNOWN, ball["batter"], ball["non_striker"])
    offset = first_card[ball["match"]]
    ball |= {name: offset + ball[name] for name in ("batter", "non_striker", "bowler")}
    ball |= _innings_state(ball, rows["matches"]["target"].to_numpy(), cohort.format)

    position = np.full(len(match), WICKETS - 1, np.int16)
    for name in ("batter", "non_striker"):
        np.minimum.at(position, ball[name], ball["position"])
    ids, player = _encode(pa.array(lineups.id.codes[row]))
    leagues, league = _leagues(matches, match, lineups.team.at(row))
    # Cricsheet adds the city to a ground's name in some matches only.
    _, venue = _encode(pc.replace_substring_regex(rows["matches"]["venue"].combine_chunks(), ",.*", ""))
    side = np.array([COHORT if cohort.holds(one) else ELSEWHERE for one in matches])
    cards = Cards(row, match, venue[match], league, side[match], player, position)
    return Year(ids.to_numpy(), leagues.to_pylist(), cards, _matchups(ball, rows["wickets"], first_card))


def _innings_state(ball: Mapping[str, Indices], target: Indices, format_: str) -> dict[str, Indices]:
    """The situation before each delivery. With no limit on overs, all situations count as one."""
    opens = run_starts(ball["match"], ball["innings"])
    lengths = np.diff(opens, append=len(ball["match"]))

    def so_far(amounts: Indices) -> Indices:
        before = np.cumsum(amounts, dtype=np.int32) - amounts
        return np.asarray(before - np.repeat(before[opens], lengths))

    state = {"position": so_far(ball["dismissals"]).clip(max=WICKETS - 1).astype(np.int16)}
    if not (phases := PHASES.get(format_)):
        return state | dict.fromkeys(("over", "phase", "wickets_down", "chase"), np.zeros_like(state["position"]))
    over, to_get = ball["over"].clip(max=phases.overs - 1), target[ball["match"]]
    required = (to_get - so_far(ball["total_runs"])) / (phases.overs - over)
    chase = ((ball["innings"] == 2) & (to_get > 0)) * (1 + _band(required, REQUIRED_RATES))
    phase = _band(over, (phases.middle, phases.death))
    return state | {"over": over, "phase": phase, "wickets_down": state["position"], "chase": chase}


def _band(values: Floats | Indices, limits: Sequence[float]) -> Indices:
    """How many of a few limits each value reaches. np.digitize is many times slower."""
    return np.asarray(np.less_equal.outer(limits, values).sum(axis=0, dtype=np.int16))


def _matchups(ball: Mapping[str, Indices], wickets: pa.Table, first_card: Indices) -> Matchups:
    # A wicket is an event of its own, beside its delivery, because the batter who is out may be the non-striker.
    is_dismissal = pc.is_in(wickets["kind"], pa.array(BOWLER_WICKETS | OTHER_DISMISSALS))
    wickets = wickets.filter(pc.and_(is_dismissal, pc.not_equal(wickets["player_out"], UNKNOWN)))
    match, deliveries = wickets["match"].to_numpy(), len(ball["match"])
    wicket_ball = np.searchsorted(ball["match"], match) + wickets["ball"].to_numpy()
    delivery = np.concatenate([np.arange(deliveries), wicket_ball])
    batter = np.concatenate([ball["batter"], first_card[match] + wickets["player_out"].to_numpy()])

    keys = (batter, *(ball[name][delivery] for name in ("over", "wickets_down", "bowler")))
    key = np.ravel_multi_index(keys, [int(part.max(initial=0)) + 1 for part in keys])
    _, first, matchup = np.unique(key, return_index=True, return_inverse=True)
    scoring, is_bowlers = Scoring(ball), pc.is_in(wickets["kind"], pa.array(BOWLER_WICKETS)).to_numpy()
    totals = {rule: np.bincount(matchup[:deliveries], getattr(scoring, rule), len(first)) for rule in _RULES}
    totals["dismissals"] = np.bincount(matchup[deliveries:], minlength=len(first))
    totals["bowler_wickets"] = np.bincount(matchup[deliveries:], is_bowlers, len(first))
    start = delivery[first]
    return Matchups(
        batter=batter[first].astype(np.int32),
        bowler=ball["bowler"][start].astype(np.int32),
        amounts=np.array([totals[name] for name in _AMOUNTS], np.int16).T,
        **{name: ball[name][start] for name in ("phase", "over", "wickets_down", "chase")},
    )


def _leagues(matches: Sequence[Match], match: Indices, teams: pa.Array) -> tuple[pa.Array, Indices]:
    """A card's league is its competition. Tours are too short and uneven, so there it is the opposing country."""
    names, team = _encode(teams)
    first, last = np.full(len(matches), len(names), team.dtype), np.zeros(len(matches), team.dtype)
    np.minimum.at(first, match, team)
    np.maximum.at(last, match, team)
    opposition = np.where(team == first[match], last[match], first[match])
    labels = pa.array([f"v {name}" for name in names.to_pylist()] + [current_name(one.competition) for one in matches])
    international = np.array([one.international for one in matches])
    return _encode(labels.take(np.where(international[match], opposition, len(names) + match)))


def _encode(values: pa.Array) -> tuple[pa.Array, Indices]:
    encoded = values.dictionary_encode("encode")
    return encoded.dictionary, encoded.indices.to_numpy()
