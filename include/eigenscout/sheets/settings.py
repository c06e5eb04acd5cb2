"""The settings for reading a user's own table, and for a model of a sheet with a row per player."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from eigenscout.core.section import Location, ModelSettings, OneOrMany, Section, Text
from eigenscout.sheets.vocabulary import COMMON_WORDS_ONLY, Vocabulary

Header = Annotated[Text, Field(min_length=1)]


class Notation(Section):
    """How a file writes its numbers, where that cannot be told from the file."""

    worksheet: Text | None = None
    decimal: Literal[".", ","] | None = None
    missing: OneOrMany[Text] = ()  # spellings of a missing number, beside the usual ones
    zero: OneOrMany[Text] = ()  # spellings of 0, such as "-"
    pad_rows: bool = False  # whether a short row lacks only empty cells at its end

    @property
    def vocabulary(self) -> Vocabulary:
        """A sport overrides this, and adds the settings that it needs for it."""
        return COMMON_WORDS_ONLY


class SheetModel(ModelSettings, Notation):
    kind: Literal["sheet"] = "sheet"
    sheet: Location = Field(repr=False)
    id: OneOrMany[Header] = ()
    features: OneOrMany[Header] = ()  # none means every statistic
    exclude: OneOrMany[Header] = ()
    repeats: Literal["first", "keep"] | None = None  # what to do with rows that share a key
    sample: Header | None = None  # the column that says how much each player has played
    min_sample: float = Field(0, ge=0)

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.frozen_on:
            raise ValueError("a sheet has no dates, so its model cannot be frozen. Remove `frozen_on`.")
        if self.min_sample and not self.sample:
            raise ValueError("`min_sample` needs `sample`, the column that says how much each player has played.")
        return self
