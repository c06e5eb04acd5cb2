"""Who the players of the stored rows are, and whether each id has stayed one person's."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import combinations, starmap

import numpy as np
import pyarrow as pa

from eigenscout.core.matches import Finding
from eigenscout.errors import InputError
from eigenscout.sheets.names import name_words
from eigenscout.sheets.sheet import listing
from eigenscout.sports.matchtable.appearances import identity

_RESPELT = 0.8  # the share of letters that "Yarmoliuk" and "Yarmolyuk" must have in common


class Players:
    """`ids` is sorted, and `of_row` gives each row's place in it. An id is published as it was first spelt."""

    def __init__(self, rows: pa.Table, renamed: Collection[str]) -> None:
        self._renamed = set(map(identity, renamed))
        written, names = rows["player_id"].combine_chunks(), rows["player"].combine_chunks()
        self._spellings, self._spelling = written.dictionary.to_pylist(), written.indices.to_numpy()
        self._names, self._name = names.dictionary.to_pylist(), names.indices.to_numpy()
        first: dict[str, str] = {}
        in_order = written.indices.unique().to_pylist()
        ids = [first.setdefault(identity(self._spellings[code]), self._spellings[code]) for code in in_order]
        places = {player_id: place for place, player_id in enumerate(sorted(first.values()))}
        by_spelling = np.zeros(len(self._spellings), np.intp)
        by_spelling[in_order] = [places[player_id] for player_id in ids]
        self.ids, self.of_row = pa.array(list(places), pa.string()), by_spelling[self._spelling]

    def review(self, rows: slice) -> Iterator[Finding]:
        """What is odd in these rows. Raises InputError where the ids would mix players or split one."""
        pairs = pa.array(self._spelling[rows].astype(np.int64) * len(self._names) + self._name[rows]).unique()
        seen = [divmod(pair, len(self._names)) for pair in pairs.to_pylist()]
        written = {self._spellings[spelling] for spelling, _ in seen}
        ways = Counter(map(identity, written))
        if alike := sorted((text for text in written if ways[identity(text)] > 1), key=lambda t: (identity(t), t)):
            yield Finding("spellings", f"Spellings taken for one player each: {listing(list(map(repr, alike)), 20)}.")

        names: dict[str, set[str]] = defaultdict(set)  # by player
        bearers: dict[str, set[str]] = defaultdict(set)  # by name, whatever its accents
        for spelling, name in seen:
            if self._names[name] != self._spellings[spelling]:
                names[identity(self._spellings[spelling])].add(self._names[name])
            bearers[_bare(self._names[name])].add(identity(self._spellings[spelling]))
        changed = {one: sorted(names[one]) for one in sorted(names.keys() - self._renamed) if len(names[one]) > 1}
        _refuse_reused_ids(changed, bearers, len(ways))
        nameless = sorted(text for text in written if names and identity(text) not in names)
        if split := {name: sorted(ids) for name in nameless if (ids := bearers[_bare(name)] & names.keys())}:
            raise InputError(
                "Some players have an id in some rows and none in others, so their totals would be split: "
                f"{_described(split, 5)}. Fill in the ids."
            )
        if changed:
            yield Finding("respelt_names", f"Ids whose names are spelt in several ways: {_described(changed, 20)}.")
        if shared := {name: sorted(bearers[name]) for name in sorted(bearers) if len(bearers[name]) > 1}:
            yield Finding("namesakes", f"Names that are alike, taken for several players: {_described(shared, 20)}.")
        if nameless:
            yield Finding("no_id", f"Players known by only a name, or only an id: {listing(nameless, 20)}.")


def _refuse_reused_ids(changed: dict[str, list[str]], bearers: dict[str, set[str]], players: int) -> None:
    """A name that is also another id's shows a swap, however alike the two names are."""
    reused = {
        player: names
        for player, names in changed.items()
        if any(len(bearers[_bare(name)]) > 1 for name in names) or not all(starmap(_one_name, combinations(names, 2)))
    }
    if reused:
        raise InputError(
            f"The names change under {len(reused):,} of the {players:,} player ids, so their totals would mix "
            f"different people: {_described(reused, 5)}. If the provider numbers its players afresh each season, "
            "add `by_name = true` to [match_table]. If a player has changed name, list the id in `renamed`."
        )


@lru_cache(maxsize=1 << 16)
def _bare(name: str) -> str:
    return " ".join(name_words(name))


def _one_name(one: str, other: str) -> bool:
    """Whether they differ only as spellings do: by a part left out, by initials, or by a few letters."""
    short, long = sorted((name_words(one), name_words(other)), key=len)
    if "".join(short) == "".join(long):
        return True
    has_whole_word = any(_is_respelt(word, other) for word in short for other in long)
    return not short or (has_whole_word and all(any(_one_word(word, other) for other in long) for word in short))


def _one_word(one: str, other: str) -> bool:
    """Ben is Benjamin and MS is Mahendra, but Rahul is not Rohit."""
    short, long = sorted((one, other), key=len)
    are_initials = short[0] == long[0] and (len(short) < 3 or bool(re.fullmatch("[b-df-hj-np-tv-xz]+", short)))
    return are_initials or long.startswith(short) or _is_respelt(one, other)


def _is_respelt(one: str, other: str) -> bool:
    return one[0] == other[0] and SequenceMatcher(None, one, other).ratio() >= _RESPELT


def _described(groups: dict[str, list[str]], most: int) -> str:
    return listing([f"{key} ({' / '.join(members[:4])})" for key, members in groups.items()], most)
