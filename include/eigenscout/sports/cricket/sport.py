"""Cricket, as the pipeline sees it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date
from functools import cached_property
from importlib import resources
from typing import TYPE_CHECKING

from eigenscout.core.digest import digest
from eigenscout.errors import InputError
from eigenscout.sports.cricket.checks import CHECKS
from eigenscout.sports.cricket.cohorts import choose_cohort
from eigenscout.sports.cricket.corrections import objection
from eigenscout.sports.cricket.headers import match_id_of
from eigenscout.sports.cricket.seasons import misdated
from eigenscout.sports.cricket.settings import CricketModel

if TYPE_CHECKING:
    import pyarrow as pa

    from eigenscout.core.cohort import Cohort
    from eigenscout.core.features import Timeline
    from eigenscout.core.matches import Finding, Match, Reading, RowLoader
    from eigenscout.core.table import Table
    from eigenscout.sports.cricket.players import PlayersTable
    from eigenscout.sports.cricket.settings import CricketSettings

# How Cricsheet names the files of its other downloads.
_OTHER_FORMAT = re.compile(r"(?:^|/)(?:wi_)?\d+(?:_info)?\.(?:csv|ya?ml|xml)$", re.IGNORECASE)
USE_JSON = "Use Cricsheet's JSON download, such as ipl_json.zip from https://cricsheet.org/downloads/."
# Whatever is stored beside the facts is worked out by these modules.
_SCORING_MODULES = ("scoring", "rules", "results", "facts", "fingerprints", "corrections")


class Cricket:
    layout = id_scheme = "cricsheet"
    reading_rules = "2"  # raise it when a reader learns a new fact
    credit = (
        "Ball-by-ball data from Cricsheet (cricsheet.org), under the Open Data Commons Attribution License (ODC-By)."
    )
    max_file_bytes = 16 << 20  # the longest Test is under 1 MB
    checks = CHECKS
    objection = staticmethod(objection)
    misfits = staticmethod(misdated)
    match_id_of = staticmethod(match_id_of)

    def __init__(self, config: CricketSettings) -> None:
        self._config = config

    @property
    def tables(self) -> Sequence[Table]:
        from eigenscout.sports.cricket.tables import SEASON_TABLES

        return SEASON_TABLES

    def choose_files(self, names: Sequence[str], source: str) -> list[str]:
        chosen = [name for name in names if name.lower().endswith(".json")]
        others = [name for name in names if name.lower().endswith((".csv", ".yaml", ".yml", ".xml"))]
        strays = [name for name in others if _OTHER_FORMAT.search(name)]
        wrong_kind = strays or (others if len(others) == len(names) else [])
        if wrong_kind and not chosen:
            raise InputError(f"{source} has no JSON match file, only such as {wrong_kind[0]}. {USE_JSON}")
        # A match dropped among the rest in another format goes to quarantine, so that it is not overlooked.
        ids = set(map(match_id_of, chosen)) if strays else set()
        return chosen + [name for name in strays if match_id_of(name) not in ids]

    def read(self, files: Iterable[tuple[str, bytes]]) -> Reading:
        from eigenscout.sports.cricket.reading import read_matches

        return read_matches(files)

    @cached_property
    def derivation_rules(self) -> str:
        package = resources.files(__package__)
        return digest([(package / f"{name}.py").read_text("utf-8") for name in _SCORING_MODULES])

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
        from eigenscout.sports.cricket.namesakes import new_ids

        return new_ids(matches, load)

    def side_inputs(self) -> dict[str, str]:
        given = {"players": self._config.players, "register": self._config.register_files}
        return {name: self._players.digest for name, location in given.items() if location and self._players}

    def cohorts(self, matches: Sequence[Match], day: date) -> dict[str, Cohort]:
        return {
            name: choose_cohort(name, model, matches, day)
            for name, model in self._config.models.items()
            if isinstance(model, CricketModel)
        }

    def timeline(self, model: str, cohort: Cohort, matches: Sequence[Match], load: RowLoader) -> Timeline:
        from eigenscout.sports.cricket.features.timeline import CricketTimeline

        settings = self._config.models[model]
        assert isinstance(settings, CricketModel)
        return CricketTimeline(model, settings, cohort, matches, load, self._players)

    def totals(self, matches: Sequence[Match], load: RowLoader) -> Callable[[date], dict[Table, pa.Table]]:
        from eigenscout.sports.cricket.totals import SeasonTotals

        return SeasonTotals(matches, load)

    @cached_property
    def _players(self) -> PlayersTable | None:
        if not (self._config.players or self._config.register_files):
            return None
        from eigenscout.sports.cricket.players import load_players

        return load_players(self._config.players, self._config.storage_options, self._config.register_files)
