"""Score matches from the facts of their play, whatever file those came from."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from eigenscout.sports.cricket.rules import BOWLER_WICKETS, RETIREMENTS, Scoring

Columns = dict[str, NDArray[Any]]


def score(matches: Columns, players: Columns, deliveries: Columns, wickets: Columns) -> dict[str, Columns]:
    """`batter`, `non_striker`, `bowler` and `player_out` are positions among the match's players."""
    first_ball, first_card = (np.searchsorted(rows["match"], matches["match"]) for rows in (deliveries, players))
    wicket_rows = first_ball[wickets["match"]] + wickets["ball"]
    dismissed = np.array([kind not in RETIREMENTS for kind in wickets["kind"]], bool)
    credited = np.array([kind in BOWLER_WICKETS for kind in wickets["kind"]], bool)
    for name, chosen in (("dismissals", dismissed), ("bowler_wickets", credited)):
        counts = np.bincount(wicket_rows[chosen], minlength=len(deliveries["match"]))
        deliveries = deliveries | {name: counts.clip(max=99).astype(np.int8)}
    wickets = wickets | {"innings": deliveries["innings"][wicket_rows], "dismissed": dismissed}
    fallen = np.zeros((len(first_ball), wickets["innings"].max(initial=0) + 1), np.int32)
    np.add.at(fallen, (wickets["match"], wickets["innings"]), dismissed.astype(np.int32))
    return {
        "matches": matches | {"most_dismissals": fallen.max(axis=1)},
        "cards": players | _cards(first_card, len(players["match"]), deliveries, wickets),
        "deliveries": deliveries,
        "wickets": wickets,
    }


def _cards(first_card: NDArray[np.int64], count: int, deliveries: Columns, wickets: Columns) -> Columns:
    """A card is one listed player's figures in one match."""
    offset = first_card[deliveries["match"]]
    batter, non_striker, bowler = (offset + deliveries[name] for name in ("batter", "non_striker", "bowler"))
    player_out = first_card[wickets["match"]] + wickets["player_out"]

    def total(cards: NDArray[Any], amounts: ArrayLike) -> NDArray[np.int32]:
        return np.bincount(cards, amounts, count).astype(np.int32)

    def innings_of(*appearances: tuple[NDArray[Any], NDArray[Any]]) -> NDArray[np.int32]:
        seen = np.zeros((count, int(deliveries["innings"].max(initial=0)) + 1), bool)
        for cards, innings in appearances:
            seen[cards, innings] = True
        counted: NDArray[np.int32] = seen.sum(axis=1, dtype=np.int32)
        return counted

    scoring, innings = Scoring(deliveries), deliveries["innings"]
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
