"""Airflow's connections for the `eigenscout` command, which finds this module by an entry point."""

import os
import sys
from contextlib import redirect_stdout, suppress

from eigenscout.config import Config


def resolve_connections(config: Config, *, s3: bool, databases: bool) -> Config:
    """Fill in what the config's connections hold. If Airflow lacks the one for S3, the environment's keys count."""
    # Airflow logs to standard output, which belongs to the command. It reads this setting when it is imported.
    os.environ["AIRFLOW__LOGGING__LOGGING_LEVEL"] = "ERROR"
    with redirect_stdout(sys.stderr):
        from eigenscout_airflow.credentials import with_credentials, with_databases

        if databases:
            for conn_id in {source.connection for source in config.sources if source.connection}:
                _export(conn_id)
            config = with_databases(config)
        if not s3:
            return config
        if _export(conn_id := str(config.airflow.connection)):
            return with_credentials(config)
        print(f"The Airflow on this machine has no connection '{conn_id}', so the environment's S3 keys are used.")
        return config


def _export(conn_id: str) -> bool:
    """Outside a task, hooks see the environment but not Airflow's database. Returns whether the connection exists."""
    from airflow.models.connection import Connection
    from airflow.sdk.exceptions import AirflowNotFoundException

    with suppress(AirflowNotFoundException):
        os.environ[f"AIRFLOW_CONN_{conn_id.upper()}"] = Connection.get_connection_from_secrets(conn_id).as_json()
        return True
    return False
