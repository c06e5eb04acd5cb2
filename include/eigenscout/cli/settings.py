"""The config as a command sees it."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from eigenscout.config import Config


def command_config(file: Path | None, **options: Any) -> Config:
    """The config file, with the command's options laid over it."""
    from eigenscout.config import load_config, with_options

    return with_options(load_config(file), **options)
