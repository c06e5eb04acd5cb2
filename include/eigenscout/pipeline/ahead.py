"""Fit a night's models in a second process, while the first imports Great Expectations.

That import is most of a night, and nothing can be admitted until it ends. New matches nearly always pass, so the fits
are made as if they had. They are used only if exactly those matches were admitted, and then pass the usual gates.
"""

from __future__ import annotations

import sys
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import ExitStack
from datetime import date
from typing import TYPE_CHECKING

from eigenscout.config import Config
from eigenscout.core.matches import Match
from eigenscout.ingest.ledger import Ledger
from eigenscout.ingest.scan import Batch
from eigenscout.ingest.segment_files import outdated_segments
from eigenscout.pipeline.admitted import AdmittedMatches
from eigenscout.pipeline.plan import RunInputs, plan
from eigenscout.sports.registry import sport_of
from eigenscout.system.workers import process_pool, worker_count

if TYPE_CHECKING:
    from eigenscout.pipeline.build import StagedFits

# With fewer, the fits take less time than a process takes to start. With more, a second one costs too much memory.
STORED_MATCHES = range(500, 50_000)


class FitsAhead(ExitStack):
    def __init__(self, config: Config, day: date, change_cohort: bool) -> None:
        super().__init__()
        self._config, self._day, self._change_cohort = config, day, change_cohort
        self._fits: Future[StagedFits] | None = None

    def start(self, ledger: Ledger, batch: Batch) -> None:
        arrivals = [match for scan in batch.scans for match in scan.matches]
        # Admission derives outdated rows again, which changes figures and leaves the matches' digests as they were.
        if arrivals and _is_worth_a_process(ledger) and not outdated_segments(ledger, sport_of(self._config)):
            pool = self.enter_context(process_pool(1))
            self._fits = pool.submit(_fit_with, arrivals, self._config, self._day, self._change_cohort)

    def result(self) -> StagedFits | None:
        """None after any error. If it is a real one, the run meets it again and reports it."""
        return None if not self._fits or self._fits.exception() else self._fits.result()


def _is_worth_a_process(ledger: Ledger) -> bool:
    stored = sum(file.matches for file in ledger.segments.values())
    return stored in STORED_MATCHES and "great_expectations" not in sys.modules and worker_count(2) == 2


def _fit_with(arrivals: Sequence[Match], config: Config, day: date, change_cohort: bool) -> StagedFits:
    from eigenscout.pipeline.build import fit_unchecked

    inputs = RunInputs(config, change_cohort)
    inputs.admitted = AdmittedMatches(inputs.ledger, config.exclude_matches, arrivals)
    return fit_unchecked(plan(inputs, day))
