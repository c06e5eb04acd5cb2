"""Who may see which pipeline, and the links that lead on from a page.

Airflow has no public check for a plugin's routes, so this uses the one that guards its own.
"""

from dataclasses import dataclass
from typing import Annotated, Any
from urllib.parse import quote

from airflow.api_fastapi.core_api.security import GetUserDep, requires_access_dag
from fastapi import Depends, Request, status
from starlette.exceptions import HTTPException

from eigenscout.errors import StoreError
from eigenscout_airflow.view.links import airflow_path, view_path
from eigenscout_airflow.view.pipelines import Pipeline, find_pipeline, pushed, tagged_dags

PAGES = {"": "Player map", "quality": "Data quality"}


@dataclass(frozen=True)
class Link:
    label: str
    href: str
    current: bool = False


@dataclass(frozen=True)
class Visit:
    """A request by someone who may read the pipeline's DAG."""

    pipeline: Pipeline
    run: str | None
    framed: bool  # shown within Airflow's own UI
    others: list[Pipeline]  # one for each other store that the visitor may read

    def pushed(self, key: str) -> list[Any]:
        return pushed(self.pipeline.dag_id, self.run, key) if self.run else []

    def links(self, page: str) -> list[Link]:
        dag, run, framed = self.pipeline.dag_id, self.run, self.framed
        links = [Link(label, view_path(name, dag, run, framed=framed), name == page) for name, label in PAGES.items()]
        links += [Link(f"Pipeline {one.dag_id}", view_path(page, one.dag_id, framed=framed)) for one in self.others]
        if run:
            links.append(Link("Current release", view_path(page, dag)))
            links.append(Link("Back to the run", airflow_path(f"/dags/{dag}/runs/{quote(run, safe='')}")))
        elif not framed:  # Airflow's frame lets no link out, so its UI would open within itself
            links.append(Link("Back to the DAG", airflow_path(f"/dags/{dag}")))
        return links


def _authorize(
    request: Request, user: GetUserDep, dag: str | None = None, run: str | None = None, framed: bool = False
) -> Visit:
    """Without `dag`, the visit is to the first pipeline that the user may read."""

    def may_read(dag_id: str) -> bool:
        try:
            requires_access_dag("GET", param_dag_id=dag_id)(request, user)
        except HTTPException:
            return False
        return True

    tagged = tagged_dags()
    readable = [pipeline for name in tagged if may_read(name) and (pipeline := find_pipeline(name))]
    if not (may_read(dag) if dag else readable or not tagged):
        raise HTTPException(status.HTTP_403_FORBIDDEN)
    if not (chosen := find_pipeline(dag) if dag else next(iter(readable), None)):
        raise StoreError(f"Airflow knows no eigenscout DAG{f' called {dag}' if dag else ''}. Check its import errors.")
    by_store = {chosen.store: chosen}
    for pipeline in readable:
        by_store.setdefault(pipeline.store, pipeline)
    visit = Visit(chosen, run, framed, list(by_store.values())[1:])
    request.state.visit = visit  # for the links on an error's page
    return visit


AuthorizedVisit = Annotated[Visit, Depends(_authorize)]
