import copy
import json
import shutil
from datetime import UTC, date, datetime, timedelta, timezone
from importlib.metadata import version
from pathlib import Path
from unittest.mock import patch

import pytest

from eigenscout import pipeline
from eigenscout.config import with_options
from eigenscout.errors import StoreError, TransientError
from eigenscout.pipeline import announce, features, ingest, publish
from eigenscout.pipeline.backfill import backfill
from eigenscout.pipeline.rollback import rollback
from eigenscout.pipeline.validate import validate
from eigenscout.simulation import write_zip
from eigenscout.store import Store
from tests.site import broken

NIGHTLY = "eigenscout_nightly"


def current(config):
    return json.loads(Path(config.store, "published/current.json").read_text())


def history(config):
    return sorted(date.fromisoformat(file.stem) for file in Path(config.store).glob("published/history/scores/*"))


def match_days(league):
    return sorted(date.fromisoformat(match["info"]["dates"][-1]) for match in league.matches.values())


def failing_once(monkeypatch, module, name, *, after_its_work=False):
    real = getattr(module, name)

    def fail(*arguments, **options):
        monkeypatch.setattr(module, name, real)
        if after_its_work:
            real(*arguments, **options)
        raise TransientError("The disk is full.")

    monkeypatch.setattr(module, name, fail)


def test_a_night_publishes_what_the_command_line_does_and_the_next_is_quiet(configure, run_dag, tmp_path):
    config = configure()
    with patch("eigenscout.pipeline.build.fit", side_effect=AssertionError("publish must use the mapped tasks' fits")):
        first = run_dag(NIGHTLY)

    tasks = ["ingest", "validate", "features", "fit batting", "fit bowling", "publish", "announce", "done"]
    assert first.states == dict.fromkeys(tasks, "success")
    local = pipeline.run(with_options(config, store=tmp_path / "local")).outcome.release
    location = f"{config.store}/published/releases/{local.manifest.release_id}"
    assert {file.name: file.read_bytes() for file in Path(location).glob("*.parquet")} == local.contents()
    assert first.events == [current(config) | {"location": location, "connection": None}]
    assert first.store_events == [f"file://{config.store}"]
    assert first.xcoms["publish"] == location
    assert not list(Path(config.store).glob("private/work/*/*"))

    second = run_dag(NIGHTLY)
    assert second.state == "success"
    assert {name for name, state in second.states.items() if state == "skipped"} == {"fit", "announce"}
    assert second.events == []


def test_the_date_is_the_param_or_the_logical_date_or_run_after(configure, run_dag, league):
    config, (*_, earliest, earlier, latest, _) = configure(), match_days(league)

    def at_two(day):
        return datetime(day.year, day.month, day.day, 2, tzinfo=UTC)

    in_india = at_two(latest).replace(hour=23).astimezone(timezone(timedelta(hours=5.5)))
    assert len(run_dag(NIGHTLY, logical_date=in_india).events) == 1
    assert run_dag(NIGHTLY, run_after=at_two(earlier)).events == []
    assert run_dag(NIGHTLY, {"as_of": str(earliest)}, logical_date=at_two(date(2030, 1, 1))).events == []
    assert history(config) == [earliest, earlier, latest]
    assert current(config)["as_of"] == str(latest)


@pytest.mark.parametrize(("table", "column"), [("feature_table", "average"), ("scores", "score")])
def test_failed_validation_turns_the_run_red_and_publishes_nothing(configure, run_dag, table, column):
    config = configure(f"""
        [[expectations]]
        table = "{table}"
        model = "batting"
        type = "expect_column_values_to_be_between"
        kwargs = {{column = "{column}", min_value = 1e6}}
    """)
    ran = run_dag(NIGHTLY)

    assert ran.state == "failed"
    assert (ran.states["publish"], ran.states["announce"]) == ("failed", "skipped")
    assert ran.tasks["publish"].try_number == 1
    assert column in ran.reason
    assert ran.events == []
    assert not Path(config.store, "published").exists()


