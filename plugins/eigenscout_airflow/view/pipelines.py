"""What Airflow's database knows of the pipelines and their runs. The API server never runs a DAG's file.

It uses Airflow's models, which are not public, because the REST API would have the server call itself.
"""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from airflow.models import DagModel, DagRun, DagTag
from airflow.models.serialized_dag import SerializedDagModel
from airflow.models.xcom import XComModel
from airflow.sdk.execution_time.xcom import XCom
from airflow.utils.session import create_session
from sqlalchemy import select

from eigenscout.errors import ConfigError
from eigenscout.store import Store
from eigenscout.system.locations import display
from eigenscout_airflow.assets import STORE_GROUP
from eigenscout_airflow.credentials import storage_options
from eigenscout_airflow.project import DAG_TAG, NIGHTLY_DAG_ID, project_config


@dataclass(frozen=True)
class Pipeline:
    dag_id: str
    store: str
    connection: str | None

    def open_store(self) -> Store:
        """A config's `storage_options` never reach the database, so only the project's own can be had."""
        config = None
        with suppress(ConfigError):
            config = project_config()
        own = config if config and display(config.store) == self.store else None
        return Store(self.store, storage_options(own, self.connection))


def find_pipeline(dag_id: str) -> Pipeline | None:
    dag = SerializedDagModel.get_dag(dag_id)
    for asset in (asset for task in (dag.tasks if dag else ()) for asset in (*task.inlets, *task.outlets)):
        if getattr(asset, "group", None) == STORE_GROUP:
            return Pipeline(dag_id, asset.extra["store"], asset.extra["connection"])
    return None


def tagged_dags() -> list[str]:
    """The DAGs that may be pipelines. The project's nightly one is first, and backfills come after their nights."""
    query = select(DagModel.dag_id).join(DagTag).where(DagTag.name == DAG_TAG, ~DagModel.is_stale)
    with create_session() as session:
        return sorted(session.scalars(query), key=lambda name: (name != NIGHTLY_DAG_ID, "backfill" in name, name))


def last_finished_run(dag_id: str) -> str | None:
    query = select(DagRun.run_id).where(DagRun.dag_id == dag_id, DagRun.end_date.is_not(None))
    with create_session() as session:
        return session.scalar(query.order_by(DagRun.end_date.desc()).limit(1))


def pushed(dag_id: str, run_id: str, key: str) -> list[Any]:
    """What any task of the run pushed under `key`, through whichever backend keeps XComs."""
    with create_session() as session:
        rows = session.scalars(XComModel.get_many(dag_ids=dag_id, run_id=run_id, key=key))
        return [XCom.deserialize_value(row) for row in rows]
