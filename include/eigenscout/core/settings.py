"""The settings that every sport shares."""

import re
from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Annotated, Any, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from eigenscout.core.expectations import UserExpectations
from eigenscout.core.section import Location, ModelSettings, OneOrMany, Section, Text, suggestion

_DATABASE = re.compile(r"(postgres|postgresql|mysql|mariadb|mssql|oracle|sqlite|snowflake)(\+\w+)?://")

ModelName = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_-]{0,63}$")]
MatchId = Annotated[Text, AfterValidator(lambda name: name.removesuffix(".json"))]


class Source(Section):
    """Match files, or a query of a database. In the config, a plain string stands for `{path = "..."}`."""

    path: Location = Field(default="", repr=False)  # for a query, SQLAlchemy's URL of the database
    rolling: bool = False
    query: str = Field(default="", repr=False)
    connection: str = ""  # the id of an Airflow connection, from which `path` is filled in
    updated_at: str = ""  # the query's column that changes whenever a row does
    label: str = ""  # tells two queries of one database apart

    @model_validator(mode="after")
    def _is_files_or_a_query(self) -> Self:
        if self.query and not (self.connection or "://" in self.path):
            raise ValueError("a `query` needs a database: a `path` such as postgresql://host/name, or a `connection`.")
        if not self.query and (self.connection or self.updated_at or self.label or _DATABASE.match(self.path)):
            raise ValueError('a database needs a `query` in the config, such as "SELECT * FROM deliveries".')
        if not (self.path or self.query):
            raise ValueError("a source needs a `path`.")
        return self

    @property
    def name(self) -> str:
        """The last part of the path, which is safe to show: a URL's secrets stand elsewhere."""
        if self.label or self.connection:
            return self.label or self.connection
        if "://" not in self.path:
            return PurePosixPath(self.path).name
        url = urlsplit(self.path)
        return PurePosixPath(url.path).name or url.hostname or url.scheme


class Settings(Section):
    """The top of the config file. Each sport adds its own keys in a subclass."""

    store: Location = Field("store", validate_default=True, repr=False)
    sources: OneOrMany[
        Annotated[Source, BeforeValidator(lambda value: value if isinstance(value, dict | Source) else {"path": value})]
    ] = ()
    exclude_matches: OneOrMany[MatchId] = ()
    keep_releases: int = Field(100, ge=2)
    models: Mapping[ModelName, ModelSettings]
    expectations: UserExpectations = ()
    storage_options: dict[str, Any] = Field(default_factory=dict, exclude=True, repr=False)  # for fsspec; may be secret

    @model_validator(mode="after")
    def _queries_can_be_told_apart(self) -> Self:
        names = [source.name for source in self.sources if source.query]
        for name in names:
            if names.count(name) > 1:
                raise ValueError(f"two queries are called '{name}'. Give one of them a `label`.")
        return self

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
