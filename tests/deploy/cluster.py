"""The services of docker-compose.yaml as processes on loopback, with the commands and settings of that file."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil

from tests.deploy.api import Api, wait_for
from tests.deploy.compose import ROOT, read_services
from tests.ports import free_ports

# Debian keeps PostgreSQL's server off the path.
SEARCH_PATH = os.pathsep.join(
    [str(Path(sys.executable).parent), os.environ["PATH"], *map(str, Path("/usr/lib/postgresql").glob("*/bin"))]
)
PROGRAMS = ("initdb", "postgres", "pg_isready", "createdb", "pg_dump", "redis-server", "redis-cli")


def missing_programs():
    return [name for name in PROGRAMS if not shutil.which(name, path=SEARCH_PATH)]


class Cluster(ExitStack):
    """Each process has a home of its own in `folder`, as it would have a container. `settings` override the file's."""

    def __init__(self, folder, settings, *, dags=ROOT / "dags", workers=2, port=0):
        super().__init__()
        self.folder, self.processes = folder, {}
        self.workers = [f"worker-{number + 1}" for number in range(workers)]
        self._postgres_port, self._redis_port, api_port = free_ports(3)
        self.url = f"http://127.0.0.1:{port or api_port}"
        self._settings = {"AIRFLOW__API__HOST": "127.0.0.1", "AIRFLOW__API__PORT": str(port or api_port), **settings}
        self.services = read_services(
            {
                "postgres:5432": f"127.0.0.1:{self._postgres_port}",
                "redis:6379": f"127.0.0.1:{self._redis_port}",
                "http://api-server:8080": self.url,
                "/opt/eigenscout/dags": dags,
                "/opt/eigenscout/scripts": ROOT / "scripts",
                "/opt/eigenscout/include": folder,
                "/run/keys": folder / "keys",
                "/var/log/airflow": folder / "logs",
                "50000": os.getuid(),
            }
        )

    def start(self):
        # So that a time limit stops the services too, as Ctrl-C does.
        self.callback(signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, signal.default_int_handler))
        (self.folder / "keys").mkdir(0o700, parents=True)
        self.run("prepare")
        self.password = (self.folder / "keys/admin_password").read_text()
        self._start_postgres()
        self.launch("redis", "--bind", "127.0.0.1", "--port", str(self._redis_port))
        self.run("migrate")
        self.launch("api-server")
        self.wait_until_healthy("api-server")  # a task that started before it would fail
        for name in ("dag-processor", "scheduler", "triggerer", *self.workers):
            self.launch(name)
        self.api = Api(self.url, "admin", self.password)
        self.callback(self.api.client.close)
        self.wait_for("the DAGs to be parsed", self._has_parsed)

    def run(self, name, *command, **options):
        """Run a service to its end, or another command in its surroundings."""
        done = self._run(name, command or self.services[name].command, **options)
        assert not done.returncode, f"{command or name} failed:\n{done.stdout[-3000:]}"
        return done.stdout

    @property
    def database_url(self):
        return (self.folder / "keys/database_url").read_text()

    def postgres(self, program):
        """Run one of PostgreSQL's clients on Airflow's database."""
        settings = self._surroundings("postgres")["env"]
        login = settings | {"PGPASSWORD": Path(settings["POSTGRES_PASSWORD_FILE"]).read_text()}
        server = ["-h", "127.0.0.1", "-p", str(self._postgres_port), "-U", settings["POSTGRES_USER"]]
        return self.run("postgres", program, *server, settings["POSTGRES_DB"], env=login)

    def launch(self, name, *arguments, **options):
        options = self._surroundings(name) | options
        with (self.folder / f"{name}.log").open("a") as log:
            command = [*self._service(name).command, *arguments]
            self.processes[name] = psutil.Popen(command, stdout=log, stderr=log, start_new_session=True, **options)
        self.callback(self.kill, name)

    def kill(self, name):
        """End a service and all its descendants at once, as the loss of its machine would."""
        if not (process := self.processes.pop(name, None)):
            return
        family = self.family(process)
        if name == "postgres":  # killed outright, it would leave shared memory behind
            process.send_signal(signal.SIGQUIT)
            psutil.wait_procs([process], 10)
        for member in family:
            with suppress(psutil.NoSuchProcess):
                member.kill()
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)  # any that was forked meanwhile
        process.wait()

    @staticmethod
    def family(process):
        with suppress(psutil.NoSuchProcess):
            return [process, *process.children(recursive=True)]
        return []

    def sockets(self, name):
        found = []
        for member in self.family(self.processes[name]):
            with suppress(psutil.NoSuchProcess, psutil.AccessDenied):
                found += member.net_connections("inet")
        return found

    def wait_until_healthy(self, name):
        check = ["sh", "-c", self._service(name).health_check]
        self.wait_for(f"{name} to be healthy", lambda: not self._run(name, check).returncode)

    def wait_for(self, what, found):
        def checked():
            for name, process in list(self.processes.items()):
                assert process.poll() is None, f"{name} has ended:\n{(self.folder / f'{name}.log').read_text()[-3000:]}"
            return found()

        return wait_for(what, checked)

    def _has_parsed(self):
        errors = self.api.get("importErrors")["import_errors"]
        assert not errors, errors
        return {"eigenscout_nightly", "eigenscout_backfill"} <= {dag["dag_id"] for dag in self.api.get("dags")["dags"]}

    def _start_postgres(self):
        """What the image's entry point does. PostgreSQL refuses root, and nobody else may enter `folder`."""
        settings = self.services["postgres"].environment
        home = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="eigenscout-postgres-")))
        password = Path(shutil.copy(settings["POSTGRES_PASSWORD_FILE"], home))
        options = {"cwd": home}
        if os.getuid() == 0:
            options["user"] = "nobody"
            shutil.chown(home, "nobody")
        user, data, port = settings["POSTGRES_USER"], str(home / "data"), str(self._postgres_port)
        new = ["--username", user, "--pwfile", password, "--auth", "scram-sha-256", "--encoding", "UTF8", "--no-locale"]
        self.run("postgres", "initdb", "--no-sync", *new, data, **options)
        self.launch("postgres", "postgres", "-F", "-D", data, "-h", "127.0.0.1", "-p", port, "-k", "", **options)
        self.wait_until_healthy("postgres")
        self.postgres("createdb")

    def _run(self, name, command, **options):
        options = self._surroundings(name) | options
        return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options)

    def _service(self, name):
        return self.services["worker" if name in self.workers else name]

    def _surroundings(self, name):
        home = self.folder / "homes" / name
        home.mkdir(parents=True, exist_ok=True)
        # Nothing else of the caller's, which may point at a real Airflow or a real cloud.
        # OpenBLAS's settings choose its kernels, and so the last bit of every score.
        harmless = ("LANG", "TMPDIR", "OMP_", "OPENBLAS_")
        inherited = {key: value for key, value in os.environ.items() if key.startswith(harmless)}
        own = {"PATH": SEARCH_PATH, "HOME": str(home), "AIRFLOW_HOME": str(home), "HOSTNAME": name}
        own["AWS_EC2_METADATA_DISABLED"] = "true"
        return {"cwd": home, "env": inherited | own | self._service(name).environment | self._settings}
