"""The gate before publishing. It judges the tables themselves, and takes nothing on trust from the fit."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from eigenscout.core.check import Suite, between
from eigenscout.core.expectations import UserExpectation
from eigenscout.core.table import Table
from eigenscout.models.fit import FittedModel
from eigenscout.validation.declared import declared_checks
from eigenscout.validation.expectations import user_checks
from eigenscout.validation.stacking import encoded
from eigenscout.validation.suites import GateReport, run_gate

TOLERANCE = 1e-6  # relative; a mean of 1e9 with unit spread leaves about 1e-7 of rounding

_HAS_ROWS = between("row_count", 1, None, rule="the table must have rows")
_BUG = "This is a fault in eigenscout: please report it."

Outputs = tuple[Mapping[Table, pa.Table], Sequence[FittedModel]]  # one release's tables, and the models in them


def judge_outputs(releases: Sequence[Outputs], expectations: Sequence[UserExpectation] = ()) -> list[GateReport]:
    """A report for each release."""
    return run_gate("outputs", [list(_suites(*release, expectations)) for release in releases])


def _suites(
    tables: Mapping[Table, pa.Table], models: Sequence[FittedModel], expectations: Sequence[UserExpectation]
) -> Iterator[Suite]:
    for table, whole in tables.items():
        if not table.may_be_empty:
            yield Suite(table.name, pa.table({"row_count": [len(whole)]}), [_HAS_ROWS], _BUG)
        yield Suite(table.name, whole, list(declared_checks(table.key, table.columns)), _BUG, table.key)
        for name in dict.fromkeys(one.model for one in expectations if one.table == table.name):
            rows = whole.filter(pc.equal(whole["model"], name)) if name else whole
            if len(rows) or not table.may_be_empty:
                checks, remedy = user_checks(expectations, table.name, name), "Correct the data or the expectation."
                yield Suite(table.name, rows, checks, remedy, table.key, name, built_in=False)
    for model in models:
        for table_name, rule, error in _identity_errors(model):
            # A range check skips NaN, and the last bits of an error differ from one processor to another.
            measured = pa.table({"error": [np.inf if np.isnan(error) else round(float(error), 8)]})
            yield Suite(table_name, measured, [between("error", 0, TOLERANCE, rule=rule)], _BUG, model=model.name)


def _identity_errors(model: FittedModel) -> Iterator[tuple[str, str, float]]:
    """Each identity of a PCA: the table in which it must hold, the rule, and how far the table is from it."""
    players, scores, loadings, variance = (model.tables[name] for name in ("players", "scores", "loadings", "variance"))
    weights = _by_component(loadings, "feature", loadings["feature"].unique(), "weight")
    yield "loadings", "weights must be orthonormal", np.abs(weights.T @ weights - np.eye(weights.shape[1])).max()
    yield "variance", "ratios must sum to 1", abs(variance["ratio"].to_numpy().sum() - 1)
    if model.summary.frozen_on:  # its axes belong to another day's figures, about which today's need not balance
        return
    eigenvalues = variance["eigenvalue"].to_numpy()
    fitted = _by_component(scores, "player_id", players["player_id"].filter(players["fitted"]).unique(), "score")
    covariance = fitted.T @ fitted / len(fitted)
    yield "scores", "fitted scores must be centred", np.abs(fitted.mean(axis=0)).max() / np.sqrt(eigenvalues[0])
    yield (
        "scores",
        "fitted scores must be uncorrelated, with the eigenvalues as their variances",
        np.abs(covariance - np.diag(eigenvalues[: len(covariance)])).max() / eigenvalues[0],
    )


def _by_component(rows: pa.Table, key: str, wanted: pa.Array, value: str) -> NDArray[np.float64]:
    """A matrix with a row for each `wanted` key and a column per component. A cell that no row fills is NaN."""
    matrix = np.full((len(wanted) + 1, pc.max(rows["component"]).as_py()), np.nan)  # the last row takes other keys
    distinct, codes = encoded(rows[key])
    positions = pc.index_in(distinct, wanted).fill_null(len(wanted)).to_numpy()[codes]
    for batch in pa.table([positions, rows["component"], rows[value]], ["row", "component", "value"]).to_batches():
        row, component, values = (column.to_numpy(zero_copy_only=False) for column in batch.columns)
        matrix[row, component - 1] = values
    return matrix[:-1]
