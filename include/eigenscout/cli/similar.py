"""`eigenscout similar`."""

from __future__ import annotations

import sys
import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from eigenscout.cli.options import ConfigFile, PlayersFile, RegisterFiles, StoreLocation, WantedRelease
from eigenscout.cli.output import say
from eigenscout.cli.settings import command_config

if TYPE_CHECKING:
    from eigenscout.config import Config
    from eigenscout.publish.release import Release
    from eigenscout.scouting.shortlist import Shortlist
    from eigenscout.scouting.similar import Likeness, Player, Trait


def similar(
    player: Annotated[str, typer.Argument(metavar="PLAYER", help="A name, a part of one, or an id.")],
    model: Annotated[
        str | None, typer.Option(metavar="NAME", help="Default: the one with the player's largest sample.")
    ] = None,
    role: Annotated[str | None, typer.Option(help="Only players with this role.")] = None,
    team: Annotated[str | None, typer.Option(help="Only this team: its name, a part of it, or its initials.")] = None,
    shortlist: Annotated[
        str | None,
        typer.Option(
            "--shortlist", "--pool", metavar="SHEET", help="Only the players on this sheet, with its columns."
        ),
    ] = None,
    worksheet: Annotated[str | None, typer.Option(metavar="NAME", help="The shortlist's worksheet.")] = None,
    min_balls: Annotated[
        int | None, typer.Option(min=0, help="The least sample. Default: as for the fit, or none with a shortlist.")
    ] = None,
    top: Annotated[int, typer.Option("--top", "-n", min=1, help="How many players to list.")] = 10,
    register: RegisterFiles = None,
    players: PlayersFile = None,
    config: ConfigFile = None,
    store: StoreLocation = None,
    release: WantedRelease = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print everything, as JSON.")] = False,
) -> None:
    """List the players most like PLAYER, with where they agree and differ."""
    from eigenscout.scouting.names import Directory, read_spellings
    from eigenscout.scouting.shortlist import join_shortlist, read_list
    from eigenscout.scouting.similar import Filters, find_similar, identify, read_players

    settings = command_config(config, store=store, players=players, register=register)
    published = _open(settings, release)
    everyone = read_players(published)
    directory = Directory({one.player_id: one.player for one in everyone}, read_spellings(settings))
    target = identify(player, everyone, directory, model)
    pool = join_shortlist(read_list(shortlist, settings, worksheet), directory) if shortlist else None
    found = find_similar(
        published, everyone, target, Filters(role, team, pool.players if pool else None, min_balls), top
    )

    if as_json:
        _say_json(published, target, found, pool)
        return
    _say_likenesses(published, target, found, pool)
    if pool:
        _say_join(pool, hint=not (settings.players and settings.register_files))


def _open(config: Config, wanted: str | None) -> Release:
    """A release of the store or, where `store` is the folder that `eigenscout fit` wrote, that."""
    from eigenscout.publish.release import Release, open_release, read_manifest
    from eigenscout.store import Store

    store = Store(config.store, config.storage_options)
    manifest = None if wanted else read_manifest(store.files, "")
    return Release(manifest, store.files) if manifest else open_release(store, wanted)


def _say_json(release: Release, target: Player, found: Sequence[Likeness], pool: Shortlist | None) -> None:
    import json

    import msgspec

    heading = {"release_id": release.manifest.release_id, "as_of": release.manifest.as_of}
    answer = heading | {"player": target, "similar": found, "shortlist": pool}
    say(json.dumps(msgspec.to_builtins(answer), indent=2))


def _say_likenesses(release: Release, target: Player, found: Sequence[Likeness], pool: Shortlist | None) -> None:
    summary = release.manifest.models[target.model]
    say(f"Most like {_introduced(target, summary.sample_unit)}")
    say("; ".join(filter(None, (f"Model {target.model}", summary.scope, f"as of {release.manifest.as_of}"))))
    if not found:
        say("\nNobody else passes these filters. Try fewer, or --min-balls 0.")
        return
    say(f"In brackets: the model's value for the player, then for {target.player}.")
    for rank, likeness in enumerate(found, 1):
        say(f"\n{rank:>2}. {_introduced(likeness.player, summary.sample_unit)}: distance {likeness.distance:.2f}")
        cells = zip(pool.columns, pool.players[likeness.player.player_id], strict=True) if pool else ()
        for label, parts in (
            ("alike", map(_compared, likeness.agree)),
            ("differs", map(_compared, likeness.differ)),
            ("listed", (f"{column}: {cell}" for column, cell in cells if cell)),
        ):
            if text := "; ".join(parts):
                say(f"    {label:<8} {' '.join(text.split())}")


def _say_join(pool: Shortlist, *, hint: bool) -> None:
    from eigenscout.scouting.shortlist import REASONS

    say(f"\n{pool.name}: {len(pool.players):,} players joined, {len(pool.unjoined):,} rows left out.")
    for reason, meaning in REASONS.items():
        if rows := [str(row) for row in pool.unjoined if row.reason == reason]:
            line = f"{reason.capitalize()} ({len(rows):,}), {meaning}: {', '.join(rows)}"
            say(textwrap.fill(line, 100, subsequent_indent="    ") if sys.stdout.isatty() else line)
    if any(row.reason in ("ambiguous", "unmatched") for row in pool.unjoined):
        spellings = "Give --players and --register for other spellings, or put" if hint else "Put"
        say(f"{spellings} the id in a column `player_id` to settle a row.")


def _introduced(player: Player, unit: str) -> str:
    facts = (
        player.team,
        player.role,
        player.balls is not None and f"{player.balls:,} {unit}".strip(),
        player.balls_elsewhere and f"{player.balls_elsewhere:,} elsewhere",
        not player.established and "small sample",
        player.projected_from and f"projected from {player.projected_from}",
    )
    known = ", ".join(fact for fact in facts if isinstance(fact, str) and fact)
    return f"{player.player} ({known})" if known else player.player


def _compared(trait: Trait) -> str:
    theirs, target = (
        f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}" for value in (trait.theirs, trait.target)
    )
    return f"{trait.title} ({theirs} v {target})"
