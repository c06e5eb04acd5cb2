import numpy as np
import pytest

from eigenscout.core.features import Feature
from eigenscout.models.labels import label_axes

FEATURES = (
    Feature("rate", "Rate", high="fast", low="slow", theme="scoring"),
    Feature("spin", "Rate v spin", high="fast against spin", low="slow against spin", theme="scoring"),
    Feature("early", "Early share", high="opener", low="comes in late", theme="position"),
    Feature("late", "Late share", high="finisher", low="bats early", theme="position"),
    Feature("catches", "Catches"),
)


@pytest.mark.parametrize(
    ("weights", "label"),
    [
        ([0.70, 0.69, 0.1, 0.1, 0], "slow → fast"),
        ([0.69, 0.70, 0.1, 0.1, 0], "slow → fast"),
        ([-0.7, -0.7, 0.1, 0.1, 0], "fast → slow"),
        ([0.2, 0.9, 0.1, 0.1, 0], "slow against spin → fast against spin"),
        ([0.1, 0.1, -0.7, 0.7, 0], "opener → finisher"),
        ([0.6, 0, 0, 0, -0.7], "slow, high Catches → fast, low Catches"),
        ([0.7, 0, 0.5, 0, -0.6], "slow, high Catches → fast, low Catches"),
    ],
)
def test_labels(weights, label):
    assert [str(found) for found in label_axes(FEATURES, np.array([weights]).T)] == [label]


def test_a_broad_theme_that_names_one_axis_is_not_the_lesser_part_of_the_next():
    features = [Feature(name, name, high="fast", low="slow", theme="scoring") for name in ("sixes", "fours")]
    features.append(Feature("late", "late", high="finisher", low="opener"))
    weights = np.array([[0.57, 0.57, -0.59], [0.42, 0.42, 0.81]]).T
    assert [label.high for label in label_axes(features, weights)] == ["fast, opener", "finisher"]
