import json
import subprocess
import sys
from pathlib import Path

import pytest

from eigenscout.config import parse_config
from eigenscout.errors import ConfigError

ROOT = Path(__file__).parents[2]
PARSE = """
import json, runpy, sys
network = []
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and network.append(event))
dags = [runpy.run_path(file)["dag"] for file in sys.argv[1:]]
sources = [source.path for source in dags[0].get_task("ingest").config.match_sources]
print(json.dumps([[dag.dag_id for dag in dags], sources, network, list(sys.modules)]))
"""


def test_parsing_imports_nothing_heavy_and_touches_no_network():
    files = sorted((ROOT / "dags").glob("*.py"))
    done = subprocess.run([sys.executable, "-c", PARSE, *files], capture_output=True, text=True, check=True)
    dag_ids, sources, network, modules = json.loads(done.stdout.splitlines()[-1])

    assert dag_ids == ["eigenscout_backfill", "eigenscout_nightly"]
    assert sources == ["https://cricsheet.org/downloads/ipl_json.zip"]
    assert network == []
    assert not {"pandas", "great_expectations", "pyarrow", "scipy", "s3fs"} & set(modules)


def test_no_secret_is_serialized():
    from airflow.serialization.serialized_objects import DagSerialization

    from eigenscout_airflow.dags import backfill_dag, nightly_dag

    config = parse_config(
        {
            "sources": "https://ann:hunter2@127.0.0.1/hunter2/ipl.zip?token=hunter2",
            "players": "https://127.0.0.1/players.csv?token=hunter2",
            "storage_options": {"key": "hunter2", "secret": "hunter2"},
        }
    )
    for factory in (nightly_dag, backfill_dag):
        serialized = json.dumps(DagSerialization.to_dict(factory(config)))
        assert '"ingest"' in serialized
        assert "hunter2" not in serialized


@pytest.mark.parametrize("when", ["on_failure", "on_late", "on_quarantine"])
@pytest.mark.parametrize(
    ("notifier", "message"),
    [
        ("airflow.providers.absent.Notifier", "Is its provider installed"),
        ("pathlib.Path", "is not an Airflow notifier"),
        ("tests.airflow.notifiers.FileNotifier", "refuses its kwargs"),
    ],
)
def test_a_wrong_notifier_shows_when_the_dag_is_parsed(when, notifier, message):
    from eigenscout_airflow.dags import nightly_dag

    with pytest.raises(ConfigError, match=message):
        nightly_dag(parse_config({"airflow": {when: {"notifier": notifier}}}))


def test_a_deadline_needs_a_notifier():
    with pytest.raises(ConfigError, match="would tell nobody"):
        parse_config({"airflow": {"late_after_minutes": 30}})


def test_a_missing_config_is_an_error_and_not_the_default_archive(tmp_path):
    from eigenscout_airflow.project import project_config

    with pytest.raises(ConfigError, match=r"Cannot read .*include/eigenscout\.toml"):
        project_config(tmp_path)


def test_a_timeout_is_retried():
    from airflow.sdk import RetryDecision
    from airflow.sdk.exceptions import AirflowTaskTimeout

    from eigenscout_airflow.operators.base import RetryIfTransient

    assert RetryIfTransient().evaluate(AirflowTaskTimeout(), 1, 3) == RetryDecision.retry()
