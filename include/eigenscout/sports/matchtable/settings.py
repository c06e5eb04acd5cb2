"""The settings of per-match tables and their models."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from eigenscout.core.section import ModelSettings, OneOrMany, Section
from eigenscout.core.settings import Settings
from eigenscout.sheets.settings import Header, Notation


class MatchTable(Notation):
    player: Header
    match: Annotated[OneOrMany[Header], Field(min_length=1)]  # several columns may identify a match together
    date: Header
    name: Header | None = None  # where `player` is an id
    team: Header | None = None
    optional: OneOrMany[Header] = ()  # columns that a model uses and a file may lack
    date_order: Literal["day-first", "month-first"] | None = None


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
    features: dict[Header, Formula] = Field(min_length=1)
    sample: Header | None = None  # the column whose sum is a player's sample; without one, matches are counted
    min_sample: float = Field(0, ge=0)
    window_days: int | None = Field(None, ge=1, le=36_500)

    @property
    def columns(self) -> tuple[str, ...]:
        used = [column for formula in self.features.values() for column in formula.columns]
        return tuple(dict.fromkeys([*used, self.sample] if self.sample else used))


class MatchTableSettings(Settings):
    match_table: MatchTable | None = None

    @model_validator(mode="before")
    @classmethod
    def _exclude_no_match_unasked(cls, values: Any) -> Any:
        return {"exclude_matches": ()} | values if isinstance(values, dict) and values.get("match_table") else values

    @model_validator(mode="after")
    def _table_models_have_a_table(self) -> Self:
        for name, model in self.models.items():
            if isinstance(model, TableModel) and not self.match_table:
                raise ValueError(f"model '{name}' needs a [match_table] that names the player, match and date columns.")
        return self
