"""What `verify` finds."""

from typing import NamedTuple


class Problem(NamedTuple):
    path: str  # within the store
    fault: str  # follows the path, as in "is missing"
    remedy: str
    mended_by_run: bool
