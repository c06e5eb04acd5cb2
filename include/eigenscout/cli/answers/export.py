"""`eigenscout export`."""

from dataclasses import replace
from datetime import date
from pathlib import Path

import numpy as np

from eigenscout.cli.answers.printing import say_join, say_json
from eigenscout.cli.answers.question import Question
from eigenscout.cli.output import say_line
from eigenscout.errors import ConfigError, InputError
from eigenscout.scouting.conditions import words_of
from eigenscout.scouting.export import as_csv, as_parquet, one_table, wide_columns
from eigenscout.store.disk import Disk


def answer(question: Question, out: Path) -> None:
    suffix, out = out.suffix.lower(), out.absolute()
    if suffix not in (".xlsx", ".csv", ".parquet"):
        raise ConfigError(f"Cannot tell what to write to {out}. End it in .xlsx, .csv or .parquet.")
    question.protect_inputs(out)
    # A table offers nobody, and shows each player's sample and last match, so it leaves nobody out unasked.
    filters = replace(
        question.filters, min_sample=question.min_sample or 0, played_since=question.played_since or date.min
    )
    conditions = question.pool.conditions(filters)
    ids = question.pool.ids_passing(conditions)
    if not ids:
        raise InputError(f"Nobody passes these filters: {words_of(conditions)}.")
    parts = {}
    for model in question.models:
        rows = np.array([row for player, row in model.rows.items() if player in ids], np.intp)
        best_first = rows[np.argsort(-model.column("impact")[rows], kind="stable")]
        parts[model.name] = {column: column.read(best_first) for column in wide_columns(model, question.listed)}

    if suffix == ".xlsx":
        from eigenscout.scouting.workbook import as_workbook

        manifest = question.published.manifest
        notes = [
            *(f"{model.name}: {model.summary.scope}" for model in question.models if model.summary.scope),
            f"eigenscout release {manifest.release_id}, as of {manifest.as_of}.",
            f"Players: {words_of(conditions) or 'everyone'}.",
            manifest.credit,
        ]
        content = as_workbook(parts, notes)
    else:
        content = (as_csv if suffix == ".csv" else as_parquet)(one_table(parts))
    Disk(out.parent, "").write({out.name: content})
    if question.as_json:
        say_json(question, conditions, out=str(out), players=len(ids), shortlist=question.listed)
    else:
        say_line("Export", f"{out}: {len(ids):,} players")
        say_join(question.listed)
