"""Notice one player who may have two ids, and two players who may have one."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from eigenscout.core.matches import Finding, Match, RowLoader
from eigenscout.sports.cricket.credit import JOINED_BY_NAME

NAME_PREFIX = "name:"  # of the id of a player who is known by name alone
_LONGEST_ABSENCE = 5  # years


def doubts(matches: Sequence[Match], load: RowLoader) -> dict[str, list[Finding]]:
    """By digest, a note on the first match that raises each doubt. `matches` come by day."""
    if not matches:
        return {}
    cards = load(matches, "cards", ("player_id", "player", "team"))
    notes = defaultdict(list)
    for at, note in (*_new_ids(matches, cards), *_shared_names(matches, cards)):
        notes[matches[at].digest].append(note)
    return dict(notes)


def _new_ids(matches: Sequence[Match], cards: pa.Table) -> Iterator[tuple[int, Finding]]:
    """A name that comes back in the same team under a new id has its figures go to a second player."""
    cards = cards.append_column(
        "female", pa.array([match.gender == "female" for match in matches]).take(cards["match"])
    )
    person = ["team", "female", "player"]
    debuts = cards.group_by([*person, "player_id"]).aggregate([("match", "min")])
    counts = debuts.group_by(person).aggregate([([], "count_all")])
    repeated = debuts.join(counts.filter(counts["count_all"].to_numpy() > 1), person, join_type="inner")
    earliest: dict[tuple[object, ...], str] = {}
    for row in repeated.sort_by([(name, "ascending") for name in ("match_min", "player", "player_id")]).to_pylist():
        if (known := earliest.setdefault(tuple(row[key] for key in person), row["player_id"])) != row["player_id"]:
            detail = (
                f"{row['player']} of {row['team']} has the id '{row['player_id']}' here and '{known}' in earlier "
                "matches, so they count as two players. If they are one, correct the id, or for a table without ids "
                "set `register`, or `players` in [ball_table]"
            )
            yield row["match_min"], Finding("new_id", detail)


def _shared_names(matches: Sequence[Match], cards: pa.Table) -> Iterator[tuple[int, Finding]]:
    """A table may give one player another's name. No list of names can show that, but an unlikely career does."""
    is_joined = pa.array([match.origin == JOINED_BY_NAME for match in matches]).take(cards["match"])
    cards = cards.append_column("by_name", pc.or_(is_joined, pc.starts_with(cards["player_id"], NAME_PREFIX)))
    careers = cards.filter(pc.is_in(cards["player_id"], cards["player_id"].filter(cards["by_name"]).unique()))
    appearances = list(zip(*careers.to_pydict().values(), strict=True))
    certain: dict[str, set[str]] = defaultdict(set)  # each player's teams and competitions in sources with ids
    for at, player_id, _, team, by_name in appearances:
        if not by_name:
            certain[player_id] |= {team, matches[at].competition}
    latest: dict[str, tuple[Match, str, bool]] = {}
    noted = set()
    for at, player_id, name, team, by_name in appearances:
        match = matches[at]
        before, team_before, was_by_name = latest.get(player_id, (match, team, by_name))
        latest[player_id] = match, team, by_name
        if match.day.year - before.day.year > _LONGEST_ABSENCE:
            oddity = f"plays for {team} in {match.day.year}, having last played in {before.day.year}"
        elif team != team_before and (match.competition, match.season) == (before.competition, before.season):
            oddity = f"plays for both {team_before} and {team} in {match.season}"
        elif by_name and certain[player_id] and certain[player_id].isdisjoint((team, match.competition)):
            oddity = f"has never played for {team} or in {match.competition} in the sources that have ids"
        else:
            continue
        if (by_name or was_by_name) and (player_id, match.season) not in noted:
            noted.add((player_id, match.season))
            detail = (
                f"{name} ({player_id}) is known only by name, and {oddity}. If these are two people, "
                "say who each is under `players` in [ball_table]"
            )
            yield at, Finding("shared_name", detail)
