"""What a kind of match data must supply to get ingest, validation, as-of dates and backfills."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    import pyarrow as pa

    from eigenscout.core.check import Check
    from eigenscout.core.cohort import Cohort
    from eigenscout.core.features import Timeline
    from eigenscout.core.files import Needs, SourceFile
    from eigenscout.core.matches import Finding, Match, Reading, RowLoader
    from eigenscout.core.table import Table


@dataclass(frozen=True)
class Statistics:
    """All that is worked out from some matches, as of any day."""

    timeline: Callable[[str, Cohort], Timeline]  # from a model's name and cohort
    totals: Callable[[date], dict[Table, pa.Table]]  # the published tables that belong to no model


class Sport(Protocol):
    """Sent to worker processes, so it must pickle. Building one imports nothing heavy.

    A sport that subclasses this may leave out the members that have a body.
    """

    @property
    def id_scheme(self) -> str:
        """Names the way matches and players are identified. A store keeps to one."""

    @property
    def reading_rules(self) -> str:
        """A digest of the settings by which files are read. When it changes, every file is read again."""

    @property
    def derivation_rules(self) -> str:
        """A digest of the version and the settings behind all that is worked out from the facts. See `rederive`."""

    @property
    def max_file_bytes(self) -> int: ...

    @property
    def checks(self) -> Mapping[str, Sequence[Check]]:
        """Row-wise checks for each of the tables that reading gives. A failing row quarantines its match."""

    @property
    def tables(self) -> Sequence[Table]:
        """The published tables that `Statistics.totals` gives."""
        return ()

    def choose_files(self, names: Sequence[str], source: str) -> list[str]:
        """Pick a source's match files. Raises InputError where it holds only a wrong kind."""

    def match_id_of(self, file: str) -> str | None:
        """The match that a file holds, where its name tells."""
        return None

    def needs(self, names: Sequence[str]) -> Mapping[str, Needs]:
        """By name, what else the reading of a file depends on. `names` are all of a source's files."""
        return {}

    def match_columns(self, headers: Sequence[str]) -> Sequence[str]:
        """The headers, as spelt, that together identify a match. Raises InputError if they are missing."""

    def read_files(self, files: Sequence[SourceFile]) -> Iterator[Reading]:
        """A bad file becomes a rejection. Each reading is stored as one segment, so a large file gives several."""

    def rederive(self, stored: Reading) -> Reading:
        """Work out every derived table and field again from stored facts, which may be those of format 1.

        The matches keep their order, and the tables get the schemas that reading gives.
        """

    def objection(self, held: Match, new: Match) -> str | None:
        """Why `new` cannot be a correction of `held`. Their figures differ, and neither is a placeholder."""

    def misfits(self, matches: Sequence[Match]) -> Mapping[str, Finding]:
        """By digest, the versions that cannot be right beside the others. An id may come more than once."""
        return {}

    def notes(self, matches: Sequence[Match], load: RowLoader) -> Mapping[str, Sequence[Finding]]:
        """By digest, what is odd about an admitted match beside the earlier ones."""
        return {}

    def place(self, table: str, rows: pa.Table, row: int) -> str:
        """Where `rows[row]` is within its match, such as "row 17". May be empty."""

    def with_derived(self, table: str, rows: pa.Table) -> pa.Table:
        """Add the columns that only `checks` need."""

    def credit_for(self, matches: Sequence[Match]) -> str:
        """The attribution that the licence of these matches asks for, or nothing."""
        return ""

    def side_inputs(self) -> dict[str, str]:
        """Digests of whatever else the features depend on, such as the players table."""
        return {}

    def cohorts(self, matches: Sequence[Match], day: date) -> dict[str, Cohort]:
        """Whom each model covers on `day`, by name. A model that is left out covers every match."""
        return {}

    def statistics(self, matches: Sequence[Match], load: RowLoader) -> Statistics:
        """`matches` holds every admitted match, by day and id."""
