"""Using every core: a pool of fresh processes that also works inside an Airflow task, and one of threads."""

import gc
import multiprocessing
import os
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any

MOST_WORKERS = 8
MOST_THREADS = 4

_WORKER_ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",
    # Or glibc would hand each file's buffers back to the kernel, and fault them in again for the next.
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(64 << 20),
}


def worker_count(jobs: int) -> int:
    import loky

    return min(jobs, int(loky.cpu_count()), MOST_WORKERS)


@contextmanager
def process_pool(workers: int) -> Iterator[Executor]:
    """loky neither forks a threaded parent nor runs its main script again, as the standard pools would."""
    import loky

    # Celery marks its workers as daemons, which may not have children lest they be orphaned. Ours exit when orphaned.
    settings = getattr(multiprocessing.current_process(), "_config", {})
    was_daemon = settings.pop("daemon", False)
    pool = loky.ProcessPoolExecutor(
        workers, initializer=_start_worker, initargs=(os.getpid(),), env=_WORKER_ENVIRONMENT
    )
    try:
        yield pool
    finally:
        pool.shutdown(kill_workers=sys.exc_info()[0] is not None)
        settings["daemon"] = was_daemon


@contextmanager
def thread_pool(most: int = MOST_THREADS) -> Iterator[Executor]:
    """For work in numpy and Arrow. BLAS keeps to one thread meanwhile, since its idle ones would spin against ours."""
    with one_blas_thread, ThreadPoolExecutor(min(os.cpu_count() or 1, most)) as pool:
        yield pool


class _OneBlasThread:
    """The limit is the whole process's, so of overlapping pools the first in sets it and the last out lifts it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._pools = 0

    def __enter__(self) -> None:
        with self._lock:
            if not self._pools:
                self._limit = _native_pools().limit(limits=1)
            self._pools += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._pools -= 1
            if not self._pools:
                self._limit.restore_original_limits()


one_blas_thread = _OneBlasThread()


@cache
def _native_pools() -> Any:
    import numpy  # noqa: F401  # loads the BLAS that is to be found
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def _start_worker(parent: int) -> None:
    # Decoding makes millions of short-lived objects and no cycles.
    gc.set_threshold(100_000)
    threading.Thread(target=_exit_with, args=(parent,), daemon=True).start()


def _exit_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)
