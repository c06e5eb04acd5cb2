import json
import os
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest

from eigenscout.config import parse_config
from eigenscout.pipeline.validate import validate
from eigenscout.publish.release import open_release
from eigenscout.store import Store
from tests.deploy.compose import ROOT


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("demo")


def demo(home, *options):
    """Run it from a shell that is set up for another Airflow and another store."""
    other = home / "other"
    shell = {"AIRFLOW__DATABASE__SQL_ALCHEMY_CONN": f"sqlite:///{other}", "EIGENSCOUT_STORE": str(other)}
    command = [sys.executable, ROOT / "scripts/demo.py", "--home", home, *options]
    done = subprocess.run(command, env=os.environ | shell, capture_output=True, text=True)
    assert not other.exists()
    assert len((done.stdout + done.stderr).splitlines()) < 30
    done.said = {line[:12].strip(): line[12:] for line in done.stdout.splitlines()}
    return done


def test_by_default_it_runs_on_a_league_labelled_as_simulated(home):
    done = demo(home)

    assert (done.returncode, done.stderr) == (0, "")
    assert "SIMULATED" in done.said["Data"]
    assert done.said["Matches"].startswith("168 used; this run: 168 added")
    assert "Simulated" in Path(done.said["Report"]).read_text(encoding="utf-8")


def test_on_the_real_ipl_it_gives_the_release_of_the_command_line(home, real_data, ipl_config):
    done = demo(home, "--source", real_data / "cricsheet/ipl_json.zip", "--players", real_data / "player_meta.csv")

    assert done.returncode == 0, done.stderr
    published = Path(done.said["Store"], "published")
    expected = open_release(Store(ipl_config.store)).manifest
    assert json.loads((published / "current.json").read_text())["release_id"] == expected.release_id
    assert "1,241 added" in done.said["Matches"]
    competitions = duckdb.read_parquet(str(published / "current/batting.parquet")).unique("competition")
    assert competitions.fetchall() == [("Indian Premier League",)]


def test_a_red_run_exits_with_its_message(home):
    done = demo(home, "--source", home / "absent.zip")

    assert done.returncode == 1
    assert "absent.zip" in done.stderr
    assert "Traceback" not in done.stderr
    assert "Report" not in done.said


def test_the_simulated_league_never_enters_a_store_of_other_matches(home, league, tmp_path):
    validate(parse_config({"sources": league.write_zip(tmp_path / "ours.zip")}, folder=tmp_path))
    done = demo(home, "--store", tmp_path / "store")

    assert done.returncode == 1
    assert "would mix simulated and real matches" in done.stderr
