"""The config as a command sees it."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from eigenscout.cli.output import say
from eigenscout.errors import ConfigError

if TYPE_CHECKING:
    from eigenscout.config import Config
    from eigenscout.store import Store


def command_config(file: Path | None, **options: Any) -> Config:
    """The config file, with the command's options laid over it and the Airflow connections that it needs looked up.

    A command that reads matches says so by passing `sources`, even if it was given none.
    """
    from eigenscout.config import load_config, with_options

    config, reads_matches = with_options(load_config(file), **options), "sources" in options
    unused = set() if reads_matches else {"sources"}
    s3 = bool(config.airflow.connection) and _mentions_s3(config.model_dump(exclude=unused))
    databases = reads_matches and any(source.connection for source in config.sources)
    return _with_connections(config, s3=s3, databases=databases) if s3 or databases else config


def open_store(file: Path | None, location: str | None) -> Store:
    """The store at `location`, or else the config's."""
    from eigenscout.store import Store

    config = command_config(file, store=location)
    return Store(config.store, config.storage_options)


def _with_connections(config: Config, *, s3: bool, databases: bool) -> Config:
    """The plugin looks them up, since the library never imports Airflow."""
    from importlib.metadata import entry_points

    for plugin in entry_points(group="eigenscout.connections"):
        resolved: Config = plugin.load()(config, s3=s3, databases=databases)
        return resolved
    problem = "Commands read Airflow's connections only where eigenscout is installed as a package"
    if databases:
        raise ConfigError(f"{problem}. Install it, or give the source a `path` in place of its `connection`.")
    say(f"{problem}, so the environment's S3 keys are used.", error=True)
    return config


def _mentions_s3(setting: object) -> bool:
    if isinstance(setting, dict | tuple | list):
        return any(map(_mentions_s3, setting.values() if isinstance(setting, dict) else setting))
    return isinstance(setting, str) and setting.startswith(("s3://", "s3a://"))
