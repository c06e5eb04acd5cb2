"""Other spellings of names, from the Register's files and the players table."""

from collections.abc import Collection, Iterator
from functools import partial

import msgspec

from eigenscout.config import Config
from eigenscout.core.digest import digest
from eigenscout.errors import InputError
from eigenscout.sheets.limits import LIMITS
from eigenscout.sheets.names import restore_ids
from eigenscout.sports.registry import VOCABULARY
from eigenscout.store.user_cache import cached
from eigenscout.system.locations import display
from eigenscout.system.reading import read_bytes

_HEADERS = ("name", "unique_name", "full_name")


def read_spellings(config: Config, known: Collection[str] = ()) -> Iterator[tuple[str, str]]:
    """(id, name), with ids spelt as in `known`. Nothing is read until it is asked for."""
    for location in filter(None, (*config.register_files, config.players)):
        content, name = read_bytes(location, config.storage_options, limit=LIMITS.bytes), display(location)
        columns = msgspec.msgpack.decode(cached(f"spellings-{digest(name)}", content, partial(_parse, content, name)))
        if len(columns) > 1:
            ids = restore_ids(columns[0], known)
            yield from (pair for names in columns[1:] for pair in zip(ids, names, strict=True) if all(pair))
        elif location != config.players:  # which is of use without names
            raise InputError(
                f"{name} lacks the columns 'identifier' and 'name'. "
                "`register` takes the Register's people.csv and names.csv."
            )


def _parse(content: bytes, name: str) -> bytes:
    """The column of ids, and then each column of names."""
    from eigenscout.sheets.reading import parse_sheet

    sheet = parse_sheet(content, name, expected=VOCABULARY.id_headers, vocabulary=VOCABULARY)
    ids = sheet.find(*VOCABULARY.id_headers)
    columns = [ids, *filter(None, map(sheet.find, _HEADERS))] if ids else []
    return msgspec.msgpack.encode([column.texts for column in columns])
