"""The pages in a running API server, which shares this process's Airflow. A user with no role may read no DAG."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace

import httpx
import psutil
import pytest
import tenacity

from eigenscout.publish.release import open_folder
from eigenscout.simulation import write_zip
from tests.airflow.expectations import IMPOSSIBLE
from tests.browser import chromium
from tests.ports import free_ports
from tests.site import broken

ROOT = Path(__file__).parents[2]
NIGHTLY = "eigenscout_nightly"
PASSWORD = os.urandom(8).hex()
ROUTES = ["/eigenscout/", "/eigenscout/quality", "/eigenscout/releases/2024-01-01", f"/eigenscout/?dag={NIGHTLY}"]


@pytest.fixture(scope="module")
def runs(run_dag, league, tmp_path_factory):
    """A clean night, then one with a new match and a bad file; and a night of a second pipeline that a check stops."""
    folder = tmp_path_factory.mktemp("view")
    *earlier, (bad_id, bad), newest = league.matches.items()
    (folder / "eigenscout.toml").write_text('sources = "league.zip"')
    (folder / "second.toml").write_text(f'store = "second"\nsources = "league.zip"\n{IMPOSSIBLE}')
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("EIGENSCOUT_CONFIG", str(folder / "eigenscout.toml"))
        write_zip(dict(earlier), folder / "league.zip")
        # Dated, since in Airflow 3.3 an undated test run deletes the one before it.
        first = run_dag(NIGHTLY, logical_date=datetime(2025, 1, 1, tzinfo=UTC))
        write_zip(dict([*earlier, newest, (f"<i>{bad_id}", broken(bad))]), folder / "league.zip")
        later, stopped = run_dag(NIGHTLY), run_dag("second_pipeline")
    assert [run.state for run in (first, later, stopped)] == ["success", "success", "failed"]
    return SimpleNamespace(first=first, later=later, stopped=stopped, bad_file=f"<i>{bad_id}.json", folder=folder)


@pytest.fixture(scope="module")
def server(runs):
    """It is given no config, and so knows the stores from the DAGs alone."""
    [port] = free_ports(1)
    url, passwords = f"http://127.0.0.1:{port}", runs.folder / "passwords.json"
    passwords.write_text(json.dumps({"coach": PASSWORD, "outsider": PASSWORD}))
    settings = os.environ | {
        "AIRFLOW__API__BASE_URL": url,
        "AIRFLOW__CORE__PLUGINS_FOLDER": str(ROOT / "plugins"),
        "AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_USERS": "coach:viewer,outsider:",
        "AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE": str(passwords),
    }
    options = ["--host", "127.0.0.1", "--port", str(port), "--workers", "1", "--apps", "core"]
    process = psutil.Popen([sys.executable, "-m", "airflow", "api-server", *options], env=settings)
    try:
        patient = tenacity.retry(stop=tenacity.stop_after_delay(300), wait=tenacity.wait_fixed(0.3))
        patient(httpx.get)(f"{url}/api/v2/version", trust_env=False)
        yield url
    finally:
        for started in (*process.children(recursive=True), process):
            with suppress(psutil.NoSuchProcess):
                started.kill()
        process.wait()


@pytest.fixture(scope="module")
def get(server):
    with httpx.Client(base_url=server, timeout=120, trust_env=False) as client:

        def get(path, user="coach"):
            if not user:
                return client.get(path)
            token = client.post("/auth/token", json={"username": user, "password": PASSWORD}).json()["access_token"]
            client.cookies.clear()
            return client.get(path, headers={"Authorization": f"Bearer {token}"})

        yield get


@pytest.fixture(scope="module")
def tab(server):
    """Signed in by way of the page that a signed-out visit gets."""
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 1440, "height": 800})
        page.set_default_timeout(120_000)
        page.route(lambda url: not url.startswith(server), lambda route: route.abort())
        page.goto(f"{server}/eigenscout/quality")
        page.get_by_role("link", name="Sign in").click()
        page.fill("[name=username]", "coach")
        page.fill("[name=password]", PASSWORD)
        page.click("[type=submit]")
        page.wait_for_url(f"{server}/eigenscout/quality")
        yield page


def release_id(run):
    return Path(run.xcoms["publish"]).name


@pytest.mark.parametrize("route", ROUTES)
def test_every_route_needs_a_login_and_the_dag_and_says_so_on_a_page(get, route):
    anonymous, outsider = get(route, None), get(route, "outsider")
    assert (anonymous.status_code, outsider.status_code) == (401, 403)
    assert "<h1>Please sign in</h1>" in anonymous.text
    assert "<h1>No access</h1>" in outsider.text


def test_a_reader_gets_any_published_release(get, runs):
    assert release_id(runs.later) in get("/eigenscout/").text
    earlier = open_folder(runs.first.xcoms["publish"]).manifest
    for wanted in (earlier.release_id, earlier.as_of):
        response = get(f"/eigenscout/releases/{wanted}")
        assert earlier.release_id in response.text
        assert response.headers["Content-Security-Policy"].startswith("sandbox ")


def test_an_old_run_links_to_its_own_release(get, runs):
    for link in ("ReportLink", "QualityLink"):
        page = get(runs.first.links["publish", link]).text
        assert release_id(runs.first) in page
        assert release_id(runs.later) not in page


def test_nothing_else_is_served(get, runs):
    shutil.copytree(runs.later.xcoms["publish"], runs.folder / "store/private/copy")
    inside = ["docs", "openapi.json", "private/ledger.json", "published/current.json", "?dag=absent"]
    beside = ["..%2F..%2Fprivate%2Fcopy", "%2E%2E", "..%5C..%5Cprivate%5Ccopy", "%00", "%3Cimg%20src=x%3E"]
    responses = [get(f"/eigenscout/{path}") for path in (*inside, *(f"releases/{name}" for name in beside))]
    assert {response.status_code for response in responses} == {404}
    assert "&lt;img src=x&gt;" in responses[-1].text


def test_the_quality_page_names_the_file_the_ball_and_the_remedy_and_every_check(tab, server, runs):
    tab.goto(server + runs.later.links["validate", "QualityLink"])

    [kept_out] = tab.locator("#quarantine li").all_inner_texts()
    for expected in (runs.bad_file, "innings 1", "over", "exclude_matches"):
        assert expected in kept_out
    published = open_folder(runs.later.xcoms["publish"]).table("checks").to_pylist()
    shown = tab.locator("#checks details tbody tr").all_text_contents()
    assert len(shown) == len(published) > 50
    for check in (one for one in published if one["gate"] != "matches"):
        parts = (check["table"], check["rule"], check["expectation"], check["observed"])
        assert any(all(part in row for part in parts) for row in shown), check
    assert "total" in tab.locator("#checks > .wide tbody").inner_text()

    tab.get_by_role("link", name="Back to the run").click()
    tab.get_by_text(runs.later.run_id).first.wait_for()


def test_a_second_pipeline_shows_the_check_that_stopped_its_run(tab, server, runs):
    tab.goto(f"{server}/eigenscout/quality")
    tab.get_by_role("link", name="Pipeline second_pipeline").click()

    assert "Nothing is published yet" in tab.locator("header").inner_text()
    assert "A failed check stopped the last run" in tab.locator("#checks").inner_text()
    [failed] = tab.locator("#checks > .wide tr", has_text="scores").all_inner_texts()
    assert failed.split()[:2] == ["failed", "scores"]
    assert tab.locator("#checks .tag.passed").count() > 10

    tab.goto(server + runs.stopped.links["publish", "ReportLink"])
    assert "published no release of its own" in tab.locator("main").inner_text()


def test_the_navigation_entry_shows_a_working_report_that_leads_to_the_quality_page(tab, server, runs):
    name = open_folder(runs.later.xcoms["publish"]).table("players")["player"][0].as_py()
    tab.goto(server)
    tab.get_by_role("link", name="Player map").click()
    outer = tab.frame_locator("iframe")
    frame = outer.frame_locator("iframe")
    frame.locator("#map[aria-busy=false]").wait_for()
    frame.locator("#search").fill(name)
    frame.locator("#search").press("Enter")
    assert frame.locator(".who h2").text_content() == name
    assert frame.locator("body").evaluate("() => origin") == "null"

    outer.get_by_role("link", name="Data quality").click()
    assert runs.bad_file in outer.locator("#quarantine").inner_text()
    outer.get_by_role("link", name="Player map").click()
    frame.locator("#map[aria-busy=false]").wait_for()

    tab.goto(server + runs.later.links["publish", "ReportLink"])
    tab.get_by_role("link", name="Data quality").click()
    assert "1 kept out by this run" in tab.locator("#quarantine").inner_text()


def test_task_links_are_light_and_follow_a_base_path(tmp_path):
    script = """
import sys, types
import airflow.sdk.bases.operator
before = set(sys.modules)
from eigenscout_airflow.view.links import QualityLink, ReportLink
key = types.SimpleNamespace(dag_id="night", run_id="at 02:00+00:00")
print(*(link().get_link(None, ti_key=key) for link in (ReportLink, QualityLink)))
print(*{"fastapi", "numpy", "pyarrow", "vl_convert"} & set(sys.modules) - before, end="")
"""
    settings = os.environ | {"AIRFLOW_HOME": str(tmp_path), "AIRFLOW__API__BASE_URL": "http://127.0.0.1:8080/team/"}
    done = subprocess.run([sys.executable, "-c", script], env=settings, capture_output=True, text=True, check=True)
    query = "?dag=night&run=at+02%3A00%2B00%3A00"
    assert done.stdout == f"/team/eigenscout/{query} /team/eigenscout/quality{query}\n"
