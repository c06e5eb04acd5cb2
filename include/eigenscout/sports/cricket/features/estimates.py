"""What to expect of each player per ball: par for the way in which the player is used, plus skill."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from eigenscout.sports.cricket.features.arrays import BY_PHASE, OVERALL, PHASE_OF_CELL, SPLITS, Floats, ratio
from eigenscout.sports.cricket.features.discipline import DISCIPLINES
from eigenscout.sports.cricket.features.evidence import Evidence
from eigenscout.sports.cricket.features.shrinkage import Skills, observed_skills, shrink_shares, shrink_skills
from eigenscout.sports.cricket.settings import CricketModel

# Par says that batters are out far more often at the death, but those who are picked to bat there again are those who
# survive it. So the effect of their phases on such a count is phased in, as their balls outweigh these or as their
# usual position passes into the lower order.
PHASED_IN_BALLS, LOWER_ORDER = 400, (4, 6)
CONTEXT_BALLS = 200  # a player's usual context within a phase is believed as far as its balls outweigh these
LOWEST_RATE = 0.2  # of the cohort's: adding up a weak league and a tail-ender could leave nothing
FRINGE_MATCHES = 3  # over about this many, the prior for a fringe player gives way to a regular's
# The scale of each covariate of the prior's mean. They share one ridge penalty, so a smaller one is trusted less.
STYLE_SCALE, FRINGE_SCALE = 0.2, 0.25


@dataclass(frozen=True)
class Rates:
    par: Floats  # (players, splits, counts): what an ordinary player would make of the same balls
    expected: Floats  # (players, splits, counts)
    skills: Skills


class Estimates:
    """`styles` gives the players' own batting hands or bowling types, where known."""

    def __init__(self, evidence: Evidence, model: CricketModel, styles: Mapping[str, str]) -> None:
        self.evidence, self._model = evidence, model
        self.discipline = discipline = DISCIPLINES[model.kind]
        self.styles = [styles.get(player, "") for player in evidence.ids]
        usage, record = evidence.usage, evidence.performance
        self._cohort_balls = SPLITS @ usage.cohort_balls
        self.cohort_rates = ratio(SPLITS @ usage.cohort_counts, self._cohort_balls[:, None])  # (splits, counts)

        style = np.equal.outer(np.array(self.styles, str), np.array(discipline.own_styles, str))
        near_position = [
            np.interp(usage.position, discipline.positions, peak) for peak in np.eye(len(discipline.positions))
        ]
        self.kind = np.column_stack([style, *near_position])  # (players, any): what makes players alike in their usage
        self.shares = shrink_shares(usage, self.kind, shrink=model.shrink)

        standing = np.column_stack([STYLE_SCALE * style, FRINGE_SCALE * np.exp(-record.matches / FRINGE_MATCHES)])
        skills = shrink_skills(record, discipline.makeshift(usage.position, usage.workload), standing, discipline)
        if model.recency:
            drift = self.cohort_rates * [discipline.drift.get(name, 0) for name in discipline.counts]
            skills = replace(skills, above_par=skills.above_par + record.staleness[:, None, None] * drift)

        balls = record.balls[:, OVERALL]
        shown = np.maximum(balls / (balls + PHASED_IN_BALLS), np.interp(usage.position, LOWER_ORDER, (0, 1)))
        # (players, counts): how much of the difference that a player's usage makes to par is expected to show
        self.usage_effect = np.where([name in discipline.phased_in for name in discipline.counts], shown[:, None], 1)
        self.shrunk = self._rates(skills, self.usage_effect, CONTEXT_BALLS, LOWEST_RATE)
        self.unshrunk = None if model.shrink else self._rates(observed_skills(record, skills), np.ones((1, 1)), 0, 0)

    def count(self, name: str) -> int:
        return self.discipline.counts.index(name)

    def share_of_balls(self, split: str) -> float:
        """How much of the cohort's play falls in a split."""
        return float(ratio(self._cohort_balls[self.discipline.splits.index(split)], self._cohort_balls[OVERALL]))

    def _rates(self, skills: Skills, usage_effect: Floats, context_balls: float, floor: float) -> Rates:
        if not self._model.adjust:  # nothing was taken off the counts, so the skills are whole rates
            return Rates(np.broadcast_to(self.cohort_rates, skills.above_par.shape), skills.above_par, skills)
        usage = self.evidence.usage
        # Within a phase, everyone meets the cohort's mix of opponents. The floor gives an unused phase a par.
        mix = ratio(usage.cohort_balls, self._cohort_balls[BY_PHASE][PHASE_OF_CELL])
        exposure = self.shares.value.clip(min=1e-9)[:, None, PHASE_OF_CELL] * mix * SPLITS  # (players, splits, cells)
        cell_rates = ratio(usage.cohort_counts, usage.cohort_balls[:, None])
        for_phases = ratio(exposure @ cell_rates, exposure.sum(axis=2, keepdims=True))
        for_context = ratio(usage.context, usage.balls[..., None] + context_balls)
        for_usage = usage_effect[:, None] * (for_phases + for_context - self.cohort_rates)
        par = self.cohort_rates + for_usage + usage.league_par - usage.level[:, None]
        return Rates(par, np.maximum(par + skills.above_par, floor * self.cohort_rates), skills)
