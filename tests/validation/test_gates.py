"""Each gate must be able to fail, and then to publish nothing."""

from dataclasses import replace
from datetime import date

import numpy as np
import pyarrow as pa
import pytest

from eigenscout.core.check import Check, between
from eigenscout.errors import ConfigError, ValidationError
from eigenscout.pipeline import build
from eigenscout.validation.gate import verdicts
from tests.site import corrected, first


def test_failing_rows_are_reported_by_position():
    rows = pa.table({"runs": pa.array([1, 9, 2, -1], pa.int8())})
    judged = verdicts("rows", rows, [between("runs", -5, None), between("runs", 0, 6)])
    assert [(verdict.success, list(verdict.rows)) for verdict in judged] == [(True, []), (False, [1, 3])]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (pa.table({"runs": pa.array([], pa.int64())}), "has no rows"),
        (pa.table({"runs": pa.nulls(3, pa.float64())}), "Every value of 'runs'"),
        (pa.table({"balls": [1]}), "names the column 'runs'"),
        (pa.table({"runs": ["four"]}), "could not run"),
    ],
)
def test_a_check_that_cannot_look_does_not_pass(rows, message):
    with pytest.raises(ValidationError, match=message):
        verdicts("rows", rows, [between("runs", 0, 6)])


@pytest.mark.parametrize(
    "check",
    [Check("x", "expect_miracles", {}, ""), Check("x", "expect_column_values_to_be_between", {"colum": "runs"}, "")],
)
def test_a_malformed_expectation_is_a_config_error(check):
    with pytest.raises(ConfigError, match="Cannot build the expectation"):
        verdicts("rows", pa.table({"runs": [1]}), [check])


def rule(table, kind, model=None, **kwargs):
    return {"table": table, "type": f"expect_{kind}", "model": model, "kwargs": kwargs}


@pytest.mark.parametrize(
    ("expectation", "error", "message"),
    [
        (
            rule("feature_table", "column_values_to_be_between", "batting", column="strike_rate", max_value=60),
            ValidationError,
            "the first with player = ",
        ),
        (rule("players", "table_row_count_to_be_between", "bowling", min_value=500), ValidationError, "observed: "),
        (
            rule("deliveries", "column_mean_to_be_between", column="batter_runs", min_value=3),
            ValidationError,
            "observed: 1.39",
        ),
        (
            rule("deliveries", "column_values_to_be_between", column="wides", max_value=0),
            ValidationError,
            "in quarantine",
        ),
        (
            rule("deliveries", "column_values_to_not_be_null", column="speed"),
            ValidationError,
            "Its columns are: .*batter_runs",
        ),
        (rule("delivery", "column_to_exist", column="over"), ConfigError, "Did you mean 'deliveries'"),
        (rule("deliveries", "column_to_exist", "batting", column="over"), ConfigError, "belongs to no model"),
    ],
)
def test_a_users_expectation_stops_even_a_run_with_nothing_new(site, league, expectation, error, message):
    site.run(first(league, 15))
    before = site.files()
    with pytest.raises(error, match=message):
        site.run(expectations=[expectation])
    assert site.files() == before


def test_expectations_that_hold_change_no_figure(site, league, rebuild):
    rules = [
        rule("deliveries", "column_values_to_be_between", column="over", max_value=19),
        rule("feature_table", "column_values_to_be_unique", column="player_id"),
        rule("variance", "column_max_to_be_between", "batting", column="ratio", min_value=0.1),
    ]
    site.run(first(league, 15), expectations=rules)
    assert site.figures() == rebuild(first(league, 15)).figures()


def test_expectations_that_compare_rows_see_one_version_of_every_match(site, league):
    matches = first(league, 16)
    key = next(iter(matches))
    rules = [
        rule("matches", "column_values_to_be_unique", column="match_id"),
        rule("matches", "table_row_count_to_be_between", min_value=15),
        rule("matches", "column_values_to_not_be_in_set", column="match_id", value_set=[list(matches)[-1]], mostly=0.9),
        rule("matches", "column_values_to_be_between", column="date", min_value=date(2000, 1, 1)),
    ]
    site.put(f"{key}.json", corrected(matches[key], revision=2))
    for count in (15, 16):
        done = site.run(first(league, count), sources=[site.archive, site.drop], expectations=rules)
        assert done.outcome.release.manifest.inputs.matches == count
    with pytest.raises(ValidationError, match="observed: 14"):
        site.run(sources=[site.archive, site.drop], expectations=rules, exclude_matches=list(matches)[:2])


def changed(table, column, change):
    def spoil(model):
        rows = model.tables[table]
        values = pa.array(change(rows[column].to_numpy().copy()), rows.schema.field(column).type)
        return replace(
            model, tables=model.tables | {table: rows.set_column(rows.column_names.index(column), column, values)}
        )

    return spoil


def with_first(value):
    return lambda values: np.concatenate([[value], values[1:]])


@pytest.mark.parametrize(
    ("spoil", "rule"),
    [
        (
            changed("scores", "score", with_first(np.nan)),
            "score must be present .* player_id = .*, component = 1, score = nan",
        ),
        (
            changed("players", "pc1", with_first(np.inf)),
            "pc1 must be finite .*model = batting, player_id = .*, pc1 = inf",
        ),
        (changed("scores", "score", lambda scores: scores + 0.001), "centred"),
        (changed("scores", "score", lambda scores: scores * 1.001), "uncorrelated"),
        (changed("loadings", "weight", lambda weights: weights * 0.999), "orthonormal"),
        (changed("variance", "ratio", lambda ratios: ratios * 0.999), "ratios must sum to 1"),
        (
            changed("loadings", "cos2", with_first(1.5)),
            "cos2 must be from 0 to 1 .* component = 1, feature = .*, cos2 = 1.5",
        ),
        (changed("neighbours", "rank", with_first(2)), "keys must be unique .*4 of .* rank = 2"),
        (
            lambda model: replace(model, tables=model.tables | {"scaling": model.tables["scaling"][:0]}),
            "must have rows",
        ),
    ],
)
def test_a_faulty_fit_is_never_published(site, league, monkeypatch, spoil, rule):
    fit = build.fit
    monkeypatch.setattr(build, "fit", lambda job: spoil(fit(job)))
    with pytest.raises(ValidationError, match=rule):
        site.run(first(league, 15))
    assert not site.files()


@pytest.mark.parametrize(
    ("field", "rule"), [("value", "must be present .* the first with player = "), ("raw", "a figure for at least one")]
)
def test_a_faulty_feature_table_is_never_fitted(site, league, monkeypatch, field, rule):
    job = build.FitJob

    def spoiled(table, *settings):
        figures = getattr(table, field).copy()
        figures[:, 1] = np.nan
        return job(replace(table, **{field: figures}), *settings)

    monkeypatch.setattr(build, "FitJob", spoiled)
    monkeypatch.delattr(build, "fit")
    with pytest.raises(ValidationError, match=rule):
        site.run(first(league, 15))
