"""How long steps tell a caller where they are."""

from collections.abc import Callable

# Called with what is being done, how much of it is done, and how much there is (0 if unknown).
Progress = Callable[[str, int, int], None]


def silent(step: str, done: int, total: int) -> None:
    """The default: report nothing."""
