"""The config as a command sees it."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from eigenscout.config import Config
    from eigenscout.store import Store


def command_config(file: Path | None, **options: Any) -> Config:
    """The config file, with the command's options laid over it."""
    from eigenscout.config import load_config, with_options

    return with_options(load_config(file), **options)


def open_store(file: Path | None, location: str | None) -> Store:
    """The store at `location`, or else the config's."""
    from eigenscout.store import Store

    config = command_config(file, store=location)
    return Store(config.store, config.storage_options)
