"""Reduce a year's deliveries, once, to spells: the balls of one over between one batter and one bowler."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from eigenscout.core.cohort import Cohort
from eigenscout.core.matches import Match, RowLoader
from eigenscout.sports.cricket.competitions import current_name
from eigenscout.sports.cricket.facts import UNKNOWN
from eigenscout.sports.cricket.features.arrays import COHORT, ELSEWHERE, OPPONENT_KINDS, Flags, Groups, Indices
from eigenscout.sports.cricket.features.discipline import Discipline
from eigenscout.sports.cricket.rules import PHASES, Scoring

WICKETS = 10
REQUIRED_RATES = (4, 5.5, 7, 8.5, 10, 12)  # runs an over, which part a chase into bands

_COLUMNS = {
    "matches": ("match", "venue", "target"),
    "cards": ("match", "player_id", "player", "team"),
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

    match: Indices
    venue: Indices
    league: Indices
    side: Indices
    player: Indices
    took_part: Flags
    position: Indices  # the wickets down when the player came in to bat
    names: pa.Table  # player and team


@dataclass(frozen=True)
class Spells(_Columns):
    """In card order. The state of the innings is that before the first ball."""

    card: Indices
    opponent: Indices  # a player
    cell: Indices
    over: Indices
    wickets_down: Indices
    chase: Indices  # 0 when setting a target, or else the band of the required rate
    balls: Indices
    counts: Indices  # (spells, counts)


@dataclass(frozen=True)
class Year:
    """Players, leagues and venues are numbered as they first appear, so later matches only add to the end."""

    ids: list[str]
    leagues: list[str]
    cards: Cards
    spells: Spells

    def head(self, matches: int) -> Self:
        """The year as it stood after so many matches."""
        cards = self.cards.head(int(np.searchsorted(self.cards.match, matches)))
        spells = self.spells.head(int(np.searchsorted(self.spells.card, len(cards.match))))
        ids, leagues = self.ids[: cards.player.max() + 1], self.leagues[: cards.league.max() + 1]
        return replace(self, ids=ids, leagues=leagues, cards=cards, spells=spells)


def read_years(
    years: Sequence[Sequence[Match]], load: RowLoader, discipline: Discipline, cohort: Cohort, styles: Mapping[str, str]
) -> Iterator[Year]:
    """All in one read, since each read has a fixed cost. `styles` gives each known opponent's style."""
    matches = [match for year in years for match in year]
    columns = _COLUMNS | {"cards": (*_COLUMNS["cards"], discipline.innings)}
    tables = {name: load(matches, name, wanted) for name, wanted in columns.items()}
    edges = np.cumsum([0, *map(len, years)])
    row_edges = {name: np.searchsorted(table["match"].to_numpy(), edges) for name, table in tables.items()}
    for at, year in enumerate(years):
        rows = {}
        for name, table in tables.items():
            piece = table[row_edges[name][at] : row_edges[name][at + 1]]
            rows[name] = piece.set_column(0, "match", pa.array(piece["match"].to_numpy() - edges[at]))
        yield _reduce(year, rows, discipline, cohort, styles)


def _reduce(
    matches: Sequence[Match],
    rows: Mapping[str, pa.Table],
    discipline: Discipline,
    cohort: Cohort,
    styles: Mapping[str, str],
) -> Year:
    listed, facts, wickets = rows["cards"], rows["matches"], rows["wickets"]
    ball = {name: rows["deliveries"][name].to_numpy() for name in _COLUMNS["deliveries"]}
    match = listed["match"].to_numpy()
    first_card = np.searchsorted(match, np.arange(len(matches) + 1))
    ball["non_striker"] = np.where(ball["non_striker"] == UNKNOWN, ball["batter"], ball["non_striker"])
    for name in ("batter", "non_striker", "bowler"):
        ball[name] = first_card[ball["match"]] + ball[name]
    ball |= _innings_state(ball, facts["target"].to_numpy(), cohort.format)

    position = np.full(len(match), WICKETS - 1)
    for name in ("batter", "non_striker"):
        np.minimum.at(position, ball[name], ball["position"])
    ids, player = _encode(listed["player_id"])
    leagues, league = _leagues(matches, match, listed["team"])
    # Cricsheet adds the city to a ground's name in some matches only.
    _, venue = _encode(pc.replace_substring_regex(facts["venue"], ",.*", ""))
    side = np.array([COHORT if cohort.holds(one) else ELSEWHERE for one in matches])
    took_part = listed[discipline.innings].to_numpy() > 0
    cards = Cards(
        match, venue[match], league, side[match], player, took_part, position, listed.select(["player", "team"])
    )

    kinds = {name: kind for kind, name in enumerate(discipline.opponent_styles)}
    kind = np.array([kinds.get(styles.get(one, ""), OPPONENT_KINDS - 1) for one in ids])
    counted = pc.is_in(wickets["kind"], pa.array(discipline.wicket_kinds))
    wickets = wickets.filter(pc.and_(counted, pc.not_equal(wickets["player_out"], UNKNOWN)))
    wicket_match = wickets["match"].to_numpy()
    wicket_ball = np.searchsorted(ball["match"], wicket_match) + wickets["ball"].to_numpy()
    player_out = first_card[wicket_match] + wickets["player_out"].to_numpy()
    return Year(ids, leagues, cards, _spells(discipline, ball, wicket_ball, player_out, player, kind))


