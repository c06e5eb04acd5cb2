"""Releases of invented players, of any shape."""

import numpy as np
import pyarrow as pa

from eigenscout.core.features import Feature, FeatureTable
from eigenscout.models.job import FitJob
from eigenscout.pipeline.fit import fit_to_folder


def correlated(players, features, seed=0):
    random = np.random.default_rng(seed)
    signal = random.normal(size=(players, 3)) @ random.normal(size=(3, features))
    return 50 + 5 * (signal + random.normal(size=(players, features)))


def invent_release(folder, values, *, columns=None, titles=None, standardize=True, **table):
    values = np.asarray(values, float)
    count, width = values.shape
    players = {
        "player_id": [f"{row:06}" for row in range(count)],
        "player": [f"Player {row}" for row in range(count)],
        "fitted": [True] * count,
    }
    titles = titles or [f"Statistic {at}" for at in range(width)]
    features = tuple(Feature(f"f{at:04}", title, description=title) for at, title in enumerate(titles))
    table = FeatureTable(
        "sheet", features, pa.table(players | (columns or {})), table.pop("raw", values), values, **table
    )
    return fit_to_folder(FitJob(table, standardize=standardize), str(folder), validate=False)
