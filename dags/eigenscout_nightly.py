"""ingest -> validate -> features -> fit (one per model) -> publish -> announce, done"""

from pathlib import Path

from eigenscout_airflow.dags import nightly_dag
from eigenscout_airflow.project import project_config

dag = nightly_dag(project_config(Path(__file__).parents[1]))
