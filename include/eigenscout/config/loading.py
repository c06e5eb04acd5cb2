"""Find and read the config file, and lay command-line options over it."""

import os
import tomllib
from collections.abc import Mapping
from importlib import resources
from pathlib import Path
from typing import Any

import pydantic

from eigenscout.config.airflow import AirflowSettings
from eigenscout.errors import ConfigError
from eigenscout.sports.settings import KINDS, SportSettings

FILE_NAME = "eigenscout.toml"


class Config(SportSettings):
    """The whole config file."""

    airflow: AirflowSettings = pydantic.Field({}, validate_default=True)


def template() -> str:
    """The default config, with comments."""
    return resources.files("eigenscout.config").joinpath("template.toml").read_text(encoding="utf-8")


def load_config(path: str | Path | None = None) -> Config:
    """Read `path`, or else $EIGENSCOUT_CONFIG, or else any ./eigenscout.toml. $EIGENSCOUT_STORE overrides `store`."""
    named = path or os.environ.get("EIGENSCOUT_CONFIG")
    file = Path(named or FILE_NAME)
    try:
        settings = tomllib.loads(file.read_text(encoding="utf-8-sig")) if named or file.exists() else {}
    except OSError as error:
        raise ConfigError(f"Cannot read {file}: {error.strerror}. `eigenscout init` writes a config file.") from error
    except UnicodeDecodeError as error:
        raise ConfigError(f"{file} is not UTF-8, as TOML must be. Save it again as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        raise ConfigError(f"{file} is not valid TOML: {error}. `eigenscout init` writes an example.") from error
    config = parse_config(settings, folder=file.absolute().parent, origin=str(file))
    return with_options(config, store=os.environ.get("EIGENSCOUT_STORE"))


def parse_config(settings: Mapping[str, Any], *, folder: Path | None = None, origin: str = "The config") -> Config:
    """Validate settings. Relative paths count from `folder`, by default the working directory."""
    try:
        return Config.model_validate(dict(settings), context={"folder": folder or Path.cwd()})
    except pydantic.ValidationError as error:
        raise ConfigError(f"{origin}: " + "\n".join(map(_explain, error.errors()))) from None


def with_options(config: Config, *, cohort: Mapping[str, Any] | None = None, **options: Any) -> Config:
    """Override top-level settings and, by `cohort`, those of each model that has them. Empty values change nothing."""
    changes = {key: value for key, value in options.items() if value}
    if chosen := {key: value for key, value in (cohort or {}).items() if value}:
        changes["models"] = {
            name: dict(model) | chosen if chosen.keys() <= dict(model).keys() else model
            for name, model in config.models.items()
        }
    if not changes:
        return config
    current = {Config.model_fields[key].alias or key: value for key, value in config}
    return parse_config(current | changes, origin="The options")


def _explain(problem: Mapping[str, Any]) -> str:
    keys = [str(key) for key in problem["loc"]]
    if keys[:1] == ["models"] and len(keys) > 2 and keys[2] in KINDS:
        del keys[2]  # pydantic's name for the union's member, which the user never wrote
    message: str = problem["msg"].removeprefix("Value error, ")
    return f"{'.'.join(keys)}: {message}" if keys else message
