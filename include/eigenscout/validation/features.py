"""The gate before the fit."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa

from eigenscout.core.check import CheckResult, between
from eigenscout.core.features import FeatureTable
from eigenscout.core.settings import UserExpectation
from eigenscout.core.table import Column
from eigenscout.models.job import FitJob
from eigenscout.tables.models import PLAYER_ID
from eigenscout.validation.declared import declared_checks
from eigenscout.validation.expectations import FEATURE_SUMMARY, FEATURE_TABLE, user_checks
from eigenscout.validation.suites import GateReport, Suite, run_gate

_SUMMARY_CHECKS = (
    between("fitted", 2, None, rule="a fit needs at least two players"),
    between("figures", 1, None, rule="a feature must have a figure for at least one player"),
)
_REMEDY = "Check the data, the model's settings and any expectations in the config."


def judge_features(
    releases: Sequence[Sequence[FitJob]], expectations: Sequence[UserExpectation] = ()
) -> list[GateReport]:
    """A report for each release's jobs."""
    suites = [[suite for job in jobs for suite in _suites(job.table, expectations)] for jobs in releases]
    return run_gate("features", suites)


def check_features(
    tables: Sequence[FeatureTable], expectations: Sequence[UserExpectation] = ()
) -> tuple[CheckResult, ...]:
    [report] = run_gate("features", [[suite for table in tables for suite in _suites(table, expectations)]])
    return report.require()


def _suites(table: FeatureTable, expectations: Sequence[UserExpectation]) -> Iterator[Suite]:
    columns = [PLAYER_ID, *(Column(feature.name, "double", "") for feature in table.features)]
    for name, rows, key, checks in (
        (FEATURE_TABLE, _wide(table), "player", list(declared_checks(["player_id"], columns))),
        (FEATURE_SUMMARY, _summary(table), "feature", list(_SUMMARY_CHECKS)),
    ):
        own = user_checks(expectations, name) + user_checks(expectations, name, table.model)
        yield Suite(name, rows, checks, _REMEDY, [key], table.model)
        yield Suite(name, rows, own, _REMEDY, [key], table.model, built_in=False)


def _summary(table: FeatureTable) -> pa.Table:
    return pa.table(
        {
            "feature": pa.array([feature.name for feature in table.features], pa.string()),
            "fitted": np.full(len(table.features), table.players["fitted"].to_numpy().sum()),
            "figures": (~np.isnan(table.raw)).sum(axis=0),
        }
    )


def _wide(table: FeatureTable) -> pa.Table:
    values = {feature.name: column for feature, column in zip(table.features, table.value.T, strict=True)}
    return pa.table(dict(zip(table.players.column_names, table.players.columns, strict=True)) | values)
