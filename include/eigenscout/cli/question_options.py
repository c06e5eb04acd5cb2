"""The options that every question about a release shares, declared once."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from inspect import Parameter, signature
from typing import Annotated, Any

import typer

from eigenscout.cli.options import (
    ConfigFile,
    PlayersFile,
    RegisterFiles,
    StoreLocation,
    WantedRelease,
    with_shared_options,
)
from eigenscout.core.table import SAMPLE
from eigenscout.sports.registry import ATTRIBUTES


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


def _question(**options: Any) -> object:
    from eigenscout.cli.answers.question import Question

    attributes = {one.name: typed for one in ATTRIBUTES if (typed := options.pop(one.name, None))}
    return Question(attributes=attributes, **options)


def _parameters(options: type[ReleaseOptions]) -> Iterator[Parameter]:
    for parameter in signature(options).parameters.values():
        if parameter.name != "attributes":
            yield parameter
            continue
        for one in ATTRIBUTES:
            kind, default = (bool, False) if one.is_job else (str | None, None)
            option = Annotated[kind, _filter(one.help, f"--{one.option}", metavar=one.metavar)]  # type: ignore[valid-type]
            yield Parameter(one.name, Parameter.KEYWORD_ONLY, default=default, annotation=option)


# Each gives a command these options, and a Question as its first argument.
with_release = with_shared_options(_question, _parameters(ReleaseOptions))
with_filters = with_shared_options(_question, _parameters(FilterOptions))
