from datetime import date
from pathlib import Path

import pytest

from eigenscout.config import with_options
from eigenscout.pipeline.backfill import backfill
from tests.airflow.expectations import IMPOSSIBLE

BACKFILL = "eigenscout_backfill"


def published(config):
    root = Path(config.store, "published")
    files = [root / "current.json", *root.glob("history/*/*")]
    return {file.relative_to(root): file.read_bytes() for file in files}


def test_the_shares_give_what_a_local_backfill_gives(configure, run_dag, monkeypatch, tmp_path):
    config = configure()
    local = with_options(config, store=tmp_path / "local")
    backfill(local, date(2024, 4, 10), date(2024, 4, 14))
    monkeypatch.setattr("eigenscout.pipeline.backfill.DAYS_PER_WORKER", 2)
    ran = run_dag(BACKFILL, {"from": "2024-04-10", "to": "2024-04-14"})

    assert ran.state == "success"
    shares = {name for name in ran.tasks if name.startswith("publish")}
    assert shares == {"publish 2024-04-10 to 2024-04-11", "publish 2024-04-12 to 2024-04-14"}
    assert published(config) == published(local)
    assert [event["as_of"] for event in ran.events] == ["2024-04-14"]


def test_days_with_too_little_data_turn_the_run_red_and_the_rest_are_announced(configure, run_dag):
    configure("[models.batting]\nmin_balls = 100")
    ran = run_dag(BACKFILL, {"from": "2023-01-01", "to": "2023-04-05"})

    assert (ran.state, ran.states["check"]) == ("failed", "failed")
    assert "days from 2023-03-22" in ran.reason
    assert [event["as_of"] for event in ran.events] == ["2023-04-05"]


def test_a_failed_check_turns_the_run_red_and_is_kept_for_the_quality_page(configure, run_dag):
    configure(IMPOSSIBLE)
    ran = run_dag(BACKFILL, {"from": "2024-04-14", "to": "2024-04-14"})

    assert (ran.state, ran.states["check"], ran.events) == ("failed", "failed", [])
    assert [(one["table"], one["column"]) for one in ran.checks["publish"] if not one["success"]] == [
        ("scores", "score")
    ]


def test_swapped_dates_are_explained(configure, run_dag):
    configure()
    assert "Swap the dates" in run_dag(BACKFILL, {"from": "2024-04-14", "to": "2024-04-10"}).reason


@pytest.mark.parametrize("conf", [{"from": "2024-04-10"}, {"from": "10/04/2024", "to": "2024-04-14"}])
def test_the_form_needs_two_dates(configure, run_dag, conf):
    config = configure()
    with pytest.raises(ValueError, match="Invalid input for param"):
        run_dag(BACKFILL, conf)
    assert not Path(config.store).exists()
