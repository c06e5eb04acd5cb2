"""Work out each feature's formula: on the scorecard's counts for `raw`, and on the estimated rates for `value`."""

from collections.abc import Sequence

import numpy as np

from eigenscout.sports.cricket.features.catalogue import COUNTS, OPPONENTS, PHASE_NAMES, Formula, Rate, Share
from eigenscout.sports.cricket.features.evidence import Evidence
from eigenscout.sports.cricket.features.rates import SPLITS, Rates, Shares, by_split, ratio
from eigenscout.sports.cricket.features.spells import Floats
from eigenscout.sports.cricket.settings import CricketModel


class Estimates:
    """Answers are (players, features), in the order of the evidence's rows."""

    def __init__(self, evidence: Evidence, model: CricketModel) -> None:
        self.evidence, self._model = evidence, model
        self._count = {name: row for row, name in enumerate(COUNTS[model.kind])}
        self._split = {name: row for row, name in enumerate(("all", *PHASE_NAMES, *OPPONENTS[model.kind]))}
        self.shares = Shares(evidence, shrink=model.shrink)
        self.rates = Rates(evidence, adjust=model.adjust, shrink=model.shrink)

    def share_of_balls(self, split: str) -> float:
        """How much of the cohort's play falls in a split."""
        balls = self.evidence.par[0]
        return float(SPLITS[self._split[split]] @ balls / max(balls.sum(), 1e-9))

    def against_peers(self, count: str) -> Floats:
        """Each player's overall rate as a multiple of a regular's in leagues as strong."""
        return ratio(self.rates.value[self._count[count], 0], self.rates.expected[self._count[count], 0], 1.0)

    def raw(self, features: Sequence[Formula]) -> Floats:
        totals = dict(zip(("balls", *self._count), by_split(self.evidence.scorecard), strict=True))

        def figure(feature: Formula) -> Floats:
            split = self._split[feature.split]
            if isinstance(feature, Share):
                return ratio(100 * totals["balls"][split], totals["balls"][0], np.nan)
            return ratio(feature.scale * totals[feature.count][split], totals[feature.per][split], np.nan)

        return np.column_stack([figure(feature) for feature in features])

    def value(self, features: Sequence[Formula]) -> Floats:
        def figure(feature: Formula) -> Floats:
            if isinstance(feature, Share):
                share: Floats = 100 * self.shares.value[self._split[feature.split] - 1]
                return share
            top, bottom = self._terms(feature)
            return feature.scale * top / bottom

        return np.column_stack([figure(feature) for feature in features])

    def noise(self, features: Sequence[Formula]) -> Floats:
        """(players, features, features), to first order. Shares and rates err independently."""
        shape = (len(self.evidence.rows), len(features))
        slopes, believed = np.zeros((*shape, len(self._count))), np.ones(shape)
        phases = np.zeros((len(features), len(PHASE_NAMES)))
        for at, feature in enumerate(features):
            if isinstance(feature, Share):
                phases[at, self._split[feature.split] - 1] = 100
                continue
            top, bottom = self._terms(feature)
            for name, slope in ((feature.count, 1 / bottom), (feature.per, -top / bottom**2)):
                if name != "balls":
                    slopes[:, at, self._count[name]] = feature.scale * slope
            believed[:, at] = self._believed(feature)
        splits = [self._split[feature.split] for feature in features]
        noise: Floats = self.rates.errors(slopes, splits, believed) + phases @ self.shares.errors() @ phases.T
        return noise

    def _terms(self, feature: Rate) -> tuple[Floats, Floats]:
        """The formula's numerator and denominator, per ball."""
        rates, split, believed = self.rates, self._split[feature.split], self._believed(feature)

        def rate(name: str) -> Floats:
            if name == "balls":
                return np.ones(len(self.evidence.rows))
            at = self._count[name], split
            return np.asarray(np.where(believed, rates.value[at], rates.expected[at]))

        top, bottom = rate(feature.count), rate(feature.per)
        if feature.per == "balls":
            return top, bottom
        # Adjusting can take a small sample's dismissals to nothing. No scorecard figure is below this floor.
        floor = np.minimum(rates.par[self._count[feature.per], split] / 4, 1 / rates.balls[split].clip(min=1))
        return top, np.maximum(bottom, floor.clip(min=1e-4))

    def _believed(self, feature: Rate) -> Floats:
        """Unshrunk, a figure that the scorecard leaves undefined is the expected one, never zero."""
        if self._model.shrink:
            return np.ones(1)
        row = 0 if feature.per == "balls" else 1 + self._count[feature.per]
        defined: Floats = np.sign(self.evidence.scorecard[row] @ SPLITS[self._split[feature.split]])
        return defined
