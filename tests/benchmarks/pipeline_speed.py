"""The pipeline beside the baselines, in turn in one run: python -m tests.benchmarks.pipeline_speed."""

import argparse
import json
import shutil
import sys
import tempfile
import zipfile
from collections import defaultdict
from pathlib import Path

from tests.benchmarks.measure import EIGENSCOUT, heading, measure, median, real_data, row

BASELINES = ("duckdb", "polars", "pandas")
MENS_T20 = ("--format", "T20", "--gender", "male")


def without_its_last_match(archive, copy):
    """Copy the archive as it was the night before its latest men's T20 match."""
    shutil.copyfile(archive, copy)
    with zipfile.ZipFile(copy, "a") as files:
        listed = [line.split(" - ") for line in files.read("README.txt").decode().splitlines()]
        latest = max(
            f for f in listed if len(f) >= 6 and f[2:4] == ["T20", "male"] and f"{f[4]}.json" in files.NameToInfo
        )
        files.filelist.remove(files.getinfo(f"{latest[4]}.json"))
        files.comment = b""  # marks the directory as changed


def compare(folder, repeats, baselines):
    data = real_data()
    ipl, everything = data / "cricsheet/ipl_json.zip", data / "cricsheet/all_json.zip"
    store, nightly = folder / "store", folder / "all_json.zip"
    options = ("--store", store, "--players", data / "player_meta.csv")
    costs = defaultdict(list)

    def afresh(*command):
        shutil.rmtree(store, ignore_errors=True)
        return measure(*command)

    afresh(EIGENSCOUT, "run", ipl, *options)  # caches bytecode
    for repeat in range(repeats):
        for archive in (ipl, everything):
            # Only the fastest sets the ratios, so the others run once.
            for name in [min(baselines, key=lambda name: costs[archive, name][0].seconds)] if repeat else baselines:
                script = Path(__file__).with_name("baselines") / f"with_{name}.py"
                costs[archive, name].append(afresh(sys.executable, script, archive, store))
        costs["ipl"].append(afresh(EIGENSCOUT, "run", ipl, *options))
        costs["backfill"].append(
            afresh(EIGENSCOUT, "backfill", ipl, *options, "--from", "2022-03-26", "--to", "2026-12-31")
        )
        nights = len(list((store / "published/history/players").iterdir()))
        costs["all"].append(afresh(EIGENSCOUT, "run", everything, *options, *MENS_T20))
        without_its_last_match(everything, nightly)
        afresh(EIGENSCOUT, "run", nightly, *options, *MENS_T20)
        shutil.copyfile(everything, nightly)
        before = json.loads((store / "published/current.json").read_bytes())
        costs["one"].append(measure(EIGENSCOUT, "run", nightly, *options, *MENS_T20))
        assert json.loads((store / "published/current.json").read_bytes()) != before
        costs["none"].append(measure(EIGENSCOUT, "run", nightly, *options, *MENS_T20))

    heading("Baseline", ipl.name, everything.name)
    for name in baselines:
        row(name, median(costs[ipl, name]), median(costs[everything, name]))
    small, large = (min(median(costs[one, name]).seconds for name in baselines) for one in (ipl, everything))
    for name in baselines:
        times = ", ".join(f"{cost.seconds:.1f}" for cost in costs[everything, name])
        print(f"\nEach run of {name} on {everything.name}: {times} s")
    heading("Work", "eigenscout", "Times faster", "Target")
    for key, work, baseline, target in (
        ("all", "Rebuild from all_json.zip, models on men's T20", large, "3.5, in 1 GB"),
        ("one", "That store, one new match", large, 10),
        ("none", "That store, nothing new", large, 40),
        ("ipl", "Rebuild from ipl_json.zip", small, 1),
        ("backfill", f"Backfill of {nights} IPL nights, against a baseline run for each", small * nights, 60),
    ):
        row(work, median(costs[key]), f"{baseline / median(costs[key]).seconds:.2f}", target)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--baselines", nargs="+", choices=BASELINES, default=BASELINES)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        compare(Path(scratch), arguments.repeats, arguments.baselines)
