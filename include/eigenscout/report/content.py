"""Everything that a report says, read from one release."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from eigenscout.core.section import suggestion
from eigenscout.errors import ConfigError
from eigenscout.publish.manifest import Manifest
from eigenscout.publish.release import Release
from eigenscout.report.history import read_history
from eigenscout.report.players import MAX_PLAYERS, Fields, choose_rows
from eigenscout.report.shapes import DepthView, ModelView
from eigenscout.report.view import view_model
from eigenscout.scouting.conditions import Condition, passes
from eigenscout.scouting.filters import Filters, Pool
from eigenscout.scouting.model import Model, read_models
from eigenscout.scouting.names import Directory
from eigenscout.scouting.players import players_of
from eigenscout.scouting.shortlist import Shortlist
from eigenscout.scouting.similar import disciplines
from eigenscout.scouting.squad import Depth, review_squad, review_team

MAX_SQUADS = 40
RETAINED = ""  # in place of a team's name

QualityRecord = dict[str, str | None]  # a row of the `quality` table


@dataclass(frozen=True)
class Report:
    manifest: Manifest
    models: list[ModelView]
    opening: ModelView
    pool: Pool  # the players of all models, in order
    conditions: list[Condition]  # those that it opens with
    findings: list[QualityRecord]
    unlisted: int  # files or matches in quarantine that `findings` leaves out
    shortlist: Shortlist | None
    retained: Shortlist | None

    @property
    def credit(self) -> str:
        return "Simulated data." if all(model.simulated for model in self.models) else self.manifest.credit

    @property
    def team(self) -> str | None:
        return next((one.words for one in self.conditions if one.name == "team"), None)

    @cached_property
    def squads(self) -> dict[str, list[DepthView]]:
        """By team. Retained players stand for the team that the report opens on, if there is one."""
        pool = self.pool
        if not pool.values("role") or not 0 < len(pool.own_teams) <= MAX_SQUADS:
            return {}
        numbers = {player.key: at for at, player in enumerate(pool.players)}

        def view(depth: Depth) -> DepthView:
            lists = (depth.established, depth.others, depth.candidates)
            numbered = ([numbers[player.key] for player in players] for players in lists)
            return DepthView(depth.model, depth.role, depth.hole, depth.verdict, *numbered)

        squads = {team: review_team(pool, team) for team in sorted(pool.own_teams)}
        if self.retained:
            squads[self.team or RETAINED] = review_squad(pool, self.retained.players, self.team)
        return {team: list(map(view, depths)) for team, depths in squads.items()}


def read_report(
    release: Release,
    model: str | None = None,
    filters: Filters | None = None,
    retained: Shortlist | None = None,
    spellings: Iterable[tuple[str, str]] = (),
) -> Report:
    """`spellings` are (id, name), beyond those in the release."""
    filters, models = filters or Filters(), read_models(release)
    if model and model not in release.manifest.models:
        raise ConfigError(f"The release has no model called '{model}'. {suggestion(model, release.manifest.models)}")
    wanted = _wanted(models, filters)
    rows = [choose_rows(one, wanted) for one in models]
    players = [players_of(one.table.take(chosen)) for one, chosen in zip(models, rows, strict=True)]
    pool = Pool([player for own in players for player in own])
    conditions = pool.conditions(filters)

    directory, history = Directory.of(pool.players, spellings), read_history(release)
    views = []
    for one, chosen, own in zip(models, rows, players, strict=True):
        fields: Fields = {
            "keys": [directory.keys[player.player_id] for player in own],
            "is_main": [pool.main[player.player_id] is player for player in own],
            "disciplines": [[other.name for other in disciplines(models, player)[1:]] for player in own],
        }
        if shortlist := filters.shortlist:
            fields["listed"] = [shortlist.players.get(player.player_id) for player in own]
            fields["price"] = [shortlist.price_cells.get(player.player_id, "") for player in own]
            if prices := shortlist.prices:
                fields["price_amount"] = [prices.amounts.get(player.player_id) for player in own]
        views.append(view_model(one, chosen, own, fields, history, filters.shortlist))

    with_players = (view for view in views if any(passes(player, conditions) for player in view.players))
    opening = next(view for view in views if view.name == model) if model else next(with_players, views[0])
    is_mixed = bool(pool.values("projected_from")) or any(one.settings.get("competition") for one in models)
    findings, unlisted = _findings(release, is_mixed)
    return Report(release.manifest, views, opening, pool, conditions, findings, unlisted, filters.shortlist, retained)


def _wanted(models: Sequence[Model], filters: Filters) -> set[str]:
    """The players to keep where there is no room for all."""
    if filters == Filters() or all(model.summary.players <= MAX_PLAYERS for model in models):
        return set(filters.shortlist.players if filters.shortlist else ())
    pool = Pool([player for model in models for player in model.players])
    return pool.ids_passing(pool.conditions(filters))


def _findings(release: Release, is_mixed: bool) -> tuple[list[QualityRecord], int]:
    """What was kept out and the notes on the models, and how many more files or matches were kept out.

    A note on a match that is in use is for the engineer. So is the quarantine of a store that mixes competitions,
    since a file that cannot be read does not say whose it is.
    """
    rows: list[QualityRecord] = release.table("quality").to_pylist()
    kept_out = [row for row in rows if row["outcome"] == "quarantined"]
    notes = [row for row in rows if row["outcome"] != "quarantined" and not row["match_id"]]
    if is_mixed:
        return notes, len({(row["file"], row["match_id"]) for row in kept_out})
    return kept_out + notes, 0
