"""A PostgreSQL server on loopback, with a password."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

PASSWORD = "leg-spin-2024"
# Debian keeps the server off the path.
SEARCH_PATH = os.pathsep.join([os.environ["PATH"], *map(str, Path("/usr/lib/postgresql").glob("*/bin"))])


def is_installed():
    return bool(shutil.which("pg_ctl", path=SEARCH_PATH))


@contextmanager
def serve_postgres():
    """Yields the URL of its database."""
    with tempfile.TemporaryDirectory(prefix="eigenscout-postgres-") as home:
        user = "nobody" if os.getuid() == 0 else None  # PostgreSQL refuses root
        if user:
            shutil.chown(home, user)
        Path(home, "password").write_text(PASSWORD)
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]

        def run(program, *arguments):
            command = [shutil.which(program, path=SEARCH_PATH), "-D", f"{home}/data", *arguments]
            subprocess.run(command, cwd=home, user=user, check=True, stdout=subprocess.DEVNULL)

        run("initdb", "-U", "club", "--pwfile=password", "-A", "scram-sha-256", "-E", "UTF8", "--no-locale", "-N")
        run("pg_ctl", "start", "-l", "log", "-o", f"-F -h 127.0.0.1 -p {port} -k ''")
        try:
            yield f"postgresql://club:{PASSWORD}@127.0.0.1:{port}/postgres"
        finally:
            run("pg_ctl", "stop", "-m", "immediate")
