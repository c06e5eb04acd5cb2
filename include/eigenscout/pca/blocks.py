"""Cutting a tall table into pieces: blocks for the processor's cache, and runs of blocks for its cores."""

from collections.abc import Callable
from typing import TypeVar

from eigenscout.system.workers import thread_pool

Result = TypeVar("Result")

CELLS_IN_CACHE = 2**15
CELLS_IN_RUN = 2**20


def block_height(columns: int) -> int:
    """As many rows as fit the cache, yet much taller than wide."""
    return max(CELLS_IN_CACHE // columns, 8 * columns)


def row_slices(rows: int, height: int) -> list[slice]:
    return [slice(start, start + height) for start in range(0, rows, height)]


def map_runs(work: Callable[[slice], Result], rows: int, columns: int) -> list[Result]:
    """The cuts depend on the shape alone, and not on the number of cores."""
    runs = row_slices(rows, max(CELLS_IN_RUN // columns, block_height(columns)))
    if len(runs) <= 1:
        return [work(run) for run in runs]
    with thread_pool() as pool:
        return list(pool.map(work, runs))
