"""The stored form of match statistics: a row per player per match, with one schema whatever a file's columns are."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from eigenscout.sheets.cells import Floats, each_distinct
from eigenscout.sheets.names import bare_id, fold, is_placeholder_id, plain_name

APPEARANCES = "appearances"  # what the files say
FIGURES = "figures"  # derived from it: who each player is, and a column for each statistic that a model uses

TEXT = pa.dictionary(pa.int32(), pa.string())
SCHEMA = pa.schema(
    [
        ("match", pa.int32()),
        ("player_id", TEXT),
        ("player", TEXT),
        ("team", TEXT),
        ("headers", TEXT),  # a line for each of `statistics`
        ("statistics", pa.list_(pa.float64())),  # NaN where missing
    ]
)


@lru_cache(maxsize=1 << 16)
def identity(player: str) -> str:
    """What the spellings of one player's name or id share. An id with digits is exact, but for leading zeros."""
    return bare_id(player) if re.search(r"\d", player) else plain_name(player)


def player_keys(ids: pa.Array, names: pa.Array, *, by_name: bool) -> pa.Array:
    """Each row's id or, where the provider has given the player none, the name."""
    return names if by_name else pc.if_else(each_distinct(ids, is_placeholder_id, pa.bool_()), names, ids)


def statistics_of(rows: pa.Table, names: Sequence[str]) -> dict[str, Floats]:
    """The named columns, with NaN for rows from a file that lacked one."""
    lists = rows["statistics"].combine_chunks()
    starts, flat = lists.offsets.to_numpy()[:-1], lists.values.to_numpy()
    headers = rows["headers"].combine_chunks()
    positions = [
        {fold(header): at for at, header in enumerate(lines.split("\n"))} for lines in headers.dictionary.to_pylist()
    ]
    columns = {}
    for name in names:
        places = np.array([position.get(fold(name), -1) for position in positions], int)[headers.indices.to_numpy()]
        columns[name] = np.full(len(rows), np.nan)
        columns[name][places >= 0] = flat[(starts + places)[places >= 0]]
    return columns
