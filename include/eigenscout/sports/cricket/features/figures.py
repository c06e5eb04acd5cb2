"""Work out each feature's formula: on the scorecard's counts for `raw`, and on the expected rates for `value`."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from eigenscout.sports.cricket.features.arrays import BY_PHASE, OVERALL, PHASES, Flags, Floats, ratio
from eigenscout.sports.cricket.features.catalogue import PHASE_NAMES, CricketFeature, Rate, Share
from eigenscout.sports.cricket.features.estimates import Estimates, Rates
from eigenscout.sports.cricket.features.evidence import Scorecard


@dataclass(frozen=True)
class _Figure:
    """One feature. Its error is given as loadings on independent sources of unit variance."""

    value: Floats  # (players,)
    par: Floats  # (players,)
    gradient: Floats  # (players, counts): of the value, in the rates per ball
    from_shares: Floats  # (players, phases)
    from_skills: Floats  # (players, sources)


class FeatureValues:
    """Answers are (players, features), in the order of the evidence's rows."""

    def __init__(self, estimates: Estimates, features: Sequence[CricketFeature]) -> None:
        self._estimates, self._features = estimates, features
        self._figures = [self._share(one) if isinstance(one, Share) else self._rate(one) for one in features]
        self.value = np.column_stack([figure.value for figure in self._figures])
        self.above_par = self.value - np.column_stack([figure.par for figure in self._figures])

    def raw(self, card: Scorecard) -> Floats:
        def figure(feature: CricketFeature) -> Floats:
            if isinstance(feature, Share):
                return ratio(100 * card.balls[:, self._split(feature)], card.balls[:, OVERALL], np.nan)
            top, bottom = (self._total(card, name, feature) for name in (feature.count, feature.per))
            return ratio(feature.scale * top, bottom, np.nan)

        return np.column_stack([figure(feature) for feature in self._features])

    def samples(self) -> Floats:
        """The window's balls behind each figure, in all leagues."""
        evidence = self._estimates.evidence
        splits = [OVERALL if isinstance(feature, Share) else self._split(feature) for feature in self._features]
        return (evidence.scorecard.balls + evidence.elsewhere.balls)[:, splits]

    def noise(self) -> Floats:
        """The covariance of the errors, to first order: (players, features, features)."""
        root = np.stack([np.hstack([figure.from_shares, figure.from_skills]) for figure in self._figures], axis=1)
        return np.asarray(root @ root.mT)

    def reliability(self, noise: Floats, fitted: Flags) -> Floats:
        """The correlation to expect, among fitted players, between the values and a new scorecard of as many balls."""
        pairs = zip(self._features, self._figures, strict=True)
        luck = np.array([self._luck(feature, figure.gradient, fitted) for feature, figure in pairs])
        spread, error = self.value[fitted].var(axis=0), noise[fitted].diagonal(axis1=1, axis2=2).mean(axis=0)
        # Shrunk values vary less than the truth, by their error. Unshrunk ones vary more, by the same.
        truth = (spread - error).clip(min=0) if self._estimates.unshrunk else spread + error
        return ratio(np.minimum(spread, truth), np.sqrt(spread * (truth + luck)))

    def _luck(self, feature: CricketFeature, gradient: Floats, fitted: Flags) -> float:
        """The sampling variance of a typical fitted player's scorecard figure."""
        if isinstance(feature, Share):
            return 0  # next to none: where a player is used is a choice
        evidence, typical = self._estimates.evidence, gradient[fitted].mean(axis=0)
        balls, divisor = (
            max(self._total(evidence.scorecard, name, feature)[fitted].mean(), 1) for name in ("balls", feature.per)
        )
        first_order = typical @ evidence.performance.ball_covariance @ typical / balls
        # Dividing by a count as small as a player's wickets adds a second-order term.
        return float(first_order * (1 if feature.per == "balls" else 1 + 6 / divisor))

    def _share(self, feature: Share) -> _Figure:
        shares, phase = self._estimates.shares, self._split(feature) - BY_PHASE.start
        value = 100 * shares.value[:, phase]
        gradient = np.zeros((len(value), len(self._estimates.discipline.counts)))
        from_skills = self._estimates.shrunk.skills.error_loadings(gradient, OVERALL)
        return _Figure(value, np.full_like(value, np.nan), gradient, 100 * shares.error[:, phase], from_skills)

    def _rate(self, feature: Rate) -> _Figure:
        shrunk = self._from_rates(feature, self._estimates.shrunk)
        if not self._estimates.unshrunk:
            return shrunk
        # A figure that the scorecard leaves undefined is still the shrunk one, never zero.
        defined = self._total(self._estimates.evidence.scorecard, feature.per, feature) > 0
        pairs = zip(
            vars(self._from_rates(feature, self._estimates.unshrunk)).values(), vars(shrunk).values(), strict=True
        )
        return _Figure(*(np.where(defined, first.T, second.T).T for first, second in pairs))

    def _from_rates(self, feature: Rate, rates: Rates) -> _Figure:
        estimates, split, skills = self._estimates, self._split(feature), rates.skills
        top, bottom = self._terms(feature, rates.expected)
        gradient = np.zeros((len(top), len(estimates.discipline.counts)))
        for name, derivative in ((feature.count, 1 / bottom), (feature.per, -top / bottom**2)):
            if name != "balls":
                gradient[:, estimates.count(name)] = feature.scale * derivative

        from_shares = np.zeros((len(top), len(PHASES)))
        if feature.split not in PHASE_NAMES:  # its par moves with the player's phases
            by_phase = (gradient * estimates.usage_effect) @ estimates.cohort_rates[BY_PHASE].T
            from_shares = np.einsum("pf,pfs->ps", by_phase, estimates.shares.error)
        par = feature.scale * np.divide(*self._terms(feature, rates.par))
        return _Figure(feature.scale * top / bottom, par, gradient, from_shares, skills.error_loadings(gradient, split))

    def _terms(self, feature: Rate, rates: Floats) -> tuple[Floats, Floats]:
        """The formula's numerator and denominator, per ball."""
        estimates, split = self._estimates, self._split(feature)
        top, bottom = (
            np.ones(len(rates)) if name == "balls" else rates[:, split, estimates.count(name)].clip(min=0)
            for name in (feature.count, feature.per)
        )
        if feature.per == "balls":
            return top, bottom
        # Adjusting can take a small sample's dismissals to nothing. No scorecard figure is below this floor.
        one_out = 1 / estimates.evidence.performance.balls[:, split].clip(min=1)
        floor = np.minimum(estimates.cohort_rates[split, estimates.count(feature.per)] / 4, one_out)
        return top, np.maximum(bottom, floor.clip(min=1e-4))

    def _total(self, card: Scorecard, name: str, feature: Rate) -> Floats:
        split = self._split(feature)
        return card.balls[:, split] if name == "balls" else card.counts[:, split, self._estimates.count(name)]

    def _split(self, feature: CricketFeature) -> int:
        return self._estimates.discipline.splits.index(feature.split)
