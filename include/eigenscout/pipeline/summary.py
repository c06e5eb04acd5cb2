"""What a run did, as the lines that the commands print and the operators log."""

from collections.abc import Mapping, Sequence
from datetime import date

from eigenscout.core.problem import Problem
from eigenscout.core.text import labelled, printable, shortened
from eigenscout.ingest.findings import QualityRow
from eigenscout.ingest.ledger import Changes
from eigenscout.models.summary import ModelSummary
from eigenscout.pipeline.backfill import Backfill
from eigenscout.pipeline.commit import Outcome
from eigenscout.pipeline.status import Status
from eigenscout.pipeline.validate import Admission
from eigenscout.publish.release import Release
from eigenscout.system.locations import display


def describe_run(outcome: Outcome, changes: Changes | None = None) -> list[str]:
    manifest = outcome.release.manifest
    if outcome.is_current:
        state = "now current" if outcome.became_current else "already current"
    else:
        state = "in history; a later release stays current"
    lines = labelled("Release", f"{manifest.release_id}, as of {manifest.as_of} ({state})")
    if manifest.inputs.matches:
        excluded = f", and {outcome.excluded} in exclude_matches" if outcome.excluded else ""
        this_run = "" if changes is None else f"; this run: {changes}"
        lines += labelled("Matches", f"{manifest.inputs.matches:,} used{excluded}{this_run}")
    return [
        *lines,
        *describe_fit(outcome.release),
        *_describe_kept_out(outcome.quarantined),
        *labelled("Warnings", *(changes.warnings if isinstance(changes, Admission) else ())),
        *labelled("Republished", *([f"history of {_span(outcome.republished)}"] if outcome.republished else [])),
        *_describe_outdated(outcome.outdated, outcome.not_rebuilt),
        *labelled("Tables", display(outcome.release.location)),
    ]


def describe_admission(changes: Admission) -> list[str]:
    """What ingest did, for a run that goes no further."""
    return [
        *labelled("Ingest", str(changes)),
        *_describe_kept_out(changes.kept_out),
        *labelled("Warnings", *changes.warnings),
    ]


def describe_fit(release: Release) -> list[str]:
    notes = [f"{name}: {note}" for name, notes in release.manifest.notes.items() for note in notes]
    return [
        *describe_models(release.manifest.models),
        *labelled("Notes", *_first(notes, "the quality table")),
        *labelled("Checks", *_first([f"not met: {one}" for one in release.manifest.warnings], "the checks table")),
    ]


def describe_models(models: Mapping[str, ModelSummary]) -> list[str]:
    lines = []
    for name, model in models.items():
        facts = f"{model.players:,} players, {model.fitted:,} fitted; k = {model.k} explains {model.explained:.1%}"
        frozen = f", frozen on {model.frozen_on}" if model.frozen_on else ""
        scope = ", ".join(filter(None, [model.scope, f"to {model.last_match_day}" if model.last_match_day else ""]))
        lines += labelled(name, facts + frozen + (f" ({scope})" if scope else ""))
    return lines


def describe_backfill(done: Backfill) -> list[str]:
    published = [result.day for result in done.days if result.release_id]
    built = sum(result.built for result in done.days)
    return [
        *describe_admission(done.changes),
        *labelled(
            "Match days", *([f"{len(published):,} {_range(published)}, {built:,} built anew"] if published else [])
        ),
        *_describe_outdated(done.outdated, done.not_rebuilt),
        *labelled("History", display(done.location)),
    ]


def describe_status(state: Status) -> list[str]:
    lines = labelled("Store", state.store)
    if state.release_id:
        pin = "; pinned until `eigenscout unpin`" if state.pinned else ""
        lines += labelled("Release", f"{state.release_id}, as of {state.as_of}{pin}")
        fault = "some files are missing or changed" if state.damaged else "behind the store's matches or settings"
        behind = "up to date with the store" if state.up_to_date else fault
        lines += labelled("Freshness", f"{state.age_days:,} days since its last match day; {behind}")
    else:
        lines += labelled("Release", "none yet")
    if state.matches:
        lines += labelled("Matches", f"{state.matches:,}, the newest on {state.newest_match}")
        lines += labelled("Sources", shortened([f"{one['name']} ({one['matches']:,})" for one in state.sources], 8))
    lines += describe_models(state.models)
    if state.changed_at:
        changes = state.last_changes
        lists = [
            f"{kind}: {shortened(ids, 8)}" for kind in changes.__struct_fields__ if (ids := getattr(changes, kind))
        ]
        lines += labelled("Changed", f"{state.changed_at:%Y-%m-%d %H:%M} UTC: {changes}", *lists)
    kept_out = [str(QualityRow(**row)) for row in state.quarantine]
    lines += labelled("Quarantine", *(kept_out or ["empty"]))
    lines += labelled("Warnings", *state.warnings)
    lines += labelled("Checks", *(f"not met: {one}" for one in state.failed_checks))
    if state.damaged:
        lines += labelled("Damaged", shortened(state.damaged, 4), "`eigenscout verify` says what a run will mend.")
    lines += labelled("History", f"{state.history_days:,} match day{'s' * (state.history_days != 1)}")
    lines += _describe_outdated(state.outdated, state.not_rebuilt, pinned=state.pinned)
    if state.releases:
        lines += labelled("Releases", shortened([release.release_id for release in reversed(state.releases)], 4))
    return lines


def describe_problems(problems: Sequence[Problem]) -> list[str]:
    if not problems:
        return ["Every file is whole."]
    left = sum(not problem.mended_by_run for problem in problems)
    verdict = f"The next run will not mend {left:,} of these." if left else "The next run will mend all of this."
    return [*(printable(f"{one.path} {one.fault}. {one.remedy}") for one in problems), verdict]


def _describe_kept_out(rows: Sequence[QualityRow]) -> list[str]:
    return labelled("Quarantine", *_first(list(map(str, rows)), "`eigenscout status` and the quality table", 10))


def _describe_outdated(days: Sequence[date], not_rebuilt: Mapping[date, str], *, pinned: bool = False) -> list[str]:
    lines = []
    if due := [day for day in days if day not in not_rebuilt]:
        remedy = (
            f"To replace it: eigenscout backfill --from {due[0]} --to {due[-1]}, with the current release's options"
        )
        lines += [f"history of {_span(due)}", "To replace it, unpin and run." if pinned else remedy]
    if kept := sorted(not_rebuilt):
        lines += [f"history of {_span(kept)} cannot be rebuilt, and is kept as it was.", not_rebuilt[kept[-1]]]
    return labelled("Outdated", *(part for line in lines for part in line.splitlines()))


def _span(days: Sequence[date]) -> str:
    return ", ".join(map(str, days)) if len(days) <= 5 else f"{len(days):,} match days {_range(days)}"


def _range(days: Sequence[date]) -> str:
    return f"from {days[0]} to {days[-1]}"


def _first(lines: Sequence[str], where: str, most: int = 5) -> list[str]:
    return [*lines[:most], *([f"and {len(lines) - most:,} more in {where}"] if len(lines) > most else [])]
