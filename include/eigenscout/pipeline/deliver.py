"""Decide what a finished release changes in `published/`, in the light of whatever other runs have done."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

from eigenscout.errors import PinnedError
from eigenscout.pipeline.plan import Plan, Snapshot
from eigenscout.publish.commit import PublishTransaction, publish_transaction
from eigenscout.publish.quality import QualityRow
from eigenscout.publish.release import Release
from eigenscout.store.files import OvertakenError


@dataclass(frozen=True)
class Outcome:
    release: Release
    built: bool  # this run wrote the release
    is_current: bool
    became_current: bool
    excluded: int  # matches that `exclude_matches` keeps out
    quarantined: tuple[QualityRow, ...]
    outdated: tuple[date, ...]  # dates of history that a backfill would replace


def deliver(
    snapshot: Snapshot, day: date, plan: Plan, files: Mapping[str, bytes] | None, *, change_cohort: bool
) -> Outcome | None:
    """Publish `plan`, the plan for `day`. Returns None if its release is not stored and `files` is None."""
    edition, config = plan.edition, snapshot.config
    with publish_transaction(snapshot.store) as transaction:
        catalog, before = transaction.catalog, transaction.current
        _check_still_wanted(snapshot, day, plan, transaction)
        if not change_cohort:
            snapshot.check_cohorts(plan, catalog)
        stored = transaction.verified(edition.release_id)
        if not (verified := stored or (transaction.write(edition, files) if files else None)):
            return None
        catalog.releases[edition.release_id] = verified.edition
        leads = _leads(snapshot, edition.as_of, transaction)
        held_back = leads and catalog.pinned not in (None, edition.release_id)
        if not held_back:
            (transaction.make_current if leads else transaction.enter_in_history)(verified)
            catalog.cohorts |= plan.cohorts
        if leads and not held_back:
            catalog.recipe, catalog.excluded = snapshot.recipe, config.exclude_matches
        if not catalog.pinned and snapshot.has_matches and catalog.excluded == config.exclude_matches:
            shown = (
                transaction.current and transaction.current.as_of
            )  # stays, as outdated, until a run replaces its release
            transaction.drop_history([past for past in snapshot.record.withdrawn(catalog) if past != shown])
        transaction.prune(config.keep_releases, sparing=edition.release_id)
    if held_back:
        raise PinnedError(
            f"The release {edition.release_id} was built but not committed, because a rollback has pinned "
            f"{catalog.pinned}. To lift the pin: eigenscout unpin --store {snapshot.store}"
        )
    outdated = snapshot.record.outdated(catalog, snapshot.recipe) if snapshot.has_matches else ()
    return Outcome(
        verified.release,
        built=not stored,
        is_current=leads,
        became_current=transaction.current != before,
        excluded=snapshot.record.excluded,
        quarantined=tuple(snapshot.quarantined),
        outdated=tuple(outdated),
    )


def _check_still_wanted(snapshot: Snapshot, day: date, plan: Plan, transaction: PublishTransaction) -> None:
    """Newer matches, or a newer players table or sheet, may have been published while this release was built."""
    other_recipe = transaction.catalog.recipe not in (snapshot.catalog.recipe, snapshot.recipe)
    snapshot.catch_up()
    if other_recipe or (plan.record is not snapshot.record and snapshot.plan(day).edition != plan.edition):
        raise OvertakenError("Other runs kept changing the store while this release was built. Run again.")


def _leads(snapshot: Snapshot, as_of: date, transaction: PublishTransaction) -> bool:
    """Whether a release should be current. The current date itself falls back when its matches are withdrawn."""
    if not transaction.current:
        return True
    standing = (
        snapshot.record.last_day(transaction.current.as_of) if snapshot.has_matches else transaction.current.as_of
    )
    return standing is None or as_of >= standing
