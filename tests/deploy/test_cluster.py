"""Compose's topology, natively: two Celery workers that share nothing but a bucket, through two nights."""

import io
import json
import re
import shutil
from contextlib import ExitStack
from datetime import date
from types import SimpleNamespace
from zipfile import ZIP_DEFLATED, ZipFile

import httpx
import pandas as pd
import psutil
import pytest
import s3fs
import sqlalchemy

from eigenscout import pipeline
from eigenscout.config import load_config, parse_config, with_options
from eigenscout.ingest.parsing import POOL_FROM_BYTES
from eigenscout.pipeline.backfill import backfill
from tests.browser import chromium
from tests.deploy.api import Api, run_path
from tests.deploy.cluster import Cluster, missing_programs
from tests.deploy.compose import ROOT
from tests.deploy.outside import ArchiveServer, MailServer, serving
from tests.deploy.services import ACCESS_KEY, BUCKET, SECRET_KEY, make_bucket
from tests.s3_server import serve_s3
from tests.site import broken, moved

pytestmark = pytest.mark.skipif(bool(missing_programs()), reason=f"not installed: {', '.join(missing_programs())}")

NIGHTLY, BACKFILL, CONSUMER = "eigenscout_nightly", "eigenscout_backfill", "leaders_on_release"
SECOND = "second_pipeline"
URL_SECRET, PASSWORD = "made-up-url-secret", "made-up-password"
CONFIG = """
store = "s3://{bucket}/store"
sources = "http://ann:{secret}@127.0.0.1:{port}/{secret}/league.zip?token={secret}"

[airflow]
connection = "s3"
retry_minutes = 0
late_after_minutes = 0.25

[[airflow.on_failure]]
notifier = "airflow.providers.smtp.notifications.smtp.SmtpNotifier"
kwargs = {{to = "data@example.org", subject = "{{{{ ti.task_id }}}} failed", html_content = "{{{{ exception | e }}}}"}}

[[airflow.on_quarantine]]
notifier = "airflow.providers.smtp.notifications.smtp.SmtpNotifier"
kwargs = {{to = "data@example.org", subject = "Quarantine", html_content = "{{{{ quarantine | e }}}}"}}

[[airflow.on_late]]
notifier = "airflow.providers.smtp.notifications.smtp.SmtpNotifier"
kwargs = {{to = "data@example.org", subject = "Late: {{{{ dag_run.dag_run_id }}}}", html_content = "Still running."}}
"""
FOOTBALL = ROOT / "examples/football"
SECOND_CONFIG = f"""
store = "s3://{BUCKET}/second"
sources = {{connection = "warehouse", query = "SELECT * FROM appearances"}}
airflow = {{connection = "s3", schedule = ""}}
"""


