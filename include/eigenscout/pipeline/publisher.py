"""Bring dates up to date: plan, build what is missing, deliver, and start again if overtaken."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date
from typing import TYPE_CHECKING

from eigenscout.config import Config
from eigenscout.core.progress import Progress, silent
from eigenscout.pipeline.deliver import Outcome, deliver
from eigenscout.pipeline.plan import Plan, Snapshot
from eigenscout.publish.manifest import MANIFEST
from eigenscout.store.files import OvertakenError
from eigenscout.store.store import RELEASES

if TYPE_CHECKING:
    from eigenscout.models.fit import FittedModel
    from eigenscout.pipeline.build import Builder

ATTEMPTS = 10


class Publisher:
    """Serves any days up to `last_day`, sharing the work between them."""

    def __init__(self, config: Config, last_day: date, *, change_cohort: bool, progress: Progress = silent) -> None:
        self._last_day, self._change_cohort, self._progress = last_day, change_cohort, progress
        self.snapshot = Snapshot(config)
        self._builder: Builder | None = None

    def plan(self, day: date) -> Plan:
        plan = self.snapshot.plan(day)
        if not self._change_cohort:
            self.snapshot.check_cohorts(plan, self.snapshot.catalog)  # before the work, as well as at the commit
        return plan

    def is_built(self, plan: Plan) -> bool:
        return self.snapshot.store.files.version(f"{RELEASES}/{plan.edition.release_id}/{MANIFEST}") is not None

    @property
    def builder(self) -> Builder:
        """One for the matches as they now stand. A night with nothing to build never imports it."""
        from eigenscout.pipeline.build import Builder

        if not self._builder or self._builder.record is not self.snapshot.record:
            self._builder = Builder(self.snapshot, self._last_day)
        return self._builder

    def publish(self, day: date, fitted: tuple[str, Sequence[FittedModel]] = ("", ())) -> Outcome:
        """`fitted` is a release id with the models that other tasks fitted for it, used if it is still the one due."""
        for _ in range(ATTEMPTS - 1):
            try:
                return self._attempt(day, fitted)
            except OvertakenError:
                self.snapshot = Snapshot(self.snapshot.config)
        return self._attempt(day, fitted)

    def save_memos(self) -> None:
        if self._builder:
            self._builder.save_memos()

    def _attempt(self, day: date, fitted: tuple[str, Sequence[FittedModel]]) -> Outcome:
        plan = self.plan(day)
        if self.is_built(plan) and (outcome := self._deliver(day, plan, None)):
            return outcome
        self._progress("Fitting", 0, 0)
        files = self.builder.files(plan, fitted[1] if fitted[0] == plan.edition.release_id else ())
        self._progress("Publishing", 0, 0)
        outcome = self._deliver(day, plan, files)
        assert outcome
        return outcome

    def _deliver(self, day: date, plan: Plan, files: dict[str, bytes] | None) -> Outcome | None:
        return deliver(self.snapshot, day, plan, files, change_cohort=self._change_cohort)
