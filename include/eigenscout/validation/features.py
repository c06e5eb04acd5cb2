"""The gate before the fit."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from eigenscout.core.check import between
from eigenscout.core.features import FeatureTable
from eigenscout.core.settings import UserExpectation
from eigenscout.validation.expectations import FEATURE_TABLE, user_checks
from eigenscout.validation.gate import require

_CHECKS = (
    between("fitted_players", 2, None, rule="a fit needs at least two players"),
    between("repeated_players", 0, 0, rule="each player has one row, and an id"),
    between("not_finite", 0, 0, rule="every value is finite"),
    between("figures", 1, None, rule="a feature has a figure for at least one player"),
)
_REMEDY = "Check the data, the model's settings and any expectations in the config."


def check_features(tables: Sequence[FeatureTable], expectations: Sequence[UserExpectation] = ()) -> None:
    """The built-in checks see a row of counts per feature, so that their cost does not grow with the players."""
    counts = pa.concat_tables(map(_counts, tables))
    require("The feature table", counts, _CHECKS, shown=("model", "feature"), remedy=_REMEDY)
    for table in tables:
        checks = user_checks(expectations, FEATURE_TABLE) + user_checks(expectations, FEATURE_TABLE, table.model)
        if checks:
            require(f"The feature table of '{table.model}'", _wide(table), checks, shown=("player",), remedy=_REMEDY)


def _counts(table: FeatureTable) -> pa.Table:
    players, width = table.players, len(table.features)
    return pa.table(
        {
            "model": pa.repeat(table.model, width),
            "feature": pa.array([feature.name for feature in table.features], pa.string()),
            "fitted_players": np.full(width, players["fitted"].to_numpy().sum()),
            "repeated_players": np.full(width, len(players) - pc.count_distinct(players["player_id"]).as_py()),
            "not_finite": (~np.isfinite(table.value)).sum(axis=0),
            "figures": (~np.isnan(table.raw)).sum(axis=0),
        }
    )


def _wide(table: FeatureTable) -> pa.Table:
    values = {feature.name: column for feature, column in zip(table.features, table.value.T, strict=True)}
    return pa.table(dict(zip(table.players.column_names, table.players.columns, strict=True)) | values)
