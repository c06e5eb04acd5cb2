"""What a kind of match data must supply to get ingest, validation, as-of dates and backfills."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    import pyarrow as pa

    from eigenscout.core.check import Check
    from eigenscout.core.cohort import Cohort
    from eigenscout.core.features import Timeline
    from eigenscout.core.matches import Match, Reading, RowLoader
    from eigenscout.core.table import Table


class Sport(Protocol):
    """Sent to worker processes, so it must pickle. Building one imports nothing heavy."""

    @property
    def layout(self) -> str:
        """Names the way files are read. A store keeps to the layout of its matches."""

    @property
    def reading_rules(self) -> str:
        """A digest of the settings by which files are read. When it changes, every file is read again."""

    @property
    def credit(self) -> str:
        """The attribution that the data's licence asks for, or nothing."""

    @property
    def max_file_bytes(self) -> int: ...

    @property
    def checks(self) -> Mapping[str, Sequence[Check]]:
        """Row-wise checks for each of the tables that `read` gives. A failing row quarantines its match."""

    @property
    def tables(self) -> Sequence[Table]:
        """The published tables that `totals` gives."""

    def choose_files(self, names: Sequence[str], source: str) -> list[str]:
        """Pick a source's match files. Raises InputError where it holds only a wrong kind."""

    def match_id_of(self, file: str) -> str | None:
        """The match that a file holds, where its name tells."""

    def read(self, files: Iterable[tuple[str, bytes]]) -> Reading:
        """Parse (name, content) pairs. A bad file becomes a rejection."""

    def objection(self, held: Match, new: Match) -> str | None:
        """Why `new`, from the same source, cannot be a correction of `held`."""

    def with_derived(self, table: str, rows: pa.Table) -> pa.Table:
        """Add the columns that only `checks` need."""

    def side_inputs(self) -> dict[str, str]:
        """Digests of whatever else the features depend on, such as the players table."""

    def cohorts(self, matches: Sequence[Match], day: date) -> dict[str, Cohort]:
        """Whom each model covers on `day`, by name. A model that is left out covers every match."""

    def timeline(self, model: str, cohort: Cohort, matches: Sequence[Match], load: RowLoader) -> Timeline:
        """`matches` holds every admitted match, by day and id, in the cohort or not."""

    def totals(self, matches: Sequence[Match], load: RowLoader) -> Callable[[date], dict[Table, pa.Table]]:
        """A function from a day to the published tables that belong to no model."""
