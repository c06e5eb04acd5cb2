from itertools import pairwise

import msgspec
import numpy as np
import pytest
from numpy.testing import assert_allclose

from eigenscout.core.features import Convention, FittedRows
from eigenscout.core.matches import Match
from eigenscout.core.section import ModelSettings
from eigenscout.errors import TooLittleDataError
from eigenscout.models import memo as memo_module
from eigenscout.models.axes import Axes, SignedAxes, pack
from eigenscout.models.axis_history import find_axis_history
from eigenscout.models.fit import fit
from eigenscout.models.job import FitJob
from eigenscout.models.memo import AxesMemo
from eigenscout.models.nights import plan_nights
from tests.models.feature_tables import TurningTimeline, day

SETTINGS = ModelSettings(standardize=False)


def axis_history(timeline, number, memo=None, settings=SETTINGS):
    return find_axis_history(timeline, settings, day(number), day(number - 1) if number else None, memo or AxesMemo())


def night(timeline, number, memo=None, settings=SETTINGS):
    found = axis_history(timeline, number, memo, settings)
    return fit(FitJob(timeline.table(day(number)), standardize=False, axis_history=found))


def column(model, table, name):
    return model.tables[table][name].to_numpy()


def with_seasons(timeline, nights):
    """Give the timeline a window of the latest three seasons."""
    timeline.window_start = lambda on: day(((on - day(0)).days // nights - 2) * nights)
    return timeline


@pytest.mark.parametrize("degrees", [2.0, 3.6, 31.0])  # 3.6° a night comes full circle in a stretch
def test_axes_that_turn_full_circle_never_reverse(degrees):
    timeline, memo = with_seasons(TurningTimeline(230, degrees), 50), AxesMemo()
    axes = [axis_history(timeline, number, memo).signed.axes.weights for number in range(230)]
    cosines = [np.sum(new * old, axis=0) for old, new in pairwise(axes)]
    assert_allclose(cosines, np.cos(np.radians(degrees)))


def test_a_half_turn_within_a_stretch_is_not_missed():
    """Two axes whose eigenvalues nearly meet swing round, and end where a single leap would see no change."""
    timeline = with_seasons(TurningTimeline(101, degrees_a_day=1.8), 50)
    timeline.cloud = timeline.cloud * [1, 1.55, 1, 1]
    first, last = (axis_history(timeline, number).signed.axes.weights for number in (0, 100))
    assert_allclose(last[:, :2], -first[:, :2], atol=1e-9)


def test_drift_is_the_angle_from_the_previous_match_day():
    timeline = TurningTimeline(100, degrees_a_day=7)
    assert_allclose(column(night(timeline, 40), "variance", "drift"), 7)
    assert night(timeline, 0).tables["variance"]["drift"].null_count == 4
    assert column(night(timeline, 100), "variance", "drift").tolist() == [0] * 4  # others played, but not this cohort


def test_a_label_stands_until_its_axis_has_turned_twenty_degrees():
    timeline = TurningTimeline(30, degrees_a_day=6)
    labels = [column(night(timeline, number), "variance", "high_label")[0] for number in range(13)]
    assert labels == ["high F0"] * 8 + ["high F0, high F1"] * 4 + ["high F1"]  # named at 0°, 24°, 48° and 72°


def test_the_convention_sets_the_first_signs():
    timeline = TurningTimeline(9, first_table=5, convention=({"f0": -1}, {"f1": 1}))
    weights = column(night(timeline, 5), "loadings", "weight").reshape(4, 4)
    assert weights[0, 0] < 0 < weights[1, 1]
    assert night(timeline, 5).tables["variance"]["drift"].null_count == 4


def test_the_convention_waits_for_a_third_player():
    timeline = TurningTimeline(2, convention=({"f0": 1},))
    pair, crowd = np.array([[0, 0], [1, -9]]), np.array([[0, 0], [9, 9], [4, 5]])
    timeline.fitted_rows = lambda on: FittedRows(("f0", "f1"), pair if on == day(0) else crowd)
    assert axis_history(timeline, 1).signed.axes.weights[0, 0] > 0


def test_neither_later_matches_nor_the_order_of_runs_nor_the_memo_changes_a_bit():
    whole, stored = with_seasons(TurningTimeline(260, 11), 50), None
    for number in (255, 3, 100, 201, 99, 200, 101, 255):
        memo = AxesMemo("salt", stored)
        rebuilt = axis_history(with_seasons(TurningTimeline(number + 1, 11), 50), number)
        assert axis_history(whole, number, memo) == rebuilt
        stored = memo.dump()


def test_a_remembered_night_is_not_fitted_again():
    timeline, first = TurningTimeline(50), AxesMemo("salt")
    axis_history(timeline, 48, first)
    timeline.fits, second = 0, AxesMemo("salt", first.dump())
    axis_history(timeline, 49, second)
    third = AxesMemo("salt", second.dump())
    axis_history(timeline, 49, third)
    assert (timeline.fits, second.changed, third.changed) == (1 + 2, True, False)  # two are for the means


def test_a_rebuild_does_not_refit_every_night():
    timeline = with_seasons(TurningTimeline(2050, degrees_a_day=0.1, players=400), 50)
    axis_history(timeline, 2049)
    assert timeline.fits < 150


def test_a_correction_is_not_answered_from_memory():
    memo = AxesMemo()
    axis_history(TurningTimeline(20), 19, memo)
    corrected = TurningTimeline(20, degrees_a_day=-9)
    corrected.matches[0] = msgspec.structs.replace(corrected.matches[0], digest="corrected")
    assert axis_history(corrected, 19, memo) == axis_history(corrected, 19)


@pytest.mark.parametrize(
    ("salt", "damage"),
    [
        ("other", lambda stored: stored),
        ("salt", lambda stored: stored[:-9]),
        ("salt", lambda stored: stored[:-9] + bytes(9)),
        ("salt", lambda stored: b""),
    ],
)
def test_a_memo_that_is_foreign_or_damaged_is_ignored(salt, damage):
    memo = AxesMemo("salt")
    axis_history(TurningTimeline(20, degrees_a_day=-9), 19, memo)
    timeline = TurningTimeline(20)
    assert axis_history(timeline, 19, AxesMemo(salt, damage(memo.dump()))) == axis_history(timeline, 19)


def test_a_full_memo_keeps_the_latest(monkeypatch):
    monkeypatch.setattr(memo_module, "MAX_BYTES", 1000)
    timeline, memo = TurningTimeline(60), AxesMemo()
    axis_history(timeline, 58, memo)
    timeline.fits = 0
    axis_history(timeline, 59, AxesMemo("", memo.dump()))
    assert len(memo.dump()) < 1100
    assert timeline.fits == 1 + 1


def test_a_large_cohort_has_few_links():
    timeline = TurningTimeline(0)
    timeline.matches = [Match(str(at), str(at), "", day(at // 40), day(at // 40)) for at in range(12_000)]
    links = {one.follows for one in plan_nights(timeline)[200:]}
    assert 5 < len(links) < 12


def test_a_frozen_model_projects_today_onto_the_axes_of_its_date():
    timeline, frozen = TurningTimeline(60, 7), ModelSettings(standardize=False, frozen_on=day(30))
    then, now = night(timeline, 30), night(timeline, 50, settings=frozen)

    for table in ("loadings", "scaling"):
        assert now.tables[table] == then.tables[table]
    centred = timeline.table(day(50)).value - column(then, "scaling", "mean")
    assert_allclose(column(now, "players", "pc1"), centred @ column(then, "loadings", "weight")[:4])
    assert now.tables["scores"]["contribution"] == then.tables["scores"]["contribution"]
    assert not column(now, "variance", "drift").any()
    assert now.summary.frozen_on == day(30)
    assert night(timeline, 29, settings=frozen) == night(timeline, 29)
    assert night(timeline, 30, settings=frozen).tables == then.tables


def test_freezing_before_there_are_axes_names_the_setting():
    with pytest.raises(TooLittleDataError, match="set `frozen_on` later"):
        axis_history(TurningTimeline(20, first_table=10), 15, settings=ModelSettings(frozen_on=day(3)))


def test_the_cosine_with_the_convention():
    axes = Axes(("a", "b"), pack(np.array([[-0.6, 0.8], [-0.8, -0.6]])))
    assert_allclose(axes.along(Convention([{"a": 3, "b": 4}, {"absent": 1}])), [[-1, 0], [0, 0]], atol=1e-12)


@pytest.mark.parametrize("degrees", [2.0, -7.0, 31.0])
def test_an_axis_about_a_direction_points_its_way_however_it_got_there(degrees):
    timeline = with_seasons(TurningTimeline(230, degrees, convention=({"f0": 1}, {"f1": -1})), 50)
    memo = AxesMemo()
    weights = np.array([axis_history(timeline, number, memo).signed.axes.weights for number in range(230)])
    for leading in (weights[:, :, 0], weights[:, :, 1]):
        along = leading[:, :2] * [1, -1]
        assert np.all(along[np.abs(along) > 0.9] > 0)
        reversals = np.sum(np.sum(leading[1:] * leading[:-1], axis=1) < 0)
        assert reversals <= abs(degrees) * 230 / 180 + 1  # one for each half turn is the least that can be


def test_an_axis_between_two_opposite_directions_does_not_flicker():
    convention, signed, signs = Convention([{"a": 1}, {"b": -1}]), SignedAxes(), []
    for angle in np.radians([50, 55, 52, 54, 51, 55]):  # with PC1's bias, the two are equally close at 53°
        signed = signed.followed_by(Axes(("a", "b"), pack(np.array([[np.cos(angle)], [np.sin(angle)]]))), convention)
        signs.append(np.sign(signed.axes.weights[0, 0]))
    assert signs == [1] * 6


def test_a_rebuild_under_a_convention_fits_the_last_stretch_alone():
    timeline = with_seasons(TurningTimeline(2010, degrees_a_day=0.01, convention=({"f0": 1}, {"f1": 1})), 50)
    axis_history(timeline, 2009)
    assert timeline.fits == 11  # ten nights, and the previous day's means
