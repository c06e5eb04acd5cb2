"""How tables write headers, names and ids, and what two spellings of one share."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

NAME_HEADERS = ("player", "player name", "name", "full name", "unique name", "players")
TEAM_HEADERS = ("team", "team name", "recent team", "team abbreviation", "tm", "club", "squad")

_PUNCTUATION = re.compile(r"['’‘`´.,‐–-]")  # noqa: RUF001
_WHOLE_NUMBER = re.compile(r"([0-9]+)(?:\.0)?|[1-9][0-9]{0,2}([,. '])[0-9]{3}(?:\2[0-9]{3})*")
_PLACEHOLDER_ID = re.compile(r"|0|-1(\.0)?|-999|-|\?|n/?a|nan|null|none|unknown|tb[cd]", re.IGNORECASE)
# Unicode splits most letters into a base and an accent, but not these.
_UNACCENTED = str.maketrans(
    dict(zip("øłđðħ\u0131()", "olddhi  ", strict=True))
    | {"æ": "ae", "œ": "oe", "þ": "th"}
    | dict.fromkeys([*map(chr, range(0x300, 0x370)), "'", "’"], "")
)


@lru_cache(maxsize=1 << 14)
def fold(header: str) -> str:
    """What two spellings of one header share."""
    return "".join(header.casefold().replace("_", " ").split())


def plain_name(name: str) -> str:
    """A name without case or punctuation: "O'Neil, K." and "O’NEIL K" are alike. Accents may tell people apart."""
    return " ".join(_PUNCTUATION.sub(" ", unicodedata.normalize("NFKC", name).casefold()).split())


def name_words(name: str) -> list[str]:
    """The words to search a name by: also without accents, and with "Dhoni, MS" turned round."""
    surname, _, given = name.partition(",")
    return plain_name(unicodedata.normalize("NFKD", f"{given} {surname}".casefold()).translate(_UNACCENTED)).split()


def bare_id(text: str) -> str:
    """What is left of an id once it has been saved as a number: 01007, 1,007 and pandas' 1007.0 are all "1007"."""
    if not (number := _WHOLE_NUMBER.fullmatch(text)):
        return text
    return (number[1] or text.replace(number[2], "")).lstrip("0") or "0"


@lru_cache(maxsize=1 << 16)
def is_placeholder_id(text: str) -> bool:
    """Whether a provider writes this for a player who has no id yet."""
    return bool(_PLACEHOLDER_ID.fullmatch(bare_id(text)))


def padded_id(text: str, length: int) -> str:
    """An id of a fixed length, with any leading zeros that a spreadsheet has dropped."""
    return bare_id(text).zfill(length) if _WHOLE_NUMBER.fullmatch(text) else text


def restore_ids(written: Iterable[str], known: Iterable[str]) -> list[str]:
    """Each written id as it is spelt among `known`, or as it stands where it is none of them."""
    ids = sorted(known)
    spellings = {bare_id(one): one for one in ids} | {one: one for one in ids}
    return [spellings.get(text) or spellings.get(bare_id(text), text) for text in written]
