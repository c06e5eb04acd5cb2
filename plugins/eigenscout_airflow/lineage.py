"""Each task's datasets, for OpenLineage. Only its provider's listener makes the operators import this."""

import re
from collections.abc import Mapping, Sequence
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
from eigenscout.sports.registry import COMMON_TABLES, published_tables
from eigenscout.store.store import CURRENT, HISTORY, SEGMENTS, WORK
from eigenscout.system.locations import display, local_path
from eigenscout_airflow import operators
from eigenscout_airflow.operators.base import EigenscoutOperator

# Each run has a work folder of its own, which would make each night's datasets new ones.
_WORK_FOLDER = re.compile(rf"(?<=/{WORK}/)[0-9a-f]+/")


def lineage_of(task: EigenscoutOperator) -> OperatorLineage[Any, Any]:
    """Its inputs, and then its outputs."""
    match task:
        case operators.IngestOperator(config=config):
            return OperatorLineage(list(map(_source, config.match_sources)))
        case operators.ValidateOperator(config=config):
            return OperatorLineage(list(map(_source, config.match_sources)), [_matches(config, task.checks)])
        case operators.FeaturesOperator(config=config):
            return OperatorLineage([_matches(config)], _feature_tables(config) if task.wrote_tables else [])
        case operators.PCAOperator() if task.feature_table:
            return OperatorLineage([_dataset(str(task.feature_table))], [_dataset(str(task.out))])
        case operators.PCAOperator():
            return OperatorLineage([_dataset(str(task.source))], _tables(task, str(task.out)))
        case operators.PublishOperator(config=config):
            fits = [_dataset(config.store, f"{WORK}/{model}") for model in config.models]
            is_earlier = task.manifest and not task.outcome.is_current
            outputs = _history(config) if is_earlier else _tables(task, f"{config.store.rstrip('/')}/{CURRENT}")
            return OperatorLineage([_matches(config), *_feature_tables(config, task.checks), *fits], outputs)
        case operators.PublishDaysOperator(config=config):
            return OperatorLineage([_matches(config)], _history(config))
    return OperatorLineage()


def _dataset(location: str, within: str = "", facets: Mapping[str, Any] | None = None) -> Dataset:
    """Named as Airflow's own providers name files and objects, and without a URL's secrets."""
    location = _WORK_FOLDER.sub("", f"{location.rstrip('/')}/{within}" if within else location)
    if path := local_path(location):
        return Dataset("file", str(path.absolute()), facets=dict(facets or {}))
    url = urlsplit(display(location))
    return Dataset(f"{url.scheme}://{url.netloc}", url.path.strip("/") or "/", facets=dict(facets or {}))


def _source(source: Source) -> Dataset:
    """A query may join any tables, so its dataset is the database."""
    if not source.query:
        return _dataset(source.path)
    url = urlsplit(source.path)
    dialect = url.scheme.partition("+")[0].replace("postgresql", "postgres")
    return Dataset(f"{dialect}://{url.netloc.rpartition('@')[2]}", url.path.strip("/") or source.name)


def _matches(config: Config, checks: Sequence[CheckResult] = ()) -> Dataset:
    return _dataset(config.store, SEGMENTS, _assertions(checks))


def _feature_tables(config: Config, checks: Sequence[CheckResult] = ()) -> list[Dataset]:
    by_model = {
        model: [check for check in checks if check.gate == "features" and check.model in (model, None)]
        for model in config.models
    }
    return [_dataset(config.store, f"{WORK}/{model}.parquet", _assertions(own)) for model, own in by_model.items()]


def _history(config: Config) -> list[Dataset]:
    kept = (table for table in COMMON_TABLES.values() if table.in_history)
    return [_dataset(config.store, f"{HISTORY}/{table.name}", _description(table)) for table in kept]


def _tables(task: EigenscoutOperator, folder: str) -> list[Dataset]:
    """Those that the task wrote or, where a gate failed, those that it checked."""
    manifest, datasets = task.manifest, []
    version = {"version": dataset_version_dataset.DatasetVersionDatasetFacet(manifest.release_id)} if manifest else {}
    for name, table in published_tables().items():
        checks, file = [check for check in task.checks if check.table == name], f"{name}.parquet"
        if file in manifest.files if manifest else checks:
            datasets.append(_dataset(folder, file, _description(table) | _assertions(checks) | version))
    return datasets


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
