"""Stores that eigenscout 0.1.0 itself has written, from its commit in this repository."""

import io
import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.ingest.club import Club, changed, summed, week
from tests.site import Site

COMMIT = "4a880de"


@pytest.fixture(scope="module")
def old_eigenscout(tmp_path_factory):
    """Runs 0.1.0's command line."""
    folder, command = tmp_path_factory.mktemp("0.1.0"), ["git", "archive", "--format=zip", COMMIT, "include"]
    found = shutil.which("git") and subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True)
    if not found or found.returncode:
        pytest.skip(f"git cannot give commit {COMMIT}: this is a shallow clone, or no clone")
    zipfile.ZipFile(io.BytesIO(found.stdout)).extractall(folder)

    def run(*arguments, cwd):
        command = [sys.executable, "-m", "eigenscout", *map(str, arguments)]
        environment = os.environ | {"PYTHONPATH": str(folder / "include")}
        return subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)

    return run


def assert_format_1(site):
    assert json.loads(site.store.files.read("private/format.json").content) == {"format": 1}


def test_the_real_ipl_with_and_without_its_archive(real_data, ipl_config, old_eigenscout, tmp_path):
    site, bare = Site(tmp_path / "site"), Site(tmp_path / "bare")
    shutil.copyfile(real_data / "cricsheet/ipl_json.zip", site.archive)
    old_eigenscout("run", site.archive, "--store", "store", cwd=site.folder).check_returncode()
    assert_format_1(site)
    shutil.copytree(site.folder / "store", bare.folder / "store")
    then = {name: site.table(name).drop_columns("release_id") for name in ("batting", "bowling")}
    old_releases = site.files("published/releases")

    bare.drop.mkdir()
    for upgraded, source in ((site, site.archive), (bare, bare.drop)):
        upgraded.settings = {"store": upgraded.settings["store"], "sources": [source], "players": ipl_config.players}
        assert not upgraded.run().changes
        assert upgraded.files("published/releases").items() >= old_releases.items()
        for name, rows in then.items():
            assert upgraded.table(name).select(rows.column_names).to_pylist() == rows.to_pylist()
    assert site.files("published/current") == Site(tmp_path, ipl_config.store).files("published/current")

    refused = old_eigenscout("run", site.archive, "--store", "store", cwd=site.folder)
    assert "Upgrade eigenscout" in " ".join(refused.stderr.split())


def test_a_table_of_matches_keeps_its_corrections(old_eigenscout, tmp_path):
    club = Club(tmp_path)
    (tmp_path / "eigenscout.toml").write_text(
        'sources = "drop"\n[match_table]\nplayer = "player"\nmatch = "match"\ndate = "date"\n'
        '[models.all.features]\npoints = { sum = "points" }\nassists = { sum = "assists" }\n'
    )
    season = week(1, match="001") + week(2, match="002")
    for files in ({"season": season, "gone": week(3)}, {"a_fix": week(2, match="002", seed=9)}):
        for name, rows in files.items():
            club.save(name, rows)
        old_eigenscout("run", cwd=tmp_path).check_returncode()
    assert_format_1(club)
    club.night(gone=None, season=changed(season + week(4), shirt=7))
    assert club.totals() == summed(week(1), week(2, seed=9), week(3), week(4))