def archive(matches):
    """Padded to the size at which ingest starts its pool of processes."""
    content = io.BytesIO()
    with ZipFile(content, "w", ZIP_DEFLATED) as file:
        for match_id, match in matches:
            file.writestr(f"{match_id}.json", json.dumps(match).ljust(POOL_FROM_BYTES // 50))
    return content.getvalue()


class Saboteur:
    """Watches S3, and kills the first worker that starts to write a release."""

    def __init__(self):
        self.cluster, self.killed, self.writers = None, None, set()

    def __call__(self, request):
        if request["REQUEST_METHOD"] != "PUT":
            return
        self.writers.add(re.search(r"Credential=([^/]+)", request["HTTP_AUTHORIZATION"])[1])
        if not self.killed and "/published/releases/" in request["PATH_INFO"]:
            for worker in self.cluster.workers:
                if any(one.laddr.port == request["REMOTE_PORT"] for one in self.cluster.sockets(worker)):
                    self.killed = worker
                    self.cluster.kill(worker)


@pytest.fixture(scope="module")
def world(league, tmp_path_factory):
    folder, saboteur = tmp_path_factory.mktemp("cluster"), Saboteur()
    for dags in ("dags", "examples/dags"):
        shutil.copytree(ROOT / dags, folder / "dags", dirs_exist_ok=True)
    shutil.copy(ROOT / f"tests/airflow/dags/{SECOND}.py", folder / "dags")
    football = re.sub(r"(?m)^(sources|store) = .*", "", (FOOTBALL / "eigenscout.toml").read_text())
    (folder / "second.toml").write_text(SECOND_CONFIG + football)
    with ExitStack() as stack:
        web, mail = stack.enter_context(serving(ArchiveServer())), stack.enter_context(serving(MailServer()))
        endpoint = stack.enter_context(serve_s3(before_request=saboteur))
        web.content = archive(list(league.matches.items())[:-1])
        (folder / "eigenscout.toml").write_text(CONFIG.format(bucket=BUCKET, secret=URL_SECRET, port=web.server_port))
        plain = {"disable_ssl": True, "disable_tls": True, "from_email": "airflow@example.org"}
        smtp = {"conn_type": "smtp", "host": "127.0.0.1", "port": mail.server_address[1], "extra": plain}
        lineage = {"type": "file", "log_file_path": str(folder / "lineage.log"), "append": True}
        settings = {
            "EIGENSCOUT_CONFIG": str(folder / "eigenscout.toml"),
            "AIRFLOW_CONN_S3": make_bucket(endpoint),
            "AIRFLOW_CONN_SMTP_DEFAULT": json.dumps(smtp),
            "AIRFLOW__SCHEDULER__TASK_INSTANCE_HEARTBEAT_TIMEOUT": "30",  # to notice the dead worker sooner
            "AIRFLOW__SCHEDULER__TASK_INSTANCE_HEARTBEAT_TIMEOUT_DETECTION_INTERVAL": "2",
            "AIRFLOW__OPENLINEAGE__TRANSPORT": json.dumps(lineage),
            "AIRFLOW__OPENLINEAGE__EXECUTION_TIMEOUT": "120",
            # Whatever ignored the connection would find no server here.
            "AWS_ENDPOINT_URL": "http://127.0.0.1:9",
            "AWS_ACCESS_KEY_ID": "nobody",
            "AWS_SECRET_ACCESS_KEY": "nobody",
        }
        saboteur.cluster = cluster = stack.enter_context(Cluster(folder, settings, dags=folder / "dags"))
        stack.callback(web.released.set)
        cluster.start()
        yield SimpleNamespace(
            cluster=cluster,
            api=cluster.api,
            web=web,
            mail=mail,
            saboteur=saboteur,
            s3=s3fs.S3FileSystem(endpoint_url=endpoint, use_listings_cache=False, skip_instance_cache=True),
            local=parse_config({"sources": "local/league.zip", "store": "local/store"}, folder=folder),
        )


def run_locally(world):
    source = world.cluster.folder / "local/league.zip"
    source.parent.mkdir(exist_ok=True)
    source.write_bytes(world.web.content)
    return pipeline.run(world.local).outcome.release


@pytest.fixture(scope="module")
def first_night(world):
    """The scheduler starts it unasked, as the DAG is unpaused. It loses a worker half-way through publishing."""
    [run] = world.cluster.wait_for("the scheduled run", lambda: world.api.runs(NIGHTLY))
    expected = run_locally(world)
    world.cluster.wait_for(
        "a worker's death", lambda: world.saboteur.killed or world.api.get(run_path(run))["end_date"]
    )
    pointer_at_death = world.s3.exists(f"{BUCKET}/store/published/current.json")
    world.cluster.launch(world.saboteur.killed)
    run = world.api.finished(run)
    return SimpleNamespace(run=run, expected=expected, pointer_at_death=pointer_at_death, events=world.api.events())


@pytest.fixture(scope="module")
def second_night(world, first_night, league):
    """A new match and a bad one arrive, and both kinds of backfill start while the night is still downloading."""
    api, web, cluster = world.api, world.web, world.cluster
    bad = broken(moved(next(iter(league.matches.values())), -1))
    web.content, web.requests = archive([*league.matches.items(), ("bad", bad)]), 0
    web.released.clear()
    night = api.trigger(NIGHTLY)
    cluster.wait_for("the night's download", lambda: web.requests)
    dates = ["--from-date", "2024-04-10", "--to-date", "2024-04-11T23:59", "--run-backwards"]
    cluster.run("scheduler", "airflow", "backfill", "create", "--dag-id", NIGHTLY, *dates)
    by_form = api.trigger(BACKFILL, {"from": "2024-04-11", "to": "2024-04-13"})
    cluster.wait_for("the backfills' downloads", lambda: web.requests >= 4)
    web.released.set()
    expected = run_locally(world)
    backfill(world.local, date(2024, 4, 10), date(2024, 4, 13))
    by_date = [run for run in api.runs(NIGHTLY) if run["run_type"] == "backfill"]
    night, *backfills = map(api.finished, [night, by_form, *by_date])
    return SimpleNamespace(run=night, backfills=backfills, expected=expected)


@pytest.fixture(scope="module")
def second_pipeline(world, second_night):
    """A night of the football example, read from PostgreSQL through a connection in Airflow's database."""
    url = sqlalchemy.make_url(world.cluster.database_url)
    rows = pd.concat(pd.read_csv(file) for file in sorted(FOOTBALL.glob("matches/*.csv")))
    rows.to_sql("appearances", sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool), index=False)
    fields = {"host": url.host, "port": url.port, "login": url.username, "password": url.password}
    connection = {"connection_id": "warehouse", "conn_type": "postgres", "schema": url.database, **fields}
    world.api.call("POST", "connections", connection)
    return world.api.finished(world.api.trigger(SECOND))


def add_user(world, name, role):
    user = {"username": name, "password": PASSWORD, "roles": [{"name": role}]}
    names = {"email": f"{name}@example.org", "first_name": name, "last_name": name}
    world.api.client.post("/auth/fab/v1/users", json=user | names).raise_for_status()


def test_a_night_survives_the_loss_of_a_worker(world, first_night):
    assert world.saboteur.killed
    assert not first_night.pointer_at_death
    assert (first_night.run["run_type"], first_night.run["state"]) == ("scheduled", "success")
    assert {task["task_id"] for task in world.api.tasks(first_night.run) if task["try_number"] > 1} == {"publish"}
    assert [event["extra"]["release_id"] for event in first_night.events] == [first_night.expected.manifest.release_id]


def test_backfills_overlap_a_night_and_all_end_on_the_releases_of_a_local_run(world, second_night):
    night = second_night.run
    assert [run["state"] for run in (night, *second_night.backfills)] == ["success"] * 4
    assert all(run["start_date"] < night["end_date"] for run in second_night.backfills)

    local = world.cluster.folder / "local/store/published"
    expected = {str(file.relative_to(local)): file.read_bytes() for file in local.rglob("*") if file.is_file()}
    prefix = f"{BUCKET}/store/published/"
    found = {path.removeprefix(prefix): content for path, content in world.s3.cat(world.s3.find(prefix)).items()}
    assert sorted(found) == sorted(expected)
    assert [name for name in expected if found[name] != expected[name]] == []
    assert world.saboteur.writers == {ACCESS_KEY}


def test_each_change_of_release_starts_the_consumer_once(world, first_night, second_night):
    announced = [event["extra"]["release_id"] for event in world.api.events()]
    assert [event["extra"]["release_id"] for event in world.api.events(f"s3://{BUCKET}/store")] == announced
    assert announced == [night.expected.manifest.release_id for night in (first_night, second_night)]
    world.cluster.wait_for("the consumer", lambda: len(world.api.runs(CONSUMER)) >= 2)
    assert [world.api.finished(run)["state"] for run in world.api.runs(CONSUMER)] == ["success"] * 2


def test_late_and_failed_nights_send_mail_and_late_backfills_do_not(world, first_night, second_night):
    def mail_about(subject):
        return world.cluster.wait_for(subject, lambda: [m for m in world.mail.messages if m["Subject"] == subject])

    assert len(mail_about(f"Late: {first_night.run['dag_run_id']}")) == 1
    assert world.api.finished(world.api.trigger(NIGHTLY, {"asof": "2024-04-10"}))["state"] == "failed"
    [failure] = mail_about("ingest failed")
    assert "Did you mean &#39;as_of&#39;?" in failure.get_body().get_content()
    assert not [message for message in world.mail.messages if "backfill" in message["Subject"]]


def test_the_run_that_quarantines_a_file_warns_gets_a_note_and_sends_one_mail(world, second_night):
    [run] = [run for run in (second_night.run, *second_night.backfills) if run["note"]]
    log = world.api.get(f"{run_path(run)}/taskInstances/validate/logs/1")["content"]
    [warning] = [line["event"] for line in log if line.get("level") == "warning" and "bad.json" in line["event"]]
    [mail] = [message for message in world.mail.messages if message["Subject"] == "Quarantine"]

    for text in (run["note"], warning, mail.get_body().get_content()):
        assert all(part in text for part in ("bad.json", "innings 1, over 0.", "runs.total", "exclude_matches"))


def test_a_pipeline_reads_a_database_through_a_connection(world, second_pipeline, tmp_path):
    from_files = pipeline.run(
        with_options(load_config(FOOTBALL / "eigenscout.toml"), store=tmp_path / "store")
    ).outcome.release

    assert second_pipeline["state"] == "success"
    scores = pd.read_parquet(io.BytesIO(world.s3.cat(f"{BUCKET}/second/published/current/scores.parquet")))
    assert scores.score.tolist() == pytest.approx(from_files.table("scores")["score"].to_pylist())
    config = world.cluster.folder / "second.toml"
    assert "already current" in world.cluster.run("scheduler", "eigenscout", "run", "--config", config)


def test_each_pipeline_is_behind_its_own_dags_permission(world, second_night, second_pipeline):
    permission = {"action": {"name": "can_read"}, "resource": {"name": f"DAG:{SECOND}"}}
    world.cluster.run("scheduler", "airflow", "sync-perm", "--include-dags")
    world.api.client.post("/auth/fab/v1/roles", json={"name": "Football", "actions": [permission]}).raise_for_status()
    add_user(world, "footballer", "Football")
    add_user(world, "outsider", "Public")
    [announced] = world.api.events("second_release")

    def codes(client, dag):
        return {client.get(f"/eigenscout/{page}", params={"dag": dag}).status_code for page in ("", "quality")}

    with Api(world.cluster.url, "footballer", PASSWORD).client as client:
        assert (codes(client, SECOND), codes(client, NIGHTLY)) == ({200}, {403})
        assert announced["extra"]["release_id"] in client.get("/eigenscout/").text
        assert NIGHTLY not in client.get("/eigenscout/quality").text
        assert client.get(f"/eigenscout/releases/{second_night.expected.manifest.release_id}").status_code == 404
    with Api(world.cluster.url, "outsider", PASSWORD).client as client:
        assert codes(client, SECOND) | codes(client, "") == {403}
    with httpx.Client(base_url=world.cluster.url, timeout=120) as client:
        assert codes(client, SECOND) | codes(client, "") == {401}


@pytest.mark.parametrize("role", ["Viewer", "User"])
def test_an_ordinary_role_finds_the_map_in_the_navigation_bar(world, second_night, role):
    add_user(world, role.lower(), role)
    with chromium() as browser:
        page = browser.new_page()
        page.set_default_timeout(180_000)
        page.route(lambda url: not url.startswith(world.cluster.url), lambda route: route.abort())
        page.goto(world.cluster.url)
        page.fill("[name=username]", role.lower())
        page.fill("[name=password]", PASSWORD)
        page.click("[type=submit]")
        page.get_by_role("link", name="Player map").click()
        frame = page.frame_locator("iframe").frame_locator("iframe")
        frame.locator("#map[aria-busy=false]").wait_for()
        assert second_night.expected.manifest.release_id in frame.locator("body").text_content()


def test_a_task_has_its_summary_unfolded_in_the_log_and_links_to_its_own_release(world, first_night, second_night):
    for night in (first_night, second_night):
        publish, release_id = f"{run_path(night.run)}/taskInstances/publish", night.expected.manifest.release_id
        log = json.dumps(world.api.get(f"{publish}/logs/{world.api.get(publish)['try_number']}"))
        assert log.index(f"{release_id}, as of") < log.index("Post Execute")
        links = world.api.get(f"{publish}/links")["extra_links"]
        assert sorted(links) == ["Data quality", "Player map"]
        assert all(release_id in world.api.client.get(link).text for link in links.values())
    assert world.api.get("plugins/importErrors")["import_errors"] == []


def test_every_service_passes_its_health_check_and_listens_on_loopback_only(world, second_night):
    cluster = world.cluster
    assert set(cluster.processes) == {
        "postgres",
        "redis",
        "api-server",
        "scheduler",
        "dag-processor",
        "triggerer",
        *cluster.workers,
    }
    for name in cluster.processes:
        cluster.wait_until_healthy(name)
    sockets = [one for name in cluster.processes for one in cluster.sockets(name)]
    assert {one.laddr.ip for one in sockets if one.status == psutil.CONN_LISTEN} == {"127.0.0.1"}


def test_no_secret_reaches_a_log_the_database_or_the_store(world, second_pipeline):
    folder = world.cluster.folder
    own = [(folder / "keys" / name).read_text() for name in ("admin_password", "postgres_password", "redis_password")]
    places = {str(file): file.read_bytes() for file in [*folder.glob("*.log"), *folder.glob("logs/**/*.log")]}
    places |= world.s3.cat(world.s3.find(BUCKET))
    places["the database"] = world.cluster.postgres("pg_dump").encode()
    places["the report"] = world.api.client.get("/eigenscout/").content

    assert b"dataQualityAssertions" in places[str(folder / "lineage.log")]
    assert b"return_value" in places["the database"]
    assert sum("task_id=ingest" in place for place in places) >= 5
    for secret in (URL_SECRET, SECRET_KEY, ACCESS_KEY, *own):
        assert [place for place, content in places.items() if secret.encode() in content] == []
