"""What a sport says of its players. The `players` table, the filters, the commands and the page follow from it."""

from dataclasses import dataclass

from eigenscout.core.table import Column


@dataclass(frozen=True)
class Attribute:
    """A column of `players` that a selector filters by.

    A boolean one is a job that cuts across roles, and that every squad must fill.
    """

    column: Column
    words: str  # for a player, with {} in place of the value
    label: str  # of the page's filter. For a job, it names those who do it.
    option: str  # of the commands, without its dashes
    help: str
    metavar: str | None = None

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def is_job(self) -> bool:
        return self.column.type == "bool"
