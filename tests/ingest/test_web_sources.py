"""URLs, against a server on loopback."""

import hashlib
import logging
import threading
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from eigenscout.errors import InputError, TransientError
from eigenscout.ingest import sources
from eigenscout.simulation import write_zip
from eigenscout.system import download
from tests.site import first


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        etag = f'"{hashlib.sha256(server.archive).hexdigest()}"'
        status, headers, body = 200, {"ETag": etag}, server.archive
        if server.script:
            status, headers, body = server.script.pop(0)
        elif self.headers["If-None-Match"] == etag:
            status, body = 304, b""
        server.answers.append(status)
        if status is None:
            server.finished.wait()
            return
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | headers).items():
            if value is not None:
                self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(site, league, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.archive = write_zip(first(league, 15), site.archive).read_bytes()
        server.script, server.answers, server.waits, server.finished = [], [], [], threading.Event()
        pause = download._pause
        monkeypatch.setattr(download, "_pause", lambda state: server.waits.append(pause(state)) or 0)
        site.settings["sources"] = [f"http://me:hunter2@127.0.0.1:{server.server_port}/hunter2/ipl.zip?key=hunter2"]
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.finished.set()
        server.shutdown()


def test_an_unchanged_archive_is_not_downloaded_again(site, league, server):
    site.run()
    assert not site.run().changes
    server.archive = write_zip(first(league, 16), site.archive).read_bytes()
    assert len(site.run().changes.added) == 1
    assert server.answers == [200, 304, 200]


def test_retries_wait_as_long_as_the_server_asks(site, server, monkeypatch):
    monkeypatch.setattr(download, "datetime", SimpleNamespace(now=lambda _: datetime(2026, 5, 1, 12, tzinfo=UTC)))
    in_a_minute = "Fri, 01 May 2026 12:01:00 GMT"
    server.script = [(429, {"Retry-After": 17}, b""), (503, {"Retry-After": in_a_minute}, b""), (500, {}, b"")]
    assert len(site.run().changes.added) == 15
    assert server.waits == [17, 60, 4]


def test_a_long_wait_is_left_to_the_scheduler(site, server):
    server.script = [(503, {"Retry-After": 3600}, b"")]
    with pytest.raises(TransientError, match="status 503"):
        site.run()
    assert server.answers == [503]


def test_a_missing_file_is_not_retried(site, server):
    server.script = [(404, {}, b"")]
    with pytest.raises(InputError, match="status 404"):
        site.run()


@pytest.mark.parametrize("failure", ["cut off", "cut off, no length", "web page", "silence"])
def test_a_failed_download_changes_nothing_and_leaks_nothing(site, league, server, monkeypatch, caplog, failure):
    caplog.set_level(logging.INFO)
    site.run()
    before = site.files("published"), site.files("private")
    server.archive = newer = write_zip(first(league, 16), site.archive).read_bytes()
    answer = {
        "cut off": (200, {"Content-Length": len(newer)}, newer[:9000]),
        "cut off, no length": (200, {"Content-Length": None}, newer[:9000]),
        "web page": (200, {"ETag": '"maintenance"'}, b"\n<!DOCTYPE html><p>Back soon"),
        "silence": (None, {}, b""),
    }[failure]
    server.script = [answer] * download.ATTEMPTS
    with monkeypatch.context() as patch:
        patch.setattr(download, "SILENCE_SECONDS", 0.2 if failure == "silence" else 30)
        with pytest.raises(TransientError, match=r"ipl\.zip") as caught:
            site.run()
    assert (site.files("published"), site.files("private")) == before
    assert "hunter2" not in str(caught.value) + caplog.text + str(before)

    server.script.clear()
    assert len(site.run().changes.added) == 1


@pytest.mark.parametrize("length", [10**12, None])
def test_a_download_past_the_limit_is_refused(site, server, monkeypatch, length):
    monkeypatch.setattr(sources, "MAX_ZIP_BYTES", 1000)
    server.script = [(200, {"Content-Length": length}, server.archive)]
    with pytest.raises(InputError, match="larger than the limit"):
        site.run()
