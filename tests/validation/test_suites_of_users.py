"""Suites that Great Expectations saved, named in the config."""

import json

import pytest

from eigenscout.config import parse_config, with_options
from eigenscout.errors import ConfigError
from eigenscout.models.job import FitJob
from eigenscout.validation.expectations import user_checks
from eigenscout.validation.features import judge_features
from tests.models.feature_tables import feature_table


def config_with(folder, content, **entry):
    (folder / "suite.json").write_bytes(content)
    return parse_config({"expectations": [{"table": "feature_table", "suite": "suite.json", **entry}]}, folder=folder)


def saved_suite():
    import great_expectations as gx
    from great_expectations.expectations.row_conditions import Column

    gx.get_context(mode="ephemeral")
    expectations = [
        gx.expectations.ExpectColumnValuesToBeBetween(column="f0", max_value=2, row_condition=Column("f1") > 15),
        gx.expectations.ExpectColumnMeanToBeBetween(column="f1", min_value=25, severity="warning", notes="Ours."),
        gx.expectations.ExpectTableRowCountToEqual(value=3),
    ]
    return json.dumps(gx.ExpectationSuite("ours", expectations).to_json_dict())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_saved_suite_runs_with_its_conditions_and_severities(tmp_path, encoding):
    config = with_options(config_with(tmp_path, saved_suite().encode(encoding)), store="elsewhere")
    [report] = judge_features([[FitJob(feature_table([[9, 10], [2, 20], [3, 30]]))]], config.expectations)

    own = [result for result in report.results if result.rule.startswith("expect_")]
    assert [(result.success, result.severity, result.observed) for result in own] == [
        (False, "critical", "1 of 3 rows unexpected, the first with player = Player p002, f0 = 3, f1 = 30"),
        (False, "warning", "20"),
        (True, "critical", "3"),
    ]
    assert len(report.problems) == 1


def test_a_suite_equals_its_expectations_written_out(tmp_path):
    old = {"expectations": [{"expectation_type": "expect_column_to_exist", "kwargs": {"column": "f0"}, "meta": {}}]}
    written = {
        "table": "feature_table",
        "type": "expect_column_to_exist",
        "kwargs": {"column": "f0", "severity": "info"},
    }
    assert (
        config_with(tmp_path, json.dumps(old).encode(), severity="info").expectations
        == parse_config({"expectations": [written]}).expectations
    )


def test_the_order_of_a_files_keys_changes_no_published_word(tmp_path):
    suite = json.loads(saved_suite())
    configs = [config_with(tmp_path, json.dumps(suite, sort_keys=is_sorted).encode()) for is_sorted in (False, True)]
    first, second = ([check.rule for check in user_checks(one.expectations, "feature_table")] for one in configs)
    assert first == second


@pytest.mark.parametrize(
    ("content", "entry", "message"),
    [
        (b"", {}, "is not a suite"),
        (b"\xff\xfe{\x00", {}, "is not a suite in UTF-8"),
        (b'{"name": "a checkpoint"}', {}, "missing required field `expectations`"),
        (b'{"expectations": []}', {}, "is not a suite"),
        (b"{}", {"suite": "other.json"}, "cannot read the suite .*other.json"),
        (b"{}", {"type": "expect_column_to_exist"}, "unknown key 'type'"),
    ],
)
def test_what_is_not_a_suite_is_refused(tmp_path, content, entry, message):
    with pytest.raises(ConfigError, match=message):
        config_with(tmp_path, content, **entry)
