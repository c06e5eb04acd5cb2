"""All that one fit needs, and the parquet file in which it passes from task to task."""

from dataclasses import dataclass, field
from datetime import date

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from eigenscout.core.features import Feature, FeatureTable
from eigenscout.core.matches import Finding
from eigenscout.models.axis_history import AxisHistory

_METADATA_KEY = b"eigenscout.job"


@dataclass(frozen=True)
class FitJob:
    table: FeatureTable
    threshold: float = 0.9
    standardize: bool = True
    axis_history: AxisHistory = field(default_factory=AxisHistory)


class _Description(msgspec.Struct):
    """The fields of a feature table that are not arrays."""

    model: str
    features: tuple[Feature, ...]
    findings: tuple[Finding, ...]
    sample_unit: str
    scope: str
    last_match_day: date | None


class _Header(msgspec.Struct):
    description: _Description
    player_columns: int
    shapes: dict[str, tuple[int, ...]]  # of the arrays in the last columns
    reliability: tuple[float | None, ...] | None
    settings: tuple[float, bool, AxisHistory]


def job_to_parquet(job: FitJob) -> bytes:
    """A row per player: the players' own columns, each feature's value, and a list from each other array."""
    table = job.table
    arrays = table.matrices | ({} if table.noise is None else {"noise": table.noise})
    wide = dict(zip(table.players.column_names, table.players.columns, strict=True))
    for name, column in [
        *zip((feature.name for feature in table.features), arrays.pop("value").T, strict=True),
        *((name, pa.FixedSizeListArray.from_arrays(one.ravel(), one[0].size)) for name, one in arrays.items()),
    ]:
        while name in wide:  # a sheet may well have a statistic called "team"
            name += "_"
        wide[name] = column
    header = _Header(
        msgspec.convert(table, _Description, from_attributes=True),
        table.players.num_columns,
        {name: array.shape for name, array in arrays.items()},
        None if table.reliability is None else tuple(table.reliability.tolist()),
        (job.threshold, job.standardize, job.axis_history),
    )
    sink = pa.BufferOutputStream()
    pq.write_table(pa.table(wide, metadata={_METADATA_KEY: msgspec.json.encode(header)}), sink, use_dictionary=False)
    return bytes(sink.getvalue())


def job_from_parquet(data: bytes) -> FitJob | None:
    """None for a file that is damaged, or that `job_to_parquet` did not write."""
    try:
        wide = pq.ParquetFile(pa.BufferReader(data)).read()
        header = msgspec.json.decode((wide.schema.metadata or {}).get(_METADATA_KEY, b""), type=_Header)
        start, stop = header.player_columns, header.player_columns + len(header.description.features)
        arrays = {
            name: column.combine_chunks().flatten().to_numpy().reshape(shape)
            for (name, shape), column in zip(header.shapes.items(), wide.columns[stop:], strict=True)
        }
    except (pa.ArrowException, OSError, ValueError, msgspec.DecodeError):
        return None
    table = FeatureTable(
        players=wide.select(range(start)).replace_schema_metadata(),
        value=np.column_stack([column.to_numpy() for column in wide.columns[start:stop]]),
        reliability=None if header.reliability is None else np.array(header.reliability, float),
        **msgspec.structs.asdict(header.description),
        **arrays,
    )
    return FitJob(table, *header.settings)
