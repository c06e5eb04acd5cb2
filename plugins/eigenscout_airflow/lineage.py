"""Datasets for OpenLineage. Only its provider's listener makes the operators import this."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any
from urllib.parse import urlsplit

from airflow.providers.openlineage.extractors import OperatorLineage
from openlineage.client.event_v2 import Dataset
from openlineage.client.facet_v2 import data_quality_assertions_dataset as quality
from openlineage.client.facet_v2 import dataset_version_dataset, documentation_dataset, schema_dataset

from eigenscout.config import Config
from eigenscout.core.check import CheckResult
from eigenscout.core.settings import Source
from eigenscout.core.table import Table
from eigenscout.publish.manifest import Manifest
from eigenscout.sports.registry import COMMON_TABLES, published_tables
from eigenscout.store.store import CURRENT, HISTORY, SEGMENTS, WORK
from eigenscout.system.locations import display, local_path

Lineage = OperatorLineage[Any, Any]

# Each run has a work folder of its own, which would make each night's datasets new ones.
_WORK_FOLDER = re.compile(rf"(?<=/{WORK}/)[0-9a-f]+/")


def lineage(inputs: Iterable[Dataset] = (), outputs: Iterable[Dataset] = ()) -> Lineage:
    return OperatorLineage(inputs=list(inputs), outputs=list(outputs))


def dataset(location: str, facets: Mapping[str, Any] | None = None) -> Dataset:
    """Named as Airflow's own providers name files and objects, and without a URL's secrets."""
    location = _WORK_FOLDER.sub("", location)
    if path := local_path(location):
        return Dataset("file", str(path.absolute()), facets=dict(facets or {}))
    url = urlsplit(display(location))
    return Dataset(f"{url.scheme}://{url.netloc}", url.path.strip("/") or "/", facets=dict(facets or {}))


def sources(config: Config) -> list[Dataset]:
    return [_query(source) if source.query else dataset(source.path) for source in config.match_sources]


def matches(config: Config, checks: Sequence[CheckResult] = ()) -> Dataset:
    """The admitted matches."""
    return dataset(_within(config.store, SEGMENTS), _assertions(checks))


def fits(config: Config) -> list[Dataset]:
    return [dataset(_within(config.store, f"{WORK}/{model}")) for model in config.models]


def current_tables(config: Config, manifest: Manifest | None, checks: Sequence[CheckResult]) -> list[Dataset]:
    return tables(_within(config.store, CURRENT), manifest, checks)


def history_tables(config: Config) -> list[Dataset]:
    kept = (table for table in COMMON_TABLES.values() if table.in_history)
    return [dataset(_within(config.store, f"{HISTORY}/{table.name}"), _description(table)) for table in kept]


def tables(folder: str, manifest: Manifest | None, checks: Sequence[CheckResult]) -> list[Dataset]:
    """The tables of `manifest`. Where a gate failed there is none, and they are the tables that were checked."""
    names = {file.removesuffix(".parquet") for file in manifest.files} if manifest else {one.table for one in checks}
    version = dataset_version_dataset.DatasetVersionDatasetFacet(manifest.release_id) if manifest else None
    return [
        dataset(
            _within(folder, f"{table.name}.parquet"),
            _description(table)
            | _assertions([check for check in checks if check.table == table.name])
            | ({"version": version} if version else {}),
        )
        for table in published_tables().values()
        if table.name in names
    ]


def feature_tables(config: Config, checks: Sequence[CheckResult] = ()) -> list[Dataset]:
    checks = [check for check in checks if check.gate == "features"]
    return [
        dataset(
            _within(config.store, f"{WORK}/{model}.parquet"),
            _assertions([check for check in checks if check.model in (model, None)]),
        )
        for model in config.models
    ]


def _within(folder: str, path: str) -> str:
    return f"{folder.rstrip('/')}/{path}"


def _query(source: Source) -> Dataset:
    """A query may join any tables, so the dataset is the database."""
    url = urlsplit(source.path)
    dialect = url.scheme.partition("+")[0].replace("postgresql", "postgres")
    return Dataset(f"{dialect}://{url.netloc.rpartition('@')[2]}", url.path.strip("/") or source.name)


def _description(table: Table) -> dict[str, Any]:
    meanings = {column.name: column.description for column in table.columns}
    fields = [
        schema_dataset.SchemaDatasetFacetFields(field.name, str(field.type), meanings.get(field.name))
        for field in table.published_schema
    ]
    return {
        "schema": schema_dataset.SchemaDatasetFacet(fields),
        "documentation": documentation_dataset.DocumentationDatasetFacet(table.description),
    }


def _assertions(checks: Sequence[CheckResult]) -> dict[str, Any]:
    assertions = [
        quality.Assertion(
            check.expectation,
            check.success,
            check.column,
            severity="error" if check.severity == "critical" else "warn",
            description=check.rule,
            actual=check.observed,
        )
        for check in checks
    ]
    return {"dataQualityAssertions": quality.DataQualityAssertionsDatasetFacet(assertions)} if assertions else {}
