"""`eigenscout init`."""

from pathlib import Path
from typing import Annotated

import typer

from eigenscout.cli.output import say
from eigenscout.errors import ConfigError
from eigenscout.system.locations import translate_io_errors


def init(file: Annotated[Path, typer.Argument(help="Where to write it.")] = Path("eigenscout.toml")) -> None:
    """Write a commented config file with the default settings."""
    from eigenscout.config.loading import FILE_NAME, template

    file = file / FILE_NAME if file.is_dir() else file
    if file.exists():
        raise ConfigError(f"{file} already exists. Move it away, or name another file.")
    with translate_io_errors("write", str(file), ConfigError):
        file.write_text(template(), encoding="utf-8")
    say(f"Wrote {file}. Edit it, then run `eigenscout run`.")
