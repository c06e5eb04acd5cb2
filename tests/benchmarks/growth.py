"""How costs grow with the data and with a store's age, and what S3 is asked: python -m tests.benchmarks.growth."""

import os
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

import boto3

from eigenscout import pipeline
from eigenscout.config import parse_config
from eigenscout.simulation import simulate_league, write_folder
from tests.benchmarks.measure import EIGENSCOUT, heading, measure, median, row
from tests.s3_server import serve_s3

INGEST = """
import sys
from eigenscout import config
from eigenscout.pipeline.validate import validate
validate(config.parse_config({"sources": sys.argv[1], "store": sys.argv[2]}))
"""


def with_the_data(folder):
    heading("Simulated matches", "Ingest and validate", "Whole run")
    for rounds in (2, 20):
        league, store = simulate_league(teams=16, seasons=8, first_year=2000, rounds=rounds), folder / "store"
        archive, costs = league.write_zip(folder / "league.zip"), []
        for command in ((sys.executable, "-c", INGEST, archive, store), (EIGENSCOUT, "run", archive, "--store", store)):
            costs.append(median(shutil.rmtree(store, ignore_errors=True) or measure(*command) for _ in range(3)))
        row(f"{len(league.matches):,}", *costs)


def with_age(folder):
    matches = list(simulate_league(teams=10, seasons=4, first_year=2020).matches.items())
    old, fresh = (parse_config({"sources": "drop", "store": name}, folder=folder) for name in ("old", "fresh"))
    write_folder(dict(matches[:-103]), folder / "drop")
    for match in matches[-103:-3]:
        write_folder(dict([match]), folder / "drop")
        pipeline.run(old)
    pipeline.run(fresh)
    costs = {config.store: ([], []) for config in (fresh, old)}
    for match in matches[-3:]:
        write_folder(dict([match]), folder / "drop")
        for store, kinds in costs.items():
            for kind in kinds:
                kind.append(measure(EIGENSCOUT, "run", folder / "drop", "--store", store))
    heading("Store", "One new match", "Nothing new")
    for name, kinds in zip(("Fresh", "After 100 nightly runs"), costs.values(), strict=True):
        row(name, *map(median, kinds))


def on_s3(folder):
    requests = Counter()
    with serve_s3(before_request=lambda environ: requests.update([environ["REQUEST_METHOD"]])) as endpoint:
        keys = {"AWS_ACCESS_KEY_ID": "testing", "AWS_SECRET_ACCESS_KEY": "testing", "AWS_DEFAULT_REGION": "us-east-1"}
        os.environ |= keys | {"AWS_ENDPOINT_URL": endpoint, "AWS_EC2_METADATA_DISABLED": "true"}
        boto3.client("s3").create_bucket(Bucket="bench")
        matches = list(simulate_league().matches.items())
        heading("A run on S3", "Requests", "By method")
        for name, new in (("The first", matches[:-1]), ("One new match", matches[-1:]), ("Nothing new", [])):
            write_folder(dict(new), folder / "s3-drop")
            requests.clear()
            measure(EIGENSCOUT, "run", folder / "s3-drop", "--store", "s3://bench/store")
            row(name, requests.total(), ", ".join(f"{count} {method}" for method, count in requests.most_common()))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for part in (with_the_data, with_age, on_s3):
            part(Path(scratch))
