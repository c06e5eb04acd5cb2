"""Every feature that a cricket model can choose. The config reads this, so it imports nothing heavy."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from eigenscout.core.features import Convention, Feature

PHASE_NAMES = {"powerplay": "powerplay", "middle": "middle overs", "death": "death overs"}


@dataclass(frozen=True, kw_only=True)
class Rate(Feature):
    """`scale` × `count` / `per`, over the deliveries in `split`: a phase, a kind of opponent, or all."""

    count: str
    per: str = "balls"
    scale: float = 100
    split: str = "all"
    default: bool = True


@dataclass(frozen=True, kw_only=True)
class Share(Feature):
    """The percentage of a player's balls that come in the phase `split`."""

    split: str
    default: bool = True


CricketFeature = Rate | Share


def _strike_rate(name: str, title: str, where: str, split: str, high: str, low: str) -> Rate:
    description = f"Runs off the bat per 100 balls faced{where}."
    return Rate(name, title, "runs per 100 balls", description, high, low, "scoring", count="runs", split=split)


def _economy(name: str, title: str, where: str, split: str, high: str, low: str) -> Rate:
    description = f"Runs off the bat, wides and no-balls conceded per six legal balls{where}."
    rate = Rate(name, title, "runs per 6 balls", description, high, low, "economy", count="runs", scale=6, split=split)
    return replace(rate, default=split == "all")


def _share(phase: str, title: str, verb: str, high: str, low: str, *, default: bool = True) -> Share:
    description = f"The share of the player's balls {verb} in the {PHASE_NAMES[phase]}."
    return Share(
        f"{phase}_share", title, "% of balls", description, high, low, "position", split=phase, default=default
    )


# fmt: off
_BATTING = (
    Rate("average", "Average", "runs per dismissal", "Runs off the bat per dismissal.",
         "long innings", "short innings", "survival", count="runs", per="outs", scale=1),
    _strike_rate("strike_rate", "Strike rate", "", "all", "fast scoring", "slow scoring"),
    Rate("boundary_pct", "Boundary %", "% of balls", "Fours and sixes per 100 balls faced.",
         "many boundaries", "few boundaries", "hitting", count="boundaries"),
    Rate("six_pct", "Six %", "% of balls", "Sixes per 100 balls faced.",
         "six hitting", "few sixes", "hitting", count="sixes"),
    Rate("dot_pct", "Dot %", "% of balls", "Balls with no run off the bat per 100 faced.",
         "many dot balls", "rotates the strike", "dots", count="dots"),
    _strike_rate("strike_rate_vs_pace", "Strike rate v pace", " from pace bowlers", "pace",
                 "fast against pace", "slow against pace"),
    _strike_rate("strike_rate_vs_spin", "Strike rate v spin", " from spin bowlers", "spin",
                 "fast against spin", "slow against spin"),
    _strike_rate("powerplay_strike_rate", "Powerplay strike rate", " in the powerplay", "powerplay",
                 "fast starts", "slow starts"),
    _strike_rate("middle_strike_rate", "Middle-overs strike rate", " in the middle overs", "middle",
                 "fast in the middle overs", "slow in the middle overs"),
    _strike_rate("death_strike_rate", "Death strike rate", " in the death overs", "death",
                 "fast at the death", "slow at the death"),
    _share("powerplay", "Powerplay share", "faced", "top order", "lower order"),
    _share("middle", "Middle-overs share", "faced", "middle order", "opens or finishes", default=False),
    _share("death", "Death share", "faced", "finisher", "bats early"),
    Rate("balls_per_dismissal", "Balls per dismissal", "balls", "Balls faced per dismissal.",
         "hard to dismiss", "often out", "survival", count="balls", per="outs", scale=1, default=False),
    Rate("dot_pct_vs_pace", "Dot % v pace", "% of balls", "Dots per 100 balls faced from pace bowlers.",
         "tied down by pace", "busy against pace", "dots", count="dots", split="pace", default=False),
    Rate("dot_pct_vs_spin", "Dot % v spin", "% of balls", "Dots per 100 balls faced from spin bowlers.",
         "tied down by spin", "busy against spin", "dots", count="dots", split="spin", default=False),
    Rate("six_pct_vs_pace", "Six % v pace", "% of balls", "Sixes per 100 balls faced from pace bowlers.",
         "sixes off pace", "few sixes off pace", "hitting", count="sixes", split="pace", default=False),
    Rate("six_pct_vs_spin", "Six % v spin", "% of balls", "Sixes per 100 balls faced from spin bowlers.",
         "sixes off spin", "few sixes off spin", "hitting", count="sixes", split="spin", default=False),
)

