"""DAG parsing, and eigenscout's share of each task under a real scheduler.

python -m tests.benchmarks.airflow_speed [--executor CeleryExecutor] [--preload]

Needs PostgreSQL and Redis. Runs on the real IPL if EIGENSCOUT_TEST_DATA is set, and otherwise on a simulated league.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from datetime import datetime
from pathlib import Path
from zipfile import ZipFile

from eigenscout.simulation import simulate_league
from tests.deploy.cluster import Cluster, missing_programs
from tests.deploy.compose import ROOT

NIGHTLY = "eigenscout_nightly"
EMPTY_DAG = "from airflow.sdk import DAG, BaseOperator\nwith DAG('empty', schedule=None): BaseOperator(task_id='a')"
PRELOAD = {
    "AIRFLOW__SCHEDULER__MP_START_METHOD": "forkserver",
    "AIRFLOW__SCHEDULER__MP_FORKSERVER_PRELOAD": "airflow.executors.local_executor,great_expectations",
}
# In a process that has loaded Airflow, as the DAG processor's have.
PARSE = """
import runpy, sys, time
from airflow.dag_processing import processor
start = time.perf_counter()
runpy.run_path(sys.argv[1])
print(time.perf_counter() - start)
"""


def parse_seconds(file, folder):
    command, settings = [sys.executable, "-c", PARSE, file], os.environ | {"AIRFLOW_HOME": str(folder / "parsing")}
    return statistics.median(float(subprocess.check_output(command, env=settings).split()[-1]) for _ in range(5))


def copy_archive(whole, target, *, without_newest):
    with ZipFile(whole) as source, ZipFile(target, "w") as copy:
        matches = sorted((one for one in source.infolist() if one.filename.endswith(".json")), key=_match_id)
        for match in matches[: -1 if without_newest else None]:
            copy.writestr(match, source.read(match))


def _match_id(member):
    return int(Path(member.filename).stem)


def seconds(start, end):
    return (datetime.fromisoformat(end) - datetime.fromisoformat(start)).total_seconds()


def executing_seconds(cluster, task):
    """The time in the operator's `execute`, which the task's log has between two groups of Airflow's own lines."""
    index = f"map_index={task['map_index']}/" if task["map_index"] >= 0 else ""
    [log] = cluster.folder.glob(f"logs/*/run_id={task['dag_run_id']}/task_id={task['task_id']}/{index}*.log")
    lines = [json.loads(line) for line in log.read_text().splitlines()]
    start, end = (
        next(line["timestamp"] for line in lines if line["event"] == mark)
        for mark in ("::endgroup::", "::group::Post Execute")
    )
    return seconds(start, end)


def time_a_night(cluster):
    """Each task's seconds, ours and Airflow's own from being queued to ending, and then the whole run's."""
    run = cluster.api.finished(cluster.api.trigger(NIGHTLY))
    assert run["state"] == "success", run
    times = {}
    for task in sorted(
        (one for one in cluster.api.tasks(run) if one["queued_when"]), key=lambda one: one["start_date"]
    ):
        ours = executing_seconds(cluster, task)
        name = f"{task['task_id']} {task['rendered_map_index'] or ''}".strip()
        times[name] = f"{ours:.2f} + {seconds(task['queued_when'], task['end_date']) - ours:.2f}"
    return times | {"the run": f"{seconds(run['start_date'], run['end_date']):.1f}"}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--executor", choices=["LocalExecutor", "CeleryExecutor"], default="LocalExecutor")
    parser.add_argument("--preload", action="store_true", help="as docs/deploy.md advises for LocalExecutor")
    arguments = parser.parse_args()
    executor = arguments.executor
    if missing := missing_programs():
        sys.exit(f"Cannot find {', '.join(missing)}. Install PostgreSQL and Redis.")
    with tempfile.TemporaryDirectory(prefix="eigenscout-bench-") as scratch:
        folder = Path(scratch)
        if data := os.environ.get("EIGENSCOUT_TEST_DATA"):
            whole, players = Path(data, "cricsheet/ipl_json.zip"), Path(data, "player_meta.csv").absolute()
        else:
            league = simulate_league()
            whole, players = league.write_zip(folder / "simulated.zip"), league.write_players(folder / "players.csv")
        (folder / "empty.py").write_text(EMPTY_DAG)
        ours, empty = (parse_seconds(file, folder) for file in (ROOT / f"dags/{NIGHTLY}.py", folder / "empty.py"))

        config = folder / "eigenscout.toml"
        config.write_text(f'sources = "matches.zip"\nplayers = "{players}"\nairflow.schedule = ""')
        settings = {"EIGENSCOUT_CONFIG": str(config), "AIRFLOW__CORE__EXECUTOR": executor}
        settings |= PRELOAD if arguments.preload else {}
        with Cluster(
            folder, settings | {"AIRFLOW__CORE__PARALLELISM": "4"}, workers=int("Celery" in executor)
        ) as cluster:
            cluster.start()
            nights = {}
            for night in ("Rebuild", "One new match", "Nothing new"):
                copy_archive(whole, folder / "matches.zip", without_newest=night == "Rebuild")
                nights[night] = time_a_night(cluster)
        release_id = json.loads((folder / "store/published/current.json").read_text())["release_id"]

    print(f"Parsing {NIGHTLY}: {ours:.2f} s. A DAG of one empty task: {empty:.2f} s.\n")
    print(f"Seconds, eigenscout's + Airflow's own, with {executor} on {whole.name} (release {release_id}):\n")
    print(f"| Task | {' | '.join(nights)} |\n|---|{'---|' * len(nights)}")
    for task in nights["Rebuild"]:
        print(f"| {task} | {' | '.join(times.get(task, 'skipped') for times in nights.values())} |")


if __name__ == "__main__":
    main()
