import numpy as np
import pytest
from numpy.testing import assert_allclose

from eigenscout.models import neighbours
from eigenscout.models.neighbours import nearest


def cloud(kind, random, rows, axes):
    points = random.normal(size=(rows, axes))
    if kind == "repeats":
        return points.round()
    if kind == "far clusters":  # single precision cannot tell the members of one apart
        return points + 1e5 * random.integers(-1, 2, size=(rows, 1))
    return points


@pytest.mark.parametrize("pairs", [5000, neighbours.PAIRS_AT_A_TIME])
@pytest.mark.parametrize("kind", ["plain", "repeats", "far clusters"])
@pytest.mark.parametrize(("rows", "axes"), [(2, 1), (11, 2), (12, 3), (170, 1), (170, 3), (201, 12)])
def test_finds_what_measuring_every_pair_finds(rows, axes, kind, pairs, monkeypatch):
    monkeypatch.setattr(neighbours, "PAIRS_AT_A_TIME", pairs)
    random = np.random.default_rng(rows)
    points = cloud(kind, random, rows, axes)
    offered = (random.random(rows) < 0.8) | (np.arange(rows) < 2)
    expected = [
        (player, rank, neighbour, distance)
        for player in range(rows)
        for rank, (distance, neighbour) in enumerate(by_distance(points, offered, player)[:10], 1)
    ]

    found = nearest(points, offered, 10)

    assert_allclose(np.column_stack([found.player, found.rank, found.neighbour, found.distance]), expected, rtol=1e-12)


def by_distance(points, offered, player):
    distances = np.linalg.norm(points - points[player], axis=1)
    return sorted((distances[other], other) for other in np.flatnonzero(offered) if other != player)


def test_one_players_neighbours_among_a_few_or_none():
    points = np.array([[0.0], [3], [1], [-1], [7]])
    assert nearest(points, [True, True, True, True, False], 9, of=[0]).neighbour.tolist() == [2, 3, 1]
    assert not len(nearest(points, [False] * 5, 9, of=[0]).neighbour)
