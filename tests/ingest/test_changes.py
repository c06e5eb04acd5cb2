"""Adds, corrections and withdrawals."""

import random
import shutil
from datetime import timedelta

import pytest

from eigenscout.errors import InputError
from eigenscout.pipeline.ingest import ingest
from eigenscout.pipeline.validate import validate
from eigenscout.simulation import write_folder, write_zip
from eigenscout.sports.cricket.sport import Cricket
from tests.site import Site, corrected, day_of, first, moved, release_id


def test_only_new_and_changed_files_are_read(site, league, monkeypatch):
    matches = first(league, 22)
    *_, changed, new = matches
    site.run(first(league, 21))
    read, original = [], Cricket.read_files
    monkeypatch.setattr(
        Cricket, "read_files", lambda self, files: original(self, [f for f in files if not read.append(f.name)])
    )
    changes = site.run(matches | {changed: corrected(matches[changed])}).changes
    assert read == [f"{changed}.json", f"{new}.json"]
    assert (changes.added, changes.corrected) == ((new,), (changed,))


def test_a_rerun_changes_nothing(any_site, league):
    any_site.run(first(league, 20))
    before = any_site.files("published"), any_site.files("private")
    again = any_site.run()
    assert (again.outcome.built, again.outcome.became_current, bool(again.changes)) == (False, False, False)
    assert (any_site.files("published"), any_site.files("private")) == before


def test_a_late_match_lands_on_its_own_date(site, league, rebuild):
    matches = first(league, 20)
    late = list(matches)[10]
    site.run({key: match for key, match in matches.items() if key != late})
    assert site.run(matches).outcome.release.manifest.as_of == day_of(list(matches.values())[-1])
    then = day_of(matches[late])
    assert release_id(site.run(day=then)) == rebuild(first(league, 11)).pointer()["release_id"]


def test_the_higher_revision_wins_whichever_source_comes_first(site, league, rebuild):
    matches = first(league, 20)
    key = next(iter(matches))
    newer = corrected(matches[key], revision=2)
    site.put(f"{key}.json", newer)
    site.run(matches, sources=[site.archive, site.drop])
    assert site.pointer() == rebuild(matches | {key: newer}).pointer()


def test_a_lower_revision_never_replaces_a_higher(site, league):
    matches = first(league, 20)
    key = next(iter(matches))
    expected = release_id(site.run(matches | {key: corrected(matches[key], revision=2)}))
    assert release_id(site.run(matches)) == expected


def test_at_equal_revisions_the_first_source_wins(site, league, rebuild):
    matches = first(league, 20)
    key = next(iter(matches))
    site.put(f"{key}.json", corrected(matches[key]))
    site.run(matches, sources=[site.archive, site.drop])
    assert site.pointer() == rebuild(matches).pointer()
    site.run(sources=[site.drop, site.archive])
    assert site.pointer() == rebuild(matches | {key: corrected(matches[key])}).pointer()


def test_a_match_is_withdrawn_only_when_no_source_holds_it(site, league):
    matches = first(league, 20)
    shared, alone = list(matches)[:2]
    site.put(f"{shared}.json", matches[shared])
    site.run(matches, sources=[site.archive, site.drop])
    del matches[shared], matches[alone]
    assert site.run(matches).changes.withdrawn == (alone,)
    assert site.status().matches == 19


@pytest.mark.parametrize("kind", ["recently_added_7_json.zip", "configured.zip", "folder"])
def test_feeds_and_folders_only_add(site, league, rebuild, kind):
    path = site.folder / kind
    source = {"path": path, "rolling": kind == "configured.zip"}
    for part in (slice(0, 12), slice(10, 20)):
        shutil.rmtree(path, ignore_errors=True)
        (write_folder if kind == "folder" else write_zip)(dict(list(league.matches.items())[part]), path)
        site.run(sources=[source])
    assert site.pointer() == rebuild(first(league, 20)).pointer()


@pytest.mark.parametrize(
    ("kept", "reason"), [(slice(6, 24), "6 matches have disappeared"), (slice(0, 23), "back in time")]
)
def test_a_partial_or_stale_archive_stops_the_run(any_site, league, rebuild, kept, reason):
    any_site.run(first(league, 24))
    before = any_site.files("published"), any_site.files("private")
    fewer = dict(list(league.matches.items())[kept])
    for _ in range(2):
        with pytest.raises(InputError, match=f"{reason}.*--accept-withdrawals"):
            any_site.run(fewer)
    assert (any_site.files("published"), any_site.files("private")) == before

    any_site.run(accept_withdrawals=True)
    fresh = rebuild(fewer)
    assert any_site.pointer() == fresh.pointer()
    assert any_site.files("published/history") == fresh.files("published/history")


