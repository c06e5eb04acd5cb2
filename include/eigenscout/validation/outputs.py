"""The gate before publishing. It measures the tables themselves, and takes nothing on trust from the fit."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from eigenscout.core.check import between
from eigenscout.core.settings import UserExpectation
from eigenscout.core.table import Table
from eigenscout.models.fit import FittedModel
from eigenscout.validation.expectations import user_checks
from eigenscout.validation.gate import require

TOLERANCE = 1e-6  # relative; a mean of 1e9 with unit spread leaves about 1e-7 of rounding

_COLUMN_CHECKS = (
    between("rows_short", None, 0, name="not_empty", rule="the table has rows"),
    between("repeated_keys", 0, 0, name="unique_keys", rule="keys are unique"),
    between("not_finite", 0, 0, name="finite", rule="values are present and finite"),
    between("out_of_bounds", 0, 0, name="bounds", rule="values are within their declared bounds"),
)
_MODEL_CHECKS = (
    between("mean_error", 0, TOLERANCE, name="centred", rule="fitted players' scores are centred"),
    between(
        "covariance_error",
        0,
        TOLERANCE,
        name="uncorrelated",
        rule="fitted players' scores are uncorrelated, with the eigenvalues as their variances",
    ),
    between("weight_error", 0, TOLERANCE, name="orthonormal", rule="weights are orthonormal"),
    between("ratio_error", 0, TOLERANCE, name="ratios", rule="ratios sum to 1"),
)
_BUG = "This is a fault in eigenscout: please report it."


def check_outputs(
    tables: Mapping[Table, pa.Table], models: Sequence[FittedModel], expectations: Sequence[UserExpectation]
) -> None:
    columns = [row for table, rows in tables.items() for row in _measure_columns(table, rows)]
    require("The output", pa.Table.from_pylist(columns), _COLUMN_CHECKS, shown=("table", "column"), remedy=_BUG)
    identities = pa.Table.from_pylist([_measure_model(model) for model in models])
    require("The output", identities, _MODEL_CHECKS, shown=("model",), remedy=_BUG)
    for table, whole in tables.items():
        for model in dict.fromkeys(one.model for one in expectations if one.table == table.name):
            rows = whole.filter(pc.equal(whole["model"], model)) if model else whole
            if len(rows) or not table.may_be_empty:
                checks = user_checks(expectations, table.name, model)
                remedy = "Correct the data or the expectation."
                require(f"The table {table.name}", rows, checks, shown=table.key, remedy=remedy)


def _measure_columns(table: Table, rows: pa.Table) -> Iterator[dict[str, Any]]:
    repeated = _repeats(rows.select(table.key)) if table.key and len(rows) else 0
    for column in table.columns:
        values = rows[column.name]
        not_finite, out_of_bounds = 0 if column.nullable else values.null_count, 0
        if column.type in ("double", "int64"):
            numbers, (low, high) = values.drop_null().to_numpy(), column.bounds
            not_finite += int((~np.isfinite(numbers)).sum())
            out_of_bounds += int((numbers < low).sum()) if low is not None else 0
            out_of_bounds += int((numbers > high).sum()) if high is not None else 0
        yield {
            "table": table.name,
            "column": column.name,
            "rows_short": (not table.may_be_empty) - len(rows),
            "repeated_keys": repeated,
            "not_finite": not_finite,
            "out_of_bounds": out_of_bounds,
        }


def _repeats(keys: pa.Table) -> int:
    """Sorting one number a row is over twice as quick as grouping by text."""
    encoded = [column.combine_chunks().dictionary_encode("encode") for column in keys.columns]
    numbers = np.ravel_multi_index(
        [one.indices.to_numpy() for one in encoded], [len(one.dictionary) for one in encoded]
    )
    return int((np.diff(np.sort(numbers)) == 0).sum())


def _measure_model(model: FittedModel) -> dict[str, Any]:
    players, scores, variance = (model.tables[name] for name in ("players", "scores", "variance"))
    eigenvalues = variance["eigenvalue"].to_numpy()
    weights = _by_component(model.tables["loadings"], "feature", "weight")
    errors = {
        "mean_error": 0.0,
        "covariance_error": 0.0,
        "weight_error": np.abs(weights.T @ weights - np.eye(weights.shape[1])).max(),
        "ratio_error": abs(variance["ratio"].to_numpy().sum() - 1),
    }
    # A frozen model's axes belong to another day's figures, about which today's need not balance.
    if not model.summary.frozen_on:
        fitted_ids = players["player_id"].filter(players["fitted"]).combine_chunks()
        fitted = _by_component(scores.filter(pc.is_in(scores["player_id"], fitted_ids)), "player_id", "score")
        covariance = fitted.T @ fitted / len(fitted)
        errors["mean_error"] = np.abs(fitted.mean(axis=0)).max() / np.sqrt(eigenvalues[0])
        errors["covariance_error"] = np.abs(covariance - np.diag(eigenvalues[: len(covariance)])).max() / eigenvalues[0]
    # A range check skips NaN.
    return {"model": model.name} | {name: float(np.nan_to_num(error, nan=np.inf)) for name, error in errors.items()}


def _by_component(rows: pa.Table, key: str, value: str) -> NDArray[np.float64]:
    """A matrix with a row per `key` and a column per component. A cell that no row fills is NaN."""
    keys, component = rows[key].combine_chunks().dictionary_encode(), rows["component"].to_numpy()
    matrix = np.full((len(keys.dictionary), component.max()), np.nan)
    matrix[keys.indices.to_numpy(), component - 1] = rows[value].to_numpy()
    return matrix
