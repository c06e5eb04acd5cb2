"""Hold estimates against a simulated league's truth."""

import numpy as np
import pandas as pd

from eigenscout.models.fit import fit
from eigenscout.models.job import FitJob
from eigenscout.simulation import odds, simulate_league
from tests.sports.cricket.features.library import UNTOUCHED, Library, frame

Z_90 = 1.6449
RUNS = np.array([0, 1, 2, 3, 4, 6, 0])  # in the order of `Odds`
SHARES = ["powerplay_share", "middle_share", "death_share"]


class Trial:
    """Three seasons of a league. True rates follow from the simulator's odds, and true shares from a long replay."""

    def __init__(self, seed, replay_rounds=24):
        self.league = simulate_league(seed=seed)
        self.played = Library.simulated(self.league)
        self._replayed = Library.simulated(simulate_league(seed=seed, dice=1, rounds=replay_rounds))
        people = self.league.players
        number = {player.name: at for at, player in enumerate(people)}
        self._over, self._batter, self._bowler = np.array(
            [
                (over["over"], number[ball["batter"]], number[ball["bowler"]])
                for match in self.league.matches.values()
                for innings in match["innings"]
                for over in innings["overs"]
                for ball in over["deliveries"]
            ]
        ).T
        self._spin = np.array([player.bowling_type == "spin" for player in people])
        self._left = np.array([player.hand == "left" for player in people])
        self._batting = np.array([(player.batting["pace"], player.batting["spin"]) for player in people])
        self._bowling = np.array([(player.bowling["right"], player.bowling["left"]) for player in people])
        kinds = [(player.bowling_type or "pace", player.waywardness) for player in people]
        self._faults = np.array(
            [(odds.WIDES[kind] * wayward, odds.NO_BALLS[kind] * wayward) for kind, wayward in kinds]
        )
        self._credited = np.array([1 - odds.DISMISSALS[kind]["run out"] / 100 for kind, _ in kinds])

    def true_values(self, kind):
        """The league's rate, plus what the odds give each player above par in the overs that the player gets."""
        shares = frame(self._replayed.table(kind, features=SHARES, **UNTOUCHED), "raw")[SHARES].dropna()
        over, batter, bowler = (column[::5] for column in (self._over, self._batter, self._bowler))
        splits = {"all": over >= 0, "powerplay": over < 6, "middle": (over >= 6) & (over < 15), "death": over >= 15}
        splits |= {"pace": ~self._spin[bowler], "spin": self._spin[bowler]}
        splits |= {"left": self._left[batter], "right": ~self._left[batter]}
        par = pd.DataFrame(self._expected(kind, over, batter, bowler)).groupby(over).transform("mean").to_numpy()
        true = {}
        for number, player in enumerate(self.league.players):
            own = np.bincount(self._over, (self._batter if kind == "batting" else self._bowler) == number)
            if own.any() and player.id in shares.index:
                everywhere = np.full(len(over), number)
                pairs = (everywhere, bowler) if kind == "batting" else (batter, everywhere)
                above, weight = self._expected(kind, over, *pairs) - par, ((own + 0.01) / np.bincount(over))[over]
                rates = {
                    split: par[within].mean(axis=0) + np.average(above[within], 0, weight[within])
                    for split, within in splits.items()
                }
                true[player.id] = _figures(kind, rates)
        return pd.DataFrame.from_dict(true, orient="index").join(shares)

    def _expected(self, kind, over, batter, bowler):
        """Runs, dots, boundaries, sixes, outs and extras per ball."""
        weights = np.array(odds.PAR)[over] * self._batting[batter, 1 * self._spin[bowler]]
        weights *= self._bowling[bowler, 1 * self._left[batter]]
        chances = weights / weights.sum(axis=1, keepdims=True)
        runs, (dot, *_, four, six, out) = chances @ RUNS, chances.T
        wide, no_ball = self._faults[bowler].T
        extras = (1.16 * wide / (1 - wide) + no_ball) / (1 - no_ball)  # one wide in 25 runs away for five
        if kind == "bowling":
            return np.c_[
                runs / (1 - no_ball) + extras, dot + out, four + six, six, out * self._credited[bowler], extras
            ]
        return np.c_[runs, dot + out, four + six, six, out, extras]

    def coverage(self, kind, **settings):
        """A row per player and retained component, saying whether the 90% interval `holds` the true score."""
        model = fit(FitJob(self.played.table(kind, **settings)))
        players, scores, loadings, scaling = (
            model.tables[name].to_pandas() for name in ("players", "scores", "loadings", "scaling")
        )
        scale = scaling.set_index("feature").scale
        truth = self.true_values(kind)[scale.index]
        z = (truth - truth.loc[players.player_id[players.fitted]].mean()) / scale
        true_scores = (z @ loadings.pivot(index="feature", columns="component", values="weight")).stack()
        rows = scores.join(true_scores.rename("truth"), on=["player_id", "component"], how="inner")
        rows = rows.merge(players[["player_id", "fitted"]])
        return rows.assign(holds=(rows.score - rows.truth).abs() <= Z_90 * rows.score_se)

    def roles_right(self, kind):
        """For each first-choice player who bats or bowls, whether the role is the true one."""
        roles = frame(self.played.table(kind)).role.str.removesuffix(" bowler")
        true = {p.id: p.batting_type if kind == "batting" else p.bowling_role for p in self.league.players if p.regular}
        return np.array([roles.get(player) == role for player, role in true.items() if role])


def _figures(kind, rates):
    runs, dots, boundaries, sixes, outs, extras = rates["all"]
    figures = {"dot_pct": 100 * dots, "boundary_pct": 100 * boundaries, "six_pct": 100 * sixes}
    figures |= {"average": runs / outs, "balls_per_wicket": 1 / outs, "extras_pct": 100 * extras}
    name, scale = ("strike_rate", 100) if kind == "batting" else ("economy", 6)
    figures |= {f"{phase}_{name}": scale * rates[phase][0] for phase in ("powerplay", "middle", "death")}
    figures |= {f"{name}_vs_{other}": scale * rates[other][0] for other in ("pace", "spin", "left", "right")}
    return figures | {name: scale * runs}
