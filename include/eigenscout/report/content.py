"""Everything that a report says, read from one release."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from eigenscout.core.section import suggestion
from eigenscout.errors import ConfigError
from eigenscout.publish.manifest import Manifest
from eigenscout.publish.release import Release
from eigenscout.report.grid import Tables
from eigenscout.report.history import of_model, read_history
from eigenscout.report.model import read_model
from eigenscout.report.shapes import Model

if TYPE_CHECKING:
    from eigenscout.scouting.shortlist import Shortlist

QualityRecord = dict[str, str | None]  # a row of the `quality` table


@dataclass(frozen=True)
class Report:
    manifest: Manifest
    models: list[Model]
    opening: Model
    findings: list[QualityRecord]
    shortlist: Shortlist | None

    @property
    def credit(self) -> str:
        return "Simulated data." if all(model.simulated for model in self.models) else self.manifest.credit

    @property
    def unjoined(self) -> dict[str, list[str]]:
        return unjoined_by_reason(self.shortlist) if self.shortlist else {}


def unjoined_by_reason(shortlist: Shortlist) -> dict[str, list[str]]:
    from eigenscout.scouting.shortlist import REASONS

    groups = {words: [str(row) for row in shortlist.unjoined if row.reason == why] for why, words in REASONS.items()}
    return {words: rows for words, rows in groups.items() if rows}


def read_report(release: Release, model: str | None = None, shortlist: Shortlist | None = None) -> Report:
    summaries = release.manifest.models
    if model and model not in summaries:
        raise ConfigError(f"The release has no model called '{model}'. {suggestion(model, summaries)}")
    tables, history, listed = Tables(release), read_history(release), shortlist.players if shortlist else {}
    models = {
        name: read_model(name, summary, tables, of_model(name, history), listed) for name, summary in summaries.items()
    }
    opening = models[model or next(iter(models))]
    return Report(release.manifest, list(models.values()), opening, release.table("quality").to_pylist(), shortlist)
