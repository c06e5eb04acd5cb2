"""Parquet files, and other tables that come with a schema."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import pyarrow as pa
import pyarrow.parquet as pq

from eigenscout.errors import InputError
from eigenscout.sheets.cells import Cells
from eigenscout.sheets.grid import Grid
from eigenscout.sheets.limits import LIMITS
from eigenscout.system.locations import StorageOptions, display, filesystem, local_path


def read_parquet(content: bytes, name: str) -> Grid:
    with _parquet_errors(name, "a whole parquet file"):
        file = pq.ParquetFile(pa.BufferReader(content))
        LIMITS.check(name, file.metadata.num_rows, len(file.schema_arrow))
        return grid_of_table(file.read())


def read_parquet_folder(location: str, storage_options: StorageOptions | None) -> Grid:
    """The parts that Spark or pandas wrote, with any name=value folders as columns."""
    import pyarrow.dataset as ds

    name = display(location)
    files, path = (None, local) if (local := local_path(location)) else filesystem(location, storage_options)
    with _parquet_errors(name, "a table or a folder of parquet files"):
        parts = ds.dataset(str(path), filesystem=files, format="parquet", partitioning="hive")
        LIMITS.check(name, parts.count_rows(), len(parts.schema))
        return grid_of_table(parts.to_table())


def grid_of_table(table: pa.Table) -> Grid:
    header = [re.sub(r"^__index_level_0__$", "index", field).strip() for field in table.column_names]
    index = (table.schema.pandas_metadata or {}).get("index_columns", ())
    key = tuple(name for name in index if isinstance(name, str) and not name.startswith("__index_level_"))
    grid = Grid.of_columns([Cells.of_array(column.combine_chunks()) for column in table.columns])
    return replace(grid, header=header, key=key)


@contextmanager
def _parquet_errors(name: str, expected: str) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{name} is not {expected} ({error}). Export it again.") from None
    except OverflowError:
        raise InputError(f"{name} has a date outside the years 1 to 9999. Export it without that column.") from None
