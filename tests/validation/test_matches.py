"""The gate for matches, through whole runs."""

import copy

import pytest

from eigenscout.core.check import FailedChecksError
from tests.site import broken, deliveries, first
from tests.validation.test_gates import rule


def with_seven(match):
    """A copy in which the scorer gave seven for the first six, and the place of that ball."""
    match = copy.deepcopy(match)
    for number, innings in enumerate(match["innings"], 1):
        for over in innings["overs"]:
            for position, ball in enumerate(over["deliveries"], 1):
                if ball["runs"]["batter"] == 6:
                    ball["runs"]["batter"] += 1
                    ball["runs"]["total"] += 1
                    return match, f"innings {number}, over {over['over']}.{position}"
    raise AssertionError("Nobody hit a six.")


def failed_checks(site):
    return [row for row in site.table("checks").to_pylist() if not row["success"]]


def test_a_built_in_failure_gives_the_place_the_cause_and_the_remedy(site, league):
    matches = first(league, 16)
    key = list(matches)[7]
    total = deliveries(matches[key])[3]["runs"]["total"]
    site.run(matches | {key: broken(matches[key])})

    [row] = site.quarantined()
    assert row["detail"] == (
        "innings 1, over 0.4: runs.total is runs.batter + runs.extras "
        f"(found total_runs = {total + 1}, batter_plus_extras = {total}). "
        "Correct the match in its source, or put its id in `exclude_matches`."
    )
    [check] = failed_checks(site)
    assert (check["gate"], check["table"], check["observed"]) == ("matches", "deliveries", "1 match unexpected")


@pytest.mark.parametrize(
    ("severity", "outcome", "admitted"), [("critical", "quarantined", 16), ("warning", "noted", 17)]
)
def test_only_a_critical_expectation_quarantines(site, league, rebuild, severity, outcome, admitted):
    matches = first(league, 17)
    key = list(matches)[15]
    matches[key], place = with_seven(matches[key])
    rules = [
        rule("deliveries", "column_values_to_be_between", column="batter_runs", max_value=6) | {"severity": severity}
    ]
    site.run(first(league, 15))
    site.run(matches)
    done = site.run(expectations=rules)  # the rows are now in more than one segment

    [row] = [row for row in site.table("quality").to_pylist() if row["check"].startswith("expect_")]
    assert (row["match_id"], row["outcome"]) == (key, outcome)
    assert row["detail"].startswith(f"{place}: expect_column_values_to_be_between(column='batter_runs', max_value=6)")
    assert done.outcome.release.manifest.inputs.matches == admitted
    assert [check["severity"] for check in failed_checks(site)] == [severity]
    assert site.table("checks") == rebuild(matches, expectations=rules).table("checks")


def test_a_failed_warning_on_all_rows_is_published_and_stops_nothing(site, league):
    rules = [rule("matches", "table_row_count_to_be_between", min_value=99, severity="warning")]
    site.run(first(league, 15), expectations=rules)
    assert [(check["table"], check["observed"]) for check in failed_checks(site)] == [("matches", "15")]


def test_an_outlier_is_judged_against_every_match_and_not_the_nights_own(site, league):
    matches = first(league, 16)
    last = list(matches)[-1]
    matches[last], _ = with_seven(matches[last])
    rules = [rule("deliveries", "column_values_to_not_be_outliers", column="batter_runs", multiplier=2.25)]  # past 6.5
    site.run(first(league, 15), expectations=rules)
    with pytest.raises(
        FailedChecksError, match=f"1 of [0-9],[0-9]{{3}} rows unexpected, the first with match_id = {last}"
    ):
        site.run(matches, expectations=rules)
