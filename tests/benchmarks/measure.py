"""Time whole processes, and print what was measured as Markdown."""

import os
import statistics
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

EIGENSCOUT = Path(sys.executable).with_name("eigenscout")


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float  # the most that all its processes held at once
    cpu_seconds: float

    def __str__(self):
        return f"{self.seconds:.2f} s ({self.cpu_seconds:.1f} of CPU), {self.megabytes:,.0f} MB"


def real_data():
    if not (folder := os.environ.get("EIGENSCOUT_TEST_DATA")):
        sys.exit("Set EIGENSCOUT_TEST_DATA to the folder of real data. docs/development.md says what it holds.")
    return Path(folder).absolute()


def measure(*command):
    # Users' Python caches bytecode, so a benchmark's does too.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    peak, finished = 0, threading.Event()
    began, cpu_before = time.perf_counter(), _cpu_of_children()
    child = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, env=environment)
    process = psutil.Process(child.pid)

    def watch():
        nonlocal peak
        while not finished.wait(0.1):
            with suppress(psutil.Error):
                peak = max(peak, sum(one.memory_info().rss for one in [process, *process.children(recursive=True)]))

    threading.Thread(target=watch).start()
    code = child.wait()
    seconds = time.perf_counter() - began
    finished.set()
    if code:
        sys.exit(f"Failed: {' '.join(map(str, command))}")
    return Cost(seconds, peak / 1e6, _cpu_of_children() - cpu_before)


def _cpu_of_children():
    return os.times().children_user + os.times().children_system


def median(costs):
    costs = list(costs)
    seconds, cpu_seconds = (
        statistics.median(getattr(cost, name) for cost in costs) for name in ("seconds", "cpu_seconds")
    )
    return Cost(seconds, max(cost.megabytes for cost in costs), cpu_seconds)


def heading(*columns):
    print()
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)
