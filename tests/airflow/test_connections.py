"""The S3 set-up of the manual, on a real MinIO: only the connection has keys that the server takes."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import boto3
import pytest

from eigenscout.errors import ConfigError
from eigenscout.store import Store
from eigenscout.store.files import OvertakenError
from tests.s3_server import MINIO_KEY, MINIO_SECRET, serve_minio

ROLE = "arn:aws:iam::123456789012:role/eigenscout"


@pytest.fixture(scope="module")
def minio(tmp_path_factory):
    with serve_minio(tmp_path_factory.mktemp("minio")) as endpoint:
        keys = {"aws_access_key_id": MINIO_KEY, "aws_secret_access_key": MINIO_SECRET}
        boto3.client("s3", endpoint_url=endpoint, **keys).create_bucket(Bucket="lake")
        yield endpoint


def connection(endpoint, password=MINIO_SECRET, **extra):
    place = {
        "endpoint_url": endpoint,
        "region_name": "us-east-1",
        "service_config": {"sts": {"endpoint_url": endpoint}},
    }
    return {"conn_type": "aws", "login": MINIO_KEY, "password": password, "extra": place | extra}


def command(*arguments, **settings):
    program = [sys.executable, "-m", "eigenscout", *arguments]
    done = subprocess.run(program, env=os.environ | settings, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done


def test_the_dags_the_commands_and_the_consumer_use_a_connection_with_a_role(minio, configure, run_dag):
    from airflow.models.connection import Connection
    from airflow.utils.session import create_session

    with create_session() as session:
        session.add(Connection.from_json(json.dumps(connection(minio, role_arn=ROLE)), "lake-role"))
    configure('store = "s3://lake/store"\nairflow.connection = "lake-role"')
    [earlier] = run_dag("eigenscout_nightly", {"as_of": "2024-04-10"}).events
    [later] = run_dag("eigenscout_nightly").events
    assert set(run_dag("leaders_on_release").xcoms["leaders"]) == {"batting", "bowling"}

    status = command("status", "--json")
    assert (json.loads(status.stdout)["release_id"], status.stderr) == (later["release_id"], "")
    assert command("rollback").stdout.startswith(earlier["release_id"])


def test_a_command_away_from_airflow_uses_the_environment(minio, configure, dags_folder):
    configure('store = "s3://lake/away"\nairflow.connection = "absent"')
    Store("s3://lake/away", {"key": MINIO_KEY, "secret": MINIO_SECRET, "endpoint_url": minio}).create()
    keys = {"AWS_ACCESS_KEY_ID": MINIO_KEY, "AWS_SECRET_ACCESS_KEY": MINIO_SECRET, "AWS_ENDPOINT_URL": minio}
    done = command("status", **keys)

    assert "s3://lake/away" in done.stdout
    assert "no connection 'absent'" in done.stderr


def test_a_command_that_needs_no_connection_leaves_airflow_alone(configure, tmp_path):
    (tmp_path / "eigenscout.toml").write_text(
        'airflow.connection = "lake"\nsources = ["s3://lake/drop", {connection = "warehouse", query = "SELECT 1"}]'
    )
    Store(str(tmp_path / "store")).create()
    imported = command("status", PYTHONPROFILEIMPORTTIME="1").stderr
    assert "eigenscout.store" in imported
    assert " airflow" not in imported


def test_a_role_gives_temporary_keys_and_a_refused_one_a_message(minio, dags_folder, monkeypatch):
    from eigenscout_airflow.credentials import storage_options

    monkeypatch.setenv("AIRFLOW_CONN_ROLE", json.dumps(connection(minio, role_arn=ROLE)))
    monkeypatch.setenv("AIRFLOW_CONN_REFUSED", json.dumps(connection(minio, "wrong", role_arn=ROLE)))
    options = storage_options(conn_id="role")
    assert options["token"]
    assert options["key"] != MINIO_KEY
    with pytest.raises(ConfigError, match="Cannot log in with the connection 'refused'"):
        storage_options(conn_id="refused")


def test_without_the_amazon_provider_keys_work_and_a_role_is_refused(minio, dags_folder, monkeypatch):
    from eigenscout_airflow import credentials

    monkeypatch.setattr(credentials, "find_spec", lambda name: None)
    monkeypatch.setenv("AIRFLOW_CONN_KEYS", json.dumps(connection(minio)))
    monkeypatch.setenv("AIRFLOW_CONN_ROLE", json.dumps(connection(minio, role_arn=ROLE)))
    assert not Store("s3://lake/nothing", credentials.storage_options(conn_id="keys")).exists
    with pytest.raises(ConfigError, match="Install apache-airflow-providers-amazon"):
        credentials.storage_options(conn_id="role")


def test_one_of_several_racing_writers_wins_on_minio(minio):
    files = Store("s3://lake/race", {"key": MINIO_KEY, "secret": MINIO_SECRET, "endpoint_url": minio}).files

    def swap(content, version):
        try:
            return files.swap("pointer", content, version), content
        except OvertakenError:
            return None

    version = None
    with ThreadPoolExecutor(6) as pool:
        for turn in range(10):
            contents = [f"{turn} {writer}".encode() for writer in range(6)]
            [(version, content)] = filter(None, pool.map(swap, contents, [version] * 6))
            assert files.read("pointer").content == content


@pytest.mark.parametrize(
    ("fields", "url"),
    [
        ({"conn_type": "sqlite", "host": "/data/balls.db"}, "sqlite:////data/balls.db"),
        (
            {"conn_type": "mysql", "login": "ann", "password": "p@ss/word", "host": "127.0.0.1", "schema": "balls"},
            "mysql://ann:p%40ss%2Fword@127.0.0.1/balls",
        ),
    ],
)
def test_a_database_without_its_provider_gets_a_url_from_the_fields(dags_folder, monkeypatch, fields, url):
    from eigenscout.config import parse_config
    from eigenscout_airflow.credentials import with_databases

    monkeypatch.setenv("AIRFLOW_CONN_WAREHOUSE", json.dumps(fields))
    config = parse_config({"sources": {"connection": "warehouse", "query": "SELECT * FROM deliveries"}})
    assert with_databases(config).sources[0].path == url
