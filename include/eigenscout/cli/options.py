"""The options that several commands share."""

from collections.abc import Callable, Iterable
from datetime import date
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any

import typer

Command = Callable[..., None]


def with_shared_options(
    gather: Callable[..., object], parameters: Iterable[Parameter] = ()
) -> Callable[[Command], Command]:
    """Show typer the parameters of `gather` as options of a command, whose first argument is what `gather` makes."""
    shared = [one.replace(kind=Parameter.KEYWORD_ONLY) for one in parameters or signature(gather).parameters.values()]

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(*arguments: Any, **options: Any) -> None:
            gathered = gather(**{one.name: options.pop(one.name) for one in shared if one.name in options})
            command(gathered, *arguments, **options)

        _, *own = signature(command).parameters.values()
        run.__annotations__ = {one.name: one.annotation for one in (*own, *shared)}
        run.__signature__ = Signature([*own, *shared])  # type: ignore[attr-defined]
        return run

    return decorate


def _parse_date(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise typer.BadParameter(f"'{text}' is not a date such as 2026-05-27.") from None


def date_option(name: str, help: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(
        name, parser=_parse_date, metavar="DATE", help=help, show_default=False
    )
    return option


ConfigFile = Annotated[
    Path | None,
    typer.Option("--config", metavar="FILE", help="The config file. Default: eigenscout.toml, if it exists."),
]
StoreLocation = Annotated[
    str | None, typer.Option("--store", metavar="PATH_OR_URL", help="A folder or an s3:// URL. Default: ./store.")
]
PlayersFile = Annotated[
    str | None,
    typer.Option("--players", metavar="FILE", help="The players table: styles, countries and dates of birth."),
]
WantedRelease = Annotated[
    str | None,
    typer.Option("--release", metavar="ID_OR_DATE", help="A release's id or date. Default: the current one."),
]
RegisterFiles = Annotated[
    list[str] | None,
    typer.Option("--register", metavar="FILE", help="Cricsheet's people.csv or names.csv. May be repeated."),
]
