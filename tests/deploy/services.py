"""`make services`: compose's services without Docker, on a local S3, until Ctrl-C."""

import argparse
import json
import signal
import sys
import tempfile
from pathlib import Path

import boto3

from eigenscout.config import parse_config
from eigenscout.simulation import simulate_league
from tests.deploy.cluster import Cluster, missing_programs
from tests.s3_server import serve_s3

BUCKET = "eigenscout"
ACCESS_KEY, SECRET_KEY = "made-up-access-key", "made-up-secret-key"  # moto takes any


def make_bucket(endpoint):
    """Return the Airflow connection that reaches it, as JSON."""
    keys = {"aws_access_key_id": ACCESS_KEY, "aws_secret_access_key": SECRET_KEY}
    place = {"endpoint_url": endpoint, "region_name": "us-east-1"}
    boto3.client("s3", **keys, **place).create_bucket(Bucket=BUCKET)
    return json.dumps({"conn_type": "aws", "login": ACCESS_KEY, "password": SECRET_KEY, "extra": place})


def write_config(folder, source, players):
    """Without a source, on a simulated league."""
    if not source:
        league = simulate_league()
        source = league.write_zip(folder / "simulated_league.zip")
        players = players or league.write_players(folder / "simulated_players.csv")
    asked = parse_config({"sources": source, "players": players or None})  # which makes the paths absolute
    settings = {"store": f"s3://{BUCKET}/store", "sources": asked.sources[0].path, "players": asked.players}
    lines = [f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in settings.items() if value]
    (folder / "eigenscout.toml").write_text("".join(lines) + 'airflow.connection = "s3"\n', encoding="utf-8")
    return folder / "eigenscout.toml"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--source", help="Cricsheet matches. Default: a simulated league.")
    parser.add_argument("--players", help="A table of bowling styles and batting hands.")
    options = parser.parse_args()
    if missing := missing_programs():
        sys.exit(f"Cannot find {', '.join(missing)}. Install PostgreSQL and Redis: apt install postgresql redis-server")
    with tempfile.TemporaryDirectory(prefix="eigenscout-services-") as scratch, serve_s3() as endpoint:
        folder = Path(scratch)
        config = write_config(folder, options.source, options.players)
        with Cluster(folder, {"EIGENSCOUT_CONFIG": str(config), "AIRFLOW_CONN_S3": make_bucket(endpoint)}) as cluster:
            data = Path(options.source).name if options.source else "a SIMULATED league"
            print(f"Starting PostgreSQL, Redis, S3, Airflow and two workers, on {data} ...", flush=True)
            cluster.start()
            print(f"Airflow  {cluster.url}  (admin, {cluster.password})")
            print(f"Store    s3://{BUCKET}/store at {endpoint}, with any keys")
            print(f"Config   {config}, beside the logs")
            print("Ctrl-C stops everything and deletes its data.", flush=True)
            signal.pause()


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        print("Stopped.")
