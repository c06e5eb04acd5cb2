"""The last step of publishing: decide what a release changes in `published/`, given what other runs have done."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

from eigenscout.errors import PinnedError
from eigenscout.pipeline.plan import ReleasePlan, RunInputs, check_cohorts
from eigenscout.publish.catalog import Catalog, Pointer
from eigenscout.publish.commit import publish_transaction
from eigenscout.publish.quality import QualityRow
from eigenscout.publish.release import Release
from eigenscout.store.files import OvertakenError
from eigenscout.store.store import LEDGER


@dataclass(frozen=True)
class Outcome:
    release: Release
    built: bool  # this run wrote the release
    is_current: bool
    became_current: bool
    excluded: int  # matches that `exclude_matches` keeps out
    quarantined: tuple[QualityRow, ...]
    outdated: tuple[date, ...]  # dates of history that a backfill would replace


def commit(plan: ReleasePlan, files: Mapping[str, bytes]) -> Outcome:
    """Store the release, unless it is there already, and put it in history. The latest also becomes current."""
    inputs, entry, config = plan.inputs, plan.entry, plan.inputs.config
    with publish_transaction(inputs.store) as transaction:
        catalog, before = transaction.catalog, transaction.current
        _check_not_overtaken(inputs, catalog)
        check_cohorts(plan, catalog)
        stored = transaction.verified(entry.release_id)
        verified = stored or transaction.write(entry, files)
        catalog.releases[entry.release_id] = verified.entry
        is_latest = _is_latest(inputs, entry.as_of, before)
        held_back = is_latest and catalog.pinned not in (None, entry.release_id)
        if not held_back:
            (transaction.make_current if is_latest else transaction.enter_in_history)(verified)
            catalog.cohorts |= plan.cohorts
        if is_latest and not held_back:
            catalog.settings_id, catalog.excluded = inputs.settings_id, config.exclude_matches
        if not catalog.pinned and inputs.has_matches and catalog.excluded == config.exclude_matches:
            # The current date stays, as outdated, until a run replaces its release.
            shown = transaction.current and transaction.current.as_of
            transaction.drop_history([day for day in inputs.admitted.withdrawn(catalog) if day != shown])
        transaction.prune(config.keep_releases, sparing=entry.release_id)
    if held_back:
        raise PinnedError(
            f"The release {entry.release_id} was built but not committed, because a rollback has pinned "
            f"{catalog.pinned}. To lift the pin: eigenscout unpin --store {inputs.store}"
        )
    return Outcome(
        verified.release,
        built=not stored,
        is_current=is_latest,
        became_current=transaction.current != before,
        excluded=inputs.admitted.excluded,
        quarantined=tuple(inputs.quarantined),
        outdated=tuple(inputs.admitted.outdated(catalog, inputs.settings_id) if inputs.has_matches else ()),
    )


def _check_not_overtaken(inputs: RunInputs, catalog: Catalog) -> None:
    """Newer matches, or a newer players table or sheet, may have been published while this release was built."""
    other_settings = catalog.settings_id not in (inputs.catalog.settings_id, inputs.settings_id)
    if other_settings or inputs.store.files.version(LEDGER) != inputs.ledger_version:
        raise OvertakenError("Other runs kept changing the store while this release was built. Run again.")


def _is_latest(inputs: RunInputs, as_of: date, current: Pointer | None) -> bool:
    """Whether a release should be current. The current date itself falls back when its matches are withdrawn."""
    standing = current and (inputs.admitted.last_day(current.as_of) if inputs.has_matches else current.as_of)
    return not standing or as_of >= standing
