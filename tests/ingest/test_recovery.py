"""Ingest's files are lost, damaged or old."""

import shutil

import pytest

from eigenscout.errors import StoreError
from eigenscout.pipeline.ingest import ingest
from eigenscout.pipeline.validate import validate
from eigenscout.pipeline.verify import verify_ingest
from eigenscout.simulation import write_zip
from eigenscout.sports.cricket import scoring
from eigenscout.sports.cricket.sport import Cricket
from tests.site import Site, deliveries, first

LEDGER = "private/ledger.json"


def feed(site, league, start, end):
    """Run on a rolling feed, which then holds only these matches."""
    path = write_zip(dict(list(league.matches.items())[start:end]), site.folder / "recently_added.zip")
    return site.run(sources=[path]).changes


def runs_in(matches):
    return sum(ball["runs"]["batter"] for match in matches.values() for ball in deliveries(match))


def published_runs(site):
    return sum(site.table("batting")["runs"].to_pylist())


def everything(site):
    files = site.files("private") | site.files("recovery") | site.files()
    return {path: content for path, content in files.items() if not path.startswith("locks/")}


def flipped(content):
    middle = len(content) // 2
    return content[:middle] + bytes([content[middle] ^ 1]) + content[middle + 1 :]


@pytest.mark.parametrize(
    ("any_site", "mishap"), [("disk", "missing"), ("disk", "damaged"), ("s3", "older")], indirect=["any_site"]
)
def test_the_ledger_is_restored_from_its_copy(any_site, league, mishap):
    feed(any_site, league, 0, 12)
    files = any_site.store.files
    old = files.read(LEDGER).content
    feed(any_site, league, 12, 15)
    if mishap == "missing":
        files.delete([LEDGER])
    else:
        files.write({LEDGER: old if mishap == "older" else flipped(files.read(LEDGER).content)})
    assert [(one.path, one.fault, one.mended_by_run) for one in verify_ingest(any_site.store)] == [
        (LEDGER, f"is {mishap}", True)
    ]
    assert LEDGER in feed(any_site, league, 15, 16).warnings[0]
    assert published_runs(any_site) == runs_in(first(league, 16))
    assert not verify_ingest(any_site.store)


def test_a_backup_copied_over_the_whole_store_loses_nothing(site, league, tmp_path):
    feed(site, league, 0, 12)
    shutil.copytree(site.settings["store"], tmp_path / "backup")
    feed(site, league, 12, 15)
    shutil.copytree(tmp_path / "backup", site.settings["store"], dirs_exist_ok=True)
    feed(site, league, 15, 16)
    assert published_runs(site) == runs_in(first(league, 16))


def test_with_neither_copy_the_run_stops_and_deletes_nothing(site, league):
    feed(site, league, 0, 12)
    site.store.files.delete([LEDGER, *(path for path in site.store.files.listing("recovery") if "ledger" in path)])
    before = everything(site)
    with pytest.raises(StoreError, match=r"ledger\.json is missing.*Nothing was changed"):
        feed(site, league, 12, 15)
    assert everything(site) == before
    assert [one.mended_by_run for one in verify_ingest(site.store)] == [False]


@pytest.mark.parametrize(("any_site", "mishap"), [("disk", "damaged"), ("s3", "missing")], indirect=["any_site"])
def test_a_lost_segment_is_read_again_from_the_archive(any_site, league, mishap):
    any_site.run(first(league, 15))
    before, files = any_site.files(), any_site.store.files
    [path] = files.listing("private/segments")
    files.delete([path]) if mishap == "missing" else files.write({path: flipped(files.read(path).content)})
    assert [(one.path, one.mended_by_run) for one in verify_ingest(any_site.store)] == [(path, True)]
    night = validate(any_site.config(), ingest(any_site.config()))
    assert not night
    assert path in night.warnings[0]
    any_site.run()
    assert any_site.files() == before
    assert not verify_ingest(any_site.store)


def test_matches_that_no_source_has_are_dropped_only_when_asked(site, league):
    feed(site, league, 0, 14)
    kept = set(site.store.files.listing("private/segments"))
    feed(site, league, 14, 16)
    site.store.files.delete(site.store.files.listing("private/segments").keys() - kept)
    before = everything(site)
    with pytest.raises(StoreError, match=r"no longer have 2 of the matches in use.*--accept-withdrawals"):
        feed(site, league, 16, 17)
    assert everything(site) == before
    assert len(site.run(sources=[site.folder / "recently_added.zip"], accept_withdrawals=True).changes.withdrawn) == 2
    assert site.status().matches == 15


def test_a_lost_private_folder_is_rebuilt_from_the_archive(site, league):
    site.run(first(league, 15))
    shutil.rmtree(site.folder / "store/private")
    site.run(first(league, 16))
    assert published_runs(site) == runs_in(first(league, 16))


def test_a_new_scoring_rule_reaches_matches_whose_files_are_gone(site, league, monkeypatch):
    feed(site, league, 0, 14)
    monkeypatch.setattr(scoring, "BOWLER_WICKETS", frozenset({"bowled"}))
    monkeypatch.setattr(Cricket, "derivation_rules", "only bowled")
    feed(site, league, 14, 15)
    wickets = [w for match in first(league, 15).values() for ball in deliveries(match) for w in ball.get("wickets", ())]
    assert sum(site.table("bowling")["wickets"].to_pylist()) == sum(one["kind"] == "bowled" for one in wickets)


@pytest.mark.parametrize("name", ["notes.txt", "published/current.json", "private/ledger.json", "private/format.json"])
def test_a_folder_of_the_users_own_is_not_adopted(any_site, league, name):
    files = any_site.store.files
    files.write({name: b'{"mine": true}'})
    with pytest.raises(StoreError, match="not an eigenscout store"):
        any_site.run(first(league, 15))
    assert files.read(name).content == b'{"mine": true}'
    assert files.listing("private").keys() <= {name}


def test_a_worker_that_cannot_see_the_staged_batch_stops(site, league, tmp_path):
    write_zip(first(league, 15), site.archive)
    staged = ingest(site.config())
    elsewhere = site.config(store=tmp_path / "another disk")
    with pytest.raises(StoreError, match="Every task must see the same store"):
        validate(elsewhere, staged)
    assert not (tmp_path / "another disk").exists()

    Site(site.folder, elsewhere.store).run()
    with pytest.raises(StoreError, match="Every task must see the same store"):
        validate(elsewhere, staged)
    assert len(validate(site.config(), staged).added) == 15
    assert not validate(site.config(), staged)  # a retry


def test_a_damaged_batch_is_read_again(site, league):
    write_zip(first(league, 15), site.archive)
    path = f"{ingest(site.config())}/batch.json"
    site.store.files.write({path: flipped(site.store.files.read(path).content)})
    assert validate(site.config(), path.rpartition("/")[0]).added == tuple(first(league, 15))


def test_a_ledger_that_is_lost_with_every_segment_is_not_taken_to_be_empty(site, league):
    feed(site, league, 0, 14)
    files = site.store.files
    files.delete(files.listing("private/segments"))
    assert not site.status().up_to_date
    files.delete([LEDGER, *(path for path in files.listing("recovery") if "ledger" in path)])
    before = everything(site)
    with pytest.raises(StoreError, match="missing or older than the published tables"):
        feed(site, league, 2, 15)
    assert everything(site) == before
    feed(site, league, 0, 15)
    assert published_runs(site) == runs_in(first(league, 15))
