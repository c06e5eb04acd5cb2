"""Notice a name that comes back in the same team under a new id, since its figures then go to a second player."""

from collections import defaultdict
from collections.abc import Sequence

import pyarrow as pa

from eigenscout.core.matches import Finding, Match, RowLoader


def new_ids(matches: Sequence[Match], load: RowLoader) -> dict[str, list[Finding]]:
    """By digest, a note on the first match of each such id. `matches` come by day."""
    if not matches:
        return {}
    cards = load(matches, "cards", ("player_id", "player", "team"))
    cards = cards.append_column(
        "female", pa.array([match.gender == "female" for match in matches]).take(cards["match"])
    )
    person = ["team", "female", "player"]
    debuts = cards.group_by([*person, "player_id"]).aggregate([("match", "min")])
    counts = debuts.group_by(person).aggregate([([], "count_all")])
    repeated = debuts.join(counts.filter(counts["count_all"].to_numpy() > 1), person, join_type="inner")
    earliest: dict[tuple[object, ...], str] = {}
    notes = defaultdict(list)
    for row in repeated.sort_by([(name, "ascending") for name in ("match_min", "player", "player_id")]).to_pylist():
        if (known := earliest.setdefault(tuple(row[key] for key in person), row["player_id"])) != row["player_id"]:
            detail = (
                f"{row['player']} of {row['team']} has the id '{row['player_id']}' here and '{known}' in earlier "
                "matches, so they count as two players. If they are one, correct the id, or set `register` for a "
                "table without ids"
            )
            notes[matches[row["match_min"]].digest].append(Finding("new_id", detail))
    return dict(notes)
