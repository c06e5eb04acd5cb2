"""The players most like a given one, and how."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pyarrow.compute as pc

from eigenscout.core.section import suggestion
from eigenscout.errors import InputError
from eigenscout.scouting.names import Directory

if TYPE_CHECKING:
    import pyarrow as pa
    from numpy.typing import NDArray

    from eigenscout.pca.model import Floats
    from eigenscout.publish.release import Release

CLOSE = 0.5  # in standard deviations: nearer than this two players agree on a feature, and otherwise they differ
TRAITS_SHOWN = 2
LONGEST_ABBREVIATION = 4
CANDIDATES_SHOWN = 25


@dataclass(frozen=True)
class Player:
    """A row of the `players` table."""

    model: str
    player_id: str
    player: str
    team: str | None
    role: str | None
    balls: int | None
    balls_elsewhere: int | None
    established: bool
    projected_from: str | None


@dataclass(frozen=True)
class Trait:
    """One feature's `value` for two players."""

    feature: str
    title: str
    theirs: float
    target: float


@dataclass(frozen=True)
class Likeness:
    player: Player
    distance: float  # between their retained scores
    agree: tuple[Trait, ...]  # where both stand out most
    differ: tuple[Trait, ...]  # widest gap first


@dataclass(frozen=True)
class Filters:
    role: str | None = None
    team: str | None = None
    pool: Collection[str] | None = None  # ids
    min_balls: int | None = None  # by default, established players, or everyone in a pool


def read_players(release: Release) -> list[Player]:
    table = release.table("players", list(Player.__dataclass_fields__))
    return list(map(Player, *(column.to_pylist() for column in table.columns)))


def identify(query: str, players: Sequence[Player], directory: Directory, model: str | None = None) -> Player:
    """The one player whom `query` means: in `model`, or else in the model with the largest sample."""
    models = list(dict.fromkeys(player.model for player in players))
    if model is not None and model not in models:
        raise InputError(f"This release has no model '{model}'. {suggestion(model, models)}")
    meant = set(directory.search(query))
    if not meant:
        near = _listed(players, directory.resembling(query) or directory.misspelt(query))
        advice = f"Did you mean:{near}" if near else "Try the surname alone."
        raise InputError(f"No player in this release is called '{query}'. {advice}")
    rows = [player for player in players if player.player_id in meant and model in (None, player.model)]
    if not rows:
        raise InputError(f"'{query}' is not in the model '{model}'. Leave out --model to search them all.")
    if len(ids := {player.player_id for player in rows}) > 1:
        raise InputError(f"'{query}' could be {len(ids)} players. Give one of these ids or names:{_listed(rows, ids)}")
    return max(rows, key=lambda row: (row.established, row.balls or 0))


def find_similar(
    release: Release, everyone: Sequence[Player], target: Player, filters: Filters, count: int = 10
) -> list[Likeness]:
    """The nearest players in the retained space of the target's model. `everyone` is from `read_players`."""
    players = [player for player in everyone if player.model == target.model]
    at = players.index(target)
    # A long table holds the same run of rows for each player, in the order of `players`.
    scores, values = (
        np.from_dlpack(_column(release, table, column, target.model)).reshape(len(players), -1).astype(np.float64)
        for table, column in (("scores", "score"), ("features", "value"))
    )
    distances = np.linalg.norm(scores - scores[at], axis=1)
    allowed = _allowed(players, filters)
    ranking = [row for row in np.argsort(distances, kind="stable").tolist() if row != at and allowed[row]]

    # Not the published z, which a model that is not standardized leaves in each feature's own unit.
    usual = values[[player.established for player in players]]
    spread = np.where(usual.std(axis=0) > 0, usual.std(axis=0), np.inf)
    z = (values - usual.mean(axis=0)) / spread
    names, titles = (_column(release, "scaling", name, target.model).to_pylist() for name in ("feature", "title"))

    def traits(row: int, wanted: NDArray[np.bool_], merit: Floats) -> tuple[Trait, ...]:
        best = [feature for feature in np.argsort(-merit, kind="stable") if wanted[feature]][:TRAITS_SHOWN]
        return tuple(Trait(names[f], titles[f], float(values[row, f]), float(values[at, f])) for f in best)

    likenesses = []
    for row in ranking[:count]:
        gaps = np.abs(z[row] - z[at])
        agree, differ = traits(row, gaps < CLOSE, z[row] * z[at]), traits(row, gaps >= CLOSE, gaps)
        likenesses.append(Likeness(players[row], float(distances[row]), agree, differ))
    return likenesses


def _column(release: Release, table: str, name: str, model: str) -> pa.Array:
    """One model's part of a column. Handing pyarrow a Python value to compare with would import pandas."""
    models, column = release.table(table, ["model", name]).columns
    wanted = next(known for known in models.unique() if known.as_py() == model)
    return column.filter(pc.equal(models, wanted)).combine_chunks()


def _allowed(players: Sequence[Player], filters: Filters) -> list[bool]:
    roles = _chosen("role", filters.role, {player.role for player in players})
    teams = _chosen("team", filters.team, {player.team for player in players})
    if filters.min_balls is not None and all(player.balls is None for player in players):
        raise InputError("This model's players have no sample size. Leave out --min-balls.")

    def enough(player: Player) -> bool:
        if filters.min_balls is None:
            return player.established or filters.pool is not None
        return (player.balls or 0) + (player.balls_elsewhere or 0) >= filters.min_balls

    return [
        player.role in roles
        and player.team in teams
        and (filters.pool is None or player.player_id in filters.pool)
        and enough(player)
        for player in players
    ]


def _chosen(what: str, typed: str | None, known: set[str | None]) -> Collection[str | None]:
    """The values that a typed word means: the whole of one or, failing that, a part of some, or initials."""
    if typed is None:
        return known
    folded, wanted = {value: value.casefold() for value in known if value}, typed.strip().casefold()
    if not folded:
        raise InputError(f"This model's players have no {what}. Leave out --{what}.")
    chosen = (
        {value for value, text in folded.items() if text == wanted}
        or {value for value, text in folded.items() if "".join(word[0] for word in text.split()) == wanted}
        or {value for value, text in folded.items() if wanted in text}
        or _abbreviated(wanted, folded)
    )
    if not chosen:
        raise InputError(f"No player has the {what} '{typed}'. {suggestion(typed, sorted(folded))}")
    return chosen


def _abbreviated(wanted: str, folded: Mapping[str, str]) -> set[str]:
    """Such as SRH for Sunrisers Hyderabad: its letters in order, if they fit one name only."""
    letters = re.compile(".*".join(map(re.escape, wanted)))
    fitting = {value for value, text in folded.items() if len(wanted) <= LONGEST_ABBREVIATION and letters.match(text)}
    return fitting if len(fitting) == 1 else set()


def _listed(players: Sequence[Player], ids: Collection[str]) -> str:
    """A line for each of `ids`, those with the largest samples first."""
    lines: dict[str, str] = {}
    for player in sorted((p for p in players if p.player_id in ids), key=lambda player: -(player.balls or 0)):
        details = ", ".join(dict.fromkeys(filter(None, (player.player, player.team, player.role))))
        lines.setdefault(player.player_id, f"\n  {player.player_id}  {details}")
    more = f"\n  and {len(lines) - CANDIDATES_SHOWN} more" if len(lines) > CANDIDATES_SHOWN else ""
    return "".join(list(lines.values())[:CANDIDATES_SHOWN]) + more
