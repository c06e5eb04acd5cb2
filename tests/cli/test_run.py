"""The commands that work on a store, as a user calls them."""

import json
import os
import pty
import subprocess
import sys

import pytest

from eigenscout.cli.app import run_command
from eigenscout.simulation import write_folder
from tests.site import day_of, first


@pytest.fixture
def eigenscout(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def call(*arguments, code=0):
        monkeypatch.setattr(sys, "argv", ["eigenscout", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            run_command()
        printed = capsys.readouterr()
        assert (stop.value.code or 0) == code, printed.err
        return printed.out + printed.err

    return call


def test_a_week_in_the_life(eigenscout, league, tmp_path):
    write_folder(league.matches, tmp_path / "drop")
    days = [day_of(match) for match in league.matches.values()]
    summary = eigenscout("run", "drop")
    for fact in ("60 used", "60 added", "fitted; k = ", "Simulated", "players table", f"{tmp_path}/store/published/"):
        assert fact in summary
    assert "3 from" in eigenscout("backfill", "drop", "--from", days[-3], "--to", days[-1])

    (tmp_path / "drop/\x1b[31m[bold]7.json").write_text("{")
    assert "?[31m[bold]7.json: not valid JSON" in eigenscout("run", "drop")
    assert "?[31m[bold]7.json: not valid JSON" in eigenscout("status")
    state = json.loads(eigenscout("status", "--json"))
    assert (state["as_of"], state["matches"], state["history_days"]) == (str(days[-1]), 60, 3)
    assert [row["file"] for row in state["quarantine"]] == ["\x1b[31m[bold]7.json"]

    assert "pinned" in eigenscout("rollback")
    refusal = eigenscout("run", "drop", code=1)
    assert "eigenscout unpin" in refusal
    assert "7.json: not valid JSON" in refusal
    eigenscout("unpin")
    assert "now current" in eigenscout("run", "drop")


def test_verify_and_status_tell_of_damage_until_a_run_mends_it(eigenscout, league, tmp_path):
    write_folder(first(league, 30), tmp_path / "drop")
    eigenscout("run", "drop")
    assert eigenscout("verify") == "Every file is whole.\n"
    (tmp_path / "store/published/current/players.parquet").write_text("oops")
    (tmp_path / "store/private/catalog.json").unlink()
    assert "published/current/players.parquet is not the current release's" in eigenscout("verify", code=1)
    problems = json.loads(eigenscout("verify", "--json", code=1))["problems"]
    assert [(one["path"], one["mended_by_run"]) for one in problems] == [
        ("private/catalog.json", True),
        ("published/current/players.parquet", True),
    ]
    assert "up to date" not in eigenscout("status")
    eigenscout("run", "drop")
    assert json.loads(eigenscout("verify", "--json")) == {"whole": True, "problems": []}


@pytest.mark.parametrize("option", ["--players", "--register"])
def test_a_rerun_that_forgets_a_side_table_is_stopped(eigenscout, league, tmp_path, option):
    write_folder(first(league, 30), tmp_path / "drop")
    (tmp_path / "register.csv").write_text("identifier,name,unique_name\n0a1b2c3d,A Name,A Name\n")
    table = league.write_players(tmp_path / "players.csv") if option == "--players" else "register.csv"
    eigenscout("run", "drop", option, table)
    pointer = (tmp_path / "store/published/current.json").read_text()
    assert f"was made with {option}," in eigenscout("run", "drop", code=1)
    assert option in eigenscout("backfill", "drop", "--from", "2023-01-01", "--to", "2024-12-31", code=1)
    assert (tmp_path / "store/published/current.json").read_text() == pointer
    assert "now current" in eigenscout("run", "drop", "--change-cohort")
    assert "already current" in eigenscout("run", "drop")


def test_init_writes_a_config_once(eigenscout, league, tmp_path):
    eigenscout("init")
    assert "already exists" in eigenscout("init", code=1)
    assert "60 used" in eigenscout("run", league.write_zip(tmp_path / "league.zip"))


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["run", "absent.zip"], 1, "absent.zip: it does not exist"),
        (["run", "absent.zip", "--as-of", "27/05/2026"], 2, "not a date"),
        (["run", "absent.zip", "--gender", "men"], 1, "'male' or 'female'"),
        (["run", "absent.zip", "--store", "/dev/null/store"], 1, "Not a directory"),
        (["status"], 1, "There is no store"),
        (["rollback"], 1, "There is no store"),
    ],
)
def test_mistakes_get_a_message(eigenscout, arguments, code, message):
    assert message in eigenscout(*arguments, code=code)


def test_a_night_with_nothing_new_imports_nothing_heavy(site, league):
    players = league.write_players(site.folder / "players.csv")
    site.run(first(league, 30), models={"batting": {}, "bowling": {}}, players=players)
    command = [sys.executable, "-X", "importtime", "-m", "eigenscout", "run", site.archive, "--players", players]
    done = subprocess.run(command, cwd=site.folder, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "already current" in done.stdout
    assert "msgspec" in imported
    assert not imported & {"great_expectations", "pandas", "numpy", "pyarrow", "airflow"}


def test_a_terminal_shows_progress(site, league):
    league.write_zip(site.archive)
    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "eigenscout", "run", site.archive]
    with subprocess.Popen(
        command, cwd=site.folder, stdout=terminal, stderr=terminal, env=os.environ | {"TERM": "xterm"}
    ):
        shown = b""
        os.close(terminal)
        while b"Tables" not in shown:
            shown += os.read(screen, 4096)
    os.close(screen)
    assert b"Validating" in shown
