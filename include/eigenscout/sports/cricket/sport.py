"""Cricket, as the pipeline sees it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING

from eigenscout import __version__
from eigenscout.core.digest import digest
from eigenscout.core.files import Needs, SourceFile
from eigenscout.core.matches import Reading, Rejection
from eigenscout.errors import InputError
from eigenscout.sheets.limits import LIMITS
from eigenscout.sports.cricket.balltable.presets import find_layout
from eigenscout.sports.cricket.checks import CHECKS
from eigenscout.sports.cricket.cohorts import choose_cohorts
from eigenscout.sports.cricket.corrections import objection
from eigenscout.sports.cricket.credit import credit_for
from eigenscout.sports.cricket.files import USE_JSON, choose_files, files_beside, is_json, is_table, match_id_in_name
from eigenscout.sports.cricket.seasons import misdated
from eigenscout.sports.cricket.settings import CricketModel
from eigenscout.system.reading import read_bytes

if TYPE_CHECKING:
    import pyarrow as pa

    from eigenscout.core.cohort import Cohort
    from eigenscout.core.matches import Finding, Match, RowLoader
    from eigenscout.core.sport import Statistics
    from eigenscout.core.table import Table
    from eigenscout.sports.cricket.players import PlayersTable
    from eigenscout.sports.cricket.settings import CricketSettings

MAX_TABLE_BYTES = 32 << 30  # a table is read as a stream


class Cricket:
    id_scheme = "cricsheet"
    derivation_rules = __version__
    max_file_bytes = 16 << 20  # the longest Test is under 1 MB
    checks = CHECKS
    objection = staticmethod(objection)
    misfits = staticmethod(misdated)
    choose_files = staticmethod(choose_files)
    match_id_of = staticmethod(match_id_in_name)

    def __init__(self, config: CricketSettings) -> None:
        self._config = config
        self._models = {name: model for name, model in config.models.items() if isinstance(model, CricketModel)}

    @property
    def tables(self) -> Sequence[Table]:
        from eigenscout.sports.cricket.tables import SEASON_TABLES

        return SEASON_TABLES

    @property
    def reading_rules(self) -> str:
        return digest(self._config.ball_table.model_dump(exclude={"credit"}, exclude_defaults=True))

    def credit_for(self, matches: Sequence[Match]) -> str:
        return credit_for(matches, self._config.ball_table.credit)

    def needs(self, names: Sequence[str]) -> Mapping[str, Needs]:
        if not (tables := files_beside(names, self._config.ball_table)):
            return {}
        return {
            name: Needs(beside, self._table_rules, MAX_TABLE_BYTES, divisible=name.lower().endswith(".parquet"))
            for name, beside in tables.items()
        }

    def match_columns(self, headers: Sequence[str]) -> Sequence[str]:
        try:
            layout = find_layout(headers, self._config.ball_table)
        except InputError as error:
            raise InputError(f"The query's answer cannot be read: {error}.") from None
        if not layout:
            raise InputError(
                "The query gives no columns for the batter, the bowler and the over. Map them in [ball_table]."
            )
        return [layout.headers["match"]]

    def read_files(self, files: Sequence[SourceFile]) -> Iterator[Reading]:
        from eigenscout.sports.cricket.reading import read_matches

        yield read_matches((file.name, file.read()) for file in files if is_json(file.name))
        if tables := [file for file in files if is_table(file.name)]:
            from eigenscout.sports.cricket.balltable.reading import TableReader
            from eigenscout.sports.cricket.balltable.register import PlayerIds

            config = self._config
            ids = PlayerIds(config.ball_table, config.register_files, config.storage_options)
            yield from TableReader(config.ball_table, self._options, ids).read(tables)
        others = [file.name for file in files if not (is_json(file.name) or is_table(file.name))]
        detail = f"neither JSON nor a table. {USE_JSON}"
        yield Reading([], {}, [Rejection(name, match_id_in_name(name), None, "format", detail) for name in others])

    def rederive(self, stored: Reading) -> Reading:
        from eigenscout.sports.cricket.scoring import score_again

        return score_again(stored)

    def with_derived(self, table: str, rows: pa.Table) -> pa.Table:
        from eigenscout.sports.cricket.checked_rows import with_derived

        return with_derived(table, rows)

    def place(self, table: str, rows: pa.Table, row: int) -> str:
        from eigenscout.sports.cricket.checked_rows import place

        return place(table, rows, row)

    def notes(self, matches: Sequence[Match], load: RowLoader) -> Mapping[str, Sequence[Finding]]:
        from eigenscout.sports.cricket.namesakes import doubts

        return doubts(matches, load)

    def side_inputs(self) -> dict[str, str]:
        given = {"players": self._config.players, "register": self._config.register_files}
        return {name: self._players.digest for name, location in given.items() if location and self._players}

    def cohorts(self, matches: Sequence[Match], day: date) -> dict[str, Cohort]:
        return choose_cohorts(self._models, matches, day)

    def statistics(self, matches: Sequence[Match], load: RowLoader) -> Statistics:
        from eigenscout.sports.cricket.features.statistics import statistics

        return statistics(self._models, matches, load, self._players)

    @property
    def _options(self) -> dict[str, str]:
        """The competition, format and gender, where the models that name one all name the same."""
        models = self._models.values()
        named = {
            "competition": {name for model in models for name in model.competition},
            "format": {model.format for model in models if model.format},
            "gender": {str(model.gender) for model in models if model.gender},
        }
        return {role: min(names) for role, names in named.items() if len(names) == 1}

    @cached_property
    def _table_rules(self) -> str:
        config = self._config
        register = [read_bytes(one, config.storage_options, limit=LIMITS.bytes) for one in config.register_files]
        return digest(self._options, register)

    @cached_property
    def _players(self) -> PlayersTable | None:
        if not (self._config.players or self._config.register_files):
            return None
        from eigenscout.sports.cricket.players import load_players

        return load_players(self._config.players, self._config.storage_options, self._config.register_files)
