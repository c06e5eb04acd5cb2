"""Per-match tables as a sport, which gives them the whole pipeline."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from eigenscout import __version__
from eigenscout.core.check import Check, between
from eigenscout.core.digest import digest
from eigenscout.core.files import Needs, SourceFile
from eigenscout.core.section import suggestion
from eigenscout.core.sport import Sport, Statistics
from eigenscout.errors import InputError
from eigenscout.sheets.limits import LIMITS
from eigenscout.sheets.names import fold
from eigenscout.sports.matchtable.corrections import objection
from eigenscout.sports.matchtable.settings import TableModel, UsedColumns
from eigenscout.system.locations import display
from eigenscout.system.reading import read_bytes

if TYPE_CHECKING:
    import pyarrow as pa

    from eigenscout.core.matches import Match, Reading, RowLoader
    from eigenscout.sports.matchtable.settings import MatchTableSettings

_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".xlsx", ".xlsm", ".xls", ".ods", ".parquet", ".html", ".htm")
_NOT_DATA = ("readme", "license", "licence")
_OF_THE_MATCH = ("match_id", "date")  # validation adds these to the rows itself


class MatchTables(Sport):
    max_file_bytes = LIMITS.bytes

    def __init__(self, config: MatchTableSettings) -> None:
        assert config.match_table
        self._settings, self._storage_options = config.match_table, config.storage_options
        self._models = {name: model for name, model in config.models.items() if isinstance(model, TableModel)}
        self._used = UsedColumns(
            tuple(sorted({column for model in self._models.values() for column in model.columns})),
            tuple(sorted({model.sample for model in self._models.values() if model.sample})),
        )
        expected = (rule for rule in config.expectations if rule.table == "appearances")
        self._checked = [name for rule in expected for name in Check("", rule.type, rule.kwargs, "").columns]

    @property
    def id_scheme(self) -> str:
        player, date, match = " + ".join(self._settings.player), self._settings.date or "", self._settings.match
        return "table-" + digest([fold(name) for name in (player, date, *match)])

    @property
    def reading_rules(self) -> str:
        return digest(self._settings.model_dump(mode="json", exclude={"matches", "renamed"}), self._used)

    @property
    def derivation_rules(self) -> str:
        return digest(__version__, self._used, self._settings.vocabulary.units, self._settings.by_name)

    @property
    def checks(self) -> Mapping[str, Sequence[Check]]:
        named = Check(
            "player_named", "expect_column_values_to_not_be_null", {"column": "player_id"}, "each row needs a player"
        )
        samples = (between(_as_sample(name), 0, None, name="sample_range") for name in self._used.samples)
        return {"appearances": [named, *samples]}

    def choose_files(self, names: Sequence[str], source: str) -> list[str]:
        data = [name for name in names if PurePosixPath(name.casefold()).stem not in _NOT_DATA]
        chosen = [name for name in data if name.casefold().removesuffix(".gz").endswith(_SUFFIXES)]
        if data and not chosen:
            raise InputError(
                f"{source} holds no table of match statistics, only files such as {data[0]}. "
                "Save them as CSV, TSV, xlsx or parquet."
            )
        return chosen

    def needs(self, names: Sequence[str]) -> Mapping[str, Needs]:
        """A change to the table of matches may date any file's rows."""
        return dict.fromkeys(names, Needs(rules=digest(self._fixtures_file))) if self._settings.matches else {}

    def match_columns(self, headers: Sequence[str]) -> Sequence[str]:
        spellings = {fold(header): header for header in headers}
        if lacking := [name for name in self._settings.match if fold(name) not in spellings]:
            raise InputError(f"The query gives no column '{lacking[0]}'. {suggestion(lacking[0], headers)}")
        return [spellings[fold(name)] for name in self._settings.match]

    def read_files(self, files: Sequence[SourceFile]) -> Iterator[Reading]:
        from eigenscout.sheets.reading import parse_sheet
        from eigenscout.sports.matchtable.dating import read_fixtures
        from eigenscout.sports.matchtable.reading import read_files

        settings, fixtures = self._settings, None
        if settings.matches:
            fixtures = read_fixtures(parse_sheet(self._fixtures_file, display(settings.matches)), settings)
        yield from read_files(((file.name, file.read()) for file in files), settings, self._used, fixtures)

    def rederive(self, stored: Reading) -> Reading:
        from eigenscout.sports.matchtable.deriving import derive

        return derive(stored, self._settings, self._used)

    def objection(self, held: Match, new: Match) -> str | None:
        return objection(held, new, id_gives_day=bool(self._settings.rounds or self._settings.matches))

    def place(self, table: str, rows: pa.Table, row: int) -> str:
        return f"the row of {rows['player'][row]}" if "player" in rows.column_names else ""

    def with_derived(self, table: str, rows: pa.Table) -> pa.Table:
        """Give each statistic that a check names a column of its own."""
        import numpy as np
        import pyarrow as pa

        from eigenscout.sports.matchtable.appearances import statistics_of

        taken = {*rows.column_names, *_OF_THE_MATCH}
        columns = statistics_of(rows, [name for name in self._checked if name not in taken])
        samples = statistics_of(rows, self._used.samples)
        columns |= {_as_sample(name): np.nan_to_num(values) for name, values in samples.items()}
        rows = rows.drop_columns(["headers", "statistics"])
        for name in ("player_id", "player", "team"):
            rows = rows.set_column(rows.column_names.index(name), name, rows[name].cast(pa.string()))
        for name, values in columns.items():
            rows = rows.append_column(name, pa.array(values, mask=np.isnan(values)))
        return rows

    def statistics(self, matches: Sequence[Match], load: RowLoader) -> Statistics:
        from eigenscout.sports.matchtable.timeline import TableTimeline

        def timeline(model: str, _: object) -> TableTimeline:
            return TableTimeline(model, self._models[model], self._settings, matches, load)

        return Statistics(timeline, totals=lambda day: {})

    @cached_property
    def _fixtures_file(self) -> bytes:
        assert self._settings.matches
        return read_bytes(self._settings.matches, self._storage_options, limit=LIMITS.bytes)


def _as_sample(column: str) -> str:
    """The name of a sample column in which a missing cell counts as none."""
    return f"the sample ({column})"
