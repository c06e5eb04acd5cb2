"""A wide table, with a row per player, for a spreadsheet or a notebook."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from eigenscout.core.table import SAMPLE, SAMPLE_ELSEWHERE
from eigenscout.scouting.model import Floats, Model, Rows, Statistic, decimals
from eigenscout.scouting.shortlist import Shortlist
from eigenscout.sports.registry import ATTRIBUTES, COMMON_TABLES

# The columns of `players` that are the same in every model, and those that are each model's own.
SHARED = ("player_id", "player", "team", "last_played", *(one.name for one in ATTRIBUTES), "country", "age")
OWN = ("role", "impact", "impact_se", SAMPLE, SAMPLE_ELSEWHERE, "established", "projected_from")
# For each column of `features`: the ending of its name, and its meaning.
_FIGURES = {
    "raw": ("scorecard", "on the scorecard"),
    "raw_elsewhere": ("elsewhere", "on the scorecard in other leagues"),
    "value": ("estimate", "as estimated"),
    "value_se": ("se", "the estimate's standard error"),
    "above_par": ("above_par", "above par for the situations that the player met"),
}
_AMOUNT = "price_amount"
FORMULA = re.compile(r"^\s*[=+\-@]|^[\t\r]")  # text that a spreadsheet would run


@dataclass(frozen=True, eq=False)
class WideColumn:
    name: str
    title: str  # for a person
    meaning: str
    decimals: int | None
    source: tuple[str, int | None]  # where the page finds it: a field of a player, and a place in that
    read: Callable[[Rows], pa.Array]


Part = dict[WideColumn, pa.Array]  # one model's columns, with their values


def wide_columns(
    model: Model, shortlist: Shortlist | None, features: Sequence[int] | None = None, axes: int | None = None
) -> Iterator[WideColumn]:
    """One model's columns, without those that it has nothing for."""
    yield from _published(model, SHARED)
    if shortlist:
        for at, header in enumerate(shortlist.columns):
            cells = {player: row[at] or None for player, row in shortlist.players.items()}
            read = partial(_by_id, model, cells, pa.string())
            yield WideColumn(f"listed_{header}", header, "From your list.", None, ("listed", at), read)
        if prices := shortlist.prices:
            meaning = f"Your list's {prices.column} as a number, to sort and add."
            places = 2 * any(amount % 1 for amount in prices.amounts.values())
            read = partial(_by_id, model, prices.amounts, pa.float64())
            yield WideColumn(_AMOUNT, "Price as a number", meaning, places, (_AMOUNT, None), read)
    yield from _published(model, OWN)
    for at, component in enumerate(model.components[: model.summary.k][:axes]):
        meaning, places = f"The score on component {at + 1}: {component.label}.", decimals(component.spread, 3)
        read = partial(_numbers, model.scores[0][:, at])
        yield WideColumn(f"pc{at + 1}", f"PC{at + 1}", meaning, places, ("scores", at), read)
    kinds = [kind for kind in _FIGURES if not np.isnan(getattr(model.figures, kind)).all()]
    for place, at in enumerate(range(len(model.statistics)) if features is None else features):
        for kind in kinds if model.is_estimated else ["raw"]:
            words = _figure_words(model.statistics[at], kind if model.is_estimated else None)
            read = partial(_numbers, getattr(model.figures, kind)[:, at])
            yield WideColumn(*words, model.decimals[at], (kind, place), read)


def _published(model: Model, names: Sequence[str]) -> Iterator[WideColumn]:
    unit = "_".join(model.summary.sample_unit.lower().split()) or "sample"
    meanings = {column.name: column.description for column in COMMON_TABLES["players"].columns}
    for name in filter(model.has, names):
        header, field = name.replace(SAMPLE, unit), name.replace(SAMPLE, "sample")
        read = model.table[name].combine_chunks().take
        yield WideColumn(header, _title(header), meanings[name], 1, (field, None), read)


def one_table(parts: dict[str, Part]) -> pa.Table:
    """Join models on the player, whose id comes first. With several, each one's own columns start with its name."""
    ids = {model: next(iter(part.values())) for model, part in parts.items()}
    every_id = pa.concat_arrays(list(ids.values())).unique()
    joined: dict[str, pa.Array] = {}
    own: list[tuple[str, pa.Array]] = []
    for model, part in parts.items():
        rows = pc.index_in(every_id, ids[model])
        for column, in_own_order in part.items():
            values = in_own_order.take(rows)
            if column.source[0] in (*SHARED, "listed", _AMOUNT):
                joined[column.name] = pc.coalesce(joined.get(column.name, values), values)
            else:
                own.append((f"{model}_{column.name}" if len(parts) > 1 else column.name, values))
    for name, values in own:
        while name in joined:  # a sheet's own statistic may be called pc1
            name += "_"
        joined[name] = values
    return pa.table(joined)


def as_parquet(table: pa.Table) -> bytes:
    buffer = io.BytesIO()
    pq.write_table(table, buffer)
    return buffer.getvalue()


def as_csv(table: pa.Table) -> bytes:
    """With the mark that tells Excel that it is UTF-8."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_as_text, table.column_names))
    for batch in table.to_batches(max_chunksize=10_000):
        writer.writerows(zip(*(map(_as_text, column.to_pylist()) for column in batch.columns), strict=True))
    return text.getvalue().encode("utf-8-sig")


def _as_text(cell: Any) -> Any:
    """An apostrophe keeps a formula text."""
    if isinstance(cell, bool):
        return str(cell).lower()
    return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell


def _figure_words(statistic: Statistic, kind: str | None) -> tuple[str, str, str]:
    about = " ".join(filter(None, (statistic.description, statistic.unit and f"Unit: {statistic.unit}.")))
    if not kind:
        return statistic.feature, statistic.title, about or "Your own figure."
    ending, meaning = _FIGURES[kind]
    title = f"{statistic.title}: {_title(ending).lower()}"
    return (
        f"{statistic.feature}_{ending}",
        title,
        f"{statistic.title}, {meaning}. {about if kind == 'raw' else ''}".strip(),
    )


def _title(name: str) -> str:
    return " ".join("standard error" if word == "se" else word for word in name.split("_")).capitalize()


def _numbers(values: Floats, rows: Rows) -> pa.Array:
    return pa.array(values[rows], from_pandas=True)  # which makes NaN null


def _by_id(model: Model, values: Mapping[str, object], kind: pa.DataType, rows: Rows) -> pa.Array:
    return pa.array(map(values.get, model.table["player_id"].take(rows).to_pylist()), kind)
