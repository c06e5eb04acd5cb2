"""The first step of publishing: work out which release a date calls for, without reading a match's rows."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from typing import TYPE_CHECKING

from eigenscout import __version__
from eigenscout.config import Config
from eigenscout.core.cohort import Cohort
from eigenscout.core.digest import digest
from eigenscout.errors import ConfigError, TooLittleDataError, ValidationError
from eigenscout.ingest.findings import QualityRow, kept_out, noted
from eigenscout.ingest.guards import describe
from eigenscout.pipeline.admitted import AdmittedMatches
from eigenscout.pipeline.state import StoreState
from eigenscout.publish.catalog import Catalog, ReleaseEntry
from eigenscout.publish.manifest import Inputs, Manifest
from eigenscout.publish.release import find_release
from eigenscout.sheets.settings import SheetModel
from eigenscout.sports.registry import sport_of
from eigenscout.store import Store

if TYPE_CHECKING:
    from eigenscout.core.features import FeatureTable


# What may stop one day and not another.
DAY_ERRORS = (TooLittleDataError, ValidationError, ConfigError)


class RunInputs:
    """All that releases are made from, as it stood at one moment: the config, its side inputs and the matches."""

    def __init__(self, config: Config, change_cohort: bool = False, saved: StoreState | None = None) -> None:
        self.config, self.change_cohort, self.sport = config, change_cohort, sport_of(config)
        # The state comes before the side inputs, so that they are no older than the catalog.
        self.state = saved or StoreState(Store(config.store, config.storage_options))
        self.store, self.ledger = self.state.store, self.state.ledger
        self.catalog = self.state.catalog  # which this run's own commits keep up to date
        self.sheets = _read_sheets(config)
        self.has_matches = len(self.sheets) < len(config.models)
        self.side_inputs = self.sport.side_inputs() | {f"sheet:{n}": table.digest for n, table in self.sheets.items()}
        # A sheet counts by its content, and not by where it lies.
        self.settings = {name: one.model_dump(mode="json", exclude={"sheet"}) for name, one in config.models.items()}
        scoring = self.sport.derivation_rules if self.has_matches else ""
        self.settings_id = digest(__version__, scoring, list(self.settings.items()), self.side_inputs)
        self.expectations = [rule.model_dump(mode="json") for rule in config.expectations]
        self.admitted = AdmittedMatches(self.ledger, config.exclude_matches)
        self.quarantined = kept_out(self.ledger, config.exclude_matches)
        self.notes = noted(self.ledger, config.exclude_matches)

    @cached_property
    def forgotten(self) -> list[str]:
        """The side tables, such as `players`, that the current release was made with and this run lacks."""
        current = self.catalog.current
        if not current or current.settings_id == self.settings_id or not self.has_matches:
            return []
        used = release.manifest.inputs.digests if (release := find_release(self.store, current.release_id)) else {}
        return [name for name in used if name not in ("matches", *self.side_inputs) and not name.startswith("sheet:")]


@dataclass(frozen=True, eq=False)
class ReleasePlan:
    inputs: RunInputs
    entry: ReleaseEntry
    draft_manifest: Manifest  # all of the manifest that is known before the fit
    previous_day: date | None
    cohorts: dict[str, Cohort]
    findings: tuple[QualityRow, ...]


def plan(inputs: RunInputs, day: date) -> ReleasePlan:
    config, admitted, as_of = inputs.config, inputs.admitted, as_of_date(inputs, day)
    findings = (*inputs.quarantined, *(row for played, row in inputs.notes if played <= as_of))
    matches, rules = admitted.digests.get(as_of, ""), inputs.expectations
    used = admitted.up_to(as_of)
    credit = inputs.sport.credit_for(used) if inputs.has_matches else ""
    content = digest(matches, inputs.settings_id, rules, credit, [row.content() for row in findings])
    entry = ReleaseEntry(f"{as_of:%Y%m%d}-{content[:12]}", as_of, matches, inputs.settings_id)
    sources = tuple(sorted(source.name for source in inputs.ledger.sources))
    draft = Manifest(
        entry.release_id,
        as_of,
        inputs.settings_id,
        credit,
        Inputs(sources, len(used), ({"matches": matches} if matches else {}) | inputs.side_inputs),
        {"models": inputs.settings, "exclude_matches": config.exclude_matches, "expectations": rules},
    )
    cohorts = inputs.sport.cohorts(admitted.matches, as_of)
    planned = ReleasePlan(inputs, entry, draft, admitted.last_day(as_of - timedelta(days=1)), cohorts, findings)
    check_cohorts(planned, inputs.catalog)  # before the work, as well as at the commit
    return planned


def as_of_date(inputs: RunInputs, day: date) -> date:
    """The last match day up to `day`."""
    if not inputs.has_matches:
        # A sheet has no dates, so it counts from the first run that sees it as it is.
        seen = inputs.catalog.current
        return seen.as_of if seen and seen.settings_id == inputs.settings_id and seen.as_of <= day else day
    if as_of := inputs.admitted.last_day(day):
        return as_of
    if inputs.admitted.days:
        raise TooLittleDataError(f"No match was played by {day}. Choose a date from {inputs.admitted.days[0]} on.")
    reasons = describe([one for source in inputs.ledger.sources for one in source.rejections()])
    remedy = "Repair what is in quarantine:" if reasons else "Check the sources and `exclude_matches`."
    raise TooLittleDataError(f"The store has no usable match. {remedy}{reasons}")


def check_cohorts(planned: ReleasePlan, catalog: Catalog) -> None:
    """A forgotten option would otherwise replace a model, and all of its history, with another."""
    if planned.inputs.change_cohort:
        return
    if forgotten := planned.inputs.forgotten:
        raise ConfigError(
            f"The current release was made with {' and '.join(f'--{name}' for name in forgotten)}, which this run "
            f"lacks, so it would publish a poorer model. Give it again, or set `{forgotten[0]}` in the config. "
            "To go without it, run with --change-cohort."
        )
    for name, cohort in planned.cohorts.items():
        known = catalog.cohorts.get(name, cohort)
        if known != cohort and any(known.holds(one) != cohort.holds(one) for one in planned.inputs.admitted.matches):
            raise ConfigError(
                f"In this store, model '{name}' was last fitted on {known}; this run asks for {cohort}. "
                "Use another store or model name, or run with --change-cohort, which replaces its history."
            )


def _read_sheets(config: Config) -> dict[str, FeatureTable]:
    if not (models := {name: model for name, model in config.models.items() if isinstance(model, SheetModel)}):
        return {}
    from eigenscout.sheets.table import sheet_features

    return {name: sheet_features(name, model, config.storage_options) for name, model in models.items()}
