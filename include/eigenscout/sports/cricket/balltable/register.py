"""The id by which a table's player is known."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property

from eigenscout.core.matches import Finding
from eigenscout.core.section import suggestion
from eigenscout.errors import ConfigError
from eigenscout.sheets.names import ID_HEADERS, bare_id, padded_id, plain_name
from eigenscout.sheets.reading import read_sheet
from eigenscout.sheets.sheet import Sheet, listing
from eigenscout.sports.cricket.balltable.cells import label_of
from eigenscout.sports.cricket.balltable.settings import BallTable, Player
from eigenscout.sports.cricket.namesakes import NAME_PREFIX
from eigenscout.sports.cricket.players import ID_LENGTH, NAME_COLUMNS
from eigenscout.system.locations import StorageOptions

BY_TABLE, BY_SETTING, BY_NAME = "its own ids", "`players` in [ball_table]", "name alone"
BY_REGISTER_KEY, BY_REGISTER_NAME = "their ids in the Register", "their names in the Register"
_MOST_LISTED = 60
_REGISTRY_ID = re.compile(f"[0-9a-f]{{{ID_LENGTH}}}")


class PlayerIds:
    """The Register is read only if a player needs it."""

    def __init__(self, settings: BallTable, register: Sequence[str], storage_options: StorageOptions) -> None:
        self._scheme, self._locations, self._storage_options = settings.ids.lower(), register, storage_options
        self._known: dict[tuple[str, str], tuple[str, str]] = {}
        self._declared: dict[str, list[Player]] = defaultdict(list)
        for player in settings.players:
            self._declared[plain_name(player.name)].append(player)

    def declared(self, name: str, team: str, year: int) -> tuple[str, str] | None:
        """What `find` would give, where the user has said who this is."""
        for player in self._declared.get(plain_name(name), ()) if self._declared else ():
            if plain_name(player.team) in ("", plain_name(team)) and year in (player.years or (year,)):
                return player.id, BY_SETTING
        return None

    def find(self, name: str, written_id: str) -> tuple[str, str]:
        """The player's id, and what it comes from."""
        if not (found := self._known.get((name, written_id))):
            found = self._known[name, written_id] = self._by_id(written_id) if written_id else self._by_name(name)
        return found

    def note(self, players: dict[str, tuple[str, str]]) -> Finding | None:
        """Say how a table's players are known. `players` gives the name and the source of each id."""
        counts = Counter(source for _, source in players.values())
        if counts.keys() <= {BY_TABLE} and all(map(_REGISTRY_ID.fullmatch, players)):
            return None  # they are Cricsheet's
        detail = "its table's players are known " + ", ".join(f"by {how} ({n:,})" for how, n in sorted(counts.items()))
        if unjoined := sorted(name for name, source in players.values() if source == BY_NAME):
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

    def _by_id(self, written: str) -> tuple[str, str]:
        if self._scheme == "cricsheet":
            return padded_id(written.lower(), ID_LENGTH), BY_TABLE
        if self._scheme and self._locations and len(people := self._keys.get(label_of(written), ())) == 1:
            return min(people), BY_REGISTER_KEY
        return written if _REGISTRY_ID.fullmatch(written) else label_of(written), BY_TABLE

    def _by_name(self, name: str) -> tuple[str, str]:
        """A name is joined only if one person in the Register has ever gone by it."""
        if len(people := self._names.get(plain_name(name), ())) == 1:
            return min(people), BY_REGISTER_NAME
        return NAME_PREFIX + plain_name(name), BY_NAME

    @cached_property
    def _sheets(self) -> list[Sheet]:
        return [read_sheet(one, storage_options=self._storage_options, expected=ID_HEADERS) for one in self._locations]

    @cached_property
    def _names(self) -> dict[str, set[str]]:
        people: dict[str, set[str]] = defaultdict(set)
        for name, player_id in self._pairs(NAME_COLUMNS):
            people[plain_name(name)].add(player_id)
        return people

    @cached_property
    def _keys(self) -> dict[str, set[str]]:
        people: dict[str, set[str]] = defaultdict(set)
        for key, player_id in self._pairs([f"key_{self._scheme}{suffix}" for suffix in ("", "_2", "_3")]):
            people[bare_id(key)].add(player_id)
        if not people:
            keys = [column.name[4:] for sheet in self._sheets for column in sheet.columns if column.name[:4] == "key_"]
            hint = suggestion(self._scheme, keys) if keys else "Add people.csv to `register`."
            raise ConfigError(f"[ball_table] has ids = '{self._scheme}', which the Register does not list. {hint}")
        return people

    def _pairs(self, headers: Sequence[str]) -> list[tuple[str, str]]:
        return [
            (text, padded_id(player_id.lower(), ID_LENGTH))
            for sheet in self._sheets
            for column in filter(None, map(sheet.find, headers))
            for text, player_id in zip(column.texts, (sheet.find(*ID_HEADERS) or column).texts, strict=True)
            if text
        ]
