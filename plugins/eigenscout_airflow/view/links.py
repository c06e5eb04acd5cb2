"""The ways into the view: its paths, and the buttons on tasks."""

from __future__ import annotations

from typing import TYPE_CHECKING
from urllib.parse import urlencode, urlsplit

from airflow.configuration import conf
from airflow.sdk import BaseOperatorLink

if TYPE_CHECKING:
    from airflow.sdk import BaseOperator
    from airflow.sdk.types import TaskInstanceKey

PREFIX = "/eigenscout"

# The XComs from which the pages learn what one run did.
RELEASE_KEY, CHECKS_KEY, QUARANTINED_KEY = "published_release", "checks", "quarantined"


def airflow_path(path: str, **query: str | None) -> str:
    """A path without a host, since only the browser knows by which name it reaches the API server."""
    root = urlsplit(conf.get("api", "base_url", fallback="") or "").path.rstrip("/")
    given = urlencode({name: value for name, value in query.items() if value})
    return f"{root}{path}?{given}" if given else root + path


def view_path(page: str = "", dag: str | None = None, run: str | None = None, *, framed: bool = False) -> str:
    return airflow_path(f"{PREFIX}/{page}", dag=dag, run=run, framed="true" if framed else None)


class ReportLink(BaseOperatorLink):
    name = "Player map"

    def get_link(self, operator: BaseOperator, *, ti_key: TaskInstanceKey) -> str:
        return view_path(dag=ti_key.dag_id, run=ti_key.run_id)


class QualityLink(BaseOperatorLink):
    name = "Data quality"

    def get_link(self, operator: BaseOperator, *, ti_key: TaskInstanceKey) -> str:
        return view_path("quality", dag=ti_key.dag_id, run=ti_key.run_id)
