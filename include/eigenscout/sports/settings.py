"""The settings and model kinds of every sport, for the config."""

from typing import Annotated, Any, Self, get_args

from pydantic import Field, field_validator, model_validator

from eigenscout.core.section import suggestion
from eigenscout.core.settings import ModelName
from eigenscout.sheets.settings import SheetModel
from eigenscout.sports.cricket.notation import CricketNotation
from eigenscout.sports.cricket.settings import DEFAULT_MODELS, CricketModel, CricketSettings
from eigenscout.sports.matchtable.settings import MatchTable, MatchTableSettings, TableModel


class AnySportSheet(SheetModel, CricketNotation):
    """A user's table may be of any sport, so it is read with the words and settings of each."""


class AnySportTable(MatchTable, CricketNotation):
    """The same for a match table."""


Model = CricketModel | AnySportSheet | TableModel
KINDS = tuple(kind for model in get_args(Model) for kind in get_args(model.model_fields["kind"].annotation))


class SportSettings(CricketSettings, MatchTableSettings):
    """The keys of every sport."""

    match_table: AnySportTable | None = None
    models: dict[ModelName, Annotated[Model, Field(discriminator="kind")]] = Field(
        default=DEFAULT_MODELS, validate_default=True, min_length=1
    )

    @field_validator("models", mode="before")
    @classmethod
    def _infer_kinds(cls, models: Any) -> Any:
        if not isinstance(models, dict):
            return models
        return {
            name: {**settings, "kind": _kind(name, settings)} if isinstance(settings, dict) else settings
            for name, settings in models.items()
        }

    @model_validator(mode="after")
    def _one_sport_at_a_time(self) -> Self:
        for name, model in self.models.items():
            if self.match_table and isinstance(model, CricketModel):
                raise ValueError(
                    f"model '{name}' needs cricket matches, but [match_table] is set. Define a model of kind 'table'."
                )
        return self


def _kind(name: str, settings: dict[str, Any]) -> str:
    implied = "sheet" if "sheet" in settings else "table" if isinstance(settings.get("features"), dict) else name
    kind = str(settings.get("kind", implied))
    if kind not in KINDS:
        raise ValueError(f"model '{name}' needs a known `kind`. {suggestion(kind, KINDS)}")
    return kind
