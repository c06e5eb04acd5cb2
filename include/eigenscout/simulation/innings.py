"""One innings, ball by ball, written down as Cricsheet does."""

from collections.abc import Sequence
from operator import mul
from typing import Any

from eigenscout.simulation.dice import Dice
from eigenscout.simulation.odds import BYES, DISMISSALS, NO_BALLS, PAR, WIDES, Odds
from eigenscout.simulation.players import Player

Json = dict[str, Any]

# Who bowls each over, by phase: a and b take the new ball, m and n the middle overs, x and y the death.
_PLANS = (
    "ababab mnmnmnmny xyxyx",
    "abaxba mnmnbmnmn yxyxy",
    "babayb nmnmxnmnm yxayx",
    "abamba nmnmnynmb xyxyx",
    "banbab mnmnymnma xyxby",
)
_PLACE_IN_ORDER = {"m": 5, "y": 6, "n": 7, "a": 8, "b": 9, "x": 10}
_KEEPER = 3
_OUT = -1
_OUTCOMES = (0, 1, 2, 3, 4, 6, _OUT)  # in the order of `Odds`


class SimulatedInnings:
    """Played as it is made. It ends after 20 overs, at the tenth wicket, or on reaching the target."""

    def __init__(
        self, dice: Dice, batters: Sequence[Player], fielders: Sequence[Player], conditions: Odds, target: int | None
    ) -> None:
        self.runs = self.wickets = 0
        self.overs: list[Json] = []
        self._dice, self._fielders, self._target = dice, fielders, target
        self._striker, self._partner, *self._waiting = batters
        self._free_hit = False
        for over, letter in enumerate(dice.pick(_PLANS).replace(" ", "")):
            if self._closed():
                break
            deliveries = self._bowl_over(fielders[_PLACE_IN_ORDER[letter]], PAR[over].times(conditions))
            self.overs.append({"over": over, "deliveries": deliveries})
            self._change_ends()

    def _closed(self) -> bool:
        return self.wickets == 10 or (self._target is not None and self.runs >= self._target)

    def _bowl_over(self, bowler: Player, par: Odds) -> list[Json]:
        kind = bowler.bowling_type or "pace"
        against = {hand: par.times(odds) for hand, odds in bowler.bowling.items()}
        deliveries, legal = [], 0
        while legal < 6 and not self._closed():
            if self._dice.chance(WIDES[kind] * bowler.waywardness):
                deliveries.append(self._score(bowler, 0, {"wides": 5 if self._dice.chance(0.04) else 1}))
                continue
            no_ball = self._dice.chance(NO_BALLS[kind] * bowler.waywardness)
            outcome = self._dice.weighted(_OUTCOMES, map(mul, against[self._striker.hand], self._striker.batting[kind]))
            if no_ball or self._free_hit:
                deliveries.append(self._score(bowler, max(outcome, 0), {"noballs": 1} if no_ball else {}))
            elif outcome == _OUT:
                deliveries.append(self._dismiss(bowler, DISMISSALS[kind]))
            else:
                deliveries.append(self._score(bowler, outcome, {} if outcome else self._byes()))
            self._free_hit = no_ball
            legal += not no_ball
        return deliveries

    def _byes(self) -> dict[str, int]:
        if not self._dice.chance(BYES):
            return {}
        return {"byes" if self._dice.chance(0.15) else "legbyes": self._dice.weighted((1, 2, 4), (84, 6, 10))}

    def _score(self, bowler: Player, off_the_bat: int, extras: dict[str, int]) -> Json:
        extra = sum(extras.values())
        delivery: Json = {"batter": self._striker.name, "bowler": bowler.name}
        if extras:
            delivery["extras"] = extras
        delivery["non_striker"] = self._partner.name
        delivery["runs"] = {"batter": off_the_bat, "extras": extra, "total": off_the_bat + extra}
        self.runs += off_the_bat + extra
        # The first run of a wide or a no-ball is a penalty, which nobody runs.
        if (off_the_bat + extra - ("wides" in extras or "noballs" in extras)) % 2:
            self._change_ends()
        return delivery

    def _dismiss(self, bowler: Player, kinds: dict[str, int]) -> Json:
        delivery = self._score(bowler, 0, {})
        kind = self._dice.weighted(list(kinds), kinds.values())
        partner_out = kind == "run out" and self._dice.chance(0.45)
        wicket: Json = {"player_out": (self._partner if partner_out else self._striker).name, "kind": kind}
        if kind == "stumped":
            wicket["fielders"] = [{"name": self._fielders[_KEEPER].name}]
        elif kind in ("caught", "run out"):
            wicket["fielders"] = [{"name": self._dice.pick([p.name for p in self._fielders if p is not bowler])}]
        self.wickets += 1
        if self._waiting and partner_out:
            self._partner = self._waiting.pop(0)
        elif self._waiting:
            self._striker = self._waiting.pop(0)
        return delivery | {"wickets": [wicket]}

    def _change_ends(self) -> None:
        self._striker, self._partner = self._partner, self._striker
