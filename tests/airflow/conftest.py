"""One Airflow on SQLite, in this process, with a home of its own."""

import asyncio
import atexit
import os
import shutil
import tempfile
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import pluggy
import pytest

ROOT = Path(__file__).parents[2]
HOME = Path(tempfile.mkdtemp(prefix="eigenscout-airflow-"))
atexit.register(shutil.rmtree, HOME, ignore_errors=True)

# Airflow reads these once, when it is first imported.
for name in [name for name in os.environ if name.startswith("AIRFLOW")]:
    del os.environ[name]
os.environ |= {
    "AIRFLOW_HOME": str(HOME),
    "AIRFLOW__CORE__LOAD_EXAMPLES": "false",
    "AIRFLOW__CORE__MIN_SERIALIZED_DAG_UPDATE_INTERVAL": "0",
}


@dataclass(frozen=True)
class Ran:
    run_id: str
    state: str
    note: str | None
    tasks: dict  # each task instance by its id, or if mapped by "id label"
    events: list  # the extras of its events on the pipeline's named Asset
    store_events: list  # the URIs of the stores on whose Assets it made an event
    xcoms: dict  # what each task returned
    checks: dict  # what each task left for the quality page
    links: dict  # by task id and the link's class
    errors: dict

    @property
    def states(self):
        return {name: task.state for name, task in self.tasks.items()}

    @property
    def reason(self):
        """Why the one failed task failed. From Airflow 3.4, the UI shows it beside the task."""
        [failed] = [task for task in self.tasks.values() if task.state == "failed"]
        error = self.errors[failed.task_id]
        assert version("apache-airflow") < "3.4" or error.startswith(failed.retry_reason[:200])
        return error


class Listener:
    """An Airflow listener that keeps each task's last error."""

    def __init__(self):
        self.errors = {}

    @pluggy.HookimplMarker("airflow")
    def on_task_instance_failed(self, task_instance, error):
        self.errors[task_instance.task_id] = str(error)


@pytest.fixture(scope="session")
def dags_folder():
    from airflow import settings
    from airflow.utils.db import upgradedb

    for folder in ("dags", "examples/dags", "tests/airflow/dags"):
        shutil.copytree(ROOT / folder, HOME / "dags", dirs_exist_ok=True)
    upgradedb()
    yield HOME / "dags"
    asyncio.run(settings.async_engine.dispose())  # left to Airflow's exit handler, it prints a traceback


@pytest.fixture
def configure(league, tmp_path, monkeypatch):
    """Write the config that the DAGs load, on the simulated league, and return it. `settings` is TOML."""
    from eigenscout.config import load_config

    league.write_zip(tmp_path / "league.zip")
    monkeypatch.setenv("EIGENSCOUT_CONFIG", str(tmp_path / "eigenscout.toml"))

    def write(settings="", sources="league.zip"):
        (tmp_path / "eigenscout.toml").write_text(f'sources = "{sources}"\nairflow.retry_minutes = 0\n{settings}')
        return load_config()

    return write


@pytest.fixture(scope="session")
def run_dag(dags_folder):
    """Run a DAG to its end, by default without a logical date."""
    import time
    from unittest.mock import patch

    from airflow.dag_processing.dagbag import DagBag
    from airflow.models.asset import AssetEvent
    from airflow.models.dagrun import DagRun
    from airflow.models.xcom import XComModel
    from airflow.sdk.listener import get_listener_manager
    from airflow.utils.session import create_session
    from sqlalchemy import select

    sleep, listener = time.sleep, Listener()
    get_listener_manager().add_listener(listener)

    def run(dag_id, conf=None, logical_date=None, **options):
        bag = DagBag(dags_folder / f"{dag_id}.py")
        assert not bag.import_errors
        # dag.test() waits a second whenever a task is skipped, and tasks leave their context in the environment.
        with patch("time.sleep", lambda seconds: sleep(min(seconds, 0.05))), patch.dict(os.environ):
            done = bag.dags[dag_id].test(run_conf=conf, logical_date=logical_date, **options)
        with create_session() as session:
            tasks = {
                f"{one.task_id} {one.rendered_map_index or ''}".strip(): one
                for one in done.get_task_instances(session=session)
            }
            events = session.scalars(select(AssetEvent).filter_by(source_dag_id=dag_id, source_run_id=done.run_id))
            named, stores = [], []
            for event in events:
                stores.append(event.uri) if "://" in event.uri else named.append(event.extra)
            pushed = session.scalars(XComModel.get_many(dag_ids=dag_id, run_id=done.run_id)).all()
            xcoms = {one.task_id: one.value for one in pushed if one.key == "return_value"}
            checks = {one.task_id: one.value for one in pushed if one.key == "checks"}
            links = {(one.task_id, one.key[6:]): one.value for one in pushed if one.key.startswith("_link_")}
            note = session.get(DagRun, done.id).note
            return Ran(done.run_id, done.state, note, tasks, named, stores, xcoms, checks, links, dict(listener.errors))

    return run
