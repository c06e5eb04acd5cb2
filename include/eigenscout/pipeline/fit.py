"""Fit one feature table into a folder, outside any store: the work of `eigenscout fit` and of PCAOperator."""

import re
from datetime import UTC, date, datetime

from eigenscout import __version__
from eigenscout.core.digest import digest
from eigenscout.core.matches import Finding
from eigenscout.errors import StoreError
from eigenscout.models.fit import FittedModel, fit
from eigenscout.models.job import FitJob
from eigenscout.publish.encoding import encode_release, gather_tables
from eigenscout.publish.manifest import MANIFEST, Inputs, Manifest
from eigenscout.publish.release import Release, is_published_table, open_folder, read_manifest
from eigenscout.store.files import Files, open_files
from eigenscout.system.locations import StorageOptions, display
from eigenscout.tables import MODEL_TABLES, QUALITY
from eigenscout.validation.features import check_features
from eigenscout.validation.outputs import check_outputs


def fit_to_folder(
    job: FitJob,
    out: str,
    storage_options: StorageOptions | None = None,
    *,
    as_of: date | None = None,
    validate: bool = True,
) -> Release:
    """`as_of` defaults to today. Turn `validate` off only where other tasks run the gates, as in the nightly DAG."""
    files = open_files(out, storage_options)
    _check_nothing_is_lost(files)
    if validate:
        check_features([job.table])
    model = fit(job)
    settings = {job.table.model: {"threshold": job.threshold, "standardize": job.standardize}}
    content = job.table.digest
    draft = Manifest(
        digest(__version__, content, settings, job.axis_history)[:12],
        as_of or datetime.now(UTC).date(),
        inputs=Inputs(digests={"features": content}),
        config={"models": settings},
    )
    tables = gather_tables([model], {}, ())
    if validate:
        check_outputs(tables, [model], ())
    encoded = encode_release(draft, [model], tables)
    manifest = encoded.pop(MANIFEST)
    files.write(encoded)
    files.write({MANIFEST: manifest})
    return open_folder(out, storage_options)


def read_fit(folder: str, storage_options: StorageOptions | None = None) -> FittedModel:
    """What `fit_to_folder` wrote."""
    release = open_folder(folder, storage_options)
    [(name, summary)] = release.manifest.models.items()
    tables = {table.name: release.table(table.name, table.schema.names) for table in MODEL_TABLES}
    findings = release.table(QUALITY.name, ["check", "detail"]).to_pylist()
    return FittedModel(name, tables, tuple(Finding(**finding) for finding in findings), summary)


def _check_nothing_is_lost(files: Files) -> None:
    """An earlier fit may be replaced, but not a user's own players.parquet or manifest.json."""
    if re.search(r"/published/(current|history|releases)(/|$)", files.root):
        raise StoreError(f"{display(files.root)} is among a store's published tables. Choose another folder.")
    found = files.read_many(f"{table.name}.parquet" for table in (*MODEL_TABLES, QUALITY))
    foreign = [name for name, content in found.items() if content and not is_published_table(content)]
    if files.version(MANIFEST) and not read_manifest(files, ""):
        foreign.append(MANIFEST)
    if foreign:
        raise StoreError(
            f"{display(files.root)} holds {foreign[0]}, which eigenscout did not write and will not replace. "
            "Choose another folder."
        )
