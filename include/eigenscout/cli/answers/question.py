"""What a question's options name: the release, its models and players, the shortlist and the filters."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from eigenscout.cli.question_options import FilterOptions
from eigenscout.cli.settings import command_config
from eigenscout.config import Config
from eigenscout.errors import ConfigError, InputError
from eigenscout.publish.manifest import read_manifest
from eigenscout.publish.release import Release, open_release
from eigenscout.scouting.filters import Filters, Pool
from eigenscout.scouting.model import Model, read_models
from eigenscout.scouting.names import Directory
from eigenscout.scouting.players import Player
from eigenscout.scouting.shortlist import Shortlist, join_shortlist, read_list
from eigenscout.scouting.similar import identify
from eigenscout.scouting.spellings import read_spellings
from eigenscout.store import Store


class Question(FilterOptions):
    @cached_property
    def settings(self) -> Config:
        return command_config(self.config, store=self.store, players=self.players, register=self.register)

    @cached_property
    def published(self) -> Release:
        """A release of the store or, where `store` is the folder that `eigenscout fit` wrote, that."""
        store = Store(self.settings.store, self.settings.storage_options)
        manifest = None if self.release else read_manifest(store.files, "")
        return Release(manifest, store.files) if manifest else open_release(store, self.release)

    @cached_property
    def every_model(self) -> list[Model]:
        return read_models(self.published)

    @cached_property
    def models(self) -> list[Model]:
        """The one that was named, or all."""
        return [Model(self.published, self.model)] if self.model else self.every_model

    @cached_property
    def everyone(self) -> list[Player]:
        return [player for model in self.every_model for player in model.players]

    @cached_property
    def pool(self) -> Pool:
        return Pool([player for model in self.models for player in model.players])

    @cached_property
    def filters(self) -> Filters:
        options: dict[str, Any] = {**vars(self), "shortlist": self.listed, "other_leagues": not self.no_other_leagues}
        return Filters(**{name: options[name] for name in Filters.__dataclass_fields__ if options[name] is not None})

    @cached_property
    def listed(self) -> Shortlist | None:
        if not self.shortlist:
            return None
        return replace(self.read_list(self.shortlist, self.worksheet), price_column=self.price_column)

    @property
    def needs_spellings(self) -> bool:
        """A release that has its players' other names needs no files, so those of the config are then not read."""
        return bool(self.players or self.register) or not any(model.has("names") for model in self.every_model)

    @cached_property
    def full_directory(self) -> Directory:
        """With the people outside the release, whom a list may name too."""
        ids = {player.player_id for player in self.everyone}
        return Directory.of(self.everyone, read_spellings(self.settings, ids))

    def protect_inputs(self, out: Path, retained: str | None = None) -> None:
        inputs = {self.shortlist: "shortlist", retained: "squad", self.settings.players: "players table"}
        for location, what in (inputs | dict.fromkeys(self.settings.register_files, "Register")).items():
            if location and out.resolve() == Path(location).resolve():
                raise ConfigError(f"{out.absolute()} is your {what}, which would be replaced. Choose another name.")

    def find(self, name: str) -> Player:
        directory = self.full_directory if self.needs_spellings else Directory.of(self.everyone)
        return identify(name, self.everyone, directory, self.model)

    def read_list(self, location: str, worksheet: str | None = None) -> Shortlist:
        listed = join_shortlist(read_list(location, self.settings, worksheet), self.full_directory)
        if not listed.players:
            rows = "; ".join(map(str, listed.unjoined[:3])) or "It has no rows"
            raise InputError(
                f"No row of {listed.name} is a player of this release: {rows}. For full names, give --players and "
                "--register. An id in a column `player_id` always works."
            )
        return listed
