"""A file that is missing, damaged or back from a backup is mended, or stops the run. Nothing else is lost."""

import os
import random
import shutil
from contextlib import nullcontext, suppress
from datetime import date

import pytest

from eigenscout.errors import PinnedError, StoreError
from eigenscout.pipeline.backfill import backfill
from eigenscout.pipeline.rollback import rollback, unpin
from eigenscout.pipeline.verify import verify
from eigenscout.publish.release import open_release
from eigenscout.report import write_report
from tests.site import Site, day_of, first

POINTER, CATALOG = "published/current.json", "private/catalog.json"


def lose(site, *names):
    copies = [path for path in site.store.files.listing("recovery") if "catalog" in path]
    site.store.files.delete(path for name in names for path in (copies if name == "copy" else [name]))


LOSSES = [[CATALOG], [POINTER], [CATALOG, "copy"], [CATALOG, POINTER], [CATALOG, "copy", POINTER]]


@pytest.mark.parametrize("lost", LOSSES, ids=" ".join)
@pytest.mark.parametrize("pinned", [False, True], ids=["unpinned", "pinned"])
def test_the_pin_and_history_outlive_the_state_files(nights, lost, pinned):
    if pinned:
        rollback(nights.store)
    before, release = nights.files(), nights.pointer()["release_id"]
    lose(nights, *lost)
    state = nights.status()
    assert (state.release_id, state.pinned, state.history_days, len(state.releases)) == (release, pinned, 4, 3)
    assert open_release(nights.store).manifest.release_id == release
    assert verify(nights.store)

    with pytest.raises(PinnedError) if pinned else nullcontext():
        nights.run()
    assert nights.files() == before
    assert verify(nights.store) == []
    if pinned:
        assert unpin(nights.store) == release
        nights.run()
    assert (nights.status().up_to_date, nights.status().outdated) == (True, [])


@pytest.mark.parametrize("restored", [CATALOG, POINTER, "everything"])
def test_a_backup_copied_over_the_store_keeps_the_pin(nights, four_nights, restored):
    rollback(nights.store)
    before, backup, store = nights.files(), four_nights[1][0], nights.folder / "store"
    if restored == "everything":
        shutil.copytree(backup, store, dirs_exist_ok=True)
    else:
        shutil.copy(backup / restored, store / restored)
    with pytest.raises(PinnedError):
        nights.run()
    assert nights.files() == before


@pytest.mark.parametrize("restored", ["*", "ledger*"])
def test_private_files_that_are_older_than_the_tables_stop_the_run(site, league, restored):
    """A feed holds only the latest matches, so those that the backup lacks cannot be read again."""
    matches, store = list(league.matches.items()), site.folder / "store"
    site.settings["sources"] = [{"path": site.archive, "rolling": True}]
    site.run(dict(matches[:15]))
    backup = shutil.copytree(store, site.folder / "backup")
    site.run(dict(matches[15:17]))
    site.run(dict(matches[17:18]))
    for folder in ("private", "recovery"):
        for path in (store / folder).glob(restored):
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        for path in (backup / folder).glob(restored):
            (shutil.copytree if path.is_dir() else shutil.copy)(path, store / folder / path.name)
    before = site.files(), site.files("private"), site.files("recovery")
    assert [one.path for one in verify(site.store) if not one.mended_by_run] == ["private/ledger.json"]
    for _ in range(2):
        with pytest.raises(StoreError, match="older than the published tables"):
            site.run(dict(matches[17:19]))
    assert (site.files(), site.files("private"), site.files("recovery")) == before

    shutil.copytree(store, site.folder / "accepted")
    accepted = Site(site.folder, str(site.folder / "accepted"))
    accepted.run(accept_withdrawals=True, sources=site.settings["sources"])
    outcome = accepted.run(sources=site.settings["sources"]).outcome
    # Only a catalog that knows what a date was made from can tell that all its matches have been withdrawn.
    lost_day, is_kept = day_of(matches[16][1]), restored == "*"
    assert list(outcome.not_rebuilt) == [lost_day] * is_kept
    assert (f"history/players/{lost_day}.parquet" in accepted.files()) == is_kept

    assert site.run(dict(matches[:19])).outcome.release.manifest.inputs.matches == 19
    assert (site.status().history_days, site.status().outdated) == (4, [])  # as if nothing had been restored


@pytest.mark.parametrize("seed", range(16))
def test_any_published_file_may_be_lost_or_damaged(nights, seed):
    dice, before, files = random.Random(seed), nights.files(), nights.store.files
    current = f"releases/{nights.pointer()['release_id']}/"
    folder = ("current", "history/", current, current + "manifest")[seed % 4]
    name = dice.choice(sorted(name for name in before if name.startswith(folder)))
    content, at = before[name], dice.randrange(len(before[name]) // 2)
    damage = dice.choice([None, b"", content[:at], content[:at] + b"\xff\x00\xfe" + content[at + 3 :]])
    files.delete([f"published/{name}"])
    if damage is not None:
        files.write({f"published/{name}": damage})

    problems = verify(nights.store)
    assert problems
    assert all(problem.mended_by_run for problem in problems)
    assert not nights.status().up_to_date
    with suppress(StoreError):  # and no other error
        write_report(open_release(nights.store), nights.folder / "report.html")
    nights.run()
    assert nights.files() == before
    assert (verify(nights.store), nights.status().up_to_date) == ([], True)


def test_a_changed_figure_in_a_manifest_is_damage(nights):
    before, name = nights.files(), f"releases/{nights.pointer()['release_id']}/manifest.json"
    nights.store.files.write({f"published/{name}": before[name].replace(b'"matches": 18', b'"matches": 19')})
    assert [problem.path for problem in verify(nights.store)] == [f"published/{name}"]
    nights.run()
    assert nights.files() == before


def test_damage_that_leaves_a_files_time_alone_is_found_by_verify(nights):
    nights.run()
    before, file = nights.files(), min((nights.folder / "store/published/history/scores").iterdir())
    written = file.stat()
    file.write_bytes(bytes(written.st_size))
    os.utime(file, ns=(written.st_atime_ns, written.st_mtime_ns))
    [problem] = verify(nights.store)
    assert (f"backfill --from {file.stem}" in problem.remedy, problem.mended_by_run) == (True, False)
    backfill(nights.config(), day := date.fromisoformat(file.stem), day)
    assert nights.files() == before


def test_an_earlier_release_that_is_damaged_is_named_and_left(nights):
    path = f"published/releases/{nights.status().releases[0].release_id}/scores.parquet"
    nights.store.files.write({path: b"oops"})
    nights.run()
    assert [(one.path, one.fault, one.mended_by_run) for one in verify(nights.store)] == [(path, "is damaged", False)]


def test_a_users_own_files_stay_among_the_published_ones(nights, league):
    own = {
        "published/current/players - Copy.parquet": nights.files()["current/players.parquet"],
        "published/history/players/notes.txt": b"mine",
        "published/releases/auction/plan.txt": b"mine",
    }
    nights.store.files.write(own)
    nights.run(first(league, 19))
    assert nights.store.files.read_many(own) == own
