"""Each player's rates per ball and shares of balls, in every split, with their errors."""

import numpy as np

from eigenscout.sports.cricket.features.evidence import Evidence
from eigenscout.sports.cricket.features.par import CELLS, PHASE_COUNT
from eigenscout.sports.cricket.features.shrinkage import expected_rates, learn_prior, say, shrink_shares, tail_shortfall
from eigenscout.sports.cricket.features.spells import OPPONENT_KINDS, Floats

_PHASE, _OPPONENT = np.divmod(np.arange(CELLS), OPPONENT_KINDS)
# The cells that make up each split: all of them, each phase, then the two known kinds of opponent.
SPLITS = np.array([_PHASE >= 0, *(n == _PHASE for n in range(PHASE_COUNT)), _OPPONENT == 0, _OPPONENT == 1], float)
PHASES = slice(1, 1 + PHASE_COUNT)
# Between these usual numbers of wickets down, a batter's chance of being a tail-ender rises from 0 to 1.
TAIL_WICKETS = (5.5, 7)


class Shares:
    """`value` is (phases, players)."""

    def __init__(self, evidence: Evidence, *, shrink: bool) -> None:
        weighted, squared = by_split(evidence.own_balls)
        balls = ratio(weighted[0] ** 2, squared[0])
        observed = ratio(weighted[PHASES], weighted[0])
        sample = balls / evidence.clumping
        self.shrunk, strength = shrink_shares(observed, sample, balls)
        as_observed = (balls > 0) & (not shrink)
        self.value = np.where(as_observed, observed, self.shrunk)
        self._pull = (self.value - observed) * (balls > 0)
        self._precision = np.where(as_observed, sample.clip(min=1), strength + 1)

    def errors(self) -> Floats:
        """(players, phases, phases)"""
        # One more sample in each phase, since a phase not yet seen is not ruled out.
        shares = ((self.shrunk * self._precision + 1) / (self._precision + PHASE_COUNT)).T[:, :, None]
        errors: Floats = shares * (np.eye(PHASE_COUNT) - shares.mT) / self._precision[:, None, None]
        # Players come in types, so the pull toward the average player may be wrong in full.
        errors += self._pull.T[:, :, None] * self._pull.T[:, None]
        return errors


class Rates:
    """`value` and `expected` are (counts, splits, players), and `par` is (counts, splits).

    `tail` is each player's chance of being a tail-ender.

    Each split is shrunk on its own balls. Pulling it toward the player's overall rate instead would
    make near copies of one column, which inflates PC1 and agrees no better between halves of the data.
    """

    def __init__(self, evidence: Evidence, *, adjust: bool, shrink: bool) -> None:
        self._evidence = evidence
        self.balls, squared = by_split(evidence.balls)
        self._sample = sample = ratio(self.balls**2, squared)  # unequal weights leave fewer effective balls
        par = evidence.par @ SPLITS.T
        self.par = ratio(par[1:], par[0])
        observed = ratio(by_split(evidence.amounts), self.balls)

        tail = np.interp(evidence.wickets_down, TAIL_WICKETS, (0, 1))
        overall = expected_rates(observed[:, 0], sample[0], evidence.level)
        surprise = observed[:, 0] - overall
        self._shortfall = tail_shortfall(surprise, sample[0], tail)
        self._prior = prior = learn_prior(surprise - np.outer(self._shortfall, tail), sample[0], evidence.scatter)
        self.tail = prior.revised_chance(tail, self._shortfall, surprise, sample[0])
        overall += np.outer(self._shortfall, self.tail)
        weight = self.balls * say(sample[0])
        usual_gap = ratio(((observed - observed[:, :1]) * weight).sum(axis=2), weight.sum(axis=1))
        expected = overall[:, None] + usual_gap[..., None]

        self._skills = np.tensordot(prior.to_skills, observed - expected, 1)
        self._strength = prior.strengths(self._skills[:, 0], sample[0])
        self._gain = ratio(sample, sample + shrink * self._strength[:, None])
        estimate = expected + np.tensordot(prior.to_rates, self._gain * self._skills, 1) if shrink else observed
        base = self.par[..., None] * adjust
        self.expected, self.value = (base + expected).clip(min=0), (base + estimate).clip(min=0)

    def errors(self, slopes: Floats, splits: list[int], believed: Floats) -> Floats:
        """The (players, n, n) error covariance of n figures, each a function of the rates in one of `splits`.

        `slopes` is (players, n, counts). Where (players, n) `believed` is 0, the figure is the expected one.
        """
        by_skill = slopes @ self._prior.to_rates
        from_sample = by_skill * self._gain.T[:, splits] * believed[..., None]
        from_prior = by_skill - from_sample
        # Two splits share the luck of the balls that are in both.
        in_both = SPLITS[splits][:, None] * SPLITS[splits]
        per_ball = ratio(np.ones(1), self.balls.T[:, splits])[..., None]
        errors: Floats = (from_sample * per_ball) @ (from_sample * per_ball).mT
        errors *= np.tensordot(self._evidence.balls[1], in_both, (1, 2))
        errors += (from_prior * (1 / self._strength.T[:, None] + self._prior.doubt)) @ from_prior.mT
        errors += (from_prior * self._specialism().T[splits]) @ from_prior.mT * np.equal.outer(splits, splits)
        if_tail = from_prior @ (self._prior.to_skills @ self._shortfall)
        errors += (self.tail * (1 - self.tail))[:, None, None] * if_tail[:, :, None] * if_tail[:, None]
        return errors

    def _specialism(self) -> Floats:
        """The variance of how players' skills in a split really differ from their overall ones: (skills, splits)."""
        sample, weight = self._sample, say(self._sample)
        chance = 1 / sample.clip(min=1) - 1 / sample[0].clip(min=1)
        excess = (self._skills - self._skills[:, :1]) ** 2 - chance
        return ratio((excess * weight).sum(axis=2), weight.sum(axis=1)).clip(min=0)


def by_split(cells: Floats) -> Floats:
    """(..., players, cells) to (..., splits, players)."""
    sums: Floats = SPLITS @ cells.mT
    return sums


def ratio(top: Floats, bottom: Floats, otherwise: float = 0.0) -> Floats:
    quotient: Floats = np.divide(top, bottom, out=np.full(np.broadcast(top, bottom).shape, otherwise), where=bottom > 0)
    return quotient
