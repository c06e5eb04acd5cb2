"""Load the figures that a model uses."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from eigenscout.core.matches import Match, RowLoader
from eigenscout.core.section import suggestion
from eigenscout.errors import ConfigError
from eigenscout.sheets.cells import Floats, Positions
from eigenscout.sheets.names import fold
from eigenscout.sports.matchtable.appearances import APPEARANCES, FIGURES
from eigenscout.sports.matchtable.deriving import figure_column
from eigenscout.sports.matchtable.settings import MatchTable


@dataclass(frozen=True)
class StoredFigures:
    first_rows: Positions  # of each match, and then the number of rows
    players: pa.Table  # `player_id`, `player` and `team`
    columns: dict[str, Floats]  # by the header that the model gives; NaN where missing


def load_figures(
    model: str, headers: Sequence[str], settings: MatchTable, matches: Sequence[Match], load: RowLoader
) -> StoredFigures:
    stored = list(dict.fromkeys(map(figure_column, headers)))
    rows, arrays = load(matches, FIGURES, ["player_id", "player", "team", *stored]), {}
    first_rows = np.searchsorted(rows["match"].to_numpy(), np.arange(len(matches) + 1, dtype=np.int32))
    rows = rows.drop_columns("match")
    for name in stored:  # one at a time, so that the table is never held twice
        arrays[name], rows = rows[name].combine_chunks().to_numpy(), rows.drop_columns(name)
        pa.default_memory_pool().release_unused()
    columns = {header: arrays[figure_column(header)] for header in headers}
    if empty := [header for header, values in columns.items() if np.isnan(values).all()]:
        written = load(matches, APPEARANCES, ["headers"])["headers"].unique().to_pylist()
        found = {header for lines in written for header in lines.split("\n")}
        known = set(map(fold, (*found, *settings.optional)))
        if unknown := [header for header in empty if fold(header) not in known]:
            raise ConfigError(
                f"Model '{model}' uses '{unknown[0]}', and no admitted match has numbers under that header. "
                + suggestion(unknown[0], sorted(found))
            )
    return StoredFigures(first_rows, rows.combine_chunks(), columns)