def test_five_withdrawals_need_no_permission(site, league):
    site.run(first(league, 24))
    assert len(site.run(dict(list(league.matches.items())[5:24])).changes.withdrawn) == 5


def test_correcting_the_newest_date_lowers_as_of(site, league):
    matches = first(league, 20)
    last = list(matches)[-1]
    site.run(matches | {last: moved(matches[last], 30)})
    site.run(matches)
    assert site.pointer()["as_of"] == str(day_of(matches[last]))


def test_a_batch_from_an_older_archive_cannot_undo_a_correction(any_site, league):
    matches = first(league, 20)
    key = next(iter(matches))
    write_zip(matches, any_site.archive)
    slow_run = ingest(any_site.config())
    expected = release_id(any_site.run(matches | {key: corrected(matches[key])}))
    assert not validate(any_site.config(), slow_run)
    assert release_id(any_site.run()) == expected
    assert len(any_site.files("private/segments")) == 1


def test_many_nights_leave_few_segments(site, league, rebuild):
    for count in range(15, 36):
        write_zip(first(league, count), site.archive)
        validate(site.config())
    site.run()
    assert len(site.files("private/segments")) <= 9
    assert site.files() == rebuild(first(league, 35)).files()


@pytest.mark.parametrize("seed", range(4))
def test_any_sequence_of_changes_equals_a_rebuild(site, league, rebuild, seed):
    dice = random.Random(seed)
    unplayed = list(league.matches)
    dice.shuffle(unplayed)
    archive = {key: league.matches[key] for key in (unplayed.pop() for _ in range(25))}
    for _ in range(8):
        for _ in range(dice.randint(1, 4)):
            key = dice.choice(sorted(archive))
            match dice.choice(["add", "correct", "revise", "redate", "withdraw"]):
                case "add":
                    key = unplayed.pop(dice.randrange(len(unplayed)))
                    archive[key] = league.matches[key]
                case "correct":
                    archive[key] = corrected(archive[key], nth=dice.randrange(20))
                case "revise":
                    archive[key] = corrected(archive[key], revision=archive[key]["meta"]["revision"] + 1)
                case "redate":
                    archive[key] = moved(archive[key], dice.randint(-5, 5))
                case "withdraw":
                    del archive[key]
        site.run(archive, accept_withdrawals=True)
    fresh = rebuild(archive)
    assert site.pointer() == fresh.pointer()
    assert site.files("published/current") == fresh.files("published/current")


def test_real_corrections_equal_a_rebuild(real_data, tmp_path):
    revisions, sites = real_data / "cricsheet/revisions", [Site(tmp_path / name) for name in ("updated", "fresh")]
    models = {"batting": {"min_balls": 5, "years": 30, "format": "T20", "gender": "male"}}
    for site, versions in zip(sites, (["old", "new"], ["new"]), strict=True):
        for version in versions:
            shutil.copytree(revisions / version, site.drop, dirs_exist_ok=True, copy_function=shutil.copyfile)
            site.drop.chmod(0o755)
            run = site.run(sources=[site.drop], models=models)
        if len(versions) == 2:
            assert {"1346545", "1394792", "1477679"} <= set(run.changes.corrected)
    assert sites[0].files("published/current") == sites[1].files("published/current")


def test_the_two_ipl_archives_in_turn_equal_a_rebuild(real_data, ipl_config, tmp_path):
    site = Site(tmp_path)
    site.settings = {"store": site.settings["store"], "sources": [site.archive], "players": ipl_config.players}
    shutil.copyfile(real_data / "cricsheet/ipl_json_2026-05-13.zip", site.archive)
    earlier = site.run().outcome.release.manifest.as_of
    shutil.copyfile(real_data / "cricsheet/ipl_json.zip", site.archive)
    later = site.run()
    assert len(later.changes.added) == 15
    assert later.outcome.release.manifest.as_of - earlier >= timedelta(days=14)
    assert site.files("published/current") == Site(tmp_path, ipl_config.store).files("published/current")

    shutil.copyfile(real_data / "cricsheet/ipl_json_2026-05-13.zip", site.archive)
    with pytest.raises(InputError, match="--accept-withdrawals"):
        site.run()
