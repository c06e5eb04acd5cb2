"""What the gates report, on invented tables."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest

from eigenscout.core.check import BETWEEN, NOT_NULL, UNIQUE, Check, FailedChecksError, Suite, between
from eigenscout.core.expectations import UserExpectation
from eigenscout.core.features import FittedRows
from eigenscout.core.table import Column
from eigenscout.models.axis_history import AxisHistory
from eigenscout.models.job import FitJob
from eigenscout.models.previous_day import previous_day_to_compare
from eigenscout.validation import stacking
from eigenscout.validation.declared import declared_checks
from eigenscout.validation.features import judge_features
from eigenscout.validation.gate import verdicts
from eigenscout.validation.suites import run_gate
from tests.models.feature_tables import TurningTimeline, day, feature_table

COLUMNS = (
    Column("name", "string", ""),
    Column("rank", "int64", "", bounds=(1, None)),
    Column("share", "double", "", True, (0, 1)),
    Column("score", "double", ""),
)


def random_suite(random):
    def column(good, bad):
        return [bad[random.integers(len(bad))] if random.random() < 0.06 else value for value in good]

    rows = {
        "name": pa.array(column("aabb", ["a", None]), pa.string()),
        "rank": pa.array(column([1, 2, 1, 2], [0, 1, None]), pa.int64()),
        "share": pa.array(column([0, 0.5, None, 1], [-1e-9, 1.1, np.inf, np.nan]), pa.float64()),
        "score": pa.array(column([-1e300, 0, 2, 3], [np.nan, None, -np.inf]), pa.float64()),
    }
    key = ("name", "rank")
    return Suite("table", pa.table(rows), list(declared_checks(key, COLUMNS)), "Mend it.", key)


def test_stacking_gives_the_verdicts_of_running_every_check_on_its_own_table():
    random = np.random.default_rng(0)
    suites = [random_suite(random) for _ in range(25)]
    reports = run_gate("outputs", [[suite] for suite in suites])

    found = np.array([[result.success for result in report.results] for report in reports])
    assert found.tolist() == [[one.success for one in verdicts("", suite.rows, suite.checks)] for suite in suites]
    assert found.any(axis=0).all()
    assert not found.all(axis=0).any()
    assert reports[:8] == [run_gate("outputs", [[suite]])[0] for suite in suites[:8]]


def test_great_expectations_sees_every_value_and_a_sound_table_is_judged_once(monkeypatch):
    seen, passes = defaultdict(list), stacking.passes

    def watched(subject, rows, checks):
        seen[checks[0].expectation] += rows[0].to_pylist()
        passed = passes(subject, rows, checks)
        assert all(passed)
        return passed

    monkeypatch.setattr(stacking, "passes", watched)
    rows = pa.table({"name": ["a", "a", "b"], "rank": [1, 2, 1], "share": [0.25, 0.5, 0.75]})
    suite = Suite("table", rows, list(declared_checks(["name", "rank"], COLUMNS[:3])), "Mend it.")
    run_gate("outputs", [[suite], [suite]])

    assert len(set(seen[UNIQUE])) == 6
    assert seen[NOT_NULL] == ["a", "b"] * 2 + [1, 2] * 2
    assert seen[BETWEEN] == [1, 2] * 2 + [0.25, 0.5, 0.75] * 2


def test_a_null_among_a_dictionarys_values_is_found():
    names = pa.DictionaryArray.from_arrays(pa.array([0, 0, 1], pa.int32()), ["a", None])
    suite = Suite("table", pa.table({"name": names, "at": [1, 2, 3]}), [*declared_checks([], COLUMNS[:1])], "", ["at"])
    [report] = run_gate("outputs", [[suite]])
    assert report.results[0].observed == "1 of 3 rows unexpected, the first with at = 3, name = null"


@pytest.mark.parametrize("repeated", "abcde")
def test_a_repeated_key_is_found_wherever_the_batches_are_cut(monkeypatch, repeated):
    monkeypatch.setattr(stacking, "BATCH_ROWS", 2)
    monkeypatch.setattr(stacking, "PIECE_ROWS", 1)
    names = pa.chunked_array(
        pa.array(chunk, "string").dictionary_encode() for chunk in (list("abc"), [], ["e", "d", repeated])
    )
    [report] = run_gate("outputs", [[Suite("table", pa.table({"name": names}), [*declared_checks(["name"], [])], "")]])
    assert report.results[0].observed == f"2 of 6 rows unexpected, the first with name = {repeated}"


def test_a_failure_names_its_row_and_carries_every_result():
    rows = pa.table({"name": ["a", "b", "c"], "rank": [1, 2, 3], "share": [0.25, 7, 8]})
    suite = Suite("table", rows, list(declared_checks(["name"], COLUMNS[:3])), "Mend it.", ["name"], "batting")
    with pytest.raises(FailedChecksError) as raised:
        run_gate("outputs", [[suite]])[0].require()

    assert str(raised.value).splitlines()[1] == (
        "  table of batting: share must be from 0 to 1 "
        "(observed: 2 of 3 rows unexpected, the first with name = b, share = 7). Mend it."
    )
    assert [(result.column, result.observed) for result in raised.value.results if result.success][-2:] == [
        ("rank", "0 of 3 rows unexpected"),
        ("rank", "1 to 3"),
    ]


def test_a_callers_own_context_is_left_in_place():
    import great_expectations as gx
    from great_expectations.data_context import project_manager, set_context

    own = gx.get_context(mode="ephemeral")
    try:
        assert verdicts("rows", pa.table({"runs": [1]}), [between("runs", 0, 6)])[0].success
        assert project_manager.get_current_project() is own
        assert not own.data_sources.all()
    finally:
        set_context(None)


@pytest.mark.parametrize(
    ("expectation", "kwargs", "is_row_wise"),
    [
        ("column_values_to_be_between", {}, True),
        ("column_values_to_be_between", {"row_condition": "team.isin(['A']) and runs > 0"}, True),
        ("column_values_to_be_between", {"row_condition": 'col("runs").notNull()'}, True),
        ("column_values_to_be_between", {"row_condition": "runs > runs.mean()"}, False),
        ("column_values_to_be_between", {"mostly": 0.9}, False),
        ("column_values_to_not_be_outliers", {}, False),
        ("column_values_to_be_of_a_future_kind", {}, False),
    ],
)
def test_only_listed_expectations_are_judged_row_by_row(expectation, kwargs, is_row_wise):
    assert Check("", f"expect_{expectation}", kwargs, "").is_row_wise == is_row_wise


YESTERDAY = np.column_stack([np.tile([90.0, 110], 20), np.tile([-2.0, 2], 20), np.arange(40) == 0])


def tonight(value, *expectations, number=20, yesterday=YESTERDAY):
    timeline = TurningTimeline(21)
    timeline.fitted_rows = lambda on: FittedRows(("f0", "f1", "f2"), yesterday)
    before = previous_day_to_compare(timeline, day(number), day(number - 1))
    job = FitJob(feature_table(value), axis_history=AxisHistory(previous_day=before))
    return judge_features([[job]], expectations)[0]


@pytest.mark.parametrize(
    ("value", "problem"),
    [
        (YESTERDAY[:18], "keep half .* fitted_ratio = 0.45"),
        (YESTERDAY + np.array([18, 0, 0]), "feature = f0, previous_mean = 100, mean = 118, mean_shift = 1.2"),
        (YESTERDAY - np.array([0, 3, 0]), "feature = f1, previous_mean = 0, mean = -3, mean_shift = 1.5"),
    ],
)
def test_a_collapse_in_players_or_a_jump_in_a_mean_stops_the_night(value, problem):
    with pytest.raises(FailedChecksError, match=problem):
        tonight(value).require()


def test_changes_that_may_be_right_pass():
    assert not tonight(YESTERDAY[:20] + np.array([14, 1.9, 5])).problems  # the third feature is a rare event
    assert not tonight(np.vstack([YESTERDAY, [1e6, 0, 0]])).problems  # a newcomer with a freak figure
    assert not tonight(YESTERDAY * 2, number=5).problems  # one match is a fifth of the window
    assert not tonight(YESTERDAY * 2, yesterday=YESTERDAY[:20]).problems


def test_a_users_expectation_replaces_the_comparison_on_its_column():
    kwargs = {"column": "mean_shift", "max_value": 1.1}
    own = UserExpectation(table="feature_summary", type="expect_column_values_to_be_between", kwargs=kwargs)
    assert not tonight(YESTERDAY + np.array([16, 0, 0]), own).problems
    assert not tonight(YESTERDAY, own, number=5).problems

    results = tonight(YESTERDAY * 2, own.model_copy(update={"severity": "warning"})).require()
    assert [(result.column, result.severity) for result in results if not result.success] == [("mean_shift", "warning")]


@pytest.mark.parametrize(
    ("field", "problem"),
    [("value", "f1 must be present .* player = Player p000, f1 = nan"), ("raw", "have a figure .* feature = f1")],
)
def test_a_feature_without_numbers_is_named(field, problem):
    table = replace(feature_table(YESTERDAY), **{field: YESTERDAY * [1, np.nan, 1]})
    with pytest.raises(FailedChecksError, match=problem):
        judge_features([[FitJob(table)]])[0].require()
