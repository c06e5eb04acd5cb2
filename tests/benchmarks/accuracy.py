"""How good the estimates are, on held-out IPL seasons.

EIGENSCOUT_TEST_DATA=... python -m tests.benchmarks.accuracy
"""

import numpy as np
import pandas as pd

from eigenscout.sports.cricket.features.catalogue import CATALOGUE
from tests.benchmarks.held_out import FIGURES, HeldOut, correlation, coverage, periods, read_archives, slope
from tests.benchmarks.maps import role_changes, summarize_map
from tests.benchmarks.measure import real_data
from tests.sports.cricket.features.library import UNTOUCHED

ESTIMATES = {"IPL alone": {}, "other leagues": {"other_leagues": "all"}}


def by_period(measure, cases, *arguments):
    return {period: measure(rows, *arguments) for period, rows in periods(cases).items()}


def measures(cases):
    return {
        (name, period): value
        for name, measure in {"r": correlation, "slope": slope, "90% intervals hold": coverage}.items()
        for period, value in by_period(measure, cases).items()
    } | {("cases", ""): len(cases)}


def show(title, rows):
    print(f"\n{title}\n{pd.DataFrame.from_dict(rows, orient='index').round(3).to_string()}", flush=True)


def report(held_out):
    rows = {}
    for figure in FIGURES:
        scorecard = by_period(correlation, held_out.cases(figure, "raw"))
        rows[f"{figure}, scorecard"] = {("r", period): value for period, value in scorecard.items()}
        rows |= {f"{figure}, {name}": measures(held_out.cases(figure, **one)) for name, one in ESTIMATES.items()}
    show("value, against next season's scorecard", rows)

    rows = {
        f"{figure}, {name}": by_period(correlation, held_out.cases(figure, "above_par", **settings))
        for figure in ("strike_rate", "economy")
        for name, settings in ESTIMATES.items()
    }
    show("above_par: correlation with next season's runs above the mean for the over", rows)

    rows = {}
    for kind in CATALOGUE:
        plain = by_period(correlation, held_out.impacts(kind), "plain")
        rows[f"{kind}, plain mean"] = {("r", period): value for period, value in plain.items()}
        rows |= {f"{kind}, {name}": measures(held_out.impacts(kind, **one)) for name, one in ESTIMATES.items()}
    show("impact, against next season's runs a match above par", rows)

    rows = {
        f"{kind} {name}": {"reliability": cases.reliability.mean(), "r": correlation(cases), "slope": slope(cases)}
        for kind, features in CATALOGUE.items()
        for name, cases in held_out.features(kind, tuple(features)).groupby("feature")
    }
    show("Each feature's published reliability, and its value against next season's scorecard", rows)

    rows = {}
    for figure in FIGURES:
        cases = held_out.cases(figure, before=(1, 59), after=1).dropna(subset="estimate")
        means = cases[["estimate", "outcome"]].mul(cases.balls, axis=0).sum() / cases.balls.sum()
        rows[figure] = means.to_dict() | {"cases": len(cases)}
    show("Fringe players, with under 60 balls: the means, weighted by next season's balls", rows)

    newcomers = {"scorecard": held_out.newcomers(**UNTOUCHED), "value": held_out.newcomers()}
    rows = {}
    for name, everyone in newcomers.items():
        cases = everyone[everyone.balls >= 60]
        error = cases.estimate - cases.outcome
        rows[name] = {
            "r": correlation(cases),
            "rmse": (error**2).mean() ** 0.5,
            "bias": error.mean(),
            "cases": len(cases),
        }
    show("Batters new to the IPL: strike rate from other leagues, against a first season of 60 balls", rows)

    # A newcomer who starts badly is dropped, so those who reach 60 balls beat any fair forecast.
    rows = {
        f"{name}, {period}": {
            "bias": np.average(cases.estimate - cases.outcome, weights=cases.balls),
            "the IPL's own rise": np.average(cases.rise, weights=cases.balls),
            "cases": len(cases),
        }
        for name, everyone in newcomers.items()
        for period, cases in periods(everyone).items()
    }
    show("The same for every newcomer, weighted by the first season's balls", rows)

    for kind in CATALOGUE:
        rows = {year: summarize_map(held_out.table(kind, year)) for year in range(2010, 2027)}
        show(
            f"The {kind} map: the share of a dot's five nearest with its role",
            rows | {"mean": pd.DataFrame(rows).mean(axis=1).to_dict()},
        )
    rows = {kind: {year: role_changes(held_out, kind, year).max() for year in (2024, 2025, 2026)} for kind in CATALOGUE}
    show("The most changes of role in a season by an established player", rows)


if __name__ == "__main__":
    report(HeldOut(read_archives(real_data(), "ipl_json.zip", "all_json.zip")))
