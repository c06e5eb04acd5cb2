import json
import os
from datetime import date

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale

from eigenscout.publish.release import open_folder


@pytest.fixture
def table():
    figures = np.random.default_rng(0).normal(size=(30, 4)) @ np.triu(np.ones((4, 4)))
    return pd.DataFrame(figures, columns=list("abcd")).assign(code=[f"p{number}" for number in range(30)])


def eigenvalues(folder):
    return open_folder(str(folder)).table("variance")["eigenvalue"].to_pylist()


def test_any_parquet_table_matches_scikit_learn(run_dag, table, tmp_path):
    table.to_parquet(tmp_path / "table.parquet")
    ran = run_dag("any_table", {"source": f"{tmp_path}/table.parquet", "out": f"{tmp_path}/out", "as_of": "2025-03-01"})

    assert ran.xcoms == {"fit": f"{tmp_path}/out"}
    expected = PCA(svd_solver="full").fit(scale(table[list("abcd")])).explained_variance_ * 29 / 30
    assert eigenvalues(tmp_path / "out") == pytest.approx(expected)
    assert open_folder(f"{tmp_path}/out").manifest.as_of == date(2025, 3, 1)


def test_a_partitioned_folder_with_a_pandas_index(run_dag, table, tmp_path):
    keyed = table.drop(columns="code").assign(pid=np.arange(30) ** 2, side=["x", "y"] * 15).set_index("pid")
    keyed.to_parquet(tmp_path / "table.parquet", partition_cols=["side"])
    run_dag("any_table", {"source": f"{tmp_path}/table.parquet", "out": f"{tmp_path}/out"})

    assert eigenvalues(tmp_path / "out") == pytest.approx(np.linalg.eigvalsh(table[list("abcd")].corr())[::-1])
    assert set(pd.read_parquet(tmp_path / "out/players.parquet").player_id) == set(keyed.index.astype(str))


def test_a_signed_url_is_masked_before_airflow_stores_it(dags_folder):
    from airflow.sdk._shared.secrets_masker import redact

    from eigenscout_airflow.operators import PCAOperator

    task = PCAOperator(task_id="fit", source="http://ann:hunter1@127.0.0.1/t.parquet?sig={{ 'hunter2' }}", out="out")
    task.render_template_fields({})
    assert task.source.endswith("?sig=hunter2")
    assert redact(task.source) == "http://***@127.0.0.1/t.parquet?***"


def test_a_sheet_takes_its_settings_from_templates(run_dag, table, tmp_path):
    table.to_csv(tmp_path / "table.csv", sep=";", decimal=",")
    fields = {"id": "code", "features": ["a", "d"], "standardize": False, "threshold": 1, "options": {"decimal": ","}}
    run_dag("any_table", {"source": f"{tmp_path}/table.csv", "out": f"{tmp_path}/out", **fields})

    expected = PCA(svd_solver="full").fit(table[["a", "d"]]).explained_variance_ * 29 / 30
    assert eigenvalues(tmp_path / "out") == pytest.approx(expected)
    assert open_folder(f"{tmp_path}/out").manifest.models["sheet"].k == 2


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"source": "absent.parquet"}, "absent.parquet: it does not exist"),
        ({"out": "store/published/current"}, "among a store's published tables"),
        ({"threshold": 90}, "threshold: Input should be less than or equal to 1"),
        ({"options": {"exlude": "a"}}, "Did you mean 'exclude'?"),
        ({"as_of": "1 March"}, "'1 March' is not a date"),
        ({"conn_id": "absent"}, "Airflow has no connection 'absent'"),
        ({"source": None}, "needs one input"),
        ({"feature_table": "batting.parquet"}, "needs one input"),
        ({"source": None, "feature_table": "batting.parquet", "threshold": 0.5}, "sets threshold"),
    ],
)
def test_a_mistake_fails_at_once_with_its_message(run_dag, table, tmp_path, fields, message):
    table.to_parquet(tmp_path / "table.parquet")
    ran = run_dag("any_table", {"source": f"{tmp_path}/table.parquet", "out": f"{tmp_path}/out", **fields})

    assert message in ran.reason
    assert ran.tasks["fit"].try_number == 1
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("conn_id", [None, "lake"])
def test_s3_is_reached_by_the_environment_or_a_connection(run_dag, table, bucket, monkeypatch, conn_id):
    place = {"endpoint_url": os.environ["AWS_ENDPOINT_URL"]}
    table.to_parquet(f"{bucket}/table.parquet", storage_options=place)
    if conn_id:
        connection = {"conn_type": "aws", "login": "a-made-up-key", "password": "a-made-up-secret", "extra": place}
        monkeypatch.setenv("AIRFLOW_CONN_LAKE", json.dumps(connection))
        monkeypatch.setenv("AWS_ENDPOINT_URL", "http://127.0.0.1:9")
        for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
            monkeypatch.delenv(name)
    ran = run_dag("any_table", {"source": f"{bucket}/table.parquet", "out": f"{bucket}/out", "conn_id": conn_id})

    assert ran.xcoms == {"fit": f"{bucket}/out"}
    assert pd.read_parquet(f"{bucket}/out/players.parquet", storage_options=place).shape[0] == 30
