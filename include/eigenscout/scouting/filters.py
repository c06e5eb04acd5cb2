"""Which players are offered. Every command applies these conditions, and the page is handed their results."""

import operator
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import cached_property
from typing import Any

from eigenscout.core.section import suggestion
from eigenscout.core.terms import Attribute
from eigenscout.errors import InputError
from eigenscout.scouting.conditions import OWN_LEAGUE, Condition, letters, list_conditions, passes
from eigenscout.scouting.players import Player, current_squads, main_rows
from eigenscout.scouting.shortlist import Shortlist
from eigenscout.scouting.wording import joined, short_date
from eigenscout.sports.registry import ATTRIBUTES

STILL_PLAYING = timedelta(days=365)
LONGEST_ABBREVIATION = 4

Typed = str | Sequence[str]  # a value, or several of which any will do


@dataclass(frozen=True)
class Filters:
    """What the user asks for, as typed."""

    role: Typed = ()
    team: Typed = ()
    shortlist: Shortlist | None = None
    min_sample: int | None = None  # by default, established players
    attributes: Mapping[str, Typed | bool] = field(default_factory=dict)  # the sport's own, by column
    country: Typed = ()
    not_country: Typed = ()
    min_age: int | None = None
    max_age: int | None = None
    played_since: date | None = None  # by default, a year before the model's last match. `date.min` admits anyone.
    max_price: str | None = None
    where: Sequence[str] = ()  # on the shortlist's columns, such as "Set=A" or "Caps>=10"
    other_leagues: bool = True

    def __post_init__(self) -> None:
        known = [one.name for one in ATTRIBUTES]
        for name in self.attributes.keys() - known:
            raise InputError(f"Players have no attribute '{name}'. {suggestion(name, known)}")


