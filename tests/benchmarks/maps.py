"""What a map says about roles."""

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from eigenscout.pca import fit_pca
from tests.sports.cricket.features.library import frame


def summarize_map(table):
    """Over the fitted players. PC1 is turned so that it rises with the strike rate."""
    players = frame(table).query("fitted")
    values = players[[feature.name for feature in table.features]]
    pca = fit_pca(values)
    scores, roles = pca.transform(values).to_numpy(), players.role.to_numpy()

    def same_role(points):
        return (roles[cdist(points, points).argsort(axis=1)[:, 1:6]] == roles[:, None]).mean()

    summary = {"same role on the map": same_role(scores[:, :2]), "same role among neighbours": same_role(scores)}
    if "strike_rate" in values:
        pc1 = scores[:, 0] * np.sign(np.corrcoef(scores[:, 0], values.strike_rate)[0, 1])
        finishers, anchors = roles == "finisher", players.role.str.endswith("anchor").to_numpy()
        summary |= {
            "finishers": finishers.mean(),
            "finishers less anchors": pc1[finishers].mean() - pc1[anchors].mean(),
        }
    return summary


def role_changes(held_out, kind, year):
    """Over a season's match days, for each player who was fitted on all of them."""
    timeline, days = held_out.timeline(kind), sorted({m.day for m in held_out.matches if m.day.year == year})
    roles = pd.DataFrame([frame(timeline.table(day)).query("fitted").role for day in days]).dropna(axis=1)
    return (roles != roles.shift()).iloc[1:].sum()
