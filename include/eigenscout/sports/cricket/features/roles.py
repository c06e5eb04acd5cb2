"""Name each player's role from the numbers: where in an innings the player is used, and how a batter scores."""

import numpy as np

from eigenscout.sports.cricket.features.catalogue import PHASE_NAMES
from eigenscout.sports.cricket.features.estimates import Estimates

BOWLING_ROLES = ("new-ball bowler", "middle-overs bowler", "death bowler")
# By the usual number of wickets down, the multiple of the cohort's share of balls at the death that makes a finisher.
FINISHING = ((2.25, 2.75, 3.5), (1.3, 0.8, 0.5))


def batting_roles(estimates: Estimates) -> list[str]:
    down, death_share = estimates.evidence.wickets_down, estimates.shares.shrunk[2]
    scoring, risk = estimates.against_peers("runs") - 1, estimates.against_peers("outs") - 1
    # One who scores a little above them by rarely getting out is an anchor still.
    attacks = (scoring > 0) & (scoring + risk / 4 > 0)
    first_that_fits = {
        "tail-ender": estimates.rates.tail > 0.5,
        "finisher": death_share
        >= np.interp(down, *FINISHING, left=np.inf) * max(estimates.share_of_balls("death"), 1e-9),
        "power opener": attacks & (estimates.evidence.opens >= 0.5),
        "middle-order hitter": attacks,
    }
    roles: list[str] = np.select(list(first_that_fits.values()), list(first_that_fits), "anchor").tolist()
    return roles


def bowling_roles(estimates: Estimates) -> list[str]:
    """The phase in which the bowler is used most, relative to its length."""
    usual = np.array([max(estimates.share_of_balls(phase), 1e-9) for phase in PHASE_NAMES])
    return [BOWLING_ROLES[phase] for phase in (estimates.shares.shrunk.T / usual).argmax(axis=1)]
