"""The settings of cricket matches, and of a batting or bowling model."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from eigenscout.core.section import Location, ModelSettings, OneOrMany, suggestion
from eigenscout.core.settings import MatchId, Settings, Source
from eigenscout.sports.cricket.balltable.settings import BallTable
from eigenscout.sports.cricket.features.catalogue import CATALOGUE

IPL_ARCHIVE = "https://cricsheet.org/downloads/ipl_json.zip"
DEFAULT_MODELS: dict[str, Any] = {"batting": {}, "bowling": {}}
ALL_LEAGUES = "all"  # in `other_leagues`


class CricketModel(ModelSettings):
    kind: Literal["batting", "bowling"]
    features: OneOrMany[str] = ()  # none means the kind's defaults
    years: int = Field(3, ge=1, le=200)
    min_balls: int = Field(150, ge=1, le=1_000_000)
    competition: OneOrMany[str] = ()
    format: str | None = None
    gender: Literal["male", "female"] | None = None
    other_leagues: OneOrMany[str] = ()
    adjust: bool = True
    recency: bool = True
    shrink: bool = True

    @model_validator(mode="after")
    def _features_exist(self) -> Self:
        known = CATALOGUE[self.kind]
        for name in self.features:
            if name not in known:
                raise ValueError(f"there is no {self.kind} feature '{name}'. {suggestion(name, known)}")
            if self.features.count(name) > 1:
                raise ValueError(f"the feature '{name}' is listed twice. Remove one.")
        return self


class CricketSettings(Settings):
    players: Location | None = Field(None, repr=False)
    register_files: OneOrMany[Location] = Field((), alias="register", repr=False)
    exclude_matches: OneOrMany[MatchId] = ("1473495",)  # voided and replayed; official records omit it
    ball_table: BallTable = Field(default_factory=BallTable)

    @property
    def match_sources(self) -> tuple[Source, ...]:
        """Cricket models read the IPL archive unless told otherwise."""
        if not self.sources and any(isinstance(model, CricketModel) for model in self.models.values()):
            return (Source(path=IPL_ARCHIVE),)
        return self.sources
