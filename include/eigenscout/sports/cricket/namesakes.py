"""Remark on one player who may have two ids, and on one name that counts as two players."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa

from eigenscout.core.matches import Finding, Match, RowLoader
from eigenscout.sports.cricket.careers import resolve_names
from eigenscout.sports.cricket.lineups import Categorical


def doubts(matches: Sequence[Match], load: RowLoader) -> dict[str, list[Finding]]:
    """By digest, a note on the first match that raises each doubt. `matches` come by day."""
    if not matches:
        return {}
    resolved = resolve_names(matches, load(matches, "cards", ("player_id", "player", "team"), encoded=True))
    notes = defaultdict(list)
    for at, note in (*_new_ids(matches, resolved.cards), *resolved.notes):
        notes[matches[at].digest].append(note)
    return dict(notes)


def _new_ids(matches: Sequence[Match], cards: pa.Table) -> Iterator[tuple[int, Finding]]:
    """A name that comes back in the same team under a new id has its figures go to a second player."""
    names, ids = Categorical.of(cards["player"]), Categorical.of(cards["player_id"])
    an_id = np.zeros(len(names.values), ids.codes.dtype)  # of each name
    an_id[names.codes] = ids.codes
    has_several = np.bincount(names.codes[an_id[names.codes] != ids.codes], minlength=len(an_id)) > 0
    rows = np.flatnonzero(has_several[names.codes])
    columns = (cards["match"].take(rows), names.at(rows), ids.at(rows), cards["team"].take(rows).cast(pa.string()))
    seen: dict[tuple[str, str, bool], list[str]] = defaultdict(list)  # the ids of a name in a men's or women's team
    for at, name, player_id, team in sorted(zip(*(column.to_pylist() for column in columns), strict=True)):
        if player_id not in (known := seen[name, team, matches[at].gender == "female"]):
            known.append(player_id)
            if len(known) > 1:
                detail = (
                    f"{name} of {team} has the id '{player_id}' here and '{known[0]}' in earlier matches, so they "
                    "count as two players. If they are one, correct the id, or for a table without ids set "
                    "`register`, or `players` in [ball_table]"
                )
                yield at, Finding("new_id", detail)
