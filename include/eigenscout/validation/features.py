"""The gate before the fit."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from eigenscout.core.check import Check, Suite, between
from eigenscout.core.expectations import UserExpectation
from eigenscout.core.features import FeatureTable
from eigenscout.core.table import Column
from eigenscout.models.job import FitJob
from eigenscout.models.previous_day import PreviousDay, trimmed_mean
from eigenscout.tables.models import PLAYER_ID
from eigenscout.validation.declared import declared_checks
from eigenscout.validation.expectations import FEATURE_SUMMARY, FEATURE_TABLE, user_checks
from eigenscout.validation.suites import GateReport, run_gate

_SUMMARY_CHECKS = (
    between("fitted", 2, None, rule="a fit needs at least two players"),
    between("figures", 1, None, rule="a feature must have a figure for at least one player"),
)
_IF_REAL = "Check that day's matches. If the change is real, set your own expectation on `{}` of `feature_summary`."
_COMPARISONS = (
    between(
        "fitted_ratio",
        0.5,
        None,
        rule="a model must keep half of the previous match day's count of fitted players",
        remedy=_IF_REAL.format("fitted_ratio"),
    ),
    between(
        "mean_shift",
        0,
        1,
        rule="a feature's mean must stay within a standard deviation, or 15%, of the previous match day's",
        remedy=_IF_REAL.format("mean_shift"),
    ),
)
_REMEDY = "Check the data, the model's settings and any expectations in the config."


def judge_features(
    releases: Sequence[Sequence[FitJob]], expectations: Sequence[UserExpectation] = ()
) -> list[GateReport]:
    """A report for each release's jobs."""
    suites = [
        [suite for job in jobs for suite in _suites(job.table, job.axis_history.previous_day, expectations)]
        for jobs in releases
    ]
    return run_gate("features", suites)


def _suites(
    table: FeatureTable, before: PreviousDay | None, expectations: Sequence[UserExpectation]
) -> Iterator[Suite]:
    def own(name: str) -> list[Check]:
        return user_checks(expectations, name) + user_checks(expectations, name, table.model)

    ids = list(declared_checks([PLAYER_ID.name], [PLAYER_ID]))
    yield Suite(FEATURE_TABLE, table.players, ids, _REMEDY, ["player"], table.model)
    values = list(declared_checks([], [Column(feature.name, "double", "") for feature in table.features]))
    wide = Suite(FEATURE_TABLE, _wide(table), values, _REMEDY, ["player"], table.model)
    yield wide
    yield replace(wide, checks=own(FEATURE_TABLE), built_in=False)

    replaced = {check.subjects for check in own(FEATURE_SUMMARY)}
    checks = [*_SUMMARY_CHECKS, *(check for check in _COMPARISONS if before and check.subjects not in replaced)]
    summary = Suite(
        FEATURE_SUMMARY, _summary(table, before), checks, _REMEDY, ["feature", "previous_mean", "mean"], table.model
    )
    yield summary
    yield replace(summary, checks=own(FEATURE_SUMMARY), built_in=False, may_be_null=True)


def _summary(table: FeatureTable, before: PreviousDay | None) -> pa.Table:
    names, fitted = [feature.name for feature in table.features], table.players["fitted"].to_numpy()
    means = np.array([trimmed_mean(column[fitted]) for column in table.value.T])
    previous = np.array([before.means.get(name) if before else None for name in names], float)
    units = np.array([before.units.get(name) if before else None for name in names], float)
    columns = {
        "feature": names,
        "figures": (~np.isnan(table.raw)).sum(axis=0),
        "fitted": np.full(len(names), fitted.sum()),
        "fitted_ratio": np.full(len(names), fitted.sum() / before.fitted if before else np.nan),
        "mean": means,
        "previous_mean": previous,
        "mean_shift": (np.abs(means - previous) / units).round(6),
    }
    return pa.table({name: pa.array(values, from_pandas=True) for name, values in columns.items()})


def _wide(table: FeatureTable) -> pa.Table:
    values = {feature.name: column for feature, column in zip(table.features, table.value.T.copy(), strict=True)}
    return pa.table(dict(zip(table.players.column_names, table.players.columns, strict=True)) | values)
