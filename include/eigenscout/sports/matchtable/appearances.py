"""The stored form of match statistics: a row per player per match, with one schema whatever a file's columns are."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from eigenscout.sheets.names import fold, plain_name

TABLE = "appearances"
SCHEMA = pa.schema(
    [
        ("match", pa.int32()),
        ("player_id", pa.string()),
        ("player", pa.string()),
        ("team", pa.string()),
        ("headers", pa.string()),  # a line for each of `statistics`
        ("statistics", pa.list_(pa.float64())),  # NaN where missing
    ]
)


@lru_cache(maxsize=1 << 16)
def identity(player: str) -> str:
    """What the spellings of one player's name share. An id with digits is exact."""
    return player if re.search(r"\d", player) else plain_name(player)


def stored_headers(rows: pa.Table) -> set[str]:
    return {header for lines in rows["headers"].unique().to_pylist() for header in lines.split("\n")}


def statistics_of(rows: pa.Table, names: Sequence[str]) -> dict[str, NDArray[np.float64]]:
    """The named columns, with NaN for rows from a file that lacked one."""
    lists = rows["statistics"].combine_chunks()
    starts, flat = lists.offsets.to_numpy()[:-1], np.append(lists.values.to_numpy(), np.nan)
    headers = rows["headers"].combine_chunks().dictionary_encode()
    positions = [
        {fold(header): at for at, header in enumerate(lines.split("\n"))} for lines in headers.dictionary.to_pylist()
    ]
    columns = {}
    for name in names:
        places = np.array([position.get(fold(name), -1) for position in positions], np.int64)[
            headers.indices.to_numpy()
        ]
        columns[name] = flat[np.where(places < 0, -1, starts + places)]
    return columns
