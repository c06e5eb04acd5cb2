"""Commits, rollbacks and retention, on a disk and on S3."""

import hashlib
import json

import pytest

from eigenscout import pipeline
from eigenscout.errors import StoreError
from eigenscout.pipeline.days import publish_each
from eigenscout.pipeline.plan import RunInputs
from eigenscout.pipeline.rollback import rollback, unpin
from eigenscout.pipeline.validate import validate
from eigenscout.simulation import write_zip
from tests.site import MODELS, corrected, day_of, first, parse_table, release_id

HISTORY = ("players", "scores", "loadings", "variance", "features", "scaling")
TABLES = (*HISTORY, "checks", "neighbours", "batting", "bowling", "quality")


def day(league, count):
    return day_of(list(league.matches.values())[count - 1])


def test_the_layout_and_the_manifest(any_site, league):
    release, as_of = release_id(any_site.run(first(league, 15))), str(day(league, 15))
    files = any_site.files()
    assert set(files) == {
        "current.json",
        f"releases/{release}/manifest.json",
        *(f"{folder}/{table}.parquet" for table in TABLES for folder in ("current", f"releases/{release}")),
        *(f"history/{table}/{as_of}.parquet" for table in HISTORY),
    }
    assert any_site.pointer() == {"release_id": release, "as_of": as_of}
    manifest = json.loads(files[f"releases/{release}/manifest.json"])
    for table in TABLES:
        content = files[f"current/{table}.parquet"]
        assert manifest["files"][f"{table}.parquet"]["sha256"] == hashlib.sha256(content).hexdigest()
        assert parse_table(content)["release_id"].unique().to_pylist() == [release]
    assert (manifest["inputs"]["sources"], manifest["inputs"]["matches"]) == (["league.zip"], 15)
    assert "Cricsheet" in manifest["credit"]
    assert str(any_site.folder) not in str(manifest)


def test_an_earlier_date_fills_history_and_leaves_the_pointer(any_site, league):
    any_site.run(first(league, 20))
    pointer, current = any_site.pointer(), any_site.files("published/current")
    assert not any_site.run(day=day(league, 15)).outcome.is_current
    assert (any_site.pointer(), any_site.files("published/current")) == (pointer, current)
    assert len(any_site.files("published/history/players")) == 2


def test_a_slow_run_cannot_put_back_older_data(any_site, league):
    matches = first(league, 15)
    key = next(iter(matches))
    write_zip(matches, any_site.archive)
    validate(any_site.config())
    slow = RunInputs(any_site.config())
    newer = release_id(any_site.run(matches | {key: corrected(matches[key])}))
    [(_, outcome)] = publish_each(slow, [pipeline.today()])
    assert outcome.release.manifest.release_id == newer
    assert list(any_site.status().releases) == [any_site.status().releases[0]]


def test_a_slow_run_cannot_put_back_an_older_players_table(site, league):
    players = league.write_players(site.folder / "players.csv")
    site.settings["players"] = players
    write_zip(first(league, 15), site.archive)
    validate(site.config())
    slow = RunInputs(site.config())
    players.write_text("\n".join(players.read_text().splitlines()[:-20]))
    newer = release_id(site.run())
    [(_, outcome)] = publish_each(slow, [pipeline.today()])
    assert outcome.release.manifest.release_id == newer


def test_a_rollback_pins_until_it_is_lifted(any_site, league):
    oldest, middle, newest = (release_id(any_site.run(first(league, count))) for count in (15, 16, 17))
    assert rollback(any_site.store).manifest.release_id == middle
    assert rollback(any_site.store).manifest.release_id == oldest
    assert any_site.table("scores")["release_id"][0].as_py() == any_site.pointer()["release_id"] == oldest

    with pytest.raises(StoreError, match="eigenscout unpin"):
        any_site.run(first(league, 18))
    state = any_site.status()
    assert (state.release_id, state.pinned, state.up_to_date, len(state.releases)) == (oldest, True, False, 4)
    assert not any_site.run(day=day(league, 14)).outcome.is_current

    assert rollback(any_site.store, str(day(league, 17))).manifest.release_id == newest
    assert unpin(any_site.store) == newest
    resumed = any_site.run().outcome
    assert (resumed.became_current, resumed.built) == (True, False)


def test_a_rollback_needs_somewhere_to_go(site, league):
    site.run(first(league, 15))
    with pytest.raises(StoreError, match="no earlier release"):
        rollback(site.store)
    with pytest.raises(StoreError, match="no release 'latest'"):
        rollback(site.store, "latest")


def test_retention_keeps_history_and_the_last_two_commits(any_site, league):
    any_site.settings["keep_releases"] = 2
    ids = [release_id(any_site.run(first(league, count))) for count in range(15, 19)]
    assert {path.partition("/")[0] for path in any_site.files("published/releases")} == set(ids[-2:])
    assert len(any_site.files("published/history/scores")) == 4
    asked_for = release_id(any_site.run(day=day(league, 14)))
    assert {path.partition("/")[0] for path in any_site.files("published/releases")} == {asked_for, *ids[-2:]}


def test_a_rerun_restores_files_that_were_deleted_or_overwritten(any_site, league):
    release = release_id(any_site.run(first(league, 15)))
    before, files = any_site.files(), any_site.store.files
    files.delete(["published/current/scores.parquet", f"published/history/players/{day(league, 15)}.parquet"])
    files.write({f"published/releases/{release}/loadings.parquet": b"oops"})
    any_site.run()
    assert any_site.files() == before


def test_the_id_follows_the_settings_and_not_the_path(site, league, rebuild):
    matches = first(league, 15)
    assert release_id(site.run(matches)) == rebuild(matches).pointer()["release_id"]
    stricter = MODELS | {"batting": {"min_balls": 40, "threshold": 0.5}}
    assert release_id(site.run(models=stricter)) != rebuild(matches).pointer()["release_id"]
