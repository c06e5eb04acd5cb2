import struct
import subprocess
import sys
from dataclasses import replace
from datetime import date, timedelta
from xml.etree import ElementTree

import pytest

from eigenscout.cli.questions import report
from eigenscout.errors import ConfigError, StoreError
from eigenscout.models.job import FitJob
from eigenscout.pipeline.fit import fit_to_folder
from eigenscout.report import vega, write_report
from tests.models.feature_tables import feature_table
from tests.report.invented import correlated, invent_release
from tests.scouting.league import publish_league, run


@pytest.fixture(autouse=True)
def _no_config_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_it_prints_the_path(simulated_config, tmp_path):
    command = [sys.executable, "-m", "eigenscout", "report", "--store", simulated_config.store]
    done = subprocess.run([*command, "--out", "new/page.html"], capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["Report", str(tmp_path / "new/page.html")]
    assert [file.name for file in (tmp_path / "new").iterdir()] == ["page.html"]


def test_the_svg_has_a_dot_per_player_shown(release, tmp_path):
    svg = ElementTree.parse(write_report(release, tmp_path / "map.svg", model="bowling"))
    groups = {group.get("class", "").rpartition(" ")[2]: group for group in svg.iter()}
    shown = release.table("players").to_pandas().query("model == 'bowling' and established")
    shown = shown[shown["last_played"] >= shown["as_of"] - timedelta(days=365)]
    assert len(groups["typical_interval"]) == 1
    assert len(groups["players_shown"]) == len(shown)
    labels = {label.text for label in groups["names"]}
    assert len(labels) > 15
    assert labels <= set(shown["player"])
    assert {"SIMULATED DATA", *shown["role"]} <= {element.text for element in svg.iter()}


def test_a_teams_slide_names_the_team_and_draws_each_interval(tmp_path):
    run("report", publish_league(tmp_path / "small").location, "--team", "jays", "--out", "jays.svg")
    svg = ElementTree.parse("jays.svg")
    groups = {group.get("class", "").rpartition(" ")[2]: group for group in svg.iter()}
    assert {label.text for label in groups["names"]} == {"D Dock", "E Elm"}
    assert len(groups["intervals_across"]) == 2
    assert "M map: Blue Jays" in {element.text for element in svg.iter()}


def test_a_slide_bears_its_own_leagues_name_and_date(tmp_path):
    table = replace(
        feature_table(correlated(9, 3), model="wpl"), scope="Women's Premier League", last_match_day=date(2026, 2, 5)
    )
    release = fit_to_folder(FitJob(table), str(tmp_path / "fit"), as_of=date(2026, 5, 27), validate=False)
    svg = write_report(release, tmp_path / "map.svg").read_text()
    assert "WPL map" in svg
    assert "As of 5 February 2026" in svg


def test_a_png_from_a_folder_fits_a_slide(tmp_path):
    invent_release(tmp_path / "fit", correlated(12, 1))
    report(tmp_path / "MAP.PNG", str(tmp_path / "fit"))
    assert struct.unpack(">4x4s8xII", (tmp_path / "MAP.PNG").read_bytes()[:24]) == (b"\r\n\x1a\n", 1920, 1080)


def test_a_shortlist_is_joined_and_its_strangers_are_named(release, simulated_config, tmp_path, capsys):
    name = release.table("players")["player"][0].as_py()
    (tmp_path / "list.csv").write_text(f"Player,Price\n{name},7 crore\nNobody Known,1\n")
    report(tmp_path / "page.html", store=simulated_config.store, shortlist="list.csv")
    assert "Nobody Known (row 3)" in capsys.readouterr().out
    assert "7 crore" in (tmp_path / "page.html").read_text()


@pytest.mark.parametrize(
    ("out", "options", "error", "words"),
    [
        ("map.pdf", {}, ConfigError, r"\.html for the page"),
        ("page.html", {"model": "bating"}, ConfigError, "batting"),
        ("page.html", {"release": "1999-01-01"}, StoreError, "no release '1999-01-01'"),
        ("page.html", {"folder": "fit"}, ConfigError, "either the folder"),
    ],
)
def test_mistakes_are_explained(simulated_config, tmp_path, out, options, error, words):
    with pytest.raises(error, match=words):
        report(tmp_path / out, store=simulated_config.store, **options)
    assert list(tmp_path.iterdir()) == []


def test_the_library_is_bundled_once_and_needs_no_writable_cache(tmp_path, monkeypatch):
    bundled = []
    monkeypatch.setattr("vl_convert.javascript_bundle", lambda _: bundled.append(1) or "library")
    (tmp_path / "file").touch()
    for folder, times in (("cache", 1), ("cache", 1), ("file/cache", 2)):
        monkeypatch.setattr("platformdirs.user_cache_path", lambda _, folder=folder: tmp_path / folder)
        assert (vega.library.__wrapped__(), len(bundled)) == ("library", times)
