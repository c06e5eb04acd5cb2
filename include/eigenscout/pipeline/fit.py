"""Fit one feature table into a folder: the `fit` task, and the work of `eigenscout fit`."""

import re
from collections.abc import Mapping, Sequence
from datetime import UTC, date, datetime

import pyarrow as pa

from eigenscout import __version__
from eigenscout.core.digest import digest
from eigenscout.core.matches import Finding
from eigenscout.core.table import Table
from eigenscout.errors import StoreError
from eigenscout.ingest.findings import QualityRow
from eigenscout.models.fit import FittedModel, fit
from eigenscout.models.job import FitJob, job_from_parquet
from eigenscout.publish.encoding import encode_release
from eigenscout.publish.manifest import MANIFEST, Inputs, Manifest, checksum, read_manifest
from eigenscout.publish.release import Release, open_folder, release_id_in
from eigenscout.sports.registry import COMMON_TABLES
from eigenscout.store.files import Files, open_files
from eigenscout.system.locations import StorageOptions, display
from eigenscout.tables import CHECKS, MODEL_TABLES, QUALITY
from eigenscout.validation.features import judge_features
from eigenscout.validation.outputs import judge_outputs

_FIT_ID = re.compile(r"[0-9a-f]{12}")  # the id of a store's release begins with its date
_MODEL_TABLES = [COMMON_TABLES[table.name] for table in MODEL_TABLES]  # with the columns that the sports add


def fit_to_folder(
    job: FitJob,
    out: str,
    storage_options: StorageOptions | None = None,
    *,
    as_of: date | None = None,
    validate: bool = True,
) -> Release:
    """`as_of` defaults to today. Turn `validate` off only where other tasks run the gates."""
    files = open_files(out, storage_options)
    _check_nothing_is_lost(files)
    checks = judge_features([[job]])[0].require() if validate else ()
    model = fit(job)
    settings = {job.table.model: {"threshold": job.threshold, "standardize": job.standardize}}
    content = job.table.digest
    draft = Manifest(
        digest(__version__, content, settings, job.axis_history)[:12],
        as_of or datetime.now(UTC).date(),
        settings_id=digest(__version__, settings, [feature.name for feature in job.table.features]),
        inputs=Inputs(digests={"features": content}),
        config={"models": settings},
    )
    tables = gather_tables([model], {}, ())
    if validate:
        checks = judge_outputs([(tables, [model])])[0].require(checks)
    files.write_each(encode_release(draft, [model], tables, checks))
    return open_folder(out, storage_options)


def gather_tables(
    models: Sequence[FittedModel], totals: Mapping[Table, pa.Table], findings: Sequence[QualityRow]
) -> dict[Table, pa.Table]:
    """Every table of a release but `checks`, which says what was found in these."""
    fits = {table: pa.concat_tables(table.conform(one.tables[table.name]) for one in models) for table in _MODEL_TABLES}
    notes = [
        QualityRow(model.name, None, None, one.check, one.detail, "noted") for model in models for one in model.findings
    ]
    quality = pa.Table.from_pylist([row._asdict() for row in (*findings, *notes)], QUALITY.schema)
    return {**fits, **totals, QUALITY: quality}


def fit_staged(
    source: str, out: str, storage_options: StorageOptions | None = None, as_of: date | None = None
) -> Release:
    """Fit a table that the `features` task wrote. The `publish` task runs the gates, once for all the models."""
    return fit_to_folder(read_staged_job(source, storage_options), out, storage_options, as_of=as_of, validate=False)


def read_staged_job(source: str, storage_options: StorageOptions | None = None) -> FitJob:
    folder, _, name = source.rpartition("/")
    if not (found := open_files(folder or ".", storage_options).read(name)):
        raise StoreError(
            f"The feature table {display(source)} is missing. Clear the task `features`, so that it runs again. "
            "If that does not help, the workers do not share the store: put it on S3 or on a shared volume."
        )
    if not (job := job_from_parquet(found.content)):
        raise StoreError(f"{display(source)} is damaged, or is not from the task `features`. Clear that task.")
    return job


def read_fit(folder: str, storage_options: StorageOptions | None = None) -> FittedModel:
    """What `fit_staged` wrote."""
    try:
        release = open_folder(folder, storage_options)
        tables = {table.name: release.table(table.name, table.schema.names) for table in _MODEL_TABLES}
        findings = release.table(QUALITY.name, ["check", "detail"]).to_pylist()
    except StoreError as error:
        cause = str(error).partition(". ")[0]
        raise StoreError(f"A fit is damaged: {cause}. Nothing was published. Trigger a new run.") from error
    [(name, summary)] = release.manifest.models.items()
    return FittedModel(name, tables, tuple(Finding(**finding) for finding in findings), summary)


def _check_nothing_is_lost(files: Files) -> None:
    """An earlier fit may be replaced, but not a user's own file, nor a copy of a store's release."""
    if re.search(r"/published/(current|history|releases)(/|$)", files.root):
        raise StoreError(f"{display(files.root)} is among a store's published tables. Choose another folder.")
    earlier = read_manifest(files, "")
    for name in (*(f"{table.name}.parquet" for table in (*MODEL_TABLES, QUALITY, CHECKS)), MANIFEST):
        if (found := files.read(name)) and not _is_from_a_fit(name, found.content, earlier):
            raise StoreError(
                f"{display(files.root)} holds {name}, which eigenscout did not write there and will not replace. "
                "Choose another folder."
            )


def _is_from_a_fit(name: str, content: bytes, earlier: Manifest | None) -> bool:
    if name == MANIFEST:
        return bool(earlier and _FIT_ID.fullmatch(earlier.release_id))
    if earlier and name in earlier.files and earlier.files[name].sha256 == checksum(content):
        return True
    # A fit that was killed may have left tables but no manifest. A table that has the manifest's id has been edited.
    release_id = release_id_in(content)
    if release_id is None or (earlier and release_id == earlier.release_id):
        return False
    return not release_id or bool(_FIT_ID.fullmatch(release_id))
