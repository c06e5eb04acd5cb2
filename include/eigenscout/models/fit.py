"""Fit one model and lay out its tables."""

from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
import pyarrow as pa

from eigenscout.core.features import FeatureTable
from eigenscout.core.matches import Finding
from eigenscout.errors import InputError
from eigenscout.models.axes import Axes
from eigenscout.models.axis_history import FrozenRows
from eigenscout.models.job import FitJob
from eigenscout.models.labels import label_axes
from eigenscout.models.summary import ModelSummary
from eigenscout.models.tabulation import MOST_PLAYERS_WITH_NEIGHBOURS, Tabulation
from eigenscout.pca import fit_pca
from eigenscout.system.workers import one_blas_thread


@dataclass(frozen=True)
class FittedModel:
    name: str
    tables: dict[str, pa.Table]  # each of MODEL_TABLES, without `release_id` and `as_of`
    findings: tuple[Finding, ...]
    summary: ModelSummary


@one_blas_thread  # more are several times slower on a busy worker, and their number would change the last bits
def fit(job: FitJob) -> FittedModel:
    """Find the axes from the fitted players, or from those of a frozen day, and place every player on them."""
    table, axis_history, frozen = job.table, job.axis_history, job.axis_history.frozen
    if frozen:
        table = _with_frozen_features(table, frozen)
        ids = table.players["player_id"].to_pylist()
        rows, fitted = frozen.value, np.isin(ids, frozen.player_ids)
        fitted_value = table.value.copy()
        fitted_value[fitted] = rows[np.isin(frozen.player_ids, ids)]
    else:
        fitted = table.players["fitted"].to_numpy()
        rows, fitted_value = table.value if fitted.all() else table.value[fitted], table.value
    names = [feature.name for feature in table.features]
    try:
        pca = fit_pca(rows, threshold=job.threshold, standardize=job.standardize, names=names)
    except InputError as error:
        raise type(error)(f"Model '{table.model}': {error}") from error
    pca = pca.with_signs(Axes.of(pca, names).cosines(axis_history.signed.axes))
    axes = Axes.of(pca, names)
    labels = label_axes(list(compress(table.features, pca.varying)), axes.as_named(axis_history.signed.named).weights)
    tables = Tabulation(table, pca, fitted, fitted_value, labels, axes.degrees_from(axis_history.previous)).tables()

    findings = table.findings + tuple(
        Finding("constant_feature", f"'{name}' is the same for every fitted player, so it is left out.")
        for name in compress(names, ~pca.varying)
    )
    if len(fitted) > MOST_PLAYERS_WITH_NEIGHBOURS:
        detail = (
            f"`neighbours` has no rows for a model of more than {MOST_PLAYERS_WITH_NEIGHBOURS:,} players. "
            "`eigenscout similar` finds any one player's."
        )
        findings += (Finding("no_neighbours", detail),)
    summary = ModelSummary(
        players=len(fitted),
        fitted=int(fitted.sum()),
        k=pca.k,
        explained=float(pca.cumulative[pca.k - 1]),
        threshold=job.threshold,
        standardize=job.standardize,
        frozen_on=frozen.day if frozen else None,
        sample_unit=table.sample_unit,
        scope=table.scope,
        last_match_day=table.last_match_day,
    )
    return FittedModel(table.model, tables, findings, summary)


def _with_frozen_features(table: FeatureTable, frozen: FrozenRows) -> FeatureTable:
    """Today's table with the features of the frozen day, which may have had no data yet for some."""
    today = [feature.name for feature in table.features]
    if lost := [name for name in frozen.features if name not in today]:
        raise InputError(
            f"Model '{table.model}' is frozen on {frozen.day} with features that can no longer be worked out: "
            f"{', '.join(lost)}. Move `frozen_on`, or leave them out of `features`."
        )
    kept = [today.index(name) for name in frozen.features]
    gained = tuple(
        Finding("frozen_feature", f"'{name}' had no data on {frozen.day}, when the model froze, so it is left out.")
        for name in today
        if name not in frozen.features
    )
    return replace(table.with_features(kept), findings=table.findings + gained)
