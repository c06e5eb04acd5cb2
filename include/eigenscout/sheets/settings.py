"""The settings for reading a user's own table, and for a model of a sheet with a row per player."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from eigenscout.core.section import Location, ModelSettings, OneOrMany, Section, Text

Header = Annotated[Text, Field(min_length=1)]


class Notation(Section):
    """How a file writes its numbers, where that cannot be told from the file."""

    worksheet: Text | None = None
    decimal: Literal[".", ","] | None = None
    missing: OneOrMany[Text] = ()  # spellings of a missing number, beside the usual ones
    zero: OneOrMany[Text] = ()  # spellings of 0, such as "-"


class SheetModel(ModelSettings, Notation):
    kind: Literal["sheet"] = "sheet"
    sheet: Location = Field(repr=False)
    id: OneOrMany[Header] = ()
    features: OneOrMany[Header] = ()  # none means every statistic
    exclude: OneOrMany[Header] = ()
    repeats: Literal["first", "keep"] | None = None  # what to do with rows that share a key

    @model_validator(mode="after")
    def _has_no_past(self) -> Self:
        if self.frozen_on:
            raise ValueError("a sheet has no dates, so its model cannot be frozen. Remove `frozen_on`.")
        return self
