"""Turn fitted models into the files of a release."""

import io
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from functools import cache
from importlib.metadata import version

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

from eigenscout import __version__
from eigenscout.core.check import CheckResult
from eigenscout.core.table import CHUNK_ROWS, Table
from eigenscout.models.fit import FittedModel
from eigenscout.publish.manifest import MANIFEST, Manifest, PublishedFile, checksum, encode_manifest
from eigenscout.tables import CHECKS
from eigenscout.validation.suites import checks_table


def encode_release(
    draft: Manifest, models: Sequence[FittedModel], tables: Mapping[Table, pa.Table], checks: Sequence[CheckResult]
) -> Iterator[tuple[str, bytes]]:
    """Each file's name and content, one at a time. The last is `draft`, completed."""
    listed = {}
    for declared, rows in (*tables.items(), (CHECKS, checks_table(checks))):
        content = encode_table(declared, rows, draft.release_id, draft.as_of, draft.settings_id)
        listed[name := f"{declared.name}.parquet"] = PublishedFile(len(rows), checksum(content))
        yield name, content
        del content  # before the next is made
    manifest = msgspec.structs.replace(
        draft,
        versions=_versions(),
        models={model.name: model.summary for model in models},
        notes={model.name: [one.detail for one in model.findings] for model in models if model.findings},
        warnings=[str(result) for result in checks if not result.success and result.severity != "critical"],
        files=listed,
    )
    yield MANIFEST, encode_manifest(manifest)


def encode_table(declared: Table, rows: pa.Table, release_id: str, as_of: date, settings_id: str) -> bytes:
    """Stamped and written a slice at a time, so that a large table is never copied whole."""
    sink, schema = io.BytesIO(), declared.published_schema
    with pq.ParquetWriter(
        sink,
        schema,
        compression="snappy",
        data_page_version="1.0",  # version 2 would run-length encode booleans, which Power BI cannot read
        use_dictionary=[field.name for field in schema if field.type != pa.float64()],
        write_page_checksum=True,
    ) as writer:
        for start in range(0, max(len(rows), 1), CHUNK_ROWS):
            writer.write_table(declared.published(rows.slice(start, CHUNK_ROWS), release_id, as_of, settings_id))
    return sink.getvalue()


@cache
def _versions() -> dict[str, str]:
    return {"eigenscout": __version__, **{name: version(name) for name in ("great-expectations", "numpy", "pyarrow")}}
