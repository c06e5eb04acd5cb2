"""What the answers to questions about a release have in common."""

import json
import sys
import textwrap
from collections.abc import Collection, Iterator, Sequence

import msgspec

from eigenscout.cli.answers.question import Question
from eigenscout.cli.output import say
from eigenscout.core.text import shortened
from eigenscout.scouting.conditions import Condition, passes, words_of
from eigenscout.scouting.model import Model
from eigenscout.scouting.players import Player
from eigenscout.scouting.shortlist import REASONS, Shortlist
from eigenscout.scouting.wording import short_date

WIDTH = 110
UNJOINED_SHOWN = 3
# The conditions that apply unasked, and how to lift each.
_DEFAULTS = {"sample": "with smaller samples (--min-sample 0)", "played": "who played longer ago (--played-since any)"}


def say_json(question: Question, conditions: Sequence[Condition] | None = None, **answer: object) -> None:
    manifest = question.published.manifest
    heading: dict[str, object] = {"release_id": manifest.release_id, "as_of": manifest.as_of}
    if conditions is not None:
        heading["filters"] = [condition.words for condition in conditions]
    say(json.dumps(msgspec.to_builtins(heading | answer), indent=2))


def say_wrapped(text: str, indent: str = "") -> None:
    say(textwrap.fill(text, WIDTH, initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False))


def say_scope(*models: Model) -> None:
    summary, names = models[0].summary, " and ".join(model.name for model in models)
    day = summary.last_match_day or models[0].release.manifest.as_of
    say("; ".join(filter(None, (f"Model{'s' * (len(models) > 1)} {names}", summary.scope, f"as of {day}"))))


def say_filters(conditions: Sequence[Condition], players: Sequence[Player]) -> None:
    """Name the filters, and count those of `players` who fail only for their sample or for their last match."""
    if conditions:
        say_wrapped(f"Offered: {words_of(conditions)}.")
    counts = []
    for one in conditions:
        if one.name in _DEFAULTS:
            rest = [other for other in conditions if other is not one]
            if count := sum(not one.passes(player) and passes(player, rest) for player in players):
                counts.append(f"{count:,} {_DEFAULTS[one.name]}")
    if counts:
        say_wrapped(f"Left out: {', and '.join(counts)}.")


def say_table(rows: Sequence[dict[str, str]], right: Collection[str] = (), indent: str = "") -> None:
    for line in table_lines(rows, right):
        say(indent + line)


def table_lines(rows: Sequence[dict[str, str]], right: Collection[str] = ()) -> Iterator[str]:
    """The headers, then each row, which maps headers to cells. A column with no cells is left out."""
    headers = [header for header in rows[0] if any(row[header] for row in rows)]
    widths = {header: max(len(header), *(len(row[header]) for row in rows)) for header in headers}
    for row in ({header: header for header in headers}, *rows):
        cells = (row[one].rjust(widths[one]) if one in right else row[one].ljust(widths[one]) for one in headers)
        yield "  ".join(cells).rstrip()


def player_cells(player: Player, shortlist: Shortlist | None) -> dict[str, str]:
    """The columns that follow a player's name and figure in a table."""
    return {
        "Team": player.team or "",
        "Sample": "" if player.sample is None else f"{player.whole_sample:,}{' ' if player.established else '*'}",
        "Last played": short_date(player.last_played) if player.last_played else "",
        "Price": shortlist.price_cells.get(player.player_id, "") if shortlist else "",
    }


def say_join(shortlist: Shortlist | None, *, in_full: bool = False) -> None:
    if not shortlist:
        return
    players, rows_out = len(shortlist.players), len(shortlist.unjoined)
    counts = f"{players:,} player{'s' * (players != 1)} joined, {rows_out:,} row{'s' * (rows_out != 1)} left out"
    say(f"\n{shortlist.file_name}: {counts}.")
    for reason, rows in shortlist.unjoined_by_reason().items():
        listed = shortened(rows, len(rows) if in_full else UNJOINED_SHOWN)
        line = f"{reason.capitalize()} ({len(rows):,}), {REASONS[reason]}: {listed}"
        say(textwrap.fill(line, WIDTH, subsequent_indent="    ") if sys.stdout.isatty() else line)
    if any(row.reason in ("ambiguous", "unmatched") for row in shortlist.unjoined):
        say("An id in a column `player_id` settles a row. --json lists every row.")
