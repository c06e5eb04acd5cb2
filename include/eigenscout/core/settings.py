"""The settings that every sport shares."""

from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Annotated, Any, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from eigenscout.core.section import Location, ModelSettings, OneOrMany, Section, Text, suggestion

ModelName = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_-]{0,63}$")]
MatchId = Annotated[Text, AfterValidator(lambda name: name.removesuffix(".json"))]


class Source(Section):
    """Where match files come from. In the config, a plain string stands for `{path = "..."}`."""

    path: Location = Field(repr=False)
    rolling: bool = False

    @property
    def name(self) -> str:
        """The last part of the path, which is safe to show: a URL's secrets stand elsewhere."""
        if "://" not in self.path:
            return PurePosixPath(self.path).name
        url = urlsplit(self.path)
        return PurePosixPath(url.path).name or url.hostname or url.scheme


class UserExpectation(Section):
    """A Great Expectations expectation to run beside the built-in ones."""

    table: str
    type: str
    kwargs: dict[str, Any] = Field(default_factory=dict)
    model: str | None = None  # narrows a model's table to one model


class Settings(Section):
    """The top of the config file. Each sport adds its own keys in a subclass."""

    store: Location = Field("store", validate_default=True, repr=False)
    sources: OneOrMany[
        Annotated[Source, BeforeValidator(lambda value: value if isinstance(value, dict | Source) else {"path": value})]
    ] = ()
    exclude_matches: OneOrMany[MatchId] = ()
    keep_releases: int = Field(100, ge=2)
    models: Mapping[ModelName, ModelSettings]
    expectations: tuple[UserExpectation, ...] = ()
    storage_options: dict[str, Any] = Field(default_factory=dict, exclude=True, repr=False)  # for fsspec; may be secret

    @model_validator(mode="after")
    def _expectations_name_known_models(self) -> Self:
        for expectation in self.expectations:
            if expectation.model and expectation.model not in self.models:
                raise ValueError(
                    f"no model is called '{expectation.model}'. {suggestion(expectation.model, self.models)}"
                )
        return self

    @property
    def match_sources(self) -> tuple[Source, ...]:
        """The sources to ingest. A sport may have some to fall back on."""
        return self.sources
