import multiprocessing
import os
import signal
import subprocess
import sys

import pytest
from threadpoolctl import ThreadpoolController

from eigenscout.errors import TransientError
from eigenscout.system import workers


def test_overlapping_thread_pools_leave_blas_as_they_found_it():
    blas = workers._native_pools().select(user_api="blas")

    def threads():
        return {library["num_threads"] for library in blas.info()}

    first, second = workers.thread_pool(), workers.thread_pool()
    with ThreadpoolController().limit(limits=2):
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        meanwhile = threads()
        second.__exit__(None, None, None)
        assert (meanwhile, threads()) == ({1}, {2})


def test_a_worker_that_is_killed_gives_a_message():
    with pytest.raises(TransientError, match="ran out of memory"), workers.process_pool(1) as pool:
        pool.submit(signal.raise_signal, signal.SIGKILL).result()


@pytest.mark.parametrize("ending", ["pass", "sys.exit()"])
def test_a_worker_that_holds_a_lock_ends_without_a_warning(ending):
    script = f"""
import multiprocessing, sys
from eigenscout.system.workers import process_pool

def keep_a_lock():  # as the progress bars of Great Expectations do, even when they are hidden
    sys.kept = multiprocessing.RLock()

with process_pool(1) as pool:
    pool.submit(keep_a_lock).result()
    {ending}
"""
    assert not subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stderr


def _worker_of_a_daemon(answers):
    with workers.process_pool(1) as pool:
        worker = pool.submit(os.getpid).result()
    answers.put((worker != os.getpid(), multiprocessing.current_process().daemon))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("library", ["multiprocessing", "billiard"])  # Celery's workers are billiard's
def test_a_daemon_can_have_a_pool_and_stays_a_daemon(library):
    context = pytest.importorskip(library).get_context("fork")
    answers = context.Queue()
    daemon = context.Process(target=_worker_of_a_daemon, args=(answers,), daemon=True)
    daemon.start()
    daemon.join()
    assert daemon.exitcode == 0
    assert answers.get() == (True, True)
