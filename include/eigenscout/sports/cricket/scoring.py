"""Score matches from the facts of their play, whatever file those came from."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec.structs import replace
from numpy.typing import NDArray

from eigenscout.core.matches import Match, Reading
from eigenscout.sports.cricket.facts import UNKNOWN, Columns, Tables, edges_of, numbers_of, run_starts, stored_facts
from eigenscout.sports.cricket.fingerprints import with_fingerprints
from eigenscout.sports.cricket.headers import canonical_id
from eigenscout.sports.cricket.results import compare_with_results
from eigenscout.sports.cricket.rules import BOWLER_WICKETS, RETIREMENTS, Scoring


def score(matches: Sequence[Match], facts: Tables) -> Reading:
    """Add every derived table and column to the facts, and to each match its digests and notes."""
    first_ball, first_card, first_innings = (
        edges_of(facts[name], len(matches)) for name in ("deliveries", "cards", "innings")
    )
    deliveries, wickets = numbers_of(facts["deliveries"]), numbers_of(facts["wickets"])
    wicket_rows = first_ball[wickets["match"]] + wickets["ball"]
    wickets["dismissed"] = ~_is_in(facts["wickets"]["kind"], RETIREMENTS)
    credited = _is_in(facts["wickets"]["kind"], BOWLER_WICKETS)
    for name, chosen in (("dismissals", wickets["dismissed"]), ("bowler_wickets", credited)):
        deliveries[name] = np.zeros(first_ball[-1], np.int8)
        np.add.at(deliveries[name], wicket_rows[chosen], np.int8(1))

    scoring = Scoring(deliveries)
    over_starts = run_starts(deliveries["match"], deliveries["innings"], deliveries["over"])
    wicket_overs = over_starts[np.searchsorted(over_starts, wicket_rows, "right") - 1]
    wickets |= {"over": deliveries["over"][wicket_rows], "delivery": (wicket_rows - wicket_overs + 1).astype(np.int32)}
    overs = _overs(numbers_of(facts["matches"]), deliveries, scoring, over_starts)
    innings = _innings(numbers_of(facts["innings"]), first_innings, overs)
    derived = {
        "matches": _matches(first_ball, first_innings, innings, overs),
        "innings": innings,
        "cards": _cards(first_card, deliveries, scoring, wickets),
        "deliveries": deliveries,
        "wickets": wickets,
    }
    tables = facts | {name: _extended(facts[name], columns) for name, columns in derived.items()}
    tables["overs"] = pa.table(overs)
    noted, gaps = compare_with_results(matches, tables)
    tables |= {name: _extended(tables[name], columns) for name, columns in gaps.items()}
    return Reading(with_fingerprints(noted, facts, innings["balls"]), tables, ())


def score_again(stored: Reading) -> Reading:
    """Score stored matches by today's rules, from their facts alone."""
    matches = [replace(match, id=canonical_id(match.id)) for match in stored.matches]
    return score(matches, stored_facts(stored.tables))


def _overs(matches: Columns, deliveries: Columns, scoring: Scoring, starts: NDArray[np.intp]) -> Columns:
    match, innings, over = (deliveries[name][starts] for name in ("match", "innings", "over"))
    balls, runs, dismissals = (
        np.add.reduceat(amounts, starts, dtype=np.int32)
        for amounts in (scoring.bowled, deliveries["total_runs"], deliveries["dismissals"])
    )
    is_first = np.zeros(len(starts), bool)
    is_first[run_starts(match, innings)] = True
    excess_balls, allotted = balls - matches["balls_per_over"][match], matches["overs"][match]
    may_be_unfinished = np.roll(is_first, -1)
    return {
        "match": match,
        "innings": innings,
        "over": over,
        "deliveries": np.diff(starts, append=len(deliveries["match"])).astype(np.int32),
        "balls": balls,
        "runs": runs,
        "dismissals": dismissals,
        "excess_balls": np.where(may_be_unfinished, excess_balls.clip(min=0), excess_balls),
        "overs_skipped": over.astype(np.int32) - np.where(is_first, 0, np.roll(over, 1) + np.int32(1)),
        "excess_overs": np.where(allotted > 0, over + np.int32(1) - allotted, 0).clip(min=0),
    }


