"""The names that players go by, and whom a typed name means."""

import difflib
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from msgspec import Struct

from eigenscout.scouting.players import Player
from eigenscout.sheets.names import name_words

LONGEST_INITIALS = 2
# How well a typed name fits, best first. Any of the league's own players comes before a visitor, save on an initial.
WHOLE, OTHER_WHOLE, WORDS, OTHER_WORDS, VISITOR, INITIAL = 0, 1, 2, 3, 10, 100


class NameKeys(Struct, frozen=True):
    """What a typed name is compared with, each with its fit. The published name comes first.

    The page is handed these, so the order of the steps is decided here alone.
    """

    whole: dict[str, int]  # "kmasif" for KM Asif, and "k asif" if the first name is not known
    words: list[tuple[tuple[str, ...], int]]

    def closeness(self, typed: Sequence[str]) -> int | None:
        fits = [self.whole[key] for key in ("".join(typed), f"{typed[0][0]} {typed[-1]}") if key in self.whole]
        return min(fits + [fit for words, fit in self.words if set(typed).issubset(words)], default=None)

    def is_own(self, typed: Sequence[str]) -> bool:
        """Whether this is the published name, or is borne out by each spelling with the most words written out."""
        written_out = {words: sum(len(word) > LONGEST_INITIALS for word in words) for words, _ in self.words}
        fullest = (words for words, count in written_out.items() if count == max(written_out.values()))
        return "".join(typed) == next(iter(self.whole)) or all(set(typed).issubset(words) for words in fullest)


@dataclass(frozen=True)
class Directory:
    """The players of a release, with the other spellings of their names and of everyone else's."""

    names: Mapping[str, str]  # id to published name
    spellings: Iterable[tuple[str, str]] = ()  # (id, name), which are read once
    visitors: Collection[str] = ()  # the ids of those who are in the release only through other leagues

    @classmethod
    def of(cls, players: Sequence[Player], more_spellings: Iterable[tuple[str, str]] = ()) -> "Directory":
        names = {player.player_id: player.player for player in players}
        published = ((one.player_id, name) for one in players if one.names for name in one.names.split(" | "))
        own = {player.player_id for player in players if not player.projected_from}
        return cls(names, chain(published, more_spellings), names.keys() - own)

    def search(self, query: str) -> list[str]:
        """The players whom a typed id, name or part of a name fits best."""
        if query.strip() in self.names:
            return [query.strip()]
        if not (typed := name_words(query)):
            return []
        fits = {player: fit for player, keys in self.keys.items() if (fit := keys.closeness(typed)) is not None}
        best = min(fits.values(), default=None)
        return sorted(player for player, fit in fits.items() if fit == best)

    def called(self, name: str) -> list[str]:
        """Whom a whole name on a list could mean. Nobody watches a list being joined, so a part of a name will not do.

        The league's own players come before visitors, and those before people outside the release. A mere variant is
        too little to go on, though: "R Sharma" may well be the man whom the Register calls so, and not RG Sharma.
        """
        typed = name_words(name)
        inside = self._by_whole_name.get("".join(typed), set())
        inside = {player for player in inside if player not in self.visitors} or inside
        if any(self.keys[player].is_own(typed) for player in inside):
            return sorted(inside)
        return sorted(inside | self._outsiders_called(typed))

    def resembling(self, name: str) -> list[str]:
        """Players with this surname and a shared initial: a hint to show, never a match."""
        *given, surname = name_words(name) or [""]
        initials = {word[0] for word in given}
        return [
            player
            for player in self._by_surname.get(surname, ())
            if not initials or initials & _initials(self.names[player])
        ]

    def misspelt(self, name: str) -> list[str]:
        """Players whose surname is nearly this one: also just a hint."""
        close = difflib.get_close_matches((name_words(name) or [""])[-1], self._by_surname, cutoff=0.75)
        return [player for surname in close for player in self._by_surname[surname]]

    def described(self, player: str) -> str:
        if player in self.names:
            return f"{self.names[player]} [{player}]"
        return f"{self._spellings[player][0]} [{player}, not in this release]"

    @cached_property
    def keys(self) -> dict[str, NameKeys]:
        return {
            player: _name_keys(name, self._spellings.get(player, ()), player in self.visitors)
            for player, name in self.names.items()
        }

    @cached_property
    def _spellings(self) -> dict[str, list[str]]:
        spellings = defaultdict(list)
        for player, name in dict.fromkeys(self.spellings):
            spellings[player].append(name)
        return spellings

    @cached_property
    def _by_whole_name(self) -> dict[str, set[str]]:
        index = defaultdict(set)
        for player, keys in self.keys.items():
            for key in keys.whole:
                index[key].add(player)
        return index

    def _outsiders_called(self, typed: Sequence[str]) -> set[str]:
        key = "".join(typed)
        namesakes = self._outsiders_by_surname.get(typed[-1], ()) if typed else ()
        return {player for player, name in namesakes if key in _name_keys(name, (), False).whole}

    @cached_property
    def _outsiders_by_surname(self) -> dict[str, list[tuple[str, str]]]:
        """The Register has 40,000 names, so only those with the right last word are looked at closely."""
        index = defaultdict(list)
        for player in self._spellings.keys() - self.names.keys():
            for name in self._spellings[player]:
                index[name.rpartition(" ")[2].casefold()].append((player, name))
        return index

    @cached_property
    def _by_surname(self) -> dict[str, list[str]]:
        index = defaultdict(list)
        for player, keys in sorted(self.keys.items()):
            for surname in keys.words[0][0][-1:]:
                index[surname].append(player)
        return index


def _name_keys(published: str, spellings: Iterable[str], visitor: bool) -> NameKeys:
    own, base = tuple(name_words(published)), VISITOR * visitor
    surname = own[-1] if own else ""
    # The Register gives a few players their bare surname, which is no more theirs than any namesake's.
    others = dict.fromkeys(parts for name in spellings if (parts := tuple(name_words(name))) not in (own, own[-1:]))
    whole = {"".join(own): base + WHOLE}
    for parts in (own, *others):
        for key in ("".join(parts), _short_form(parts, surname)):
            whole.setdefault(key, base + OTHER_WHOLE)
    if len(own) > 1 and published.split()[0].isupper():
        knows_first_name = any(parts and parts[0] != own[0] and len(parts[0]) > LONGEST_INITIALS for parts in others)
        if not knows_first_name:
            whole[f"{own[0][0]} {surname}"] = base + INITIAL
    return NameKeys(whole, [(own, base + WORDS), *((parts, base + OTHER_WORDS) for parts in others)])


def _short_form(parts: Sequence[str], surname: str) -> str:
    """A name of three words or more as people write it, without spaces. Any other name is kept whole."""
    if len(parts) >= 3:
        if len(parts[0]) <= LONGEST_INITIALS:
            # B Sai Sudharsan is Sai Sudharsan, but AB de Villiers is never de Villiers on a list.
            return "".join(parts[1:] if len(parts[1]) > LONGEST_INITIALS else parts)
        if surname in parts[1:]:
            return parts[0] + surname  # without middle names, which are often the father's
        if surname == parts[0]:
            return parts[0] + parts[1]  # CV Varun is Varun Chakravarthy Vinod
    return "".join(parts)


def _initials(name: str) -> set[str]:
    return {letter.casefold() for part in name.split()[:-1] for letter in (part if part.isupper() else part[0])}
