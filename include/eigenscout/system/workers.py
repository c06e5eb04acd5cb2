"""Using every core: a pool of fresh processes that also works inside an Airflow task, and one of threads."""

import gc
import multiprocessing
import os
import threading
import time
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Executor, ThreadPoolExecutor
from contextlib import ContextDecorator, contextmanager
from functools import cache
from typing import Any

from eigenscout.errors import TransientError

MOST_WORKERS = 8
MOST_THREADS = 4


def worker_count(jobs: int) -> int:
    import loky

    return min(jobs, int(loky.cpu_count()), MOST_WORKERS)


@contextmanager
def process_pool(workers: int) -> Iterator[Executor]:
    """Leaving the block ends the workers at once, so wait for their results inside it.

    loky neither forks a threaded parent nor runs its main script again, as the standard pools would.
    """
    import loky

    # Celery marks its workers as daemons, which may not have children lest they be orphaned. Ours exit when orphaned.
    process = multiprocessing.current_process()
    was_daemon, process.daemon = process.daemon, False
    one_thread = {"OPENBLAS_NUM_THREADS": "1"}
    pool = loky.ProcessPoolExecutor(workers, initializer=_start_worker, initargs=(os.getpid(),), env=one_thread)
    try:
        yield pool
    except BrokenExecutor as error:
        raise TransientError(
            "A worker process was stopped, most likely because this machine ran out of memory. "
            "Free some and run again, or set LOKY_MAX_CPU_COUNT to use fewer workers."
        ) from error
    finally:
        pool.shutdown(kill_workers=True)  # an interpreter takes a tenth of a second to wind down
        process.daemon = was_daemon


@contextmanager
def thread_pool(most: int = MOST_THREADS) -> Iterator[Executor]:
    """For work in numpy and Arrow. BLAS keeps to one thread meanwhile, since its idle ones would spin against ours."""
    with one_blas_thread, ThreadPoolExecutor(min(os.cpu_count() or 1, most)) as pool:
        yield pool


class _OneBlasThread(ContextDecorator):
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
    # Decoding makes millions of short-lived objects and no cycles. At its usual pace the collector adds a tenth.
    gc.set_threshold(100_000)
    # A worker starts no process. But under any other method a lock, such as the one that Great Expectations' progress
    # bars make, is a named semaphore, which would be reported as leaked when the worker is killed.
    if os.name == "posix":
        multiprocessing.set_start_method("fork", force=True)
    threading.Thread(target=_exit_with, args=(parent,), daemon=True).start()


def _exit_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)
