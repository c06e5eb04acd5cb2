"""The promise on reversals, on simulated and real cricket."""

from datetime import date
from itertools import pairwise

import numpy as np
import pytest

from eigenscout.models.axis_history import AxesMemo, find_axis_history
from tests.benchmarks.axes import nightly, timelines

pytestmark = pytest.mark.parametrize("model", ["batting", "bowling"])


def published_reversals(config, model, since=date.min):
    nights = nightly(timelines(config)[model], config.models[model], since)
    return [night.reversed_since(before) for before, night in pairwise(nights)]


def assert_within_bounds(reversals):
    assert len(reversals) > 290
    assert not any(components & {1, 2} for components in reversals)
    assert max(sum(map(bool, reversals[start : start + 300])) for start in range(len(reversals))) <= 3


def test_no_axis_of_a_simulated_league_reverses(simulated_config, model):
    reversals = published_reversals(simulated_config, model)
    assert len(reversals) > 30
    assert not any(reversals)


def test_the_ipls_published_tables_since_2022(ipl_config, model):
    assert_within_bounds(published_reversals(ipl_config, model, date(2022, 1, 1)))


@pytest.mark.parametrize("with_players", [True, False])
def test_every_axis_in_every_year_of_the_ipl(ipl_config, model, with_players):
    config = ipl_config if with_players else ipl_config.model_copy(update={"players": None})
    timeline, memo = timelines(config)[model], AxesMemo()
    days = sorted({match.day for match in timeline.matches})
    axes = [find_axis_history(timeline, config.models[model], day, None, memo).signed.axes for day in days]

    assert_within_bounds([set(np.flatnonzero(new.cosines(old) < 0) + 1) for old, new in pairwise(axes)])
    pc1, pc2 = (dict(zip(axes[-1].features, axis, strict=True)) for axis in axes[-1].weights.T[:2])
    if model == "batting":  # signs are inherited from 2008, so a change to the features can turn today's map over
        assert pc1["strike_rate"] > 0
        assert pc2["powerplay_share"] < 0 < pc2["death_share"]
    else:
        assert pc1["economy"] < 0
