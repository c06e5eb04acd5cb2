"""The names and the config that the DAGs and the view share."""

import os
from pathlib import Path

from airflow.configuration import conf

from eigenscout.config import Config, load_config

NIGHTLY_DAG_ID = "eigenscout_nightly"
BACKFILL_DAG_ID = "eigenscout_backfill"
ASSET_NAME = "eigenscout_release"
DAG_TAG = "eigenscout"  # by which the view finds the pipelines


def project_config(root: Path | None = None) -> Config:
    """$EIGENSCOUT_CONFIG, or else include/eigenscout.toml under `root` or beside Airflow's folder of DAGs."""
    if os.environ.get("EIGENSCOUT_CONFIG"):
        return load_config()
    home = Path(conf.get_mandatory_value("core", "dags_folder")).expanduser().parent
    files = [folder / "include" / "eigenscout.toml" for folder in (root, home) if folder]
    # Never the defaults, which would download another archive into another store.
    return load_config(next((file for file in files if file.exists()), files[-1]))
