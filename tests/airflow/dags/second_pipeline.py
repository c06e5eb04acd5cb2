"""An Airflow DAG that the factory makes from another config, which lies beside the first."""

import os
from pathlib import Path

from eigenscout.config import load_config
from eigenscout_airflow.dags import nightly_dag

file = Path(os.environ.get("EIGENSCOUT_CONFIG", "")).parent / "second.toml"
if file.exists():
    dag = nightly_dag(load_config(file), dag_id="second_pipeline", asset="second_release")
