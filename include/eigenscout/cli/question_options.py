"""The options that every question about a release shares, declared once."""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import date
from functools import wraps
from inspect import Parameter
from typing import Annotated, Any

import typer

from eigenscout.cli.options import ConfigFile, PlayersFile, RegisterFiles, StoreLocation, WantedRelease
from eigenscout.core.table import SAMPLE
from eigenscout.sports.registry import ATTRIBUTES

Command = Callable[..., None]


def _filter(help: str, *names: str, **settings: Any) -> Any:
    return typer.Option(*names, help=help, rich_help_panel="Filters", show_default=False, **settings)


def _parse_since(text: str) -> date:
    try:
        return date.min if text.casefold() == "any" else date.fromisoformat(f"{text}-01-01" if len(text) == 4 else text)
    except ValueError:
        raise typer.BadParameter(f"'{text}' is not a date such as 2026-03-01, a year, or 'any'.") from None


@dataclass(frozen=True)
class ReleaseOptions:
    """Which release is asked, and how to answer."""

    model: Annotated[str | None, typer.Option(metavar="NAME", help="One of the release's models.")] = None
    config: ConfigFile = None
    store: StoreLocation = None
    release: WantedRelease = None
    players: PlayersFile = None
    register: RegisterFiles = None
    as_json: Annotated[bool, typer.Option("--json", help="Print everything, as JSON.")] = False


@dataclass(frozen=True)
class FilterOptions(ReleaseOptions):
    role: Annotated[list[str] | None, _filter("A role, or a part of its name. May be repeated.")] = None
    team: Annotated[list[str] | None, _filter("A team's current squad: its name, a part, or its initials.")] = None
    attributes: dict[str, Any] = field(default_factory=dict)  # by column. Each is an option of its own.
    country: Annotated[list[str] | None, _filter("A country. May be repeated.")] = None
    not_country: Annotated[list[str] | None, _filter("Any other country than this: overseas players.")] = None
    min_age: Annotated[int | None, _filter("The least age.", min=0)] = None
    max_age: Annotated[int | None, _filter("The greatest age.", min=0)] = None
    played_since: Annotated[
        date | None, _filter("A date, a year or 'any'. Default: the last year.", parser=_parse_since, metavar="DATE")
    ] = None
    min_sample: Annotated[
        int | None, _filter("The least sample. Default: established players.", "--min-sample", f"--min-{SAMPLE}", min=0)
    ] = None
    no_other_leagues: Annotated[bool, _filter("Only the league's own players.", "--no-other-leagues")] = False
    shortlist: Annotated[
        str | None,
        _filter("Only the players on this sheet, with its columns.", "--shortlist", "--pool", metavar="SHEET"),
    ] = None
    worksheet: Annotated[str | None, _filter("The shortlist's worksheet.", metavar="NAME")] = None
    max_price: Annotated[str | None, _filter("Such as 2,00,00,000, '2 cr' or 75L.", metavar="PRICE")] = None
    price_column: Annotated[str | None, _filter("The shortlist's column of prices.", metavar="NAME")] = None
    where: Annotated[
        list[str] | None, _filter("A column of the shortlist, with =, !=, <= or >=.", metavar="COLUMN=VALUE")
    ] = None


def with_options(shared: type[ReleaseOptions]) -> Callable[[Command], Command]:
    """Show typer the fields of `shared` as options of a command, which gets them as its first argument, a Question."""

    def decorate(command: Command) -> Command:
        _, *own = inspect.signature(command).parameters.values()

        @wraps(command)
        def run(*arguments: Any, **options: Any) -> None:
            from eigenscout.cli.answers.question import Question

            attributes = {one.name: typed for one in ATTRIBUTES if (typed := options.pop(one.name, None))}
            given = {name: options.pop(name) for name in shared.__dataclass_fields__ if name in options}
            command(Question(attributes=attributes, **given), *arguments, **options)

        parameters = [*own, *_parameters(shared)]
        run.__annotations__ = {one.name: one.annotation for one in parameters}
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        return run

    return decorate


def _parameters(shared: type[ReleaseOptions]) -> Iterator[Parameter]:
    for parameter in inspect.signature(shared).parameters.values():
        if parameter.name != "attributes":
            yield parameter.replace(kind=Parameter.KEYWORD_ONLY)
            continue
        for one in ATTRIBUTES:
            kind, default = (bool, False) if one.is_job else (str | None, None)
            option = Annotated[kind, _filter(one.help, f"--{one.option}", metavar=one.metavar)]  # type: ignore[valid-type]
            yield Parameter(one.name, Parameter.KEYWORD_ONLY, default=default, annotation=option)
