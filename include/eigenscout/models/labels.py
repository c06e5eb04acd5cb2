"""Name the two ends of an axis in plain words."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from eigenscout.core.features import Feature
from eigenscout.pca.model import Floats

MOST_THEMES = 2
NOTABLE = 0.4  # of the strongest theme's share of the axis, or of the strongest feature's within a theme


@dataclass(frozen=True)
class Label:
    low: str
    high: str

    def __str__(self) -> str:
        return f"{self.low} → {self.high}"


def label_axes(features: Sequence[Feature], weights: Floats) -> list[Label]:
    """A label for each column of `weights`.

    The weights choose the themes, but the order of `features` chooses the words and their order.
    Weights that are nearly equal swap places from night to night, and the label should not.
    """
    first: dict[str, int] = {}
    themes = np.array([first.setdefault(feature.theme or feature.name, at) for at, feature in enumerate(features)])
    is_broad = np.bincount(themes) > 1
    labels: list[Label] = []
    named: set[int] = set()
    for axis in weights.T.round(9):
        shares = axis**2
        strength = np.bincount(themes, shares)
        strongest, *others = np.argsort(-strength, kind="stable")[:MOST_THEMES].tolist()
        # A theme of many features has a share of most axes. Once it has named one, it must lead to name another.
        notable = [theme for theme in others if strength[theme] >= NOTABLE * strength[strongest] and theme not in named]
        if is_broad[strongest]:
            named.add(strongest)
        leading = [
            np.flatnonzero((themes == theme) & (shares >= NOTABLE * shares[themes == theme].max())).tolist()
            for theme in sorted([strongest, *notable])
        ]
        labels.append(Label(*(", ".join(_words(features, end * axis, group) for group in leading) for end in (-1, 1))))
    return labels


def _words(features: Sequence[Feature], weights: Floats, leading: Sequence[int]) -> str:
    """What players at this end have much of says more than what they lack: "top order → finisher"."""
    if much := [features[at] for at in leading if weights[at] > 0]:
        return much[0].high or f"high {much[0].title}"
    little = features[leading[0]]
    return little.low or f"low {little.title}"
