"""How the commands print. Text from users' files is never read as markup or as terminal codes."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from eigenscout.core.progress import Progress, silent
from eigenscout.core.text import labelled, printable


def say(text: str = "", *, error: bool = False) -> None:
    stream = sys.stderr if error else sys.stdout
    # A console that is not UTF-8 cannot show every name.
    encoding = stream.encoding or "utf-8"
    print(printable(text).encode(encoding, "backslashreplace").decode(encoding), file=stream)


def say_lines(lines: Iterable[str]) -> None:
    for line in lines:
        say(line)


def say_line(label: str, *lines: str) -> None:
    say_lines(labelled(label, *lines))


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Shown on a terminal only, and gone when the work is done."""
    if not sys.stderr.isatty():
        yield silent
        return
    from rich import console, progress

    columns = (progress.SpinnerColumn(), progress.TextColumn("{task.description}", markup=False), progress.BarColumn())
    with progress.Progress(*columns, console=console.Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Starting", total=None)

        def report(step: str, done: int, total: int) -> None:
            nonlocal task
            bar.remove_task(task)  # a bar cannot go back to having no total
            counted = f" {done:,}/{total:,}" if total else ""
            task = bar.add_task(printable(step) + counted, total=total or None, completed=done)

        yield report
