"""Empirical Bayes: learn from all players how much players really differ, then believe each one accordingly."""

from dataclasses import dataclass

import numpy as np

from eigenscout.sports.cricket.features.spells import Floats

SAY_BALLS = 300
SHARE_SAY_BALLS = 30  # where a player bats or bowls is no matter of luck, so small samples count for shares
FREEDOM = 4  # of the prior's Student's t
# Errors allow for the variance between players being this many standard errors more than it seems.
DOUBT = 1.5
# A prior is worth between these numbers of balls, so that a few odd matches cannot make it absurd.
STRENGTH_RANGE = (20, 3000)
# The same for phase shares, in independent samples, of which an innings is worth about three.
SHARE_STRENGTH_RANGE = (0.5, 20)
# These hold the slopes near zero while the regulars' leagues hardly differ, or tail-enders have faced few balls.
LEVEL_RIDGE = 1e-4
TAIL_BALLS = 50


@dataclass(frozen=True)
class Prior:
    """Skills are the mixtures of rates that are uncorrelated both between balls and between players."""

    to_skills: Floats  # (skills, counts), scaled so that one ball's variance is 1
    to_rates: Floats  # its inverse
    strength: Floats  # (skills,): how many balls the prior is worth
    doubt: Floats  # (skills,): how much the variance between players, 1 / strength, may be understated

    def strengths(self, skills: Floats, balls: Floats) -> Floats:
        """What the prior is worth against each player's (skills, players) sample.

        It has a Student's t's tails, so it yields to a player who is plainly unlike the rest.
        """
        usual = strength = self.strength[:, None]
        for _ in range(3):
            squared = (skills * balls / (balls + strength)) ** 2 + 1 / (balls + strength)
            strength = usual * (FREEDOM + len(usual)) / (FREEDOM + (usual * squared).sum(axis=0))
        return strength

    def revised_chance(self, chance: Floats, shift: Floats, surprise: Floats, balls: Floats) -> Floats:
        """The chance of being among those whose rates differ by `shift`, given a (counts, players) sample."""
        step, usual = (self.to_skills @ shift)[:, None], self.strength[:, None]
        evidence = ((self.to_skills @ surprise - step / 2) * step * usual * balls / (usual + balls)).sum(axis=0)
        favour = chance * np.exp(evidence.clip(-30, 30))
        revised: Floats = favour / (favour + 1 - chance)
        return revised


def say(balls: Floats) -> Floats:
    """A player's weight in the prior. Small samples are mostly of those who were dropped after a run of bad luck."""
    return np.square(np.square(balls / (balls + SAY_BALLS)))


def expected_rates(rates: Floats, balls: Floats, level: Floats) -> Floats:
    """What (counts, players) rates to expect of regulars, knowing only the level of their leagues."""
    weight = say(balls)
    level = level - level @ _normalized(weight)
    slope = rates @ (weight * level) / (weight @ level**2 + LEVEL_RIDGE)
    expected: Floats = (rates @ _normalized(weight))[:, None] + np.outer(slope, level)
    return expected


def tail_shortfall(surprise: Floats, balls: Floats, tail: Floats) -> Floats:
    """How tail-enders differ, given each player's chance of being one. They have no say, so this is ball for ball."""
    shortfall: Floats = surprise @ (balls * tail) / (balls @ tail**2 + TAIL_BALLS)
    return shortfall


def learn_prior(surprise: Floats, balls: Floats, scatter: Floats) -> Prior:
    """From the spread of (counts, players) `surprise` beyond what chance gives, `scatter` being one ball's."""
    root = np.linalg.cholesky(scatter + 1e-6 * np.eye(len(scatter)))
    whiten = np.linalg.inv(root)
    white, weight = whiten @ surprise, _normalized(say(balls))
    spread, turn = np.linalg.eigh((white * weight) @ white.T)
    chance = weight @ (1 / balls.clip(min=1))
    least, most = STRENGTH_RANGE
    doubt = DOUBT * np.sqrt(2 * weight @ weight) * spread.clip(min=chance)
    return Prior(turn.T @ whiten, root @ turn, 1 / (spread - chance).clip(1 / most, 1 / least), doubt)


def shrink_shares(shares: Floats, sample: Floats, balls: Floats) -> tuple[Floats, Floats]:
    """The mean and the strength of the Dirichlet posterior for (phases, players) shares of independent samples."""
    weight = _normalized(balls / (balls + SHARE_SAY_BALLS))
    mean = (shares @ weight)[:, None]
    most, chance = 1 - (mean**2).sum(), weight @ (1 / sample.clip(min=1))
    between = (((shares - mean) ** 2).sum(axis=0) @ weight - most * chance) / max(1 - chance, 1e-9)
    strength = np.clip(most / max(between, 1e-9) - 1, *SHARE_STRENGTH_RANGE)
    return (shares * sample + mean * strength) / (sample + strength), sample + strength


def _normalized(weights: Floats) -> Floats:
    return weights / max(float(weights.sum()), 1e-30)
