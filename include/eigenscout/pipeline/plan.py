"""Work out which release a date calls for, without reading a single delivery."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date, timedelta
from typing import TYPE_CHECKING, Any

from eigenscout import __version__
from eigenscout.config import Config
from eigenscout.core.cohort import Cohort
from eigenscout.core.digest import digest
from eigenscout.core.section import ModelSettings
from eigenscout.errors import ConfigError, TooLittleDataError
from eigenscout.ingest.guards import describe
from eigenscout.ingest.ledger import read_ledger
from eigenscout.pipeline.record import AdmittedMatches
from eigenscout.publish.catalog import Catalog, ReleaseEntry, read_catalog, read_pointer
from eigenscout.publish.manifest import Inputs, Manifest
from eigenscout.publish.quality import QualityRow, noted, quarantined
from eigenscout.sheets.settings import SheetModel
from eigenscout.sports.registry import sport_of
from eigenscout.store import Store
from eigenscout.store.store import LEDGER

if TYPE_CHECKING:
    from eigenscout.core.features import FeatureTable


@dataclass(frozen=True)
class Plan:
    edition: ReleaseEntry
    heading: Manifest  # all of the manifest that is known before the fit
    previous_day: date | None
    cohorts: dict[str, Cohort]
    findings: tuple[QualityRow, ...]
    record: AdmittedMatches  # the matches from which it was worked out


class Snapshot:
    """The store's matches and the config's side inputs, as they stood at one moment."""

    def __init__(self, config: Config) -> None:
        self.config = config
        self.store = Store(config.store, config.storage_options)
        self.sport = sport_of(config)
        self.catalog = read_catalog(self.store)[0]  # before the side inputs, so that they are no older than it
        self.sheets = _read_sheets(config)
        self.has_matches = len(self.sheets) < len(config.models)
        self._side_inputs = self.sport.side_inputs() | {f"sheet:{n}": table.digest for n, table in self.sheets.items()}
        self._settings = {name: _settings(model) for name, model in config.models.items()}
        self.recipe = digest(__version__, list(self._settings.items()), self._side_inputs)
        self._read_ledger()

    def catch_up(self) -> None:
        """Read the ledger again if another run has changed it."""
        if self.store.files.version(LEDGER) != self._ledger_version:
            self._read_ledger()

    def plan(self, day: date) -> Plan:
        as_of = self._as_of(day)
        matches = self.record.up_to(as_of)
        findings = (*self.quarantined, *(row for played, row in self._notes if played <= as_of))
        rules = [rule.model_dump(mode="json") for rule in self.config.expectations]
        content = self.record.digests.get(as_of, "")
        release_id = f"{as_of:%Y%m%d}-{digest(content, self.recipe, rules, [row.content() for row in findings])[:12]}"
        heading = Manifest(
            release_id,
            as_of,
            self.sport.credit if self.has_matches else "",
            Inputs(self._source_names, len(matches), ({"matches": content} if content else {}) | self._side_inputs),
            {"models": self._settings, "exclude_matches": self.config.exclude_matches, "expectations": rules},
        )
        cohorts = self.sport.cohorts(self.record.matches, as_of)
        previous_day = self.record.last_day(as_of - timedelta(days=1))
        return Plan(
            ReleaseEntry(release_id, as_of, content, self.recipe), heading, previous_day, cohorts, findings, self.record
        )

    def check_cohorts(self, plan: Plan, catalog: Catalog) -> None:
        """A model that kept its name but changed its players would mix two stories in one history."""
        for name, cohort in plan.cohorts.items():
            known = catalog.cohorts.get(name, cohort)
            if known != cohort and any(known.holds(match) != cohort.holds(match) for match in self.record.matches):
                raise ConfigError(
                    f"In this store, model '{name}' was last fitted on {known}; this run asks for {cohort}. "
                    "Use another store or model name, or run with --change-cohort and then backfill its history."
                )

    def _read_ledger(self) -> None:
        ledger, document = read_ledger(self.store)
        self._ledger_version = document.version
        self._ledger = ledger
        self.record = AdmittedMatches(ledger, self.config.exclude_matches)
        self.quarantined = quarantined(ledger, self.config.exclude_matches)
        self._source_names = tuple(sorted(source.name for source in ledger.sources))
        self._notes = noted(ledger, self.record.matches)

    def _as_of(self, day: date) -> date:
        if not self.has_matches:
            # A sheet has no dates, so it counts from the first run that sees it as it is.
            current = read_pointer(self.store).value
            seen = self.catalog.releases.get(current.release_id) if current else None
            return seen.as_of if seen and seen.recipe == self.recipe and seen.as_of <= day else day
        if as_of := self.record.last_day(day):
            return as_of
        if self.record.days:
            raise TooLittleDataError(f"No match was played by {day}. Choose a date from {self.record.days[0]} on.")
        reasons = describe([one for source in self._ledger.sources for one in source.rejections()])
        remedy = "Repair what is in quarantine:" if reasons else "Check the sources and `exclude_matches`."
        raise TooLittleDataError(f"The store has no usable match. {remedy}{reasons}")


def _read_sheets(config: Config) -> dict[str, FeatureTable]:
    if not (models := {name: model for name, model in config.models.items() if isinstance(model, SheetModel)}):
        return {}
    from eigenscout.sheets.table import sheet_features

    return {name: sheet_features(name, model, config.storage_options) for name, model in models.items()}


def _settings(model: ModelSettings) -> dict[str, Any]:
    """A sheet counts by its content, and not by where it lies."""
    return model.model_dump(mode="json", exclude={"sheet"})
