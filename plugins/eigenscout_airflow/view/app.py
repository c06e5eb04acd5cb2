"""The view's routes. None takes a path: a store comes from its DAG, and a release from the store's own catalog."""

import msgspec
from airflow.api_fastapi.core_api.security import get_user
from fastapi import Depends, FastAPI, Request, status
from fastapi.responses import HTMLResponse
from starlette.exceptions import HTTPException

from eigenscout.core.check import CheckResult
from eigenscout.errors import EigenscoutError, StoreError, TransientError
from eigenscout_airflow.view.links import CHECKS_KEY, QUARANTINED_KEY, RELEASE_KEY, airflow_path, view_path
from eigenscout_airflow.view.pipelines import last_finished_run, pushed
from eigenscout_airflow.view.visit import AuthorizedVisit, Link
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


@app.get("/")
def report(visit: AuthorizedVisit) -> HTMLResponse:
    from eigenscout.publish.release import open_release
    from eigenscout.report.page import render

    wanted = next(iter(visit.pushed(RELEASE_KEY)), "")
    if visit.run and not wanted:
        raise StoreError(f"The run {visit.run} published no release of its own.")
    if not visit.framed:
        return release_report(wanted, visit)
    # A link within a sandboxed frame is followed without the login's cookie, so the links get a page of their own.
    release_id = open_release(visit.pipeline.open_store(), wanted).manifest.release_id
    inner = view_path(f"releases/{release_id}", visit.pipeline.dag_id, framed=True)
    page = render("framed", styles=("page", "framed"), links=visit.links(""), report=inner)
    return HTMLResponse(page, headers=HEADERS)


@app.get("/releases/{wanted}")
def release_report(wanted: str, visit: AuthorizedVisit) -> HTMLResponse:
    from eigenscout.publish.release import open_release
    from eigenscout.report.content import read_report
    from eigenscout.report.page import render_page

    content = read_report(open_release(visit.pipeline.open_store(), wanted))
    return HTMLResponse(render_page(content, () if visit.framed else visit.links("")), headers=HEADERS | SANDBOX)


@app.get("/quality")
def quality(visit: AuthorizedVisit) -> HTMLResponse:
    from eigenscout.report.findings import RunFindings, render_findings

    dag = visit.pipeline.dag_id
    run = visit.run or last_finished_run(dag)
    checks = [check for task in (pushed(dag, run, CHECKS_KEY) if run else ()) for check in task]
    found = RunFindings(
        run=visit.run,
        release_id=next(iter(visit.pushed(RELEASE_KEY)), None),
        checks=msgspec.convert(checks, list[CheckResult]),
        quarantined=[file for task in visit.pushed(QUARANTINED_KEY) for file in task],
    )
    page = render_findings(visit.pipeline.open_store(), found, visit.links("quality"), for_airflow)
    return HTMLResponse(page, headers=HEADERS)


@app.exception_handler(EigenscoutError)
def explain(request: Request, error: EigenscoutError) -> HTMLResponse:
    codes = {StoreError: status.HTTP_404_NOT_FOUND, TransientError: status.HTTP_503_SERVICE_UNAVAILABLE}
    code = next(
        (code for kind, code in codes.items() if isinstance(error, kind)), status.HTTP_500_INTERNAL_SERVER_ERROR
    )
    visit = getattr(request.state, "visit", None)
    page = "quality" if request.url.path.endswith("/quality") else ""
    return _notice(code, "Nothing to show", for_airflow(str(error)), visit.links(page) if visit else [])


@app.exception_handler(HTTPException)
def refuse(request: Request, error: HTTPException) -> HTMLResponse:
    """A page for a person, where Airflow's API would answer with JSON."""
    code = error.status_code
    if code == status.HTTP_401_UNAUTHORIZED:
        login = Link("Sign in", airflow_path("/api/v2/auth/login", next=str(request.url)))
        return _notice(code, "Please sign in", "This page needs an Airflow login.", [login])
    home = [] if "framed" in request.query_params else [Link("Back to Airflow", airflow_path("/"))]
    if code == status.HTTP_403_FORBIDDEN:
        message = "Your login may not read this pipeline's DAG. Ask an Airflow administrator for access to it."
        return _notice(code, "No access", message, home)
    return _notice(code, "Nothing to show", "There is no such page.", home)


def _notice(code: int, title: str, message: str, links: list[Link]) -> HTMLResponse:
    from eigenscout.report.page import render

    return HTMLResponse(render("notice", styles=("page",), links=links, title=title, message=message), code, HEADERS)
