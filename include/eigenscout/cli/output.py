"""What the commands print. Text from users' files is never read as markup or as terminal codes."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date
from typing import TYPE_CHECKING

from eigenscout.core.progress import Progress, silent
from eigenscout.system.locations import display

if TYPE_CHECKING:
    from eigenscout.models.summary import ModelSummary
    from eigenscout.pipeline.deliver import Outcome

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_LABEL_WIDTH = 12


def printable(text: str) -> str:
    return _CONTROL.sub("?", text)


def say(text: str = "", *, error: bool = False) -> None:
    stream = sys.stderr if error else sys.stdout
    # A console that is not UTF-8 cannot show every name.
    encoding = stream.encoding or "utf-8"
    print(printable(text).encode(encoding, "backslashreplace").decode(encoding), file=stream)


def say_line(label: str, *lines: str) -> None:
    """One entry of a summary: a label, and its lines in a column beside it."""
    for line in lines:
        say(f"{label:<{_LABEL_WIDTH - 1}} {line}")
        label = ""


def say_outcome(outcome: Outcome, changes: str = "") -> None:
    """The summary of a run."""
    manifest = outcome.release.manifest
    if outcome.is_current:
        state = "now current" if outcome.became_current else "already current"
    else:
        state = "in history; a later release stays current"
    say_line("Release", f"{manifest.release_id}, as of {manifest.as_of} ({state})")
    if manifest.inputs.matches:
        excluded = f", and {outcome.excluded} in exclude_matches" if outcome.excluded else ""
        say_line(
            "Matches", f"{manifest.inputs.matches:,} used{excluded}" + (f"; this run: {changes}" if changes else "")
        )
    say_models(manifest.models)
    say_line("Notes", *_first([f"{name}: {note}" for name, notes in manifest.notes.items() for note in notes]))
    say_line("Quarantine", *_first([f"{row.source}: {row.file}: {row.detail}" for row in outcome.quarantined]))
    say_outdated(outcome.outdated)
    say_line("Tables", display(outcome.release.location))


def _first(lines: Sequence[str], most: int = 5) -> list[str]:
    return [*lines[:most], *([f"and {len(lines) - most:,} more in the quality table"] if len(lines) > most else [])]


def say_models(models: Mapping[str, ModelSummary]) -> None:
    for name, model in models.items():
        facts = f"{model.players:,} players, {model.fitted:,} fitted; k = {model.k} explains {model.explained:.1%}"
        frozen = f", frozen on {model.frozen_on}" if model.frozen_on else ""
        say_line(name, facts + frozen + (f" ({model.scope})" if model.scope else ""))


def say_outdated(days: Sequence[date], *, most: int = 10) -> None:
    if days:
        say_line(
            "Outdated",
            f"history of {shortened([str(day) for day in days], most)}",
            f"To replace it: eigenscout backfill --from {days[0]} --to {days[-1]}, with this run's options",
        )


def shortened(items: Sequence[str], most: int) -> str:
    return ", ".join(items[:most]) + (f" and {len(items) - most:,} more" if len(items) > most else "")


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
