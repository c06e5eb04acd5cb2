"""Rows come back from segments as they went in."""

from datetime import date

import numpy as np
import pyarrow as pa
import pytest

from eigenscout.core.matches import Match
from eigenscout.ingest import segments
from eigenscout.store import Store
from eigenscout.store.store import SEGMENTS

SCHEMA = pa.schema({"match": pa.int32(), "small": pa.int8(), "gaps": pa.int64(), "text": pa.string()})


@pytest.mark.parametrize("encoded", [False, True])
@pytest.mark.parametrize("seed", range(5))
def test_any_matches_in_any_order(tmp_path, monkeypatch, seed, encoded):
    random, store, rows = np.random.default_rng(seed), Store(str(tmp_path)), {}
    # Row groups have had other sizes. The first segment has no rows, and only the last has a null.
    for name, (most_rows, group_rows) in {"a": (0, 8), "b": (9, 7), "c": (9, 1000), "d": (30, 16)}.items():
        matches = [Match(f"{name}{at}", f"{name}{at}", "", date.min, date.min, segment=name) for at in range(60)]
        for match in matches:
            numbers = random.integers(-128, 128, random.integers(most_rows + 1)).tolist()
            rows[match] = [
                {"small": one, "gaps": None if name == "d" and one < 0 else one << 40, "text": f"{name}{one % 5}"}
                for one in numbers
            ]
        monkeypatch.setattr(segments, "_GROUP_ROWS", group_rows)
        table = pa.Table.from_pylist(numbered(rows, matches), SCHEMA)
        store.files.write({f"{SEGMENTS}/{name}": segments.pack(matches, {"rows": table})})

    every = list(rows)
    for chosen in (every, every[:3], every[200:201], [every[at] for at in random.permutation(len(every))[:150]]):
        loaded = segments.Segments(store)(chosen, "rows", encoded=encoded)
        assert loaded.to_pylist() == numbered(rows, chosen)
        assert loaded.schema == (
            SCHEMA.set(3, pa.field("text", pa.dictionary(pa.int32(), pa.string()))) if encoded else SCHEMA
        )
        assert not encoded or len({tuple(chunk.dictionary.to_pylist()) for chunk in loaded["text"].chunks}) <= 1


def numbered(rows, matches):
    return [{"match": at, **row} for at, match in enumerate(matches) for row in rows[match]]
