"""A name stands for one player only as long as its matches make one career.

No list of names can show that a table has given a player another's name, and nor can one night's file. So a reader
only marks the ids that come from names, and they are settled here, among all the matches. Each is judged by earlier
matches alone, so that no later one changes a figure.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import timedelta

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from eigenscout.core.matches import Finding, Match
from eigenscout.sheets.names import plain_name

NAME_PREFIX = "name:"  # of the id of a player who is known by name alone
UNCONFIRMED = "unconfirmed:"  # before a stored id that was found from a name
_LONGEST_ABSENCE = 5  # years
# A table's season may be just the calendar year, in which a southern league ends one season and begins the next.
_OFF_SEASON = timedelta(183)


@dataclass(frozen=True)
class ResolvedCards:
    cards: pa.Table
    notes: list[tuple[int, Finding]]  # each with the position of its match


@dataclass
class _Career:
    last_year: int = 0
    latest: dict[str, tuple[Match, str]] = field(default_factory=dict)  # the match and the team, by competition
    certain: set[str] = field(default_factory=set)  # the teams and competitions in sources with ids

    def add(self, match: Match, team: str, *, by_name: bool) -> None:
        self.last_year, self.latest[match.competition] = match.day.year, (match, team)
        if not by_name:
            self.certain |= {team, match.competition}

    def team_in(self, competition: str) -> str | None:
        return self.latest[competition][1] if competition in self.latest else None

    def objection(self, match: Match, team: str) -> str | None:
        """Why somebody of this name, in this match and team, may be another person."""
        last, last_team = self.latest.get(match.competition, (match, team))
        if self.last_year and match.day.year - self.last_year > _LONGEST_ABSENCE:
            return f"last played in {self.last_year}"
        if team != last_team and last.season == match.season and match.day - last.day < _OFF_SEASON:
            return f"plays for {last_team} in the same season"
        if self.certain and self.certain.isdisjoint((team, match.competition)):
            return f"has never played for them or in {match.competition} in the sources that have ids"
        return None


def resolve_names(matches: Sequence[Match], cards: pa.Table) -> ResolvedCards:
    """Give the cards the ids under which they count. `matches` come by day."""
    stored = cards["player_id"].dictionary_encode().combine_chunks()
    is_from_name = pc.starts_with(stored.dictionary, UNCONFIRMED)
    if not is_from_name.true_count:
        return ResolvedCards(cards, [])
    by_name = is_from_name.take(stored.indices)
    ids = pc.replace_substring_regex(stored.dictionary, f"^{UNCONFIRMED}", "").take(stored.indices)
    rows = np.flatnonzero(pc.is_in(ids, ids.filter(by_name).unique()))
    columns = (cards["match"], cards["player"].cast(pa.string()), cards["team"].cast(pa.string()), by_name)
    resolved: list[str] = ids.to_pylist()
    bearers: dict[str, dict[str, _Career]] = {}  # for each id, by their own ids, its player and any namesakes
    notes = []
    for row, at, name, team, is_by_name in zip(rows, *(one.take(rows).to_pylist() for one in columns), strict=True):
        match, first = matches[at], resolved[row]
        careers = bearers.setdefault(first, defaultdict(_Career))
        if is_by_name and careers:
            if not (player_id := _only_fit(careers, match, team)):
                player_id = f"{NAME_PREFIX}{plain_name(name)} ({plain_name(team)})"
                detail = (
                    f"{name} of {team} is known only by name, and counts as '{player_id}', apart from '{first}', who "
                    f"{careers[first].objection(match, team) or 'has a namesake'}. "
                    "To join them, or to give the right id, use `players` in [ball_table]"
                )
                notes.append((at, Finding("shared_name", detail)))
            resolved[row] = player_id
        careers[resolved[row]].add(match, team, by_name=is_by_name)
    position = cards.schema.get_field_index("player_id")
    return ResolvedCards(cards.set_column(position, "player_id", pa.array(resolved)), notes)


def _only_fit(careers: dict[str, _Career], match: Match, team: str) -> str | None:
    """The id of the bearer of a name who is already with this team, or else of the only one who may have joined it."""
    fitting = [player_id for player_id, career in careers.items() if not career.objection(match, team)]
    staying = [player_id for player_id in fitting if careers[player_id].team_in(match.competition) == team]
    return staying[0] if staying else fitting[0] if len(fitting) == 1 else None
