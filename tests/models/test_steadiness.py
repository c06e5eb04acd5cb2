"""The promises on axes and on comparisons between nights, on simulated and real cricket."""

from datetime import date

import pytest

from tests.benchmarks.axes import comparisons, most_reversals_in_300, nightly, timelines, untied_reversals

pytestmark = pytest.mark.parametrize("model", ["batting", "bowling"])


def nights_of(config, model, since=date.min):
    return list(nightly(timelines(config)[model], config.models[model], since))


def test_the_axes_of_a_simulated_league_are_steady(simulated_config, model):
    nights = nights_of(simulated_config, model)
    assert len(nights) > 30
    assert not untied_reversals(nights)
    assert most_reversals_in_300(nights) <= 6


@pytest.mark.parametrize("settings", [{"standardize": False}, {"min_balls": 60}])
def test_the_leading_axes_mean_the_same_under_other_settings(ipl_config, model, settings):
    own = ipl_config.models[model].model_copy(update=settings)
    config = ipl_config.model_copy(update={"models": {model: own}, "players": None})
    [night] = nights_of(config, model, date(2026, 5, 27))
    scoring, phase = ("strike_rate", "powerplay_share") if model == "batting" else ("economy", "middle_share")
    by_scoring, by_phase = sorted(night.weights[:2], key=lambda axis: abs(axis[phase]))
    if model == "batting":
        assert by_phase[phase] < 0
        assert by_scoring[scoring] > 0
    else:
        assert by_phase[phase] > 0
        if own.standardize:  # in its own unit, economy varies too little to lead
            assert by_scoring[scoring] < 0


def test_every_night_of_the_ipl(ipl_config, model):
    nights = nights_of(ipl_config, model)
    assert len(nights) > 900
    assert not untied_reversals(nights)
    assert most_reversals_in_300(nights) <= 6

    compared = comparisons(nights, "mean_shift") + comparisons(nights, "fitted_ratio")
    assert len(compared) > 2 * 800
    assert all(result.success for result in compared)

    for night in nights[-300:]:
        if night.near_tie[0]:
            continue
        pc1, pc2 = night.weights[:2]
        if model == "batting":
            assert pc1["strike_rate"] > 0
            assert pc2["death_share"] > pc2["powerplay_share"]
        else:
            assert pc1["middle_share"] > 0 > pc1["economy"]
            assert pc2["dot_pct"] > 0 > pc2["economy"]
