"""How steady the axes are from one match night to the next: python -m tests.benchmarks.axes SOURCE [--players FILE]."""

import argparse
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from datetime import date
from itertools import compress, pairwise

import numpy as np

from eigenscout import pipeline
from eigenscout.config import parse_config, with_options
from eigenscout.errors import TooLittleDataError
from eigenscout.ingest.segments import Segments
from eigenscout.models.axis_history import find_axis_history
from eigenscout.models.fit import fit
from eigenscout.models.job import FitJob
from eigenscout.models.memo import AxesMemo
from eigenscout.pipeline.plan import RunInputs
from eigenscout.pipeline.validate import validate
from eigenscout.validation.features import judge_features


@dataclass(frozen=True)
class Published:
    """What a reader of one night's tables sees of the axes."""

    day: date
    weights: list[dict[str, float]]  # by component, then by feature
    retained: list[bool]
    labels: list[str]
    near_tie: list[bool]
    job: FitJob

    def reversed_since(self, before, *, alone=False):
        """The retained components that point the other way. `alone` signs each night as scikit-learn would."""
        dots = [
            sum(weight * old.get(name, 0) for name, weight in new.items())
            * (max(new.values(), key=abs) * max(old.values(), key=abs) if alone else 1)
            for new, old in zip(compress(self.weights, self.retained), before.weights, strict=False)
        ]
        return {component for component, dot in enumerate(dots, 1) if dot < 0}

    def cosine(self, component, direction):
        dot = sum(self.weights[component - 1].get(name, 0) * weight for name, weight in direction.items())
        return dot / np.linalg.norm([weight for name, weight in direction.items() if name in self.weights[0]])


def untied_reversals(nights):
    """The days on which PC1 or PC2 reversed without a near tie being flagged on that day or the one before."""
    return [
        (night.day, component)
        for before, night in pairwise(nights)
        for component in night.reversed_since(before) & {1, 2}
        if not (night.near_tie[component - 1] or before.near_tie[component - 1])
    ]


def most_reversals_in_300(nights):
    """Of the retained axes after PC2."""
    turned = [bool(night.reversed_since(before) - {1, 2}) for before, night in pairwise(nights)]
    return max(sum(turned[start : start + 300]) for start in range(len(turned)))


def comparisons(nights, column):
    """The feature gate's results on one of its comparisons with the previous match day."""
    reports = judge_features([[night.job] for night in nights])
    return [result for report in reports for result in report.results if result.column == column]


def timelines(config):
    inputs = RunInputs(config)
    cohorts, load = inputs.sport.cohorts(inputs.admitted.matches, pipeline.today()), Segments(inputs.store)
    statistics = inputs.sport.statistics(inputs.admitted.matches, load)
    return {name: statistics.timeline(name, cohort) for name, cohort in cohorts.items()}


def nightly(timeline, settings, since=date.min):
    """Each match night's axes, as published."""
    memo = AxesMemo()
    for previous, day in pairwise([None, *sorted({match.day for match in timeline.matches})]):
        if day < since:
            continue
        try:
            history = find_axis_history(timeline, settings, day, previous, memo)
            job = FitJob(timeline.table(day), settings.threshold, settings.standardize, history)
            tables = fit(job).tables
        except TooLittleDataError:
            continue
        variance, names = tables["variance"].to_pydict(), tables["scaling"]["feature"].to_pylist()
        weights = tables["loadings"]["weight"].to_numpy().reshape(-1, len(names))
        axes = [dict(zip(names, axis, strict=True)) for axis in weights]
        yield Published(day, axes, variance["retained"], variance["label"], variance["near_tie"], job)


def rebuild_cost(timeline, settings):
    """The processor time that signs add to the latest night, when nothing is remembered."""
    *_, previous, day = sorted({match.day for match in timeline.matches})
    timeline.table(day)
    start = time.process_time()
    find_axis_history(timeline, settings, day, previous, AxesMemo())
    return time.process_time() - start


def tally(pairs):
    counts = Counter(nights=len(pairs))
    for before, night in pairs:
        for prefix, turned in (
            ("", night.reversed_since(before)),
            ("alone ", night.reversed_since(before, alone=True)),
        ):
            counts[prefix + "leading"] += bool(turned & {1, 2})
            counts[prefix + "any"] += bool(turned)
        for component, labels in enumerate(zip(night.labels[:2], before.labels, strict=False), 1):
            counts[f"label {component}"] += labels[0] != labels[1]
    return counts


def report(config, since):
    print("| Model | Years | Nights | PC1 or PC2 reversed | Any reversed | The same, refitted alone | Label changes |")
    print("|---|---|---|---|---|---|---|")
    notes = []
    for name, timeline in timelines(config).items():
        cost = rebuild_cost(timeline, config.models[name])
        nights = list(nightly(timeline, config.models[name], since))
        pairs = list(pairwise(nights))
        for last in range(nights[-1].day.year, nights[0].day.year - 1, -5):
            first = max(last - 4, nights[0].day.year)
            n = tally([pair for pair in pairs if first <= pair[1].day.year <= last])
            print(
                f"| {name} | {first}–{last} | {n['nights']} | {n['leading']} | {n['any']} "
                f"| {n['alone leading']}, {n['alone any']} | PC1 {n['label 1']}, PC2 {n['label 2']} |"
            )
        turned = [f"{night.day} {sorted(axes)}" for before, night in pairs if (axes := night.reversed_since(before))]
        shifts, ratios = comparisons(nights, "mean_shift"), comparisons(nights, "fitted_ratio")
        notes += [
            f"\n{name}: signs cost a rebuild {cost:.2f} s. Reversals: {', '.join(turned) or 'none'}.",
            f"  PC3 or later: at most {most_reversals_in_300(nights)} in 300 nights.",
            f"  PC1 or PC2 outside a near tie: {untied_reversals(nights) or 'none'}.",
            f"  Compared with the previous match day on {len(shifts)} nights, "
            f"of which {sum(not one.success for one in shifts + ratios)} failed.",
        ]
        if passed := [float(one.observed.split()[-1]) for one in shifts if one.success and one.observed[0].isdigit()]:
            notes.append(f"  The largest shift in a mean that passed was {max(passed):.2f} of the limit.")
        for component, direction in enumerate(timeline.convention.axes, 1):
            cosines = np.array(
                [night.cosine(component, direction) for night in nights if night.labels[component - 1 :]]
            )
            notes.append(
                f"  PC{component} points the documented way on {np.sum(cosines > 0)} of {len(cosines)} nights. "
                f"Its least cosine is {cosines.min():.2f}, and its last {cosines[-1]:.2f}: "
                f"{nights[-1].labels[component - 1]}"
            )
    print(*notes, sep="\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source")
    parser.add_argument("--since", type=date.fromisoformat, default=date.min)
    for option in ("players", "store", "competition", "format", "gender"):
        parser.add_argument(f"--{option}")
    options = parser.parse_args()
    cohort = {key: getattr(options, key) for key in ("competition", "format", "gender")}
    with tempfile.TemporaryDirectory() as scratch:
        config = parse_config({"sources": options.source, "store": options.store or scratch})
        config = with_options(config, players=options.players, cohort=cohort)
        validate(config)
        report(config, options.since)


if __name__ == "__main__":
    main()
