"""The real events of OpenLineage's file transport, and the real packets of Airflow's StatsD client."""

import json
import os
import socket
import subprocess
import sys
from contextlib import suppress
from datetime import date
from types import SimpleNamespace

import duckdb
import pyarrow.parquet as pq
import pytest

from eigenscout import pipeline
from eigenscout.simulation import write_zip
from tests.airflow.expectations import IMPOSSIBLE
from tests.site import broken

RUN = """
import os, sys
from airflow.dag_processing.dagbag import DagBag
for dag_id, conf in [("eigenscout_nightly", {}), ("second_pipeline", {}), ("pca_of_a_table", {"folder": sys.argv[2]})]:
    DagBag(f"{sys.argv[1]}/{dag_id}.py").dags[dag_id].test(run_conf=conf, logical_date=None)
"""


@pytest.fixture(scope="module")
def observed(dags_folder, league, tmp_path_factory):
    """A night with one bad file, a night that a check stops, and PCAOperator alone."""
    folder = tmp_path_factory.mktemp("observed")
    (first_id, first), *others = league.matches.items()
    write_zip({first_id: broken(first), **dict(others)}, folder / "league.zip")
    (folder / "eigenscout.toml").write_text('sources = "league.zip"')
    (folder / "second.toml").write_text(f'store = "second"\nsources = "league.zip"\n{IMPOSSIBLE}')
    transport = {"type": "file", "log_file_path": str(folder / "events"), "append": True}
    with socket.socket(type=socket.SOCK_DGRAM) as statsd:
        statsd.bind(("127.0.0.1", 0))
        settings = {
            "EIGENSCOUT_CONFIG": str(folder / "eigenscout.toml"),
            "AIRFLOW__OPENLINEAGE__TRANSPORT": json.dumps(transport),
            "AIRFLOW__OPENLINEAGE__EXECUTION_TIMEOUT": "120",
            "AIRFLOW__METRICS__STATSD_ON": "true",
            "AIRFLOW__METRICS__STATSD_HOST": "127.0.0.1",
            "AIRFLOW__METRICS__STATSD_PORT": str(statsd.getsockname()[1]),
            "AIRFLOW__METRICS__METRICS_ALLOW_LIST": r"^eigenscout\.",
        }
        subprocess.run([sys.executable, "-c", RUN, dags_folder, folder], env=os.environ | settings, check=True)
        packets = []
        with suppress(BlockingIOError):
            while True:
                packets.append(statsd.recv(4096, socket.MSG_DONTWAIT).decode())
    events = [json.loads(line) for line in (folder / "events").read_text().splitlines()]
    ended = {event["job"]["name"]: event for event in events if event["eventType"] in ("COMPLETE", "FAIL")}
    return SimpleNamespace(folder=folder, events=ended, packets=packets)


def datasets(observed, job, side):
    found = observed.events[job][side]
    assert {one["namespace"] for one in found} == {"file"}
    return {one["name"].removeprefix(f"{observed.folder}/"): one["facets"] for one in found}


def assertions(facets):
    return facets["dataQualityAssertions"]["assertions"]


def test_the_lineage_runs_unbroken_from_the_source_to_the_tables(observed):
    assert list(datasets(observed, "eigenscout_nightly.ingest", "inputs")) == ["league.zip"]
    reached = {"league.zip"}
    for task in ("validate", "features", "fit", "publish"):
        assert reached & set(datasets(observed, f"eigenscout_nightly.{task}", "inputs")), task
        reached = set(datasets(observed, f"eigenscout_nightly.{task}", "outputs"))
    current = observed.folder.glob("store/published/current/*.parquet")
    assert reached == {str(file.relative_to(observed.folder)) for file in current}


@pytest.mark.parametrize(
    ("job", "folder"), [("eigenscout_nightly.publish", "store/published/current"), ("pca_of_a_table.fit", "pca")]
)
def test_each_table_has_its_schema_and_its_assertions(observed, job, folder):
    tables = datasets(observed, job, "outputs")
    for name, facets in tables.items():
        written = [(field.name, str(field.type)) for field in pq.read_schema(observed.folder / name)]
        assert [(field["name"], field["type"]) for field in facets["schema"]["fields"]] == written
    checked = pq.read_table(observed.folder / folder / "checks.parquet").to_pylist()
    expected = [(one["expectation"], one["column"], True) for one in checked if one["table"] == "scores"]
    found = assertions(tables[f"{folder}/scores.parquet"])
    assert [(one["assertion"], one.get("column"), one["success"]) for one in found] == expected
    assert expected


def test_failed_expectations_are_failed_assertions(observed):
    [matches] = datasets(observed, "eigenscout_nightly.validate", "outputs").values()
    assert any("total" in one["description"] for one in assertions(matches) if not one["success"])

    assert observed.events["second_pipeline.publish"]["eventType"] == "FAIL"
    scores = datasets(observed, "second_pipeline.publish", "outputs")["second/published/current/scores.parquet"]
    assert [(one["column"], one["severity"]) for one in assertions(scores) if not one["success"]] == [
        ("score", "error")
    ]


def test_the_metrics_describe_the_store_after_a_good_night_and_a_failed_one(observed, league):
    gauges = {name: float(value.removesuffix("|g")) for name, value in (one.split(":") for one in observed.packets)}
    newest = max(date.fromisoformat(match["info"]["dates"][-1]) for match in league.matches.values())
    expected = {"matches_admitted": len(league.matches) - 1, "quarantined": 1}
    failed = {f"airflow.eigenscout.second_release.{name}": value for name, value in expected.items()}
    expected |= {"age_days": (pipeline.today() - newest).days, "up_to_date": 1}
    variance = str(observed.folder / "store/published/current/variance.parquet")
    axes = duckdb.execute(
        "SELECT model, count(*), max(drift) FROM read_parquet(?) WHERE retained GROUP BY 1", [variance]
    )
    for model, k, drift in axes.fetchall():
        expected |= {f"{model}.k": k, f"{model}.drift": pytest.approx(drift)}

    assert gauges == failed | {
        f"airflow.eigenscout.eigenscout_release.{name}": value for name, value in expected.items()
    }
