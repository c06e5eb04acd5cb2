"""From a sheet with a row per player to a feature table."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePosixPath
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from eigenscout.core.features import Feature, FeatureTable
from eigenscout.core.matches import Finding
from eigenscout.errors import InputError, TooLittleDataError
from eigenscout.sheets.cells import Cells, Floats, Positions
from eigenscout.sheets.keys import find_key_and_names, identical_rows, identify, joined, keys_of
from eigenscout.sheets.missing import fill_with_means
from eigenscout.sheets.numbers import NumberReader, holds_text
from eigenscout.sheets.overs import in_overs
from eigenscout.sheets.reading import read_sheet
from eigenscout.sheets.samples import propose_sample, whole_samples
from eigenscout.sheets.settings import SheetModel
from eigenscout.sheets.sheet import Sheet, SheetColumn, listing, setting
from eigenscout.sheets.statistics import Selection, dashes_that_mean_zero, refuse_bad_cells, select_statistics

_TEAMS = ("team", "team name", "tm", "club", "squad")
_ROLES = ("role", "playing role", "position", "pos")
_MOST_ROLES = 8  # more cannot be told apart by colour
_FEWEST_SUMMED = 5  # among fewer rows, one may be the sum of the others by chance


def sheet_features(name: str, model: SheetModel, storage_options: Mapping[str, Any] | None = None) -> FeatureTable:
    """Read the model's sheet. The key, and whatever is left out or filled in, are among the findings."""
    sheet = read_sheet(model.sheet, storage_options=storage_options, worksheet=model.worksheet)
    if len(sheet.rows) < 2:
        raise TooLittleDataError(f"{sheet.name} has fewer than two rows under its header. Add a row for each player.")
    key, names = find_key_and_names(sheet, model)
    reader, sample = NumberReader(sheet, model), sheet.column(model.sample) if model.sample else None
    selection = select_statistics(sheet, model, reader, {*key, *names, *filter(None, [sample])})
    _refuse_unusable(sheet, model, selection)
    columns = list(selection.statistics)
    raw = np.column_stack([numbers.values for numbers in selection.statistics.values()])
    zeros = dashes_that_mean_zero(selection.statistics) if "-" not in model.missing else {}
    for column, dashes in zeros.items():
        raw[dashes, columns.index(column)] = 0

    keys = keys_of(sheet, key)
    asides = _rows_of_no_player(sheet, model, raw, keys)
    places = identify(sheet, key, names, [at for at in range(len(raw)) if at not in asides], model.repeats)
    if len(places) + len(asides) < len(raw):
        asides |= dict.fromkeys(
            set(range(len(raw))) - asides.keys() - set(places.values()), "the key of an earlier row"
        )
    ids = sorted(places)
    rows = np.array([places[player] for player in ids], np.intp)
    players = _players(sheet, ids, rows, key, names)
    fitted = np.ones(len(ids), bool)
    if sample:
        sizes = _sample_sizes(sheet, model, reader, sample, rows)
        players, fitted = players.append_column("balls", whole_samples(sizes)), sizes >= model.min_sample

    known = ~np.isnan(raw)[rows[fitted]].all(axis=0)
    left_out = selection.left_out | {columns[at]: "empty" for at in np.flatnonzero(~known)}
    columns, raw = [columns[at] for at in np.flatnonzero(known)], raw[np.ix_(rows, known)]
    value = fill_with_means(raw, fitted)
    features = tuple(Feature(one.label, one.label, unit=selection.statistics[one].unit) for one in columns)
    findings = (
        _key_finding(key, names),
        *_columns_left_out(left_out),
        *sheet.skipped,
        *_rows_left_out(sheet, keys, asides),
        *_units_converted(features),
        *_cells_filled_in(columns, raw, zeros),
        *(() if sample else propose_sample(sheet, reader, rows, [one.label for one in columns], value)),
    )
    return FeatureTable(
        name,
        features,
        players.append_column("fitted", pa.array(fitted)),
        raw,
        value,
        findings=findings,
        sample_unit=sample.label if sample else "",
        scope=PurePosixPath(sheet.name).name,
    )


def _rows_of_no_player(sheet: Sheet, model: SheetModel, raw: Floats, keys: Sequence[str]) -> dict[int, str]:
    """Their positions, each with its reason. Refuses a row whose numbers may stand in the wrong columns."""
    asides = dict.fromkeys(np.flatnonzero(np.isnan(raw).all(axis=1)).tolist(), "no statistics")
    if _ends_in_totals(raw, keys[-1]):
        asides[len(raw) - 1] = "the sum of the other rows"
    if not model.pad_rows and (short := sheet.short_rows.keys() - asides.keys()):
        raise InputError(f"{sheet.name}, {sheet.shortfall(min(short))}.")
    copies = () if model.repeats == "keep" else identical_rows(sheet, keys)
    return dict.fromkeys(copies, "the same cells as an earlier row") | asides


def _sample_sizes(
    sheet: Sheet, model: SheetModel, reader: NumberReader, column: SheetColumn, rows: Positions
) -> Floats:
    """A missing sample is none."""
    numbers = in_overs(sheet, column, reader.read(column), model)
    refuse_bad_cells(sheet, reader, {column: numbers})
    if len(negative := np.flatnonzero(numbers.values < 0)):
        raise InputError(f"{sheet.name}, {sheet.place(column, negative[0])}: a sample cannot be negative.")
    sizes = np.nan_to_num(numbers.values[rows])
    if (enough := np.count_nonzero(sizes >= model.min_sample)) < 2:
        raise TooLittleDataError(
            f"{sheet.name} needs two players with {column.label} of {model.min_sample:g} or more, and has {enough}. "
            f"Lower {setting('min_sample', 'N')}."
        )
    return sizes