def test_invalid_matches_turn_the_run_red_and_are_notified(configure, run_dag, league, tmp_path):
    config = configure(f"""
        [[airflow.on_failure]]
        notifier = "tests.airflow.notifiers.FileNotifier"
        kwargs = {{path = "{tmp_path}/told", text = "{{{{ ti.task_id }}}}: {{{{ exception }}}}"}}
    """)
    matches = copy.deepcopy(league.matches)
    for match in list(matches.values())[:10]:
        match["innings"][0]["overs"][0]["deliveries"][0]["runs"].update(batter=-4, total=-4)
    write_zip(matches, tmp_path / "league.zip")
    ran = run_dag(NIGHTLY)

    assert (ran.state, ran.states["validate"], ran.states["publish"]) == ("failed", "failed", "upstream_failed")
    assert not Path(config.store, "published").exists()
    assert "quarantine" in ran.reason
    assert (tmp_path / "told").read_text().startswith(f"validate: {ran.reason}")


def test_withdrawals_need_their_param(configure, run_dag, league, tmp_path):
    config = configure()
    validate(config)
    write_zip(dict(list(league.matches.items())[:-6]), tmp_path / "league.zip")

    assert '"Accept withdrawals" (in the trigger form)' in run_dag(NIGHTLY).reason
    misspelt = run_dag(NIGHTLY, {"accept_withdrawls": True})
    assert misspelt.states["ingest"] == "failed"
    assert "Did you mean 'accept_withdrawals'?" in misspelt.reason
    assert run_dag(NIGHTLY, {"accept_withdrawals": True}).state == "success"
    assert current(config)["as_of"] == str(match_days(league)[-7])


def test_another_cohort_needs_its_param(configure, run_dag, league, tmp_path):
    from eigenscout.simulation import simulate_league

    other = simulate_league(seed=1, teams=6, seasons=2, name="Simulated Cup", first_match_id=8_000_001)
    write_zip(league.matches | other.matches, tmp_path / "both.zip")
    pipeline.run(configure("[models.batting]", "both.zip"))
    configure('[models.batting]\ncompetition = "Simulated Cup"', "both.zip")

    assert '"Change cohort" (in the trigger form)' in run_dag(NIGHTLY).reason
    assert run_dag(NIGHTLY, {"change_cohort": True}).state == "success"


def test_only_a_transient_error_is_retried(configure, run_dag, monkeypatch):
    configure()
    failing_once(monkeypatch, ingest, "ingest")
    monkeypatch.setattr(features, "features", lambda *_, **__: 1 / 0)
    ran = run_dag(NIGHTLY)

    assert (ran.tasks["ingest"].state, ran.tasks["ingest"].try_number) == ("success", 2)
    assert (ran.tasks["features"].state, ran.tasks["features"].try_number) == ("failed", 1)


def test_one_failed_fit_is_not_masked(configure, run_dag, monkeypatch):
    from eigenscout.pipeline import fit as fit_task

    config, real = configure("airflow.retries = 0"), fit_task.fit
    monkeypatch.setattr(fit_task, "fit", lambda job: real(job) if job.table.model == "batting" else 1 / 0)
    ran = run_dag(NIGHTLY)

    assert (ran.state, ran.states["fit batting"], ran.states["publish"]) == ("failed", "success", "upstream_failed")
    assert not Path(config.store, "published").exists()


def test_crashes_after_the_commit_and_after_the_claim_lose_no_event(configure, run_dag, monkeypatch):
    config = configure()
    failing_once(monkeypatch, publish, "publish", after_its_work=True)
    failing_once(monkeypatch, announce, "announce", after_its_work=True)
    # An event of an earlier test may name this very release.
    ran = run_dag(NIGHTLY, {"as_of": "2024-04-10"})

    assert (ran.state, ran.tasks["publish"].try_number, ran.tasks["announce"].try_number) == ("success", 2, 2)
    assert [event["release_id"] for event in ran.events] == [current(config)["release_id"]]

    failing_once(monkeypatch, announce, "announce")
    again = run_dag(NIGHTLY, {"as_of": "2024-04-10"})
    assert (again.tasks["announce"].state, again.tasks["announce"].try_number, again.events) == ("skipped", 2, [])


