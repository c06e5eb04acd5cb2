"""S3 on loopback: moto's, and a real MinIO."""

import logging
import os
import shutil
import subprocess
import threading
from contextlib import contextmanager

import httpx
import pytest
import tenacity
from moto.moto_server.werkzeug_app import create_backend_app
from werkzeug.serving import make_server

from tests.ports import free_ports

MINIO_KEY, MINIO_SECRET = "made-up-minio-key", "made-up-minio-secret"


@contextmanager
def serve_s3(port=0, before_request=lambda environ: None):
    """Yield moto's endpoint. `before_request` may count or change each WSGI request.

    It takes one request at a time, so that its conditional writes are atomic, as S3's are.
    """
    s3, one_at_a_time = create_backend_app("s3"), threading.Lock()

    def application(environ, start_response):
        with one_at_a_time:
            before_request(environ)
            return list(s3(environ, start_response))

    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = make_server("127.0.0.1", port, application, threaded=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.port}"
    finally:
        server.shutdown()
        server.server_close()


@contextmanager
def serve_minio(folder):
    """Yield the endpoint. Unlike moto, it refuses any keys but its own."""
    if not (program := shutil.which("minio")):
        pytest.skip("MinIO is not on PATH")
    api, console = (f"127.0.0.1:{port}" for port in free_ports(2))
    settings = {"MINIO_ROOT_USER": MINIO_KEY, "MINIO_ROOT_PASSWORD": MINIO_SECRET, "HOME": str(folder)}
    settings |= {"MINIO_UPDATE": "off", "MINIO_BROWSER": "off", "PATH": os.environ["PATH"]}
    command = [program, "server", "--quiet", "--address", api, "--console-address", console, folder / "data"]
    with subprocess.Popen(command, env=settings) as server:
        try:
            for attempt in tenacity.Retrying(stop=tenacity.stop_after_delay(120), wait=tenacity.wait_fixed(0.2)):
                with attempt:
                    httpx.get(f"http://{api}/minio/health/cluster", trust_env=False).raise_for_status()
            yield f"http://{api}"
        finally:
            server.kill()
