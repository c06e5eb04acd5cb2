"""Impact: the runs a match that a player adds or saves against par, with wickets valued in runs."""

from collections.abc import Iterable

import numpy as np

from eigenscout.sports.cricket.features.arrays import COHORT, OVERALL, Floats, Groups, ratio
from eigenscout.sports.cricket.features.discipline import Discipline
from eigenscout.sports.cricket.features.estimates import Estimates
from eigenscout.sports.cricket.features.matchups import WICKETS, Year
from eigenscout.sports.cricket.features.shrinkage import regress
from eigenscout.sports.cricket.rules import PHASES

ALIKE_MATCHES = 3  # what the balls per match of like players are worth
STATE_BALLS = 200  # a state's own rates are believed as far as its balls outweigh these


def impact(estimates: Estimates, years: Iterable[Year], format_: str) -> tuple[Floats, Floats]:
    """Each player's impact, and its standard error."""
    runs, outs, discipline = estimates.count("runs"), estimates.count("outs"), estimates.discipline
    if format_ in PHASES:
        cost = estimates.shares.value @ _wicket_costs(years, discipline, format_)
    else:  # with no limit on overs, a wicket costs a whole innings of an ordinary batter
        cost = ratio(estimates.cohort_rates[OVERALL, runs], estimates.cohort_rates[OVERALL, outs])
    worth = np.zeros((len(estimates.styles), len(discipline.counts)))
    worth[:, runs], worth[:, outs] = 1, -cost
    worth *= discipline.run_value * _balls_per_match(estimates)[:, None]
    rates = estimates.shrunk
    errors = rates.skills.error_loadings(worth, OVERALL)
    return (worth * (rates.expected - rates.par)[:, OVERALL]).sum(axis=1), np.linalg.norm(errors, axis=1)


def run_expectancy(runs: Floats, outs: Floats, balls_per_over: int) -> Floats:
    """The runs still to come from the start of each over, by wickets down: (overs + 1, wickets + 1).

    `runs` and `outs` are (overs, wickets), per ball. The table is filled backward from the last ball.
    """
    table = np.zeros((len(runs) + 1, WICKETS + 1))
    for over in reversed(range(len(runs))):
        table[over] = table[over + 1]
        for _ in range(balls_per_over):
            table[over, :-1] += runs[over] + outs[over] * np.diff(table[over])
    return table


def _balls_per_match(estimates: Estimates) -> Floats:
    """A few matches say little of how many balls a player gets, so those of like players count too."""
    usage, kind = estimates.evidence.usage, np.column_stack([estimates.kind, estimates.shrunk.skills.makeshift])
    alike = regress(usage.balls_per_match, kind, usage.matches, 1)[0].clip(min=0)
    return ratio(usage.balls[:, OVERALL] + ALIKE_MATCHES * alike, usage.matches + ALIKE_MATCHES)


def _wicket_costs(years: Iterable[Year], discipline: Discipline, format_: str) -> Floats:
    """The runs that a wicket takes off a first innings of the cohort, on average in each phase."""
    phases, balls_per_over = PHASES[format_], 5 if format_ == "Hundred" else 6
    amounts = (discipline.balls, discipline.amounts["runs"], discipline.amounts["outs"])
    totals = np.zeros((phases.overs * WICKETS, len(amounts)))
    for year in years:
        matchups = year.matchups
        first_innings = (matchups.chase == 0) & (year.cards.side[matchups.batter] == COHORT)
        states = Groups(matchups.over * WICKETS + matchups.wickets_down, len(totals))
        totals += states.sum(matchups.count(*amounts) * first_innings[:, None])
    balls, counts = np.split(totals.reshape(phases.overs, WICKETS, -1), [1], axis=2)

    # A rare state borrows its over's rates, times how its number of wickets differs in any over.
    mean = ratio(counts.sum(axis=(0, 1)), balls.sum())
    by_over = (counts.sum(axis=1, keepdims=True) + STATE_BALLS * mean) / (
        balls.sum(axis=1, keepdims=True) + STATE_BALLS
    )
    by_wickets = ratio(counts.sum(axis=0) + STATE_BALLS * mean, (balls * by_over).sum(axis=0) + STATE_BALLS * mean)
    runs, outs = np.moveaxis((counts + STATE_BALLS * by_over * by_wickets) / (balls + STATE_BALLS), 2, 0)

    at_start = -np.diff(run_expectancy(runs, outs.clip(max=1), balls_per_over), axis=1)
    cost = (at_start[:-1] + at_start[1:]) / 2  # in mid-over
    by_phase = Groups(np.digitize(range(phases.overs), [phases.middle, phases.death]))
    return ratio(by_phase.sum((cost * balls[..., 0]).sum(axis=1)), by_phase.sum(balls.sum(axis=(1, 2))))
