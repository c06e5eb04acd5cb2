"""Lines for a terminal or a log. Text from users' files is never read as terminal codes."""

import re
from collections.abc import Sequence

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_LABEL_WIDTH = 11


def printable(text: str) -> str:
    return _CONTROL.sub("?", text)


def labelled(label: str, *lines: str) -> list[str]:
    """One entry of a summary: a label, and its lines in a column beside it."""
    return [printable(f"{'' if number else label:<{_LABEL_WIDTH}} {line}") for number, line in enumerate(lines)]


def shortened(items: Sequence[str], most: int) -> str:
    return ", ".join(items[:most]) + (f" and {len(items) - most:,} more" if len(items) > most else "")
