"""`eigenscout init`."""

import json
import os
from pathlib import Path
from typing import Annotated

import typer

from eigenscout.cli.output import say
from eigenscout.errors import ConfigError
from eigenscout.system.locations import translate_io_errors


def init(
    file: Annotated[Path, typer.Argument(help="Where to write it.")] = Path("eigenscout.toml"),
    source: Annotated[
        str | None,
        typer.Option("--from", metavar="FILE", help="Draft it for this ball-by-ball or match table, folder or zip."),
    ] = None,
) -> None:
    """Write a commented config file: the default settings, or a draft for your own tables."""
    from eigenscout.config.loading import FILE_NAME, template

    file = file / FILE_NAME if file.is_dir() else file
    if file.exists():
        raise ConfigError(f"{file} already exists. Move it away, or name another file.")
    text = _draft(source, file.parent) if source else template()
    with translate_io_errors("write", str(file), ConfigError):
        file.write_text(text, encoding="utf-8")
    if source:
        say(text)
    command = "eigenscout run" + ("" if file == Path(FILE_NAME) else f" --config {file}")
    say(f"Wrote {file}. {'Check and complete' if source else 'Edit'} it, then run `{command}`.")


def _draft(source: str, folder: Path) -> str:
    from eigenscout.sports.registry import draft_settings

    # A config's paths count from its own folder.
    path = source
    if "://" not in source and not Path(source).is_absolute():
        path = Path(os.path.relpath(source, folder.resolve())).as_posix()
    return f'sources = {json.dumps(path, ensure_ascii=False)}\nstore = "store"\n\n{draft_settings(source)}'