def test_after_a_rollback_the_run_is_red_and_downstream_dags_hear_of_it_once(configure, run_dag, league):
    config = configure()
    backfill(config, *match_days(league)[-2:])
    [bad] = run_dag(NIGHTLY).events
    restored = rollback(Store(config.store)).manifest.release_id
    with patch("eigenscout_airflow.operators.announce.report_metrics", side_effect=StoreError("A file is damaged.")):
        ran = run_dag(NIGHTLY)

    assert ran.state == "failed"
    assert "eigenscout unpin" in ran.reason
    assert [event["release_id"] for event in ran.events] == [restored] != [bad["release_id"]]
    assert run_dag(NIGHTLY).events == []


def test_one_bad_file_is_told_of_once_and_starts_no_downstream_dag(configure, run_dag, league, tmp_path):
    configure(f"""
        [[airflow.on_quarantine]]
        notifier = "tests.airflow.notifiers.FileNotifier"
        kwargs = {{path = "{tmp_path}/told", text = "{{{{ dag.dag_id }}}}: {{{{ quarantine }}}}"}}
    """)
    *earlier, (match_id, newest) = league.matches.items()
    write_zip(dict(earlier), tmp_path / "league.zip")
    assert run_dag(NIGHTLY).note is None
    write_zip({**dict(earlier), match_id: broken(newest)}, tmp_path / "league.zip")
    found, after = run_dag(NIGHTLY), run_dag(NIGHTLY)

    assert [(run.state, run.events, run.store_events) for run in (found, after)] == [("success", [], [])] * 2
    [told] = (tmp_path / "told").read_text().splitlines()
    for expected in (f"{NIGHTLY}: ", f"{match_id}.json", "innings 1", "total", "exclude_matches"):
        assert expected in told
    if version("apache-airflow") >= "3.4":
        assert told.removeprefix(f"{NIGHTLY}: ") in found.note
    assert after.note is None


def test_a_store_that_is_gone_stops_the_run_until_a_new_one_is_asked_for(configure, run_dag):
    config = configure()
    run_dag(NIGHTLY)
    shutil.rmtree(config.store)
    ran = run_dag(NIGHTLY)

    assert (ran.state, ran.states["ingest"]) == ("failed", "failed")
    assert "disk may be temporary" in ran.reason
    assert '"New store" (in the trigger form)' in ran.reason
    assert not Path(config.store).exists()
    assert run_dag(NIGHTLY, {"new_store": True}).state == "success"


def test_no_store_is_made_in_a_copy_of_a_dag_bundle(configure, run_dag, monkeypatch, tmp_path):
    monkeypatch.setenv("AIRFLOW__DAG_PROCESSOR__DAG_BUNDLE_STORAGE_PATH", str(tmp_path / "bundles"))
    config = configure('store = "bundles/git/versions/1f0c/include/store"')
    ran = run_dag(NIGHTLY, {"new_store": True})

    assert (ran.state, ran.states["ingest"]) == ("failed", "failed")
    assert "copy of a DAG bundle" in ran.reason
    assert not Path(config.store).exists()


def test_workers_with_a_disk_each_stop_the_first_run(configure, run_dag, monkeypatch):
    config, real = configure(), ingest.ingest

    def on_another_disk(config):
        staged = real(config)
        shutil.rmtree(config.store)
        return staged

    monkeypatch.setattr(ingest, "ingest", on_another_disk)
    ran = run_dag(NIGHTLY)

    assert (ran.state, ran.states["validate"]) == ("failed", "failed")
    assert "share" in ran.reason
    assert not Path(config.store, "published").exists()


def test_a_sheet_is_a_nightly_model(configure, run_dag, tmp_path):
    (tmp_path / "squad.csv").write_text("player,pace,power\nAsha,1,1\nBea,2,3\nCleo,3,2\nDara,4,4\n")
    configure()
    (tmp_path / "eigenscout.toml").write_text('[models.squad]\nsheet = "squad.csv"\nthreshold = 0.95')
    ran = run_dag(NIGHTLY)

    assert ran.states["fit squad"] == "success"
    assert json.loads(Path(ran.xcoms["publish"], "manifest.json").read_text())["models"]["squad"]["k"] == 2
