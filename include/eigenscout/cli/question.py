"""The options that every question about a release shares, declared once."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property, wraps
from typing import TYPE_CHECKING, Annotated, Any

import typer

from eigenscout.cli.options import ConfigFile, PlayersFile, RegisterFiles, StoreLocation, WantedRelease
from eigenscout.cli.settings import command_config
from eigenscout.errors import InputError

if TYPE_CHECKING:
    from eigenscout.config import Config
    from eigenscout.publish.release import Release
    from eigenscout.scouting.filters import Filters, Pool
    from eigenscout.scouting.model import Model
    from eigenscout.scouting.names import Directory
    from eigenscout.scouting.players import Player
    from eigenscout.scouting.shortlist import Shortlist

PlayerName = Annotated[str, typer.Argument(metavar="PLAYER", help="A name, a part of one, or an id.")]
RetainedSheet = Annotated[
    str | None, typer.Option(metavar="SHEET", help="The players you keep, by name or id: a squad of your own.")
]


def _filter(help: str, *names: str, **settings: Any) -> Any:
    return typer.Option(*names, help=help, rich_help_panel="Filters", show_default=False, **settings)


def _parse_since(text: str) -> date:
    try:
        return date.min if text.casefold() == "any" else date.fromisoformat(f"{text}-01-01" if len(text) == 4 else text)
    except ValueError:
        raise typer.BadParameter(f"'{text}' is not a date such as 2026-03-01, a year, or 'any'.") from None


@dataclass(frozen=True)
class Question:
    """Which release is asked, and how to answer."""

    model: Annotated[str | None, typer.Option(metavar="NAME", help="One of the release's models.")] = None
    config: ConfigFile = None
    store: StoreLocation = None
    release: WantedRelease = None
    players: PlayersFile = None
    register: RegisterFiles = None
    as_json: Annotated[bool, typer.Option("--json", help="Print everything, as JSON.")] = False

    @cached_property
    def settings(self) -> "Config":
        return command_config(self.config, store=self.store, players=self.players, register=self.register)

    @cached_property
    def published(self) -> "Release":
        """A release of the store or, where `store` is the folder that `eigenscout fit` wrote, that."""
        from eigenscout.publish.manifest import read_manifest
        from eigenscout.publish.release import Release, open_release
        from eigenscout.store import Store

        store = Store(self.settings.store, self.settings.storage_options)
        manifest = None if self.release else read_manifest(store.files, "")
        return Release(manifest, store.files) if manifest else open_release(store, self.release)

    @cached_property
    def every_model(self) -> list["Model"]:
        from eigenscout.scouting.model import read_models

        return read_models(self.published)

    @cached_property
    def models(self) -> list["Model"]:
        """The one that was named, or all."""
        from eigenscout.scouting.model import read_models

        return read_models(self.published, self.model) if self.model else self.every_model

    @cached_property
    def everyone(self) -> list["Player"]:
        return [player for model in self.every_model for player in model.players]

    @cached_property
    def directory(self) -> "Directory":
        from eigenscout.scouting.names import Directory

        return self.full_directory if self.needs_spellings else Directory.of(self.everyone)

    @property
    def needs_spellings(self) -> bool:
        """A release that has its players' other names needs no files, so those of the config are then not read."""
        tables = (model.table for model in self.every_model)
        has_names = any("names" in table.column_names and table["names"].null_count < len(table) for table in tables)
        return bool(self.players or self.register or not has_names)

    @cached_property
    def full_directory(self) -> "Directory":
        """With the people outside the release, whom a list may name too."""
        from eigenscout.scouting.names import Directory
        from eigenscout.scouting.spellings import read_spellings

        ids = {player.player_id for player in self.everyone}
        return Directory.of(self.everyone, read_spellings(self.settings, ids))

    def find(self, name: str) -> "Player":
        from eigenscout.scouting.similar import identify

        return identify(name, self.everyone, self.directory, self.model)

    def read_list(self, location: str, worksheet: str | None = None) -> "Shortlist":
        from eigenscout.scouting.shortlist import join_shortlist, read_list

        listed = join_shortlist(read_list(location, self.settings, worksheet), self.full_directory)
        if not listed.players:
            rows = "; ".join(map(str, listed.unjoined[:3])) or "It has no rows"
            raise InputError(
                f"No row of {listed.name} is a player of this release: {rows}. For full names, give --players and "
                "--register. An id in a column `player_id` always works."
            )
        return listed


@dataclass(frozen=True)
class FilteredQuestion(Question):
    role: Annotated[list[str] | None, _filter("A role, or a part of its name. May be repeated.")] = None
    team: Annotated[list[str] | None, _filter("A team's current squad: its name, a part, or its initials.")] = None
    keeper: Annotated[bool, _filter("Only keepers.", "--keeper")] = False
    hand: Annotated[str | None, _filter("The batting hand.", metavar="left|right")] = None
    bowling_type: Annotated[str | None, _filter("The kind of bowling.", metavar="pace|spin")] = None
    country: Annotated[list[str] | None, _filter("A country. May be repeated.")] = None
    not_country: Annotated[list[str] | None, _filter("Any other country than this: overseas players.")] = None
    min_age: Annotated[int | None, _filter("The least age.", min=0)] = None
    max_age: Annotated[int | None, _filter("The greatest age.", min=0)] = None
    played_since: Annotated[
        date | None, _filter("A date, a year or 'any'. Default: the last year.", parser=_parse_since, metavar="DATE")
    ] = None
    min_balls: Annotated[
        int | None, _filter("The least sample. Default: established players.", "--min-sample", "--min-balls", min=0)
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

    @cached_property
    def listed(self) -> "Shortlist | None":
        if not self.shortlist:
            return None
        return replace(self.read_list(self.shortlist, self.worksheet), price_column=self.price_column)

    @cached_property
    def pool(self) -> "Pool":
        from eigenscout.scouting.filters import Pool

        return Pool([player for model in self.models for player in model.players])

    @cached_property
    def filters(self) -> "Filters":
        from eigenscout.scouting.filters import Filters

        renamed = {"shortlist": self.listed, "other_leagues": not self.no_other_leagues}
        given = {name: getattr(self, name) for name in Filters.__dataclass_fields__.keys() - renamed.keys()}
        options: dict[str, Any] = {name: value for name, value in (given | renamed).items() if value is not None}
        return Filters(**options)


def with_shared_options(command: Callable[..., None]) -> Callable[..., None]:
    """Show typer the fields of the command's first parameter as options of the command itself."""
    first, *own = inspect.signature(command).parameters.values()
    shared = inspect.signature(first.annotation).parameters

    @wraps(command)
    def run(*arguments: Any, **options: Any) -> None:
        question = first.annotation(**{name: options.pop(name) for name in shared if name in options})
        command(question, *arguments, **options)

    parameters = [*own, *(one.replace(kind=inspect.Parameter.KEYWORD_ONLY) for one in shared.values())]
    run.__annotations__ = {one.name: one.annotation for one in parameters}
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return run
