"""Whatever stops a run, the last release stays whole and the next run completes unaided."""

import errno
import itertools
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from moto.core import DEFAULT_ACCOUNT_ID
from moto.s3.models import s3_backends

from eigenscout.errors import TransientError
from eigenscout.pipeline.rollback import rollback
from eigenscout.publish.release import open_release
from eigenscout.simulation import write_zip
from eigenscout.store import bucket as bucket_module
from eigenscout.store import disk, lease
from tests.site import Site, first, parse_table


@pytest.fixture
def night(any_site, league):
    """A site with two nights behind it and a third to run, which will prune the first."""
    any_site.settings |= {"keep_releases": 2, "models": {"batting": {"min_balls": 40}}}
    for count in (14, 15):
        any_site.run(first(league, count))
    write_zip(first(league, 16), any_site.archive)
    return any_site


def in_moto(site):
    """The server's own objects, and the bucket's name, or None for a disk. They spare the tests many requests."""
    location = site.settings["store"]
    return (s3_backends[DEFAULT_ACCOUNT_ID]["aws"], location.split("/")[2]) if location.startswith("s3://") else None


def contents(site, folder=""):
    if found := in_moto(site):
        files = {key.removeprefix("store/"): one.value for key, one in found[0].buckets[found[1]].keys.items()}
    else:
        files = site.store.files.read_many(site.store.files.listing(""))
    return {path: content for path, content in files.items() if path.startswith(folder)}


def restore(site, saved):
    if found := in_moto(site):
        server, bucket = found
        for path in contents(site):
            server.delete_object(bucket, f"store/{path}")
        for path, content in saved.items():
            server.put_object(bucket, f"store/{path}", content)
        return
    shutil.rmtree(site.settings["store"], ignore_errors=True)
    for path, content in saved.items():
        (file := Path(site.settings["store"], path)).parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)


def assert_readable(site, allowed, whole):
    """`whole` holds the files that have been parsed already."""
    release = open_release(site.store)
    assert release.manifest.release_id in allowed
    assert len(release.contents()) == 11
    for path, content in contents(site, "published/").items():
        assert path.endswith((".parquet", "manifest.json", "current.json"))
        if path.endswith(".parquet") and content not in whole:
            parse_table(content)
            whole.add(content)


def before_step(monkeypatch, step, action):
    """Call `action` in place of the step-th thing that changes a disk or a bucket."""
    steps = itertools.count()

    def intercept(owner, name, counts=lambda *_: True):
        original = getattr(owner, name)

        def wrapper(*args, **kwargs):
            if counts(*args) and next(steps) == step:
                action()
            return original(*args, **kwargs)

        monkeypatch.setattr(owner, name, wrapper)

    intercept(disk, "_write_durably")
    intercept(os, "replace")
    intercept(os, "rename")
    intercept(bucket_module.Bucket, "_call", lambda _, method, path: method == "put_object" and "/locks/" not in path)


def no_space():
    raise OSError(errno.ENOSPC, "No space left on device")


def fails_at(monkeypatch, step, work):
    with monkeypatch.context() as patch:
        before_step(patch, step, no_space)
        try:
            work()
        except TransientError:
            return True
    return False


def is_killed_at(monkeypatch, step, work):
    if not (child := os.fork()):
        try:
            before_step(monkeypatch, step, lambda: os.kill(os.getpid(), signal.SIGKILL))
            work()
            os._exit(0)
        finally:
            os._exit(1)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert code in (0, -signal.SIGKILL)
    return bool(code)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize(
    ("any_site", "stopped"), [("disk", fails_at), ("disk", is_killed_at), ("s3", fails_at)], indirect=["any_site"]
)
def test_a_run_stopped_at_any_step(night, monkeypatch, stopped):
    saved, old = contents(night), night.pointer()["release_id"]
    night.run()
    expected, new, whole = contents(night, "published/"), night.pointer()["release_id"], set()
    for step in itertools.count():
        restore(night, saved)
        if not stopped(monkeypatch, step, night.run):
            break
        assert_readable(night, (old, new), whole)
        night.run()
        assert contents(night, "published/") == expected, f"after step {step}"
    assert step > 30


@pytest.mark.parametrize("any_site", ["disk"], indirect=True)
def test_a_rollback_stopped_at_any_step_is_undone_or_finished(night, monkeypatch):
    saved = contents(night)
    for step in itertools.count():
        restore(night, saved)
        if not fails_at(monkeypatch, step, lambda: rollback(night.store)):
            break
        night.run(day=night.status().releases[0].as_of)
        state = night.status()
        assert state.release_id == state.releases[0 if state.pinned else 1].release_id
        assert night.files("published/current") == open_release(night.store).contents()
    assert step > 20


KILLED_AT_THE_COMMIT = """
import os, signal, sys
from eigenscout import pipeline
from eigenscout.config import parse_config
from eigenscout.publish.transaction import PublishTransaction
PublishTransaction.enter_in_history = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
pipeline.run(parse_config({"store": sys.argv[1], "sources": sys.argv[2], "models": {"batting": {"min_balls": 40}}}))
"""


@pytest.mark.parametrize("any_site", ["s3"], indirect=True)
def test_a_lease_left_by_a_killed_run_lapses(night, league, rebuild, monkeypatch):
    killed = subprocess.run([sys.executable, "-c", KILLED_AT_THE_COMMIT, night.settings["store"], night.archive])
    assert killed.returncode == -signal.SIGKILL
    assert night.store.files.read("private/locks/publish").content != b"free"
    monkeypatch.setattr(lease, "TERM_SECONDS", 4)
    night.run()
    fresh = rebuild(first(league, 16), models=night.settings["models"])
    assert night.files("published/current") == fresh.files("published/current")
    assert (night.status().history_days, night.status().outdated) == (3, [])


ON_A_SMALL_DISK = """
import os, sys
from pathlib import Path
from eigenscout.errors import TransientError
from eigenscout.publish.release import open_release
from eigenscout.simulation import simulate_league
from tests.site import Site, first

site, league, refusals = Site(Path(sys.argv[1]), sys.argv[2] + "/store"), simulate_league(teams=6, seasons=1), 0
site.run(first(league, 15))
for count, room in enumerate(range(0, 900_000, 100_000), start=16):
    space, ballast = os.statvfs(sys.argv[2]), Path(sys.argv[2], "ballast")
    ballast.write_bytes(bytes(space.f_bavail * space.f_frsize - room))
    try:
        site.run(first(league, count))
    except TransientError as error:
        refusals += "No space left on device" in str(error)
    assert len(open_release(site.store).contents()) == 11
    ballast.unlink()
    site.run()
assert refusals >= 3, refusals
"""


def test_a_disk_that_really_fills(tmp_path, league, rebuild):
    """The disk is a small tmpfs in a mount namespace of the test's own."""
    (small := tmp_path / "small").mkdir()
    mount = [
        "unshare",
        "-rm",
        "sh",
        "-c",
        'mount -t tmpfs -o size=16m tmpfs "$0" && "$@" && cp -r "$0/." "$0-copy"',
        small,
    ]
    if not shutil.which("unshare") or subprocess.run([*mount, "true"], capture_output=True).returncode:
        pytest.skip("this machine does not let a test mount a small disk")
    subprocess.run([*mount, sys.executable, "-c", ON_A_SMALL_DISK, tmp_path / "site", small], check=True)
    survivor = Site(tmp_path / "site", str(tmp_path / "small-copy/store"))
    assert survivor.files("published/current") == rebuild(first(league, 24)).files("published/current")