class Pool:
    """The players that filters are read against. A player who is not known to meet a condition fails it."""

    def __init__(self, players: Sequence[Player]) -> None:
        self.players = players
        self._values: dict[str, set[Any]] = {}

    def conditions(self, filters: Filters) -> list[Condition]:
        found = (
            self._one_of("role", "role", filters.role, "{}") if filters.role else None,
            self.team(filters.team) if filters.team else None,
            *(self.attribute(one, typed) for one in ATTRIBUTES if (typed := filters.attributes.get(one.name))),
            self.country(filters.country) if filters.country else None,
            self.not_country(filters.not_country) if filters.not_country else None,
            self.age(filters.min_age, filters.max_age),
            *list_conditions(filters.shortlist, filters.max_price, filters.where),
            None if filters.other_leagues else OWN_LEAGUE,
            self.sample(filters.min_sample),
            self.played_since(filters.played_since),
        )
        return [condition for condition in found if condition]

    def ids_passing(self, conditions: Sequence[Condition]) -> set[str]:
        return {player.player_id for player in self.players if passes(player, conditions)}

    def team(self, typed: Typed) -> Condition:
        teams = self.choose("team", "team", typed)
        members = {one.key for team in teams for one in self.squads.get(team, ())}
        return Condition("team", joined(teams, "or"), "key", members)

    def attribute(self, attribute: Attribute, typed: Typed | bool) -> Condition:
        if not isinstance(typed, bool):
            return self._one_of(attribute.option, attribute.name, typed, attribute.words)
        self._require(attribute.option, attribute.name)
        return Condition(attribute.option, attribute.label.lower(), attribute.name, {True})

    def country(self, typed: Typed) -> Condition:
        return self._one_of("country", "country", typed, "from {}")

    def not_country(self, typed: Typed) -> Condition:
        countries = self.choose("not-country", "country", typed)
        others = self.values("country").difference(countries)
        return Condition("country", f"not from {joined(countries, 'or')}", "country", others)

    def age(self, least: int | None, most: int | None) -> Condition | None:
        if least is None and most is None:
            return None
        self._require("min-age" if most is None else "max-age", "age")
        if least is not None and most is not None and least > most:
            raise InputError(f"--min-age {least} is above --max-age {most}.")
        words = f"{least} or over" if most is None else f"{most} or under" if least is None else f"{least} to {most}"
        return self._between("age", f"aged {words}", "age", least or 0, most)

    def sample(self, least: int | None) -> Condition | None:
        """A player with a tiny sample is estimated to be average, and so would seem to resemble everyone."""
        if least is None:
            is_needed = False in self.values("established")
            return Condition("sample", "established", "established", {True}) if is_needed else None
        if not least:
            return None
        self._require("min-sample", "sample")
        return self._between("sample", f"a sample of {least:,} or more", "whole_sample", least)

    def played_since(self, day: date | None) -> Condition | None:
        if day == date.min or not (day or self.values("last_played")):
            return None
        if day:
            self._require("played-since", "last_played")
            return self._between("played", f"played since {short_date(day)}", "last_played", day)
        latest: dict[str, date] = {}
        for one in self.players:
            latest[one.model] = max(latest.get(one.model, date.min), one.last_played or date.min)
        active = {
            one.key
            for one in self.players
            if not one.last_played or latest[one.model] - one.last_played <= STILL_PLAYING
        }
        return Condition("played", "played in the last year", "key", active)

    @cached_property
    def squads(self) -> dict[str, list[Player]]:
        return current_squads(self.players)

    @cached_property
    def main(self) -> dict[str, Player]:
        return main_rows(self.players)

    @cached_property
    def own_teams(self) -> set[str]:
        return {player.team for player in self.players if player.team and not player.projected_from}

    def values(self, column: str) -> set[Any]:
        """Those that are known."""
        if column not in self._values:
            self._values[column] = set(map(operator.attrgetter(column), self.players)) - {None}
        return self._values[column]

    def choose(self, option: str, column: str, typed: Typed) -> list[str]:
        """The values of a column that typed words mean. A part of a name means the league's own teams first."""
        self._require(option, column)
        known = self.values(column)
        preferred = self.own_teams if column == "team" else known
        chosen: set[str] = set()
        for text in [typed] if isinstance(typed, str) else typed:
            if not (meant := {text} & known or _meant(text, preferred) or _meant(text, known)):
                advice = suggestion(text, sorted(preferred))
                raise InputError(f"No player has the {column.replace('_', ' ')} '{text}'. {advice}")
            chosen |= meant
        return sorted(chosen)

    def one_team(self, typed: Typed) -> str:
        teams = self.choose("team", "team", typed)
        if len(teams) > 1:
            raise InputError(f"A squad is one team's, and --team fits {joined(teams)}. Give one of those names.")
        return teams[0]

    def _one_of(self, option: str, column: str, typed: Typed, words: str) -> Condition:
        chosen = self.choose(option, column, typed)
        return Condition(option, words.format(joined(chosen, "or")), column, set(chosen))

    def _between(self, name: str, words: str, column: str, least: int | date, most: int | None = None) -> Condition:
        within = {value for value in self.values(column) if least <= value and (most is None or value <= most)}
        return Condition(name, words, column, within)

    def _require(self, option: str, column: str) -> None:
        if not self.values(column):
            remedy = "" if column in ("role", "team", "sample") else ", or publish again with a players table"
            raise InputError(f"No player here has a known `{column}`. Leave out --{option}{remedy}.")


def _meant(typed: str, known: Collection[str]) -> set[str]:
    """The whole of a value or, failing that, its initials, a part of some, or its usual letters."""
    wanted, folded = letters(typed), {value: letters(value) for value in known}
    in_order = re.compile(".*".join(map(re.escape, wanted)))
    abbreviated = {value for value, text in folded.items() if in_order.match(text)}  # as SRH is Sunrisers Hyderabad
    return (
        {value for value, text in folded.items() if text == wanted}
        or {value for value in known if "".join(word[0] for word in value.casefold().split()) == wanted}
        or {value for value, text in folded.items() if wanted and wanted in text}
        or (abbreviated if len(abbreviated) == 1 and len(wanted) <= LONGEST_ABBREVIATION else set())
    )
