"""The wickets in a table's rows, and who was out where it does not say."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from eigenscout.sports.cricket.balltable.batch import DeliveryBatch
from eigenscout.sports.cricket.balltable.cards import Lineup
from eigenscout.sports.cricket.balltable.cells import Coded, Indices
from eigenscout.sports.cricket.facts import UNKNOWN
from eigenscout.sports.cricket.rules import BOWLER_WICKETS, WICKET_KINDS

_KINDS = {kind.replace(" ", ""): kind for kind in WICKET_KINDS} | {
    **dict.fromkeys(("legbeforewicket", "legbefore"), "lbw"),
    **dict.fromkeys(("c", "ct", "caughtbehind"), "caught"),
    **dict.fromkeys(("candb", "caughtbowled"), "caught and bowled"),
    **dict.fromkeys(("notout", "0", "false"), ""),
    "b": "bowled",
    "st": "stumped",
    "retirednotouthurt": "retired hurt",
}
_EITHER_BATTER = ("run out", "obstructing the field", "handled the ball")
_SUBSTITUTE = re.compile(r"\(sub\)|^sub\b", re.IGNORECASE)


class _WrittenWicket(NamedTuple):
    row: int
    kind: str
    player_out: str
    fielder: str


def read_wickets(batch: DeliveryBatch, lineups: Sequence[Lineup]) -> dict[str, Any]:
    """The columns of the table `wickets`."""
    found = [_written(batch, prefix) for prefix in ("", "other_") if f"{prefix}wicket_kind" in batch.cells]
    wickets = sorted((wicket for some in found for wicket in some), key=lambda wicket: wicket.row)
    rows = np.array([wicket.row for wicket in wickets], np.intp)
    match, side, batter = (batch.values[name][rows].tolist() for name in ("match", "side", "batter"))
    kinds, players_out, fielders = [wicket.kind for wicket in wickets], [], []
    for at, (_, kind, name, fielder) in enumerate(wickets):
        lineup = lineups[match[at]]
        unnamed = UNKNOWN if kind in _EITHER_BATTER else batter[at]
        players_out.append(lineup.position(side[at], name) if name else unnamed)
        # A keeper who neither bats nor bowls is known only by a stumping.
        if kind == "stumped" and not _SUBSTITUTE.search(fielder):
            fielders.append(lineup.position(1 - side[at], fielder))
        else:
            fielders.append(lineup.by_name[1 - side[at]].get(fielder, UNKNOWN) if fielder else UNKNOWN)
    player_out = np.array(players_out, np.int8)
    _check_who_is_out(batch, rows, kinds, player_out)
    _work_out_the_unnamed(batch, lineups, rows, player_out)
    return {
        "match": match,
        "innings": batch.values["innings"][rows],
        "ball": rows - batch.edges()[batch.match[rows]],
        "player_out": player_out,
        "kind": kinds,
        "fielder": fielders,
        "fielders": [wicket.fielder for wicket in wickets],
    }


def _written(batch: DeliveryBatch, prefix: str) -> list[_WrittenWicket]:
    """A wicket of no known kind is left for the checks to find."""
    kinds = batch.cells[f"{prefix}wicket_kind"]
    kinds = Coded(
        kinds.codes, [_KINDS.get(re.sub("[^a-z0]", "", text.lower().replace("&", "and")), text) for text in kinds.texts]
    )
    fell = kinds.map(bool, bool)
    if names := batch.cells.get(f"{prefix}player_out"):
        names = Coded(names.codes, ["" if text == "0" else text for text in names.texts])
        fell |= names.map(bool, bool)
    if not prefix:
        fell |= batch.counts("is_wicket") > 0
    rows = np.flatnonzero(fell)
    columns = (kinds, names, None if prefix else batch.cells.get("fielder"))
    texts = [[one.texts[code] for code in one.codes[rows].tolist()] if one else [""] * len(rows) for one in columns]
    return list(map(_WrittenWicket, rows.tolist(), *texts))


def _check_who_is_out(batch: DeliveryBatch, rows: Indices, kinds: Sequence[str], player_out: Indices) -> None:
    """A table has no list of players, so a misspelt name would otherwise become a new batter."""
    if "player_out" in batch.cells and "non_striker" in batch.cells:
        in_play = np.array([kind in BOWLER_WICKETS or kind in _EITHER_BATTER for kind in kinds], bool)
        batter, non_striker = batch.values["batter"][rows], batch.values["non_striker"][rows]
        wrong = rows[in_play & (player_out != batter) & (player_out != non_striker) & (player_out != UNKNOWN)]
        batch.reject(wrong, "player_out", "is neither the batter nor the non-striker. Correct the name", "players")


def _work_out_the_unnamed(batch: DeliveryBatch, lineups: Sequence[Lineup], rows: Indices, player_out: Indices) -> None:
    """Either batter can be run out. Who bats on tells which it was, unless the innings ends first."""
    unnamed = np.flatnonzero(player_out == UNKNOWN).tolist()
    if not unnamed:
        return
    batters, non_strikers = batch.values["batter"], batch.values.get("non_striker")
    edges = batch.edges("innings")
    for at in unnamed:
        row = rows[at]
        first, end = edges[np.searchsorted(edges, row, "right") - 1 :][:2]
        striker, later = int(batters[row]), set(batters[row + 1 : end].tolist())
        partners = (
            set(batters[first:row].tolist()) - {striker} - set(player_out[np.searchsorted(rows, first) : at].tolist())
        )
        if non_strikers is not None:
            partners, later = {int(non_strikers[row])}, later | set(non_strikers[row + 1 : end].tolist())
        next_wicket = min(rows[at + 1] + 1 if at + 1 < len(rows) else end, end)
        if striker in later:
            player_out[at] = partners.pop() if len(partners := partners - later) == 1 else UNKNOWN
        elif partners & later or len(set(batters[row + 1 : next_wicket].tolist())) == 2:
            player_out[at] = striker
        if player_out[at] == UNKNOWN:
            match = int(batch.match[row])
            name = (striker != UNKNOWN and lineups[match].cards[striker][0].name) or "the striker"
            detail = (
                f"{batch.place(row)}: nothing shows whether {name} or the other batter was out, so both "
                "count as not out. Add a column for `player_out`, which only such rows need fill"
            )
            batch.note(match, "player_out", detail)
