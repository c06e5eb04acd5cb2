"""`make bench`: every benchmark in turn, each in a process of its own."""

import subprocess
import sys
import time

from tests.benchmarks.measure import real_data

ipl, players = real_data() / "cricsheet/ipl_json.zip", real_data() / "player_meta.csv"
BENCHMARKS = (
    ("accuracy",),
    ("axes", ipl, "--players", players),
    ("pipeline_speed",),
    ("command_speed",),
    ("table_speed",),
    ("airflow_speed",),
    ("airflow_speed", "--preload"),
    ("report_speed",),
    ("pca_speed",),
    ("pca_speed", "20000", "1000"),
    ("growth",),
)

failed = []
for name, *arguments in BENCHMARKS:
    print(f"\n## {name}, from {time.strftime('%H:%M')}", flush=True)
    if subprocess.run([sys.executable, "-m", f"tests.benchmarks.{name}", *arguments]).returncode:
        failed.append(name)
sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
