"""What S3 needs that a disk does not."""

import queue

import boto3
import pytest

from eigenscout.errors import ConfigError, StoreError, TransientError
from eigenscout.store import Store, lease
from eigenscout.store.bucket import Bucket
from eigenscout.store.files import OvertakenError
from tests.s3_server import serve_s3
from tests.site import Site, first


def test_a_swap_needs_the_current_version(any_site):
    files = any_site.store.files
    version = files.swap("pointer", b"one", None)
    with pytest.raises(OvertakenError):
        files.swap("pointer", b"two", None)
    files.swap("pointer", b"three", version)
    with pytest.raises(OvertakenError):
        files.swap("pointer", b"four", version)
    assert files.read("pointer").content == b"three"


def test_only_clutter_leaves_a_place_empty(any_site):
    files = any_site.store.files
    files.write({".DS_Store": b"", "private/locks/probe": b""})
    assert files.is_empty()
    files.write({"notes/2024/plan.txt": b"mine"})
    assert not files.is_empty()
    assert list(files.listing("notes")) == ["notes/2024/plan.txt"]


class Clock:
    """Stands in for `time`. Sleeping moves it on, and a lease is renewed only where a test does so."""

    def __init__(self):
        self.now, self.on_sleep = 0.0, lambda: None

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds
        self.on_sleep()


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr(lease, "time", clock := Clock())
    monkeypatch.setattr(lease.Lease, "_keep_renewing", lambda self: None)
    return clock


def test_a_lease_that_is_renewed_outlasts_its_term(bucket, clock, monkeypatch):
    monkeypatch.setattr(lease, "LOCK_PATIENCE_SECONDS", 2 * lease.TERM_SECONDS)
    holder = Store(bucket)
    with holder.lock("publish"):
        clock.on_sleep = holder.files._leases[0]._renew
        with pytest.raises(TransientError, match="still holds"), Store(bucket).lock("publish"):
            pass
        holder.files.write({"still": b"ours"})
    assert clock.now >= 2 * lease.TERM_SECONDS


def test_the_holder_keeps_renewing_its_lease(monkeypatch):
    monkeypatch.setattr(lease, "TERM_SECONDS", 0.01)
    writes = queue.Queue()
    with lease.Lease("lock", lambda path: None, lambda path, content, version: writes.put(content) or "version"):
        assert len({writes.get(timeout=60) for _ in range(3)}) == 3


def test_a_holder_that_has_stalled_writes_nothing_more(bucket, clock):
    stalled = Store(bucket)
    with stalled.lock("publish"), Store(bucket).lock("publish"), pytest.raises(OvertakenError, match="lost its lock"):
        stalled.files.write({"published/current/players.parquet": b"late"})
    assert not stalled.files.listing("published")


@pytest.mark.parametrize("ignored", ["HTTP_IF_MATCH", "HTTP_IF_NONE_MATCH"])
def test_a_server_that_ignores_conditions_is_refused(tmp_path, league, ignored):
    with serve_s3(before_request=lambda environ: environ.pop(ignored, None)) as endpoint:
        boto3.client("s3", endpoint_url=endpoint).create_bucket(Bucket="careless")
        with pytest.raises(StoreError, match="ignores conditional writes"):
            Site(tmp_path, "s3://careless/store").run(first(league, 15), storage_options={"endpoint_url": endpoint})


def test_a_night_with_nothing_new_reads_each_table_once_and_writes_only_its_locks(tmp_path, league):
    requests = []
    with serve_s3(before_request=lambda one: requests.append((one["REQUEST_METHOD"], one["PATH_INFO"]))) as endpoint:
        boto3.client("s3", endpoint_url=endpoint).create_bucket(Bucket="quiet")
        site = Site(tmp_path, "s3://quiet/store")
        site.settings["storage_options"] = {"endpoint_url": endpoint}
        site.run(first(league, 15))
        requests.clear()
        site.run()
    tables = [path for _, path in requests if path.endswith(".parquet")]
    assert len(tables) == len(set(tables))
    assert all("/locks/" in path for method, path in requests if method not in ("GET", "HEAD"))
    assert len(requests) <= 60


def test_a_write_whose_reply_was_lost_counts_as_made(bucket, monkeypatch):
    files, put = Store(bucket).files, Bucket._put_if
    monkeypatch.setattr(Bucket, "_put_if", lambda *arguments: put(*arguments) and put(*arguments))  # as a retry does
    assert files.swap("pointer", b"one", None) == files.version("pointer")


@pytest.mark.parametrize(
    "options", [{"endpoint_url": "127.0.0.1:9"}, {"aws_secret_access_key": "hunter2"}, {"profile": "absent"}], ids=str
)
def test_a_mistake_in_the_options_is_not_worth_a_retry(bucket, options):
    with pytest.raises(ConfigError, match="Cannot open") as caught:
        Store(bucket, options)
    assert "hunter2" not in str(caught.value)


def test_other_backends_are_refused():
    with pytest.raises(StoreError, match="no conditional writes"):
        Store("memory://store")


def test_a_missing_bucket_is_named(bucket, tmp_path, league):
    with pytest.raises(StoreError, match=f"{bucket}-absent/store: it does not exist"):
        Site(tmp_path, f"{bucket}-absent/store").run(first(league, 15))