# The default features are those whose reliability is 0.5 or more, on average over the IPL's windows up to 2019.
_BOWLING = (
    _economy("economy", "Economy", "", "all", "expensive", "economical"),
    _economy("powerplay_economy", "Powerplay economy", " in the powerplay", "powerplay",
             "costly with the new ball", "tight with the new ball"),
    _economy("middle_economy", "Middle-overs economy", " in the middle overs", "middle",
             "costly in the middle overs", "tight in the middle overs"),
    _economy("death_economy", "Death economy", " in the death overs", "death",
             "costly at the death", "tight at the death"),
    Rate("balls_per_wicket", "Balls per wicket", "balls", "Legal balls per wicket credited to the bowler.",
         "few wickets", "takes wickets", "wickets", count="balls", per="outs", scale=1, default=False),
    Rate("dot_pct", "Dot %", "% of balls", "Legal balls with no run off the bat per 100 bowled.",
         "many dot balls", "few dot balls", "dots", count="dots"),
    Rate("boundary_pct", "Boundary %", "% of balls", "Fours and sixes conceded per 100 legal balls.",
         "leaks boundaries", "hard to hit", "hitting", count="boundaries"),
    Rate("extras_pct", "Extras %", "runs per 100 balls", "Runs in wides and no-balls per 100 legal balls.",
         "wayward", "accurate", "extras", count="extras"),
    _share("powerplay", "Powerplay share", "bowled", "new ball", "old ball"),
    _share("middle", "Middle-overs share", "bowled", "middle overs", "new ball and death"),
    _share("death", "Death share", "bowled", "death overs", "bowls early"),
    _economy("economy_vs_left", "Economy v left-handers", " to left-handers", "left",
             "costly to left-handers", "tight to left-handers"),
    _economy("economy_vs_right", "Economy v right-handers", " to right-handers", "right",
             "costly to right-handers", "tight to right-handers"),
    Rate("average", "Average", "runs per wicket", "Runs conceded per wicket credited to the bowler.",
         "costly wickets", "cheap wickets", "wickets", count="runs", per="outs", scale=1, default=False),
    Rate("six_pct", "Six %", "% of balls", "Sixes conceded per 100 legal balls.",
         "hit for six", "rarely hit for six", "hitting", count="sixes", default=False),
)
# fmt: on


def _by_name(features: Sequence[CricketFeature], *, for_batters: bool) -> dict[str, CricketFeature]:
    """With the end of each rate that is good. Batters want more of everything but dots, and bowlers less."""
    named = {feature.name: feature for feature in features}
    for rate in features:
        if isinstance(rate, Rate):
            named[rate.name] = replace(rate, better="high" if (rate.count != "dots") == for_batters else "low")
    return named


CATALOGUE = {"batting": _by_name(_BATTING, for_batters=True), "bowling": _by_name(_BOWLING, for_batters=False)}


def _rates(kind: str, **weights: float) -> dict[str, float]:
    """Give each per-ball rate the weight of what it counts."""
    rates = (f for f in CATALOGUE[kind].values() if isinstance(f, Rate) and f.per == "balls")
    return {rate.name: weights[rate.count] for rate in rates if rate.count in weights}


# A batting map points to the faster scorer, then to the finisher. A bowling map points to the middle overs, where
# runs come slowest, then to the tighter bowler: so an axis that mixes the two still points to economy.
CONVENTIONS = {
    "batting": Convention(
        (_rates("batting", runs=1, boundaries=1, sixes=1), {"death_share": 1, "powerplay_share": -1})
    ),
    "bowling": Convention(
        (
            {"middle_share": 1, "powerplay_share": -1, "death_share": -1},
            _rates("bowling", runs=-1, boundaries=-1, sixes=-1, extras=-1, dots=1),
        )
    ),
}