def _innings(innings: Columns, first_innings: NDArray[np.intp], overs: Columns) -> Columns:
    owner, count = first_innings[overs["match"]] + overs["innings"] - 1, first_innings[-1]
    return innings | {
        "overs": _sums(owner, 1, count),
        "balls": _sums(owner, overs["balls"], count),
        "runs": _sums(owner, overs["runs"], count) + innings["penalty_runs"],
        "dismissals": _sums(owner, overs["dismissals"], count),
        "miscounted_overs": _sums(owner, overs["excess_balls"] != 0, count),
    }


def _matches(
    first_ball: NDArray[np.intp], first_innings: NDArray[np.intp], innings: Columns, overs: Columns
) -> Columns:
    count = len(first_ball) - 1

    def most(rows: Columns, column: str) -> NDArray[np.int32]:
        highest = np.zeros(count, np.int32)
        np.maximum.at(highest, rows["match"], rows[column])
        return highest

    return {
        "innings": np.diff(first_innings).astype(np.int32),
        "deliveries": np.diff(first_ball).astype(np.int32),
        "longest_innings": most(innings, "overs"),
        "longest_over": most(overs, "deliveries"),
        "most_dismissals": most(innings, "dismissals"),
        "misnumbered_overs": _sums(overs["match"], overs["overs_skipped"] != 0, count),
    }


def _cards(first_card: NDArray[np.intp], deliveries: Columns, scoring: Scoring, wickets: Columns) -> Columns:
    count, innings = first_card[-1], deliveries["innings"]

    def cards_of(rows: Columns, role: str, offset: NDArray[np.intp]) -> NDArray[np.intp]:
        """A player whom the source does not name gets a spare card, after the rest."""
        cards: NDArray[np.intp] = offset + rows[role]
        cards[rows[role] == UNKNOWN] = count
        return cards

    def total(cards: NDArray[np.intp], amounts: NDArray[Any]) -> NDArray[np.int32]:
        return _sums(cards, amounts, count + 1)[:count]

    def innings_of(*appearances: tuple[NDArray[np.intp], NDArray[Any]]) -> NDArray[np.int32]:
        seen = np.zeros((count + 1, int(innings.max(initial=0)) + 1), bool)
        for cards, numbers in appearances:
            seen.ravel()[cards * seen.shape[1] + numbers] = True  # twice as quick as a pair of indexes
        counted: NDArray[np.int32] = seen[:count].sum(axis=1, dtype=np.int32)
        return counted

    offset = first_card[deliveries["match"]]
    batter, non_striker, bowler = (cards_of(deliveries, role, offset) for role in ("batter", "non_striker", "bowler"))
    player_out = cards_of(wickets, "player_out", first_card[wickets["match"]])
    return {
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


def _sums(owners: NDArray[Any], amounts: NDArray[Any] | int, count: int) -> NDArray[np.int32]:
    sums = np.zeros(count, np.int32)
    np.add.at(sums, owners, np.asarray(amounts, np.int32))  # quick only where the types agree
    return sums


def _is_in(kinds: pa.ChunkedArray, chosen: frozenset[str]) -> NDArray[np.bool_]:
    flags: NDArray[np.bool_] = pc.is_in(kinds, pa.array(sorted(chosen))).to_numpy()
    return flags


def _extended(table: pa.Table, columns: Mapping[str, NDArray[Any]]) -> pa.Table:
    known = dict(zip(table.column_names, table.columns, strict=True))
    return pa.table(known | {name: values for name, values in columns.items() if name not in known})
