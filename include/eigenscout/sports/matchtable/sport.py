"""Per-match tables as a sport, which gives them the whole pipeline."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from eigenscout.core.check import Check, between
from eigenscout.core.digest import digest
from eigenscout.core.section import suggestion
from eigenscout.errors import ConfigError, InputError
from eigenscout.sheets.limits import LIMITS
from eigenscout.sheets.names import fold
from eigenscout.sports.matchtable.settings import TableModel

if TYPE_CHECKING:
    import pyarrow as pa

    from eigenscout.core.cohort import Cohort
    from eigenscout.core.features import Timeline
    from eigenscout.core.matches import Match, Reading, RowLoader
    from eigenscout.core.table import Table
    from eigenscout.sports.matchtable.settings import MatchTableSettings

_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".xlsx", ".xlsm", ".xls", ".ods", ".parquet")
_NOT_DATA = ("readme", "license", "licence")
_OF_THE_MATCH = ("match_id", "date")  # validation adds these to the rows itself
_LONGEST_MOVE = 90  # days; a match moved further is more likely next season's match of the same number
_NEW_STORE = "in a new store"  # since every match's id changes


class MatchTables:
    credit = ""
    tables = ()
    max_file_bytes = LIMITS.bytes

    def __init__(self, config: MatchTableSettings) -> None:
        assert config.match_table
        self._settings = config.match_table
        self._models = {name: model for name, model in config.models.items() if isinstance(model, TableModel)}
        self._used = sorted({column for model in self._models.values() for column in model.columns})
        self._samples = sorted({model.sample for model in self._models.values() if model.sample})
        expected = (rule for rule in config.expectations if rule.table == "appearances")
        self._checked = [name for rule in expected for name in Check("", rule.type, rule.kwargs, "").columns]

    @property
    def layout(self) -> str:
        settings = self._settings
        return "table-" + digest([fold(name) for name in (settings.player, settings.date, *settings.match)])

    @property
    def id_scheme(self) -> str:
        return self.layout

    @property
    def reading_rules(self) -> str:
        return digest(self._settings.model_dump(), self._used, self._samples)

    @property
    def checks(self) -> Mapping[str, Sequence[Check]]:
        named = Check(
            "player_named", "expect_column_values_to_not_be_null", {"column": "player_id"}, "each row needs a player"
        )
        samples = (between(_as_sample(name), 0, None, name="sample_range") for name in self._samples)
        return {"appearances": [named, *samples]}

    def choose_files(self, names: Sequence[str], source: str) -> list[str]:
        paths = {name: PurePosixPath(name.casefold()) for name in names}
        data = [name for name, path in paths.items() if path.stem not in _NOT_DATA]
        chosen = [name for name in data if paths[name].suffix in _SUFFIXES]
        if data and not chosen:
            raise InputError(
                f"{source} holds no table of match statistics, only files such as {data[0]}. "
                "Save them as CSV, TSV, xlsx or parquet."
            )
        return chosen

    def match_id_of(self, file: str) -> str | None:
        return None

    def read(self, files: Iterable[tuple[str, bytes]]) -> Reading:
        from eigenscout.sports.matchtable.reading import read_files

        return read_files(files, self._settings, self._used)

    def objection(self, held: Match, new: Match) -> str | None:
        """A correction replaces the whole match, so something else under the same id would lose its rows."""
        kept, same_file = len(set(held.players) & set(new.players)), held.file == new.file
        same_play = same_file and bool(new.play_digest) and new.play_digest == held.play_digest
        if abs((new.day - held.day).days) > _LONGEST_MOVE and not same_play:
            clash = f"is dated {new.day} here and was {held.day} in {held.file}"
            remedy = f"If they are two matches, add the date or the season to `match`, {_NEW_STORE}"
        # Its own file may rename any players, but one that has only lost rows was probably cut short.
        elif 2 * kept <= len(held.players) and (kept == len(new.players) or not same_file):
            clash = f"had {len(held.players)} players in {held.file}, and has {kept} of them here"
            remedy = "A correction replaces the whole match: put all its rows in one file"
            remedy += "" if kept else f", or add the team to `match`, {_NEW_STORE}"
        else:
            return None
        return f"match {new.id} {clash}. {remedy}. If this version is right, run with --accept-withdrawals"

    def with_derived(self, table: str, rows: pa.Table) -> pa.Table:
        """Give each statistic that a check names a column of its own."""
        import numpy as np
        import pyarrow as pa

        from eigenscout.sports.matchtable.appearances import statistics_of

        taken = {*rows.column_names, *_OF_THE_MATCH}
        columns = statistics_of(rows, [name for name in self._checked if name not in taken])
        samples = statistics_of(rows, self._samples)
        columns |= {_as_sample(name): np.nan_to_num(values) for name, values in samples.items()}
        rows = rows.drop_columns(["headers", "statistics"])
        for name, values in columns.items():
            rows = rows.append_column(name, pa.array(values, mask=np.isnan(values)))
        return rows

    def side_inputs(self) -> dict[str, str]:
        return {}

    def cohorts(self, matches: Sequence[Match], day: date) -> dict[str, Cohort]:
        return {}

    def timeline(self, model: str, cohort: Cohort, matches: Sequence[Match], load: RowLoader) -> Timeline:
        from eigenscout.sports.matchtable.appearances import TABLE, stored_headers
        from eigenscout.sports.matchtable.timeline import TableTimeline

        rows = load(matches, TABLE)
        headers = stored_headers(rows)
        known = {fold(name) for name in (*headers, *self._settings.optional)}
        for name in self._models[model].columns:
            if fold(name) not in known:
                raise ConfigError(
                    f"Model '{model}' uses '{name}', and no admitted match has numbers under that header. "
                    + suggestion(name, sorted(headers))
                )
        return TableTimeline(model, self._models[model], matches, rows)

    def totals(self, matches: Sequence[Match], load: RowLoader) -> Callable[[date], dict[Table, pa.Table]]:
        return lambda day: {}


def _as_sample(column: str) -> str:
    """The name of a sample column in which a missing cell counts as none."""
    return f"the sample ({column})"
