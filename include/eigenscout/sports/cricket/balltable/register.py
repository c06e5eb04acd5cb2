"""The id by which a table's player is known."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from eigenscout.core.matches import Finding
from eigenscout.core.section import suggestion
from eigenscout.errors import ConfigError
from eigenscout.sheets.names import bare_id, padded_id, plain_name
from eigenscout.sheets.reading import read_sheet
from eigenscout.sheets.sheet import Sheet, listing
from eigenscout.sports.cricket.balltable.cells import label_of
from eigenscout.sports.cricket.balltable.settings import BallTable, DeclaredPlayer
from eigenscout.sports.cricket.careers import NAME_PREFIX, UNCONFIRMED
from eigenscout.sports.cricket.players import ID_LENGTH, NAME_COLUMNS
from eigenscout.sports.cricket.vocabulary import VOCABULARY
from eigenscout.system.locations import StorageOptions

BY_TABLE, BY_SETTING, BY_NAME = "its own ids", "`players` in [ball_table]", "name alone"
BY_REGISTER_KEY, BY_REGISTER_NAME = "their ids in the Register", "their names in the Register"
_MOST_LISTED = 60
_REGISTRY_ID = re.compile(f"[0-9a-f]{{{ID_LENGTH}}}")


class Person(NamedTuple):
    id: str
    name: str
    source: str  # of the id

    @property
    def stored_id(self) -> str:
        """An id from a name is marked, since the player's other matches may yet speak against it."""
        return UNCONFIRMED + self.id if self.source in (BY_NAME, BY_REGISTER_NAME) else self.id


class PlayerIds:
    """The Register is read only if a player needs it."""

    def __init__(self, settings: BallTable, register: Sequence[str], storage_options: StorageOptions) -> None:
        self._scheme, self._locations, self._storage_options = settings.ids.lower(), register, storage_options
        self._look_up = cache(self._person)
        self._declared: dict[str, list[DeclaredPlayer]] = defaultdict(list)
        for player in settings.players:
            self._declared[plain_name(player.name)].append(player)

    def find(self, name: str, written_id: str, registry_id: str, team: str, year: int) -> Person:
        """The user's word comes first, then that of Cricsheet's info file, then the table's."""
        for player in self._declared.get(plain_name(name), ()) if self._declared else ():
            if plain_name(player.team) in ("", plain_name(team)) and year in (player.years or (year,)):
                return Person(player.id, name, BY_SETTING)
        return self._look_up(name, written_id, registry_id)

    def note(self, people: Collection[Person]) -> Finding | None:
        """Say how a table's players are known."""
        counts = Counter(person.source for person in people)
        if counts.keys() <= {BY_TABLE} and all(_REGISTRY_ID.fullmatch(person.id) for person in people):
            return None  # they are Cricsheet's
        detail = "its table's players are known " + ", ".join(f"by {how} ({n:,})" for how, n in sorted(counts.items()))
        if unjoined := sorted(person.name for person in people if person.source == BY_NAME):
            detail += (
                f". The Register has nobody, or several people, called {listing(unjoined, _MOST_LISTED)}. "
                "Give their ids under `players` in [ball_table]"
                if self._locations
                else ". Set `register` to Cricsheet's people.csv and names.csv to join them to its matches and styles"
            )
        elif BY_TABLE in counts and not (self._scheme and self._locations):
            unset = ["`register`"] * (not self._locations) + ["`ids` in [ball_table]"] * (not self._scheme)
            detail += f". Set {' and '.join(unset)} to join them to Cricsheet's matches and styles"
        return Finding("player_ids", detail)

    def _person(self, name: str, written_id: str, registry_id: str) -> Person:
        if registry_id or (written_id and self._scheme == "cricsheet"):
            return Person(padded_id(registry_id or written_id.lower(), ID_LENGTH), name, BY_TABLE)
        if not written_id:
            if joined := self._by_name.get(plain_name(name)):
                return Person(joined, name, BY_REGISTER_NAME)
            return Person(NAME_PREFIX + plain_name(name), name, BY_NAME)
        if self._scheme and self._locations and (joined := self._by_key.get(label_of(written_id))):
            return Person(joined, name, BY_REGISTER_KEY)
        return Person(written_id if _REGISTRY_ID.fullmatch(written_id) else label_of(written_id), name, BY_TABLE)

    @cached_property
    def _sheets(self) -> list[Sheet]:
        return [
            read_sheet(
                one, storage_options=self._storage_options, expected=VOCABULARY.id_headers, vocabulary=VOCABULARY
            )
            for one in self._locations
        ]

    @cached_property
    def _by_name(self) -> dict[str, str]:
        return self._ids_by(NAME_COLUMNS, plain_name)

    @cached_property
    def _by_key(self) -> dict[str, str]:
        if not (ids := self._ids_by([f"key_{self._scheme}{suffix}" for suffix in ("", "_2", "_3")], bare_id)):
            keys = [column.name[4:] for sheet in self._sheets for column in sheet.columns if column.name[:4] == "key_"]
            hint = suggestion(self._scheme, keys) if keys else "Add people.csv to `register`."
            raise ConfigError(f"[ball_table] has ids = '{self._scheme}', which the Register does not list. {hint}")
        return ids

    def _ids_by(self, headers: Sequence[str], normalise: Callable[[str], str]) -> dict[str, str]:
        """The id of each name or key in these columns, which is empty where several people have gone by it."""
        ids: dict[str, str] = {}
        for sheet in self._sheets:
            for column in filter(None, map(sheet.find, headers)):
                for text, written in zip(
                    column.texts, (sheet.find(*VOCABULARY.id_headers) or column).texts, strict=True
                ):
                    player_id = padded_id(written.lower(), ID_LENGTH)
                    if text and ids.setdefault(key := normalise(text), player_id) != player_id:
                        ids[key] = ""
        return ids
