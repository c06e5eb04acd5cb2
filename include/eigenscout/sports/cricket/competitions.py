"""The names that competitions go by."""

import difflib
from collections.abc import Collection

from eigenscout.core.cohort import INTERNATIONALS
from eigenscout.errors import ConfigError

# Cricsheet follows the sponsors. These are each competition's names, with the current one first.
_RENAMED = (
    ("Vitality Blast", "Vitality Blast Men", "NatWest T20 Blast"),
    ("CSA T20 Challenge", "Ram Slam T20 Challenge", "MiWAY T20 Challenge"),
    ("Super Smash", "HRV Twenty20", "HRV Cup"),
    ("Women's Super Smash", "New Zealand Cricket Women's Twenty20"),
    ("T20 Blaze", "Women's T20 Blaze"),
    ("Women's T20 Challenge", "Women's T20 Challenge Match"),
    ("County Championship", "Specsavers County Championship", "LV= County Championship"),
    ("Sheffield Shield", "Marsh Sheffield Shield"),
    ("One-Day Cup", "Royal London One-Day Cup"),
    ("One-Day Cup (Australia)", "The Marsh Cup"),
)
_ALL_NAMES = {name: names for names in _RENAMED for name in names}

_SHORT_NAMES = {
    "IPL": "Indian Premier League",
    "WPL": "Women's Premier League",
    "BBL": "Big Bash League",
    "Big Bash": "Big Bash League",
    "WBBL": "Women's Big Bash League",
    "PSL": "Pakistan Super League",
    "CPL": "Caribbean Premier League",
    "WCPL": "Women's Caribbean Premier League",
    "BPL": "Bangladesh Premier League",
    "LPL": "Lanka Premier League",
    "NPL": "Nepal Premier League",
    "MLC": "Major League Cricket",
    "MSL": "Mzansi Super League",
    "ILT20": "International League T20",
    "SMAT": "Syed Mushtaq Ali Trophy",
    "Blast": "Vitality Blast",
    "T20 Blast": "Vitality Blast",
    "Hundred": "The Hundred Men's Competition",
    "The Hundred": "The Hundred Men's Competition",
    "Men's Hundred": "The Hundred Men's Competition",
    "Women's Hundred": "The Hundred Women's Competition",
    "T20I": INTERNATIONALS,
    "T20Is": INTERNATIONALS,
    "International": INTERNATIONALS,
}


def current_name(competition: str) -> str:
    return _ALL_NAMES.get(competition, (competition,))[0]


def names_of(wanted: str, known: Collection[str]) -> tuple[str, ...]:
    """Every name of the competition that a user means, whatever its case and punctuation."""
    spellings = _SHORT_NAMES | {name: name for name in (*_ALL_NAMES, *sorted(known))}
    name = wanted if wanted in known else {_key(one): full for one, full in spellings.items()}.get(_key(wanted), wanted)
    return _ALL_NAMES.get(name, (name,))


def known_names_of(wanted: str, known: Collection[str]) -> tuple[str, ...]:
    """The same, but one of the names must be `known`."""
    names = names_of(wanted, known)
    if any(name in known for name in names):
        return names
    if names[0] in (*_ALL_NAMES, *_SHORT_NAMES.values()):
        raise ConfigError(f"No match has the competition '{names[0]}'. Add a source that does, such as all_json.zip.")
    close = difflib.get_close_matches(wanted, sorted(known), n=5) or sorted(known)[:10]
    raise ConfigError(f"No match has the competition '{wanted}'. Try: {', '.join(map(repr, close))}.")


def _key(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))
