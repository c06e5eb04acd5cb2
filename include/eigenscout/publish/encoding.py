"""Turn fitted models into the files of a release."""

from collections.abc import Mapping, Sequence
from functools import cache
from importlib.metadata import version

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

from eigenscout import __version__
from eigenscout.core.table import Table
from eigenscout.models.fit import FittedModel
from eigenscout.publish.manifest import MANIFEST, Manifest, PublishedFile, checksum
from eigenscout.publish.quality import QualityRow
from eigenscout.tables import MODEL_TABLES, QUALITY


def gather_tables(
    models: Sequence[FittedModel], totals: Mapping[Table, pa.Table], findings: Sequence[QualityRow]
) -> dict[Table, pa.Table]:
    notes = [
        QualityRow(model.name, None, None, one.check, one.detail, "noted") for model in models for one in model.findings
    ]
    return {
        **{table: pa.concat_tables(model.tables[table.name] for model in models) for table in MODEL_TABLES},
        **totals,
        QUALITY: pa.Table.from_pylist([row._asdict() for row in (*findings, *notes)], QUALITY.schema),
    }


def encode_release(
    draft: Manifest, models: Sequence[FittedModel], tables: Mapping[Table, pa.Table]
) -> dict[str, bytes]:
    """Return each file's content by name, the manifest last. `draft` is the manifest so far."""
    files = {f"{table.name}.parquet": _parquet(table, rows, draft) for table, rows in tables.items()}
    manifest = msgspec.structs.replace(
        draft,
        versions=_versions(),
        models={model.name: model.summary for model in models},
        notes={model.name: [one.detail for one in model.findings] for model in models if model.findings},
        files={name: PublishedFile(_rows_in(content), checksum(content)) for name, content in files.items()},
    )
    return files | {MANIFEST: msgspec.json.format(msgspec.json.encode(manifest)) + b"\n"}


def _parquet(declared: Table, table: pa.Table, draft: Manifest) -> bytes:
    stamp = [pa.repeat(value, len(table)) for value in (draft.release_id, draft.as_of)]
    stamped = pa.Table.from_arrays([*stamp, *table.columns], schema=declared.published_schema).combine_chunks()
    repetitive = [field.name for field in stamped.schema if field.type != pa.float64()]
    sink = pa.BufferOutputStream()
    # Version 2 pages would run-length encode booleans, which Power BI cannot read.
    pq.write_table(stamped, sink, compression="snappy", data_page_version="1.0", use_dictionary=repetitive)
    return bytes(sink.getvalue())


def _rows_in(content: bytes) -> int:
    return int(pq.read_metadata(pa.BufferReader(content)).num_rows)


@cache
def _versions() -> dict[str, str]:
    return {"eigenscout": __version__, **{name: version(name) for name in ("great-expectations", "numpy", "pyarrow")}}
