"""All that one fit needs, and the parquet file in which it passes from task to task."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import date
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from eigenscout.core.features import Feature, FeatureTable
from eigenscout.core.matches import Finding
from eigenscout.errors import InputError
from eigenscout.models.axis_history import AxisHistory

_METADATA_KEY = b"eigenscout.job"


@dataclass(frozen=True)
class FitJob:
    table: FeatureTable
    threshold: float = 0.9
    standardize: bool = True
    axis_history: AxisHistory = field(default_factory=AxisHistory)


class _Header(msgspec.Struct):
    """Whatever is not a column."""

    model: str
    features: tuple[Feature, ...]
    player_columns: int
    matrices: tuple[str, ...]
    reliability: tuple[float | None, ...] | None
    last_match_day: date | None
    findings: tuple[Finding, ...]
    sample_unit: str
    scope: str
    threshold: float
    standardize: bool
    axis_history: AxisHistory


def job_to_parquet(job: FitJob) -> bytes:
    """A row per player: the players' own columns, each feature's value, each `<feature>:raw` and so on."""
    table = job.table
    names = [feature.name for feature in table.features]
    columns = [
        *zip(table.players.column_names, table.players.columns, strict=True),
        *(
            (name if kind == "value" else f"{name}:{kind}", pa.array(column, from_pandas=True))
            for kind, matrix in table.matrices.items()
            for name, column in zip(names, matrix.T, strict=True)
        ),
    ]
    if table.noise is not None:
        columns.append((":noise", pa.FixedSizeListArray.from_arrays(table.noise.ravel(), len(names) ** 2)))
    wide: dict[str, pa.Array] = {}
    for name, column in columns:
        while name in wide:  # a sheet may well have a statistic called "balls"
            name += "_"
        wide[name] = column
    header = _Header(
        table.model,
        table.features,
        table.players.num_columns,
        tuple(table.matrices),
        None if table.reliability is None else tuple(table.reliability.tolist()),
        table.last_match_day,
        table.findings,
        table.sample_unit,
        table.scope,
        job.threshold,
        job.standardize,
        job.axis_history,
    )
    sink = pa.BufferOutputStream()
    pq.write_table(pa.table(wide, metadata={_METADATA_KEY: msgspec.json.encode(header)}), sink, use_dictionary=False)
    return bytes(sink.getvalue())


def job_from_parquet(data: bytes) -> FitJob | None:
    """None for a file that `job_to_parquet` did not write."""
    try:
        file = pq.ParquetFile(pa.BufferReader(data))
    except (pa.ArrowException, OSError):
        return None
    described = (file.schema_arrow.metadata or {}).get(_METADATA_KEY)
    if described is None:
        return None
    try:
        return _job(msgspec.json.decode(described, type=_Header), file.read())
    except (pa.ArrowException, OSError, ValueError, msgspec.DecodeError) as error:
        raise InputError(f"The feature table is damaged ({error}). Run the task that wrote it again.") from error


def _job(header: _Header, wide: pa.Table) -> FitJob:
    start, count = header.player_columns, len(header.features)
    arrays: dict[str, Any] = {}
    for kind in header.matrices:
        columns = [column.to_numpy() for column in wide.columns[start : start + count]]
        arrays[kind] = np.column_stack(columns).reshape(len(wide), count)
        start += count
    if wide.num_columns > start:
        arrays["noise"] = wide.columns[-1].combine_chunks().flatten().to_numpy().reshape(len(wide), count, count)
    table = FeatureTable(
        header.model,
        header.features,
        wide.select(range(header.player_columns)).replace_schema_metadata(),
        findings=header.findings,
        sample_unit=header.sample_unit,
        scope=header.scope,
        reliability=None if header.reliability is None else np.array(header.reliability, float),
        last_match_day=header.last_match_day,
        **arrays,
    )
    return FitJob(table, header.threshold, header.standardize, header.axis_history)
