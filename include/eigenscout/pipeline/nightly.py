"""One date's work, in one call."""

from dataclasses import dataclass
from datetime import UTC, date, datetime

from eigenscout.config import Config
from eigenscout.core.progress import Progress, silent
from eigenscout.errors import EigenscoutError
from eigenscout.pipeline.ahead import FitsAhead
from eigenscout.pipeline.commit import Outcome
from eigenscout.pipeline.publish import publish
from eigenscout.pipeline.summary import describe_admission
from eigenscout.pipeline.validate import Admission, validate_and_keep


@dataclass(frozen=True)
class Run:
    changes: Admission
    outcome: Outcome


def today() -> date:
    return datetime.now(UTC).date()


def run(
    config: Config,
    day: date | None = None,
    *,
    accept_withdrawals: bool = False,
    change_cohort: bool = False,
    republish: bool = True,
    progress: Progress = silent,
) -> Run:
    """Ingest, validate, fit and publish as of `day`, by default today in UTC. Then replace any outdated history."""
    day = day or today()
    with FitsAhead(config, day, change_cohort) as ahead:
        changes, saved = validate_and_keep(config, None, accept_withdrawals, progress, ahead.start)
        try:
            outcome = publish(
                config,
                day,
                staged=ahead.result(),
                change_cohort=change_cohort,
                republish=republish,
                saved=saved,
                progress=progress,
            )
        except EigenscoutError as error:
            if changes or changes.kept_out or changes.warnings:  # which stand, and some of which no later run repeats
                for line in describe_admission(changes):
                    error.add_note(line)
            raise
    return Run(changes, outcome)
