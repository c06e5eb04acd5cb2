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
import psutil
import pytest
import s3fs

from eigenscout import pipeline
from eigenscout.config import parse_config
from eigenscout.ingest.parsing import POOL_FROM_BYTES
from eigenscout.pipeline.backfill import backfill
from tests.deploy.api import Api, run_path
from tests.deploy.cluster import Cluster, missing_programs
from tests.deploy.compose import ROOT
from tests.deploy.outside import ArchiveServer, MailServer, serving
from tests.deploy.services import ACCESS_KEY, BUCKET, SECRET_KEY, make_bucket
from tests.s3_server import serve_s3

pytestmark = pytest.mark.skipif(bool(missing_programs()), reason=f"not installed: {', '.join(missing_programs())}")

NIGHTLY, BACKFILL, CONSUMER = "eigenscout_nightly", "eigenscout_backfill", "leaders_on_release"
URL_SECRET = "made-up-url-secret"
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

[[airflow.on_late]]
notifier = "airflow.providers.smtp.notifications.smtp.SmtpNotifier"
kwargs = {{to = "data@example.org", subject = "Late: {{{{ dag_run.dag_run_id }}}}", html_content = "Still running."}}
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
    with ExitStack() as stack:
        web, mail = stack.enter_context(serving(ArchiveServer())), stack.enter_context(serving(MailServer()))
        endpoint = stack.enter_context(serve_s3(before_request=saboteur))
        web.content = archive(list(league.matches.items())[:-1])
        (folder / "eigenscout.toml").write_text(CONFIG.format(bucket=BUCKET, secret=URL_SECRET, port=web.server_port))
        plain = {"disable_ssl": True, "disable_tls": True, "from_email": "airflow@example.org"}
        smtp = {"conn_type": "smtp", "host": "127.0.0.1", "port": mail.server_address[1], "extra": plain}
        settings = {
            "EIGENSCOUT_CONFIG": str(folder / "eigenscout.toml"),
            "AIRFLOW_CONN_S3": make_bucket(endpoint),
            "AIRFLOW_CONN_SMTP_DEFAULT": json.dumps(smtp),
            "AIRFLOW__SCHEDULER__TASK_INSTANCE_HEARTBEAT_TIMEOUT": "30",  # to notice the dead worker sooner
            "AIRFLOW__SCHEDULER__TASK_INSTANCE_HEARTBEAT_TIMEOUT_DETECTION_INTERVAL": "2",
            # For the example consumer, which reads with pandas.
            "AWS_ENDPOINT_URL": endpoint,
            "AWS_ACCESS_KEY_ID": "reader",
            "AWS_SECRET_ACCESS_KEY": "reader",
            "AWS_DEFAULT_REGION": "us-east-1",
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
    """A new match arrives, and both kinds of backfill start while the night is still downloading it."""
    api, web, cluster = world.api, world.web, world.cluster
    web.content, web.requests = archive(league.matches.items()), 0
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


def test_the_view_needs_a_login_and_access_to_the_dag(world, second_night):
    cluster, release_id = world.cluster, second_night.expected.manifest.release_id
    outsider = {"username": "outsider", "password": "made-up-password", "roles": [{"name": "Public"}]}
    names = {"email": "outsider@example.org", "first_name": "Out", "last_name": "Sider"}
    world.api.client.post("/auth/fab/v1/users", json=outsider | names).raise_for_status()
    pages = ["/eigenscout/", f"/eigenscout/releases/{release_id}", "/eigenscout/quality"]

    with Api(cluster.url, "outsider", outsider["password"]).client as client:
        assert [client.get(page).status_code for page in pages] == [403] * 3
    with httpx.Client(base_url=cluster.url, timeout=120) as browser:
        assert [browser.get(page).status_code for page in pages] == [401] * 3
        token = re.search(r'name="csrf_token"[^>]*value="([^"]+)"', browser.get("/auth/login/").text)[1]
        browser.post("/auth/login/", data={"username": "admin", "password": cluster.password, "csrf_token": token})
        assert [browser.get(page).status_code for page in pages] == [200] * 3
        assert release_id in browser.get(pages[0]).text


def test_a_task_has_its_log_and_links_in_the_ui(world, second_night):
    publish = f"{run_path(second_night.run)}/taskInstances/publish"
    assert second_night.expected.manifest.release_id in json.dumps(world.api.get(f"{publish}/logs/1"))
    assert sorted(world.api.get(f"{publish}/links")["extra_links"].values()) == ["/eigenscout/", "/eigenscout/quality"]
    assert world.api.get("plugins/importErrors")["import_errors"] == []


def test_every_service_passes_its_health_check_and_listens_on_loopback_only(world, second_night):
    cluster = world.cluster
    assert set(cluster.processes) == {"postgres", "redis", "api-server", "scheduler", "dag-processor", *cluster.workers}
    for name in cluster.processes:
        cluster.wait_until_healthy(name)
    sockets = [one for name in cluster.processes for one in cluster.sockets(name)]
    assert {one.laddr.ip for one in sockets if one.status == psutil.CONN_LISTEN} == {"127.0.0.1"}


def test_no_secret_reaches_a_log_the_database_or_the_store(world, second_night):
    folder = world.cluster.folder
    own = [(folder / "keys" / name).read_text() for name in ("admin_password", "postgres_password", "redis_password")]
    places = {str(file): file.read_bytes() for file in [*folder.glob("*.log"), *folder.glob("logs/**/*.log")]}
    places |= world.s3.cat(world.s3.find(BUCKET))
    places["the database"] = world.cluster.postgres("pg_dump").encode()
    places["the report"] = world.api.client.get("/eigenscout/").content

    assert b"return_value" in places["the database"]
    assert sum("task_id=ingest" in place for place in places) >= 5
    for secret in (URL_SECRET, SECRET_KEY, ACCESS_KEY, *own):
        assert [place for place, content in places.items() if secret.encode() in content] == []
