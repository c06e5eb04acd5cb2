"""The settings of per-match tables and their models."""

import datetime
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from eigenscout.core.section import Location, ModelSettings, OneOrMany, Section, Text
from eigenscout.core.settings import Settings
from eigenscout.sheets.names import bare_id
from eigenscout.sheets.settings import Header, Notation

ID_SEPARATOR = " / "  # between the columns that identify a match together
UNKNOWN_DAY = "YYYY-MM-DD"  # in a draft, where a guess would date every match wrongly

Headers = Annotated[OneOrMany[Header], Field(min_length=1)]


def bare_match_id(written: str) -> str:
    """`001` and `1` are one match."""
    return ID_SEPARATOR.join(map(bare_id, written.split(ID_SEPARATOR)))


class Rounds(Section):
    """Dates for a table that has only the numbers of its rounds."""

    round: Header
    first: datetime.date  # the day of round 1
    days: int = Field(default=7, ge=1, le=366)  # from one round to the next
    season: Header | None = None  # a column of years, each of which starts again on the day and month of `first`

    @field_validator("first", mode="before")
    @classmethod
    def _is_filled_in(cls, first: object) -> object:
        if first == UNKNOWN_DAY:
            raise ValueError(f'the files have no dates. Replace "{UNKNOWN_DAY}" with the day of round 1.')
        return first


class MatchTable(Notation):
    player: Headers  # several columns, such as first and second names, are joined
    match: Headers
    date: Header | None = None
    matches: Location | None = Field(default=None, repr=False)  # a table with a row per match, which holds `date`
    rounds: Rounds | None = None
    name: OneOrMany[Header] = ()  # where `player` is an id
    team: Header | None = None
    optional: OneOrMany[Header] = ()  # columns that a model uses and a file may lack
    date_order: Literal["day-first", "month-first"] | None = None
    renamed: OneOrMany[Text] = ()  # the ids of players who have changed their names
    by_name: bool = False  # whether players go by `name`, since their ids pass to others

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.by_name and not self.name:
            raise ValueError("`by_name` needs `name`, the column of names.")
        if bool(self.date) == bool(self.rounds) or (self.matches and self.rounds):
            raise ValueError(
                'date the matches in one way: by a column (date = "date"), by that column of a table of matches '
                '(add matches = "fixtures.csv"), or by round (rounds = { round = "week", first = 2025-09-04 }).'
            )
        return self


@dataclass(frozen=True)
class UsedColumns:
    """The columns that the models need, in which a bad cell is a fault."""

    all: tuple[str, ...]
    samples: tuple[str, ...]


class Formula(Section):
    """`sum` over a player's matches, divided by the sum of any `per`, or else the `mean` per match; times `scale`."""

    sum: OneOrMany[Header] = ()
    per: OneOrMany[Header] = ()
    mean: OneOrMany[Header] = ()
    scale: float = Field(1, allow_inf_nan=False)
    title: str = ""
    unit: str = ""
    high: str = ""  # a few words for a player with much of it, from which axis labels are built
    low: str = ""
    better: Literal["high", "low"] | None = None  # which end is good, if either is

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        if bool(self.sum) == bool(self.mean) or (self.mean and self.per):
            raise ValueError(
                'write {sum = "goals"}, {mean = "rating"} or a ratio, {sum = "goals", per = "minutes", scale = 90}.'
            )
        return self

    @property
    def columns(self) -> tuple[str, ...]:
        return self.sum + self.mean + self.per


class TableModel(ModelSettings):
    kind: Literal["table"] = "table"
    features: dict[Header, Formula]
    sample: Header | None = None  # the column whose sum is a player's sample; without one, matches are counted
    min_sample: float = Field(0, ge=0)
    window_days: int | None = Field(None, ge=1, le=36_500)

    @model_validator(mode="after")
    def _has_features(self) -> Self:
        if not self.features:
            raise ValueError('`features` is empty. Add a line for each, such as goals = { sum = "goals" }.')
        return self

    @property
    def columns(self) -> tuple[str, ...]:
        used = [column for formula in self.features.values() for column in formula.columns]
        return tuple(dict.fromkeys([*used, self.sample] if self.sample else used))


class MatchTableSettings(Settings):
    match_table: MatchTable | None = None

    @model_validator(mode="before")
    @classmethod
    def _exclude_only_what_is_asked(cls, values: Any) -> Any:
        """The default list of excluded matches does not apply here, and an id is known without its leading zeros."""
        if not (isinstance(values, dict) and values.get("match_table")):
            return values
        given = values.get("exclude_matches", ())
        ids = given if isinstance(given, list | tuple) else [given]
        return values | {"exclude_matches": [bare_match_id(one) if isinstance(one, str) else one for one in ids]}

    @model_validator(mode="after")
    def _table_models_have_a_table(self) -> Self:
        for name, model in self.models.items():
            if isinstance(model, TableModel) and not self.match_table:
                raise ValueError(f"model '{name}' needs a [match_table] that names the player, match and date columns.")
        return self
