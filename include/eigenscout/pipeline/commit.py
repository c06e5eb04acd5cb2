"""The last step of publishing: decide what releases change in `published/`, given what other runs have done."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date

from eigenscout.errors import PinnedError
from eigenscout.ingest.findings import QualityRow
from eigenscout.pipeline.plan import ReleasePlan, RunInputs, check_cohorts
from eigenscout.publish.catalog import Catalog
from eigenscout.publish.release import Release, ReleaseFiles, stored_files
from eigenscout.publish.transaction import PublishTransaction, publish_transaction
from eigenscout.sports.registry import COMMON_TABLES
from eigenscout.store import Store
from eigenscout.store.files import OvertakenError
from eigenscout.store.store import RELEASES


@dataclass(frozen=True)
class Outcome:
    release: Release
    built: bool  # this run made the release
    is_current: bool
    became_current: bool
    excluded: int  # matches that `exclude_matches` keeps out
    quarantined: tuple[QualityRow, ...]
    outdated: tuple[date, ...] = ()  # dates of history that still have earlier matches or settings
    republished: tuple[date, ...] = ()  # those that had, and that this run replaced
    not_rebuilt: Mapping[date, str] = field(default_factory=dict)  # why some of `outdated` cannot be replaced


def commit(
    inputs: RunInputs, releases: Mapping[ReleasePlan, ReleaseFiles], *, spare: bool
) -> dict[date, Outcome | PinnedError]:
    """Store `releases`, given the latest first, and put them in history. The latest in the store becomes current.

    `spare` keeps them in `releases/` even if they are too early for `keep_releases`.
    """
    store, keep, entries = inputs.store, inputs.config.keep_releases, [plan.entry for plan in releases]
    with publish_transaction(store, COMMON_TABLES) as transaction:
        catalog = transaction.catalog
        _check_not_overtaken(inputs, catalog)
        for plan in releases:
            check_cohorts(plan, catalog)
        files = {plan: _as_stored(store, catalog, given) for plan, given in releases.items()}
        # A backfill's early days would be pruned at once, so they go straight into history.
        wanted = transaction.retained(keep, entries, spare=spare) | {
            entry.release_id for entry in entries[:1] if _is_latest(inputs, entry.as_of, catalog)
        }
        transaction.write_releases(
            {plan.entry: one for plan, one in files.items() if not one.is_stored and plan.entry.release_id in wanted}
        )
        outcomes = {plan.entry.as_of: _place(transaction, plan, one) for plan, one in files.items()}
        transaction.mend_history()
        if not catalog.unconfirmed:
            _drop_withdrawn(inputs, transaction)
            transaction.prune(transaction.retained(keep, entries, spare=spare))
        catalog.unconfirmed, catalog.ledger_generation = False, inputs.ledger.generation
    inputs.catalog = catalog
    return outcomes


def _as_stored(store: Store, catalog: Catalog, files: ReleaseFiles) -> ReleaseFiles:
    """A whole release is never rewritten, although another processor may have given it other last digits."""
    listed = catalog.releases.get(files.manifest.release_id)
    if not (listed and listed.whole):
        return replace(files, is_stored=False)  # another run may have pruned it since it was read
    return files if files.is_stored else stored_files(store, listed.release_id) or files


def _place(transaction: PublishTransaction, plan: ReleasePlan, files: ReleaseFiles) -> Outcome | PinnedError:
    inputs, entry, catalog = plan.inputs, plan.entry, transaction.catalog
    before, is_latest = catalog.current, _is_latest(inputs, entry.as_of, catalog)
    if not is_latest:
        transaction.enter_in_history(entry, files)
        catalog.cohorts = plan.cohorts | catalog.cohorts
    elif catalog.pinned in (None, entry.release_id):
        if entry == before and files.is_stored:  # the transaction has begun by checking the pointer and the copies
            transaction.enter_in_history(entry, files)
        else:
            transaction.make_current(entry, files)
        catalog.cohorts |= plan.cohorts
        catalog.settings_id, catalog.excluded = inputs.settings_id, inputs.config.exclude_matches
    else:
        return PinnedError(
            f"The release {entry.release_id} was built but not committed, because a rollback has pinned "
            f"{catalog.pinned}. To lift the pin: eigenscout unpin --store {inputs.store}"
        )
    return Outcome(
        Release(files.manifest, inputs.store.files, f"{RELEASES}/{entry.release_id}/", inputs.store),
        built=not files.is_stored,
        is_current=is_latest,
        became_current=is_latest and (not before or before.release_id != entry.release_id),
        excluded=inputs.admitted.excluded,
        quarantined=tuple(inputs.quarantined),
    )


def _is_latest(inputs: RunInputs, as_of: date, catalog: Catalog) -> bool:
    """Whether a release should be current. The current date itself falls back when its matches are withdrawn."""
    current = catalog.current
    standing = current and (inputs.admitted.last_day(current.as_of) if inputs.has_matches else current.as_of)
    return not standing or as_of >= standing


def _drop_withdrawn(inputs: RunInputs, transaction: PublishTransaction) -> None:
    catalog = transaction.catalog
    if not catalog.pinned and inputs.has_matches and catalog.excluded == inputs.config.exclude_matches:
        # The current date stays, as outdated, until a run replaces its release.
        shown = catalog.current and catalog.current.as_of
        transaction.drop_history([day for day in inputs.admitted.withdrawn(catalog) if day != shown])


def _check_not_overtaken(inputs: RunInputs, catalog: Catalog) -> None:
    """Newer matches, or a newer players table or sheet, may have been published while these releases were built."""
    other_settings = catalog.settings_id not in (inputs.catalog.settings_id, inputs.settings_id)
    if other_settings or inputs.state.is_overtaken():
        raise OvertakenError("Other runs kept changing the store while this release was built. Run again.")
