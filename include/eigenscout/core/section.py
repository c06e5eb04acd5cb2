"""What every part of the config file shares."""

import difflib
import os
from collections.abc import Iterable
from datetime import date
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationInfo, model_validator

from eigenscout.system.locations import check_url

Item = TypeVar("Item")


def suggestion(wrong: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest of `known`, or else all of them."""
    choices = list(known)
    close = difflib.get_close_matches(wrong.lower(), choices, n=1)
    return f"Did you mean '{close[0]}'?" if close else f"Choose from: {', '.join(choices)}."


def _beside_config(location: str, info: ValidationInfo) -> str:
    if "://" in location:
        check_url(location)
        return location
    folder: Path = (info.context or {}).get("folder", Path.cwd())
    # Not resolve(): an archive is known by its path, even when that is a link to each night's download.
    return str((folder / os.path.expanduser(location)).absolute())  # noqa: PTH111


# A URL, or a path that counts from the config file's folder.
Location = Annotated[
    str,
    BeforeValidator(lambda value: str(value) if isinstance(value, Path) else value),
    Field(min_length=1),
    AfterValidator(_beside_config),
]
# A column may be called 100, and a match 1473495, which TOML lets one write without quotes.
Text = Annotated[str, BeforeValidator(lambda value: str(value) if type(value) is int else value)]
OneOrMany = Annotated[
    tuple[Item, ...], BeforeValidator(lambda value: value if isinstance(value, list | tuple) else [value])
]


class Section(BaseModel):
    """A table of the config file: frozen, and strict about its keys."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, hide_input_in_errors=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, values: Any) -> Any:
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for key in values if isinstance(values, dict) else ():
            if key not in known:
                raise ValueError(f"unknown key '{key}'. {suggestion(key, known)}")
        return values


class ModelSettings(Section):
    """The settings of the fit, whatever the features come from."""

    threshold: float = Field(0.9, gt=0, le=1)
    standardize: bool = True
    frozen_on: date | None = None
