"""The view's routes. None takes a path: a store comes from its DAG, and a release from the store's own catalog."""

from dataclasses import dataclass
from typing import Annotated, Any
from urllib.parse import quote

import msgspec
from airflow.api_fastapi.core_api.security import GetUserDep, get_user, requires_access_dag
from fastapi import Depends, FastAPI, Request, status
from fastapi.responses import HTMLResponse
from starlette.exceptions import HTTPException

from eigenscout.core.check import CheckResult
from eigenscout.errors import EigenscoutError, StoreError, TransientError
from eigenscout_airflow.view import links
from eigenscout_airflow.view.pipelines import Pipeline, find_pipeline, last_finished_run, pushed, tagged_dags
from eigenscout_airflow.wording import for_airflow

# A page brings its own policy. These add what only a header can say.
HEADERS = {
    "Content-Security-Policy": "frame-ancestors 'self'",
    "Cache-Control": "private, no-store",
    "X-Content-Type-Options": "nosniff",
}
# The report alone has scripts, and the sandbox parts them from Airflow's origin.
SANDBOX = {"Content-Security-Policy": "sandbox allow-scripts allow-downloads allow-modals; frame-ancestors 'self'"}

# Airflow leaves a plugin's routes open, and the dependency would not cover FastAPI's own /docs.
app = FastAPI(openapi_url=None, dependencies=[Depends(get_user)])

FASTAPI_APPS: list[dict[str, Any]] = [{"name": "eigenscout", "app": app, "url_prefix": links.PREFIX}]


@dataclass(frozen=True)
class Link:
    label: str
    href: str
    current: bool = False
    leaves_frame: bool = False  # it leads to Airflow's own UI, which must not open within itself


@dataclass(frozen=True)
class Visit:
    """A request by someone who may read the pipeline's DAG."""

    pipeline: Pipeline
    run: str | None
    others: list[Pipeline]  # one for each other store that the visitor may read

    def pushed(self, key: str) -> list[Any]:
        return pushed(self.pipeline.dag_id, self.run, key) if self.run else []

    def links(self, page: str) -> list[Link]:
        dag, run = self.pipeline.dag_id, self.run
        pages = {"": "Player map", "quality": "Data quality"}
        return [
            *(Link(label, links.view_path(name, dag=dag, run=run), name == page) for name, label in pages.items()),
            *([Link("Current release", links.view_path(page, dag=dag))] if run else []),
            *(Link(f"Pipeline {one.dag_id}", links.view_path(page, dag=one.dag_id)) for one in self.others),
        ]

    def link_back(self) -> Link:
        path = f"/dags/{self.pipeline.dag_id}" + (f"/runs/{quote(self.run, safe='')}" if self.run else "")
        return Link(
            "Back to the run" if self.run else f"DAG {self.pipeline.dag_id}",
            links.airflow_path(path),
            leaves_frame=True,
        )


def _visit(request: Request, user: GetUserDep, dag: str | None = None, run: str | None = None) -> Visit:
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
    if not (pipeline := find_pipeline(dag) if dag else next(iter(readable), None)):
        raise StoreError(f"Airflow knows no eigenscout DAG{f' called {dag}' if dag else ''}. Check its import errors.")
    first_of_store = {one.store: one for one in reversed(readable)}
    others = [one for one in readable if first_of_store[one.store] is one and one.store != pipeline.store]
    request.state.visit = Visit(pipeline, run, others)  # for the links on an error's page
    return Visit(pipeline, run, others)


AuthorizedVisit = Annotated[Visit, Depends(_visit)]


@app.get("/")
def report(visit: AuthorizedVisit) -> HTMLResponse:
    published = visit.pushed(links.RELEASE_KEY)
    if visit.run and not published:
        raise StoreError(f"The run {visit.run} published no release of its own.")
    return release_report(published[0] if published else "", visit)


@app.get("/releases/{wanted}")
def release_report(wanted: str, visit: AuthorizedVisit) -> HTMLResponse:
    from eigenscout.publish.release import open_release
    from eigenscout.report.content import read_report
    from eigenscout.report.page import render_page

    release = open_release(visit.pipeline.open_store(), wanted)
    return HTMLResponse(render_page(read_report(release), visit.links("")), headers=HEADERS | SANDBOX)


@app.get("/quality")
def quality(visit: AuthorizedVisit) -> HTMLResponse:
    from eigenscout.report.findings import RunFindings, render_findings

    dag = visit.pipeline.dag_id
    run = visit.run or last_finished_run(dag)
    checks = [check for task in (pushed(dag, run, links.CHECKS_KEY) if run else ()) for check in task]
    findings = RunFindings(
        run=visit.run,
        release_id=next(iter(visit.pushed(links.RELEASE_KEY)), None),
        checks=msgspec.convert(checks, list[CheckResult]),
        quarantined=[row for task in visit.pushed(links.QUARANTINED_KEY) for row in task],
    )
    bar = [*visit.links("quality"), visit.link_back()]
    return HTMLResponse(render_findings(visit.pipeline.open_store(), findings, bar, for_airflow), headers=HEADERS)


@app.exception_handler(EigenscoutError)
def explain(request: Request, error: EigenscoutError) -> HTMLResponse:
    codes = {StoreError: status.HTTP_404_NOT_FOUND, TransientError: status.HTTP_503_SERVICE_UNAVAILABLE}
    code = next(
        (code for kind, code in codes.items() if isinstance(error, kind)), status.HTTP_500_INTERNAL_SERVER_ERROR
    )
    visit = getattr(request.state, "visit", None)
    return _notice(
        code, "Nothing to show", for_airflow(str(error)), [*visit.links(""), visit.link_back()] if visit else []
    )


@app.exception_handler(HTTPException)
def refuse(request: Request, error: HTTPException) -> HTMLResponse:
    """A page for a person, where Airflow's API would answer with JSON."""
    login = links.airflow_path("/api/v2/auth/login", next=str(request.url))
    home = Link("Airflow", links.airflow_path("/"), leaves_frame=True)
    if error.status_code == status.HTTP_401_UNAUTHORIZED:
        sign_in = Link("Sign in", login, leaves_frame=True)
        return _notice(error.status_code, "Please sign in", "This page needs an Airflow login.", [sign_in])
    if error.status_code == status.HTTP_403_FORBIDDEN:
        message = "Your login may not read this pipeline's DAG. Ask an Airflow administrator for access to it."
        return _notice(error.status_code, "No access", message, [home])
    return _notice(error.status_code, "Nothing to show", "There is no such page.", [home])


def _notice(code: int, title: str, message: str, bar: list[Link]) -> HTMLResponse:
    from eigenscout.report.page import render

    return HTMLResponse(render("notice", styles=("page",), links=bar, title=title, message=message), code, HEADERS)
