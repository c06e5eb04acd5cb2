"""What Cricsheet's matches do not say of a player, from the players table and the Register. Unknown is unknown."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache, cached_property
from typing import Any

import msgspec

from eigenscout.core.digest import digest
from eigenscout.errors import InputError
from eigenscout.sheets.names import name_words, padded_id
from eigenscout.sports.cricket.vocabulary import VOCABULARY
from eigenscout.store.user_cache import cached
from eigenscout.system.locations import StorageOptions, display
from eigenscout.system.reading import read_bytes

ID_LENGTH = 8
MAX_BYTES = 50 << 20  # the tables of every cricketer known take 2 MB
NAME_COLUMNS = ("name", "unique_name", "full_name")

# "Slow" or "Right-arm bowler" alone could be either. "Slow medium" is a seamer.
_SPIN = re.compile(r"spin|break|orthodox|googly|chinaman|^(sla|ob|lbg?|lws)$")
_PACE = re.compile(r"fast|medium|pace|seam|^[lr](f|m|fm|mf)$")
_LEFT = re.compile(r"^(left(?!.arm)|l$|lhb?$)")
_RIGHT = re.compile(r"^(right(?!.arm)|r$|rhb?$)")


class Biography(msgspec.Struct, frozen=True, array_like=True, gc=False):
    batting_hand: str | None = None  # "left" or "right"
    bowling_type: str | None = None  # "pace" or "spin"
    keeper: bool | None = None
    country: str | None = None
    born: date | None = None
    names: tuple[str, ...] = ()


@dataclass(frozen=True)
class PlayersTable:
    """It stays encoded until it is asked about, since a night with nothing new needs only its digest."""

    encoded: bytes

    @property
    def digest(self) -> str:
        return digest(self.encoded)

    @cached_property
    def biographies(self) -> dict[str, Biography]:
        """By registry id."""
        return msgspec.msgpack.decode(self.encoded, type=dict[str, Biography])

    @cached_property
    def bowling(self) -> dict[str, str]:
        return {player: one.bowling_type for player, one in self.biographies.items() if one.bowling_type}

    @cached_property
    def batting(self) -> dict[str, str]:
        return {player: one.batting_hand for player, one in self.biographies.items() if one.batting_hand}


def load_players(location: str | None, storage_options: StorageOptions, register: Sequence[str] = ()) -> PlayersTable:
    """The players table at `location`, with the other spellings in the Register's files."""
    table, *others = (
        (read_bytes(place, storage_options, limit=MAX_BYTES), display(place)) if place else None
        for place in (location, *register)
    )

    def read() -> bytes:
        facts: _Facts = defaultdict(lambda: defaultdict(set))
        if table:
            _add_players_table(facts, *table)
        for file in filter(None, others):
            _add_register(facts, *file)
        _drop_shared_variants(facts)
        return msgspec.msgpack.encode({player: _biography(facts[player]) for player in sorted(facts) if player})

    contents, names = zip(*(file or (None, None) for file in (table, *others)), strict=True)
    return PlayersTable(cached(f"players-{digest(names)}", contents, read))


_Facts = dict[str, dict[str, set[Any]]]  # by id and by field of Biography, every value that a row gives


def _add_players_table(facts: _Facts, content: bytes, name: str) -> None:
    from eigenscout.sheets.dates import read_dates
    from eigenscout.sheets.reading import parse_sheet
    from eigenscout.sheets.sheet import AmbiguityError

    headers = [header for columns, _ in _FIELDS.values() for header in columns]
    sheet = parse_sheet(content, name, expected=(*VOCABULARY.id_headers, *headers), vocabulary=VOCABULARY)
    ids = (sheet.find(*VOCABULARY.id_headers) or sheet.column(VOCABULARY.id_headers[0])).texts
    fields: list[tuple[str, Sequence[Any]]] = [
        (field, list(map(cache(understand), column.texts)))
        for field, (columns, understand) in _FIELDS.items()
        if (column := sheet.find(*columns))
    ]
    if not any(any(values) for field, values in fields if field in ("batting_hand", "bowling_type")):
        raise InputError(
            f"{name} gives no player's style. Beside cricsheet_id, a players table needs a column bowling_style "
            "(such as 'Right-arm fast' or 'Legbreak') or batting_style (such as 'Left-hand bat')."
        )
    if born := sheet.find("dob", "date_of_birth", "born"):
        try:
            fields.append(("born", read_dates(sheet, born, None)))
        except AmbiguityError:
            raise InputError(
                f"{name}, column '{born.label}': cannot tell day from month. Write the dates as 1998-12-17."
            ) from None
    fields += [("names", column.texts) for column in map(sheet.find, NAME_COLUMNS) if column]
    _add(facts, ids, fields)


