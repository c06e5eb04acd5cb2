"""Cricket, as the pipeline sees it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING

from eigenscout.errors import InputError
from eigenscout.sports.cricket.checks import CHECKS, with_derived
from eigenscout.sports.cricket.cohorts import choose_cohort
from eigenscout.sports.cricket.scorebook import USE_JSON, match_id_of
from eigenscout.sports.cricket.settings import CricketModel

if TYPE_CHECKING:
    import pyarrow as pa

    from eigenscout.core.cohort import Cohort
    from eigenscout.core.features import Timeline
    from eigenscout.core.matches import Match, Reading, RowLoader
    from eigenscout.core.table import Table
    from eigenscout.sports.cricket.players import PlayersTable
    from eigenscout.sports.cricket.settings import CricketSettings

# How Cricsheet names the files of its other downloads.
_OTHER_FORMAT = re.compile(r"(?:^|/)(?:wi_)?\d+(?:_info)?\.(?:csv|ya?ml|xml)$", re.IGNORECASE)


class Cricket:
    layout = "cricsheet"
    reading_rules = ""
    credit = (
        "Ball-by-ball data from Cricsheet (cricsheet.org), under the Open Data Commons Attribution License (ODC-By)."
    )
    max_file_bytes = 16 << 20  # the longest Test is under 1 MB
    checks = CHECKS
    with_derived = staticmethod(with_derived)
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

    def objection(self, held: Match, new: Match) -> str | None:
        return None  # a file is a whole match, and its revision settles which counts

    def side_inputs(self) -> dict[str, str]:
        return {"players": self._players.digest} if self._players else {}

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
        if not self._config.players:
            return None
        from eigenscout.sports.cricket.players import load_players

        return load_players(self._config.players, self._config.storage_options)
