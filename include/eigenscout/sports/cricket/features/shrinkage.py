"""Empirical Bayes: learn from all players how much players really differ, then believe each one accordingly."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import linalg, special  # noqa: TID253

from eigenscout.sports.cricket.features.arrays import BY_PHASE, OVERALL, PHASES, Floats, ratio
from eigenscout.sports.cricket.features.discipline import Discipline
from eigenscout.sports.cricket.features.evidence import Performance, Usage

REGULAR_BALLS = 300  # beyond about this many, more balls add little to what a player says about the prior
COVARIATE_BALLS = 200  # the ridge penalty on the slopes of a prior's mean
REFERENCE_PAIRS = 300  # how many pairs of a regular's years `Discipline.talent` is worth
PRIOR_BALLS = (20, 5000)  # the least and the most that a prior is worth, so that odd matches cannot make it absurd
DEGREES_OF_FREEDOM = 8  # of the prior's Student's t
PRIOR_CHANCE_KEPT = 0.25  # however a player has done, a captain who holds the player back knows something
LASTING = 0.85  # the part of a player's distance from the prior that is still there next season
# The variance between one player's seasons, as a multiple of that between players. Outs show none beyond luck.
FORM = 0.75

USAGE_INNINGS = 2.0  # what the prior for phase shares is worth
# The variance of phase shares, as multiples of a multinomial draw's.
INNINGS_VARIANCE = 0.3  # of one innings, which mostly spans more than one phase
USAGE_CHANGE = 0.04  # between one player's seasons


@dataclass(frozen=True)
class Skills:
    """A skill is a mixture of counts. Skills are uncorrelated, both between balls and between players."""

    above_par: Floats  # (players, splits, counts), per ball
    to_counts: Floats  # (skills, counts)
    shared_error: Floats  # (players, skills): the standard error that all splits share
    split_error: Floats  # (players, splits, skills): the standard error that is each split's own
    form_error: Floats  # (skills, counts): a square root of the covariance of a season's form
    makeshift: Floats  # (players,): the chance of being a tail-ender or a part-time bowler

    def error_loadings(self, gradient: Floats, split: int) -> Floats:
        """The error of a figure with this (players, counts) gradient, as loadings on independent sources."""
        by_skill, by_split = gradient @ self.to_counts.T, np.zeros_like(self.split_error)
        by_split[:, split] = by_skill * self.split_error[:, split]
        return np.hstack(
            [by_skill * self.shared_error, gradient @ self.form_error.T, by_split.reshape(len(gradient), -1)]
        )


@dataclass(frozen=True)
class Shares:
    value: Floats  # (players, phases): each player's share of balls
    error: Floats  # (players, phases, phases): a square root of the covariance of its error


def shrink_skills(record: Performance, makeshift: Floats, standing: Floats, discipline: Discipline) -> Skills:
    """The prior's mean follows from the chance of being `makeshift`, and from (players, any) `standing`."""
    observed, balls = ratio(record.above_par, record.balls[..., None]), record.balls[:, OVERALL, None]
    covariates = np.column_stack([makeshift, standing])
    # Ball for ball, because a player's own mean is biased: a run of bad luck is what ends a short career.
    prior_mean, slopes = regress(observed[:, OVERALL] - record.level, covariates, balls[:, 0], COVARIATE_BALLS)
    prior_mean += record.peers  # other things equal, a player is typical of the player's strongest leagues
    to_skills, variance = _talent(record, prior_mean, np.array(discipline.talent) / 1000)
    to_counts = np.linalg.inv(to_skills).astype(np.float64)
    residual, shortfall = (observed[:, OVERALL] - prior_mean) @ to_skills, slopes[0] @ to_skills

    # Results revise the chance of being makeshift, by Bayes's rule.
    from_midpoint = residual + (makeshift[:, None] - 0.5) * shortfall
    log_likelihood_ratio = (from_midpoint * shortfall * balls / (balls * variance + 1)).sum(axis=1)
    revised = special.expit(special.logit(makeshift) + log_likelihood_ratio)
    revised += PRIOR_CHANCE_KEPT * (makeshift - revised)
    prior_mean += np.outer(revised - makeshift, slopes[0])
    residual -= np.outer(revised - makeshift, shortfall)

    # Student's t is a normal whose variance is the player's own, so the prior yields to one who is plainly unusual.
    own_variance = variance
    for _ in range(3):
        gain = balls / (balls + 1 / own_variance)
        distance = (((gain * residual) ** 2 + (1 - gain) * own_variance) / variance).sum(axis=1, keepdims=True)
        own_variance = variance * (DEGREES_OF_FREEDOM + distance) / (DEGREES_OF_FREEDOM + len(variance))
    gain = balls / (balls + 1 / own_variance)
    overall = prior_mean + LASTING * (gain * residual) @ to_counts
    prior_mean_variance = np.outer(revised * (1 - revised), shortfall**2)
    shared_error = np.sqrt((1 - gain) * own_variance + (1 - gain) ** 2 * prior_mean_variance)
    form_error = np.sqrt(FORM * variance)[:, None] * to_counts * [name != "outs" for name in discipline.counts]

    # A split starts from the player's overall skill, and moves as far as its own balls show a specialism.
    gap, outside = observed - observed[:, OVERALL, None], 1 - ratio(record.balls, balls)
    usual_gap = ratio(np.einsum("ps,psc->sc", record.balls, gap), record.balls.sum(axis=0)[:, None])
    information = record.balls[..., None] * discipline.specialism * variance
    split_gain = ratio(information, information + outside[..., None].clip(min=0), 1)
    specialism = usual_gap + (split_gain * ((gap - usual_gap) @ to_skills)) @ to_counts
    split_error = np.sqrt((1 - split_gain) * discipline.specialism * variance)
    return Skills(overall[:, None] + specialism, to_counts, shared_error, split_error, form_error, revised)


