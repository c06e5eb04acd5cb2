"""A downstream DAG: it runs whenever the current release changes, and reads exactly that release."""

from typing import Any

from airflow.sdk import DAG, Asset, task

from eigenscout_airflow.credentials import storage_options

RELEASE = Asset("eigenscout_release")

with DAG("leaders_on_release", schedule=[RELEASE], doc_md=__doc__, tags=["eigenscout", "example"]) as dag:

    @task(inlets=[RELEASE])
    def leaders(**context: Any) -> dict[str, str]:
        """The fitted player who stands highest on PC1, in each model."""
        import pandas as pd

        # A release never changes, whereas published/current/ may be replaced in the middle of a read.
        release = context["inlet_events"][RELEASE][-1].extra
        on_s3 = release["location"].startswith("s3")
        keys = storage_options(conn_id=release["connection"]) if on_s3 else None
        players = pd.read_parquet(f"{release['location']}/players.parquet", storage_options=keys)
        players = players.query("fitted").sort_values("pc1")
        return {str(model): str(rows["player"].iloc[-1]) for model, rows in players.groupby("model")}

    leaders()