def _add_register(facts: _Facts, content: bytes, name: str) -> None:
    from eigenscout.sheets.reading import parse_sheet

    sheet = parse_sheet(content, name, expected=VOCABULARY.id_headers, vocabulary=VOCABULARY)
    names = [("names", column.texts) for column in map(sheet.find, NAME_COLUMNS) if column]
    if not (names and (ids := sheet.find(*VOCABULARY.id_headers))):
        raise InputError(
            f"{name} lacks the columns 'identifier' and 'name'. "
            "`register` takes people.csv and names.csv from https://cricsheet.org/register/."
        )
    _add(facts, ids.texts, names)


def _add(facts: _Facts, written_ids: Sequence[str], fields: Sequence[tuple[str, Sequence[Any]]]) -> None:
    # A vendor's id counts as it is written, and Cricsheet's as it was before a spreadsheet changed it.
    spellings = [{text, padded_id(text.lower(), ID_LENGTH)} for text in written_ids]
    for field, values in fields:
        for ids, value in zip(spellings, values, strict=True):
            for player in ids if value not in (None, "", "NA") else ():  # R writes NA for what it does not know
                facts[player][field].add(value)


def _drop_shared_variants(facts: _Facts) -> None:
    """A release does not know the people outside it, so it must not give a player what may be their name.

    The Register also calls Karn Sharma "Karan Sharma", who is another man. A shared name stays only where the player's
    other spellings bear out its first name, as Rohit Gurunath Sharma does for Rohit Sharma.
    """
    spellings = {player: {name: name_words(name) for name in one["names"]} for player, one in facts.items()}
    ends = ({(words[0], words[-1]) for words in own.values() if words} for own in spellings.values())
    bearers = Counter(pair for pairs in ends for pair in pairs)
    for player, own in spellings.items():
        written_out = [set(words) for name, words in own.items() if words and not name.split()[0].isupper()]
        agreed = set.intersection(*written_out) if written_out else set()
        facts[player]["names"] -= {
            name
            for name, words in own.items()
            if len(words) == 2 and bearers[words[0], words[1]] > 1 and words[0] not in agreed
        }


def _biography(facts: dict[str, set[Any]]) -> Biography:
    """Where the rows of a repeated id disagree, the fact is unknown."""
    names = tuple(sorted(facts.pop("names", ())))
    return Biography(names=names, **{field: values.pop() for field, values in facts.items() if len(values) == 1})


def bowling_type(style: str) -> str | None:
    """Cricsheet does not say which of a bowler's styles a ball was, so one who lists both pace and spin is unknown."""
    parts = [part.strip() for part in re.split(r"[,;/]", style.lower())]
    kinds = {kind for kind, words in (("spin", _SPIN), ("pace", _PACE)) if any(map(words.search, parts))}
    return kinds.pop() if len(kinds) == 1 else None


def batting_hand(style: str) -> str | None:
    return "left" if _LEFT.match(style.lower()) else "right" if _RIGHT.match(style.lower()) else None


def _keeps_wicket(role: str) -> bool | None:
    return bool(re.search(r"keeper|\bwk\b|^(yes|y|true|1)$", role.lower())) or None


# For each field of Biography that is read from words: its headers, and what a cell means.
_FIELDS: dict[str, tuple[tuple[str, ...], Callable[[str], object]]] = {
    "batting_hand": (("batting_style", "batting_hand"), batting_hand),
    "bowling_type": (("bowling_style", "bowling_type"), bowling_type),
    "keeper": (("keeper", "playing_role", "role"), _keeps_wicket),
    "country": (("country", "nationality"), str),
}
