"""From a sheet with a row per player to a feature table."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePosixPath

import numpy as np
import pyarrow as pa

from eigenscout.core.features import Feature, FeatureTable
from eigenscout.core.matches import Finding
from eigenscout.core.table import SAMPLE
from eigenscout.errors import InputError, TooLittleDataError
from eigenscout.sheets.cells import Floats, Positions, if_blank
from eigenscout.sheets.keys import find_key_and_names, identical_rows, identify, joined, keys_of
from eigenscout.sheets.missing import count_gaps, fill_with_means
from eigenscout.sheets.names import TEAM_HEADERS
from eigenscout.sheets.numbers import NumberReader, holds_text
from eigenscout.sheets.reading import read_sheet
from eigenscout.sheets.samples import propose_sample, read_samples, whole_samples
from eigenscout.sheets.settings import SheetModel
from eigenscout.sheets.sheet import Sheet, SheetColumn, listing, setting
from eigenscout.sheets.statistics import dashes_that_mean_zero, select_statistics
from eigenscout.system.locations import StorageOptions

_ROLES = ("role", "playing role", "position", "pos")
_MOST_ROLES = 8  # more cannot be told apart by colour
_FEWEST_SUMMED = 5  # among fewer rows, one may be the sum of the others by chance


def sheet_features(name: str, model: SheetModel, storage_options: StorageOptions | None = None) -> FeatureTable:
    """Read the model's sheet. The key, and whatever is left out or filled in, are among the findings."""
    sheet = read_sheet(
        model.sheet, storage_options=storage_options, worksheet=model.worksheet, vocabulary=model.vocabulary
    )
    if len(sheet.rows) < 2:
        raise TooLittleDataError(f"{sheet.name} has fewer than two rows under its header. Add a row for each player.")
    key, names = find_key_and_names(sheet, model)
    reader, sample = NumberReader(sheet, model), sheet.column(model.sample) if model.sample else None
    selection = select_statistics(sheet, model, reader, {*key, *names, *filter(None, [sample])})
    columns = list(selection.statistics)
    raw = np.column_stack([numbers.values for numbers in selection.statistics.values()])
    zeros = dashes_that_mean_zero(selection.statistics) if "-" not in model.missing else {}
    for column, dashes in zeros.items():
        raw[dashes, columns.index(column)] = 0

    keys = keys_of(sheet, key)
    unused = _rows_of_no_player(sheet, model, raw, keys)
    places = identify(sheet, key, names, [at for at in range(len(raw)) if at not in unused], model.repeats)
    ids = sorted(places)
    rows = np.array([places[player] for player in ids], np.intp)
    for at in np.delete(np.arange(len(raw)), rows).tolist():
        unused.setdefault(at, "the key of an earlier row")
    players = _players(sheet, ids, rows, key, names)
    fitted = np.ones(len(ids), bool)
    if sample:
        sizes = read_samples(sheet, reader, sample, rows, model.min_sample)
        players, fitted = players.append_column(SAMPLE, whole_samples(sizes)), sizes >= model.min_sample

    known = ~np.isnan(raw)[rows[fitted]].all(axis=0)
    left_out = selection.left_out | {columns[at]: "empty" for at in np.flatnonzero(~known)}
    columns, raw = [columns[at] for at in np.flatnonzero(known)], raw[np.ix_(rows, known)]
    value = fill_with_means(raw, fitted)
    features = tuple(Feature(one.label, one.label, unit=selection.statistics[one].unit) for one in columns)
    findings = (
        _key_finding(key, names),
        *_columns_left_out(left_out),
        *sheet.skipped,
        *_rows_left_out(sheet, keys, unused),
        *_units_converted(sheet, features),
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
    unused = dict.fromkeys(np.flatnonzero(np.isnan(raw).all(axis=1)).tolist(), "no statistics")
    if _ends_in_totals(raw, keys[-1]):
        unused[len(raw) - 1] = "the sum of the other rows"
    if not model.pad_rows and (short := sheet.short_rows.keys() - unused.keys()):
        raise InputError(f"{sheet.name}, {sheet.shortfall(min(short))}.")
    copies = () if model.repeats == "keep" else identical_rows(sheet, keys)
    return dict.fromkeys(copies, "the same cells as an earlier row") | unused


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
    # Where the key goes beyond the name, as "Rao / 2016" does, it is the better name.
    shown = [] if not names or set(names) < set(key) or list(names) == list(key[:1]) else joined(names, " ")
    keys = pa.array(ids, pa.string())
    table = {"player_id": keys, "player": if_blank(pa.array(shown).take(rows), keys) if shown else keys}
    for field, headers, most in (("team", TEAM_HEADERS, len(sheet.rows)), ("role", _ROLES, _MOST_ROLES)):
        column = sheet.find(*headers)
        # A team's number still tells teams apart, but a numbered position may be a place in a ranking.
        if column and (field == "team" or holds_text(column)) and len(column.strings.unique()) <= most:
            table[field] = if_blank(column.strings, None).take(rows)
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


def _units_converted(sheet: Sheet, features: Sequence[Feature]) -> Iterator[Finding]:
    examples = {unit.name: unit.example for unit in sheet.vocabulary.units} | {"minutes": "34:12 is 34.2"}
    for unit, example in examples.items():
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
    if gaps := np.isnan(raw).sum():
        counts = count_gaps(zip((column.label for column in columns), raw.T, strict=True))
        yield Finding("missing_values", f"Missing values, each given its column's mean: {gaps:,}, in {counts}.")