def _refuse_unusable(sheet: Sheet, model: SheetModel, selection: Selection) -> None:
    if len(sheet.columns) == 1 and not selection.statistics:
        raise InputError(f"{sheet.name} has only one column. Separate its cells with commas, semicolons, tabs or bars.")
    if not selection.statistics:
        reasons = listing([f"{column.label} ({why})" for column, why in selection.left_out.items()], 10)
        raise InputError(
            f"{sheet.name} has no column of statistics. Left out: {reasons or 'nothing'}. Give a sheet with a row per "
            f"player and a column per statistic, or name the columns with {setting('features', 'A,B')}."
        )
    header = [column.name for column in selection.statistics]
    as_row = Sheet(sheet.name, (SheetColumn("", 0, Cells.of_values(header)),), range(len(header)))
    numbers = NumberReader(as_row, model.model_copy(update={"decimal": "."})).read(as_row.columns[0])
    # Years, or 0, 1, 2 from pandas, are headers.
    if not model.features and not holds_text(as_row.columns[0]) and set(np.diff(numbers.values)) not in ({1}, {-1}):
        raise InputError(
            f"{sheet.name} seems to have no header: its statistics would be called {listing(header)}. "
            f"Add a row of column names or, if those are the names, give them with {setting('features', 'A,B')}."
        )


def _ends_in_totals(raw: Floats, last_key: str) -> bool:
    """Catch a totals row under a label that the reader does not know, or none. Rates do not add up, but counts do."""
    sums = raw[:-1].sum(axis=0, where=~np.isnan(raw[:-1]))
    adds_up = (np.isclose(raw[-1], sums, rtol=1e-9) & (np.count_nonzero(raw[:-1] > 0, axis=0) > 1)).sum()
    if not last_key:
        return bool(adds_up)
    return bool(len(raw) > _FEWEST_SUMMED and adds_up >= max(2, np.isfinite(raw[-1]).sum() / 2))


def _players(
    sheet: Sheet, ids: list[str], rows: Positions, key: Sequence[SheetColumn], names: Sequence[SheetColumn]
) -> pa.Table:
    # Where the key goes beyond the name, as "Kohli / 2016" does, it is the better name.
    shown = [] if not names or set(names) < set(key) or list(names) == list(key[:1]) else joined(names, " ")
    table: dict[str, Any] = {
        "player_id": pa.array(ids, pa.string()),
        "player": pa.array(
            [(shown and shown[at]) or id_ for id_, at in zip(ids, rows.tolist(), strict=True)], pa.string()
        ),
    }
    for field, headers, most in (("team", _TEAMS, len(sheet.rows)), ("role", _ROLES, _MOST_ROLES)):
        column = sheet.find(*headers)
        # A team's number still tells teams apart, but a numbered position may be a place in a ranking.
        if column and (field == "team" or holds_text(column)) and len(column.strings.unique()) <= most:
            table[field] = pc.if_else(pc.equal(column.strings, ""), None, column.strings).take(rows)
    return pa.table(table)


def _key_finding(key: Sequence[SheetColumn], names: Sequence[SheetColumn]) -> Finding:
    keyed, named = (" and ".join(column.label for column in columns) for columns in (key, names))
    beside = "" if set(names) <= set(key) else f", with names from {named}"
    return Finding("key", f"Key: {keyed or 'none, so rows go by number'}{beside}")


def _columns_left_out(reasons: Mapping[SheetColumn, str]) -> Iterator[Finding]:
    for reason in dict.fromkeys(reasons.values()):
        labels = [column.label for column, why in reasons.items() if why == reason]
        yield Finding("column_left_out", f"Left out ({reason}): {listing(labels, 50)}")


def _rows_left_out(sheet: Sheet, keys: Sequence[str], reasons: Mapping[int, str]) -> Iterator[Finding]:
    for reason in dict.fromkeys(reasons.values()):
        rows = [f"{sheet.rows[at]} ({keys[at] or 'no key'})" for at in sorted(reasons) if reasons[at] == reason]
        count = f"{len(rows):,} rows" if len(rows) > 1 else "1 row"
        yield Finding("row_left_out", f"Left out {count} with {reason}: row {listing(rows, 10)}.")


def _units_converted(features: Sequence[Feature]) -> Iterator[Finding]:
    for unit, example in (("overs", "3.5 is three overs and five balls"), ("minutes", "34:12 is 34.2")):
        if converted := [feature.name for feature in features if feature.unit == unit]:
            yield Finding(unit, f"Read as {unit}, so that {example}: {listing(converted, 20)}.")


def _cells_filled_in(
    columns: Sequence[SheetColumn], raw: Floats, zeros: Mapping[SheetColumn, Sequence[int]]
) -> Iterator[Finding]:
    if zeros:
        counts = listing([f"{column.label} ({len(dashes):,})" for column, dashes in zeros.items()], 20)
        yield Finding(
            "dash_as_zero",
            f"Dashes read as 0, since they stand among counts that are never 0: {counts}. "
            f"If they are unknown, say so with {setting('missing', '-')}.",
        )
    gaps = np.isnan(raw).sum(axis=0)
    if gaps.any():
        counts = listing([f"{column.label} ({n:,})" for column, n in zip(columns, gaps, strict=True) if n], 20)
        yield Finding("missing_values", f"Missing values, each given its column's mean: {gaps.sum():,}, in {counts}.")
