"""What a run did, as the lines that the commands print and the operators log."""

from collections.abc import Mapping, Sequence
from datetime import date

from eigenscout.core.text import labelled, shortened
from eigenscout.ingest.ledger import Changes
from eigenscout.models.summary import ModelSummary
from eigenscout.pipeline.backfill import Backfill
from eigenscout.pipeline.commit import Outcome
from eigenscout.pipeline.status import Status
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
        *labelled("Quarantine", *_first([f"{row.source}: {row.file}: {row.detail}" for row in outcome.quarantined])),
        *_describe_outdated(outcome.outdated),
        *labelled("Tables", display(outcome.release.location)),
    ]


def describe_fit(release: Release) -> list[str]:
    notes = [f"{name}: {note}" for name, notes in release.manifest.notes.items() for note in notes]
    return describe_models(release.manifest.models) + labelled("Notes", *_first(notes))


def describe_models(models: Mapping[str, ModelSummary]) -> list[str]:
    lines = []
    for name, model in models.items():
        facts = f"{model.players:,} players, {model.fitted:,} fitted; k = {model.k} explains {model.explained:.1%}"
        frozen = f", frozen on {model.frozen_on}" if model.frozen_on else ""
        lines += labelled(name, facts + frozen + (f" ({model.scope})" if model.scope else ""))
    return lines


def describe_backfill(done: Backfill) -> list[str]:
    if not (published := [result for result in done.days if result.release_id]):
        return []
    span, built = f"from {published[0].day} to {published[-1].day}", sum(result.built for result in published)
    return [
        *labelled("Ingest", str(done.changes)),
        *labelled("Match days", f"{len(published):,} {span}, {built:,} built anew"),
        *_describe_outdated(done.outdated),
        *labelled("History", display(done.location)),
    ]


def describe_status(state: Status) -> list[str]:
    lines = labelled("Store", state.store)
    if state.release_id:
        pin = "; pinned until `eigenscout unpin`" if state.pinned else ""
        lines += labelled("Release", f"{state.release_id}, as of {state.as_of}{pin}")
        behind = "up to date with the store" if state.up_to_date else "behind the store's matches or settings"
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
    kept_out = [f"{row['source']}: {row['file']}: {row['detail']}" for row in state.quarantine]
    lines += labelled("Quarantine", *(kept_out or ["empty"]))
    lines += labelled("History", f"{state.history_days:,} match days")
    lines += _describe_outdated(state.outdated)
    if state.releases:
        lines += labelled("Releases", shortened([release.release_id for release in reversed(state.releases)], 4))
    return lines


def _describe_outdated(days: Sequence[date]) -> list[str]:
    if not days:
        return []
    return labelled(
        "Outdated",
        f"history of {shortened([str(day) for day in days], 10)}",
        f"To replace it: eigenscout backfill --from {days[0]} --to {days[-1]}, with this run's options",
    )


def _first(lines: Sequence[str], most: int = 5) -> list[str]:
    return [*lines[:most], *([f"and {len(lines) - most:,} more in the quality table"] if len(lines) > most else [])]