def observed_skills(record: Performance, shrunk: Skills) -> Skills:
    """The same without shrinking, where the error is the luck of the sample."""
    luck = ratio(1, record.effective_balls)[..., None] * np.ones(len(shrunk.to_counts))
    shared_error, split_error = np.sqrt(luck[:, OVERALL]), np.sqrt((luck - luck[:, OVERALL, None]).clip(min=0))
    observed = ratio(record.above_par, record.balls[..., None])
    return replace(shrunk, above_par=observed, shared_error=shared_error, split_error=split_error)


def shrink_shares(usage: Usage, kind: Floats, *, shrink: bool) -> Shares:
    """A Dirichlet posterior in which an innings is one observation. The prior follows from (players, any) `kind`."""
    observed = ratio(usage.balls[:, BY_PHASE], usage.balls[:, OVERALL, None])
    innings = np.minimum(usage.innings, usage.balls[:, OVERALL])[:, None]  # an innings may have had no ball
    prior = regress(observed, kind, innings[:, 0], 1)[0].clip(min=0.002)
    prior /= prior.sum(axis=1, keepdims=True)
    posterior = (observed * innings + prior * USAGE_INNINGS) / (innings + USAGE_INNINGS)
    # This times its transpose is diag(p) − pp'.
    root = (np.eye(len(PHASES)) - posterior[:, :, None]) * np.sqrt(posterior)[:, None]
    error = root * np.sqrt(INNINGS_VARIANCE / (innings + USAGE_INNINGS) + USAGE_CHANGE)[..., None]
    return Shares(posterior if shrink else np.where(innings > 0, observed, posterior), error)


def regress(outcome: Floats, covariates: Floats, weight: Floats, penalty: float) -> tuple[Floats, Floats]:
    """The fitted values and the slopes of a weighted ridge regression whose intercept is free."""
    share = ratio(weight, weight.sum())
    mean, centred = share @ outcome, covariates - share @ covariates
    weighted = centred.T * weight
    slopes = np.linalg.solve(weighted @ centred + penalty * np.eye(len(weighted)), weighted @ (outcome - mean))
    return mean + centred @ slopes, slopes.astype(np.float64)


def _talent(record: Performance, prior_mean: Floats, reference: Floats) -> tuple[Floats, Floats]:
    """The (counts, skills) mixtures, scaled so that one ball's variance is 1, and their variances between players.

    Luck and form do not carry over from one year to another, so talent is the covariance between a player's years.
    """
    weight = record.yearly_balls / (record.yearly_balls + REGULAR_BALLS)
    yearly = (record.yearly_rates - prior_mean[:, None]) * weight[..., None]
    whole, each = yearly.sum(axis=1), yearly.reshape(-1, yearly.shape[2])
    products, pairs = whole.T @ whole - each.T @ each, (weight.sum(axis=1) ** 2).sum() - (weight**2).sum()
    luck = record.ball_covariance + 1e-6 * np.eye(len(reference))
    root = np.linalg.cholesky(luck)
    talent = (products + REFERENCE_PAIRS * root @ reference @ root.T) / (pairs + REFERENCE_PAIRS)
    variance, to_skills = linalg.eigh(talent, luck)
    least, most = PRIOR_BALLS
    return to_skills, variance.clip(1 / most, 1 / least)