def _innings_state(ball: Mapping[str, Indices], target: Indices, format_: str) -> dict[str, Indices]:
    """The situation before each delivery. With no limit on overs, all situations count as one."""
    opens = (np.diff(ball["match"], prepend=-1) != 0) | (np.diff(ball["innings"], prepend=0) != 0)

    def so_far(amounts: Indices) -> Indices:
        before = np.cumsum(amounts) - amounts
        return np.asarray(before - np.maximum.accumulate(before * opens))

    state = {"position": so_far(ball["dismissals"]).clip(max=WICKETS - 1)}
    if not (phases := PHASES.get(format_)):
        return state | dict.fromkeys(("over", "phase", "wickets_down", "chase"), np.zeros(len(opens), np.int8))
    over, to_get = ball["over"].clip(max=phases.overs - 1), target[ball["match"]]
    required = (to_get - so_far(ball["total_runs"])) / (phases.overs - over)
    chase = np.where((ball["innings"] == 2) & (to_get > 0), 1 + np.digitize(required, REQUIRED_RATES), 0)
    phase = np.digitize(over, [phases.middle, phases.death])
    return state | {"over": over, "phase": phase, "wickets_down": state["position"], "chase": chase}


def _spells(
    discipline: Discipline,
    ball: Mapping[str, Indices],
    wicket_ball: Indices,
    player_out: Indices,
    player: Indices,
    opponent_kind: Indices,
) -> Spells:
    # A wicket is an event of its own, beside its delivery, because the batter who is out may be the non-striker.
    deliveries = len(ball["over"])
    delivery = np.concatenate([np.arange(deliveries), wicket_ball])
    involved = {"batter": np.concatenate([ball["batter"], player_out]), "bowler": ball["bowler"][delivery]}
    card, opponent = involved[discipline.player], player[involved[discipline.opponent]]
    scoring = Scoring(ball)
    amounts = np.zeros((len(delivery), 1 + len(discipline.counts)), np.int8)
    for column, rule in enumerate((discipline.balls, *discipline.rules.values())):
        amounts[:deliveries, column] = (scoring.four | scoring.six) if rule == "boundary" else getattr(scoring, rule)
    amounts[deliveries:, -1] = 1

    keys = (card, opponent, ball["over"][delivery], ball["wickets_down"][delivery])
    key = np.ravel_multi_index(keys, [int(part.max(initial=0)) + 1 for part in keys])
    _, first, spell = np.unique(key, return_index=True, return_inverse=True)
    totals, start = Groups(spell).sum(amounts).astype(np.int16), delivery[first]
    return Spells(
        card=card[first].astype(np.int32),
        opponent=opponent[first],
        cell=(ball["phase"][start] * OPPONENT_KINDS + opponent_kind[opponent[first]]).astype(np.int16),
        over=ball["over"][start].astype(np.int16),
        wickets_down=ball["wickets_down"][start].astype(np.int16),
        chase=ball["chase"][start].astype(np.int16),
        balls=totals[:, 0],
        counts=totals[:, 1:],
    )


def _leagues(matches: Sequence[Match], match: Indices, teams: pa.ChunkedArray) -> tuple[list[str], Indices]:
    """A card's league is its competition. Tours are too short and uneven, so there it is the opposing country."""
    team_names, team = _encode(teams)
    first, last = np.full(len(matches), len(team_names)), np.zeros(len(matches), np.intp)
    np.minimum.at(first, match, team)
    np.maximum.at(last, match, team)
    opposition = np.where(team == first[match], last[match], first[match])
    labels = pa.array([f"v {name}" for name in team_names] + [current_name(one.competition) for one in matches])
    international = np.array([one.international for one in matches])
    return _encode(pa.chunked_array([labels.take(np.where(international[match], opposition, len(team_names) + match))]))


def _encode(texts: pa.ChunkedArray) -> tuple[list[Any], Indices]:
    encoded = texts.cast(pa.string()).fill_null("").combine_chunks().dictionary_encode()
    return encoded.dictionary.to_pylist(), encoded.indices.to_numpy()
