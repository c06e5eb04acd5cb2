"""What is known of each match as a whole: from its rows, the files beside them, the settings and the options."""

import re
from collections import Counter
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
from msgspec.structs import replace

from eigenscout.core.matches import Match
from eigenscout.errors import InputError
from eigenscout.sports.cricket.balltable.batch import DeliveryBatch
from eigenscout.sports.cricket.balltable.cells import count_of, label_of, parts_of
from eigenscout.sports.cricket.balltable.leagues import IPL, IPL_SEASONS, T20_LEAGUES, are_ipl_teams
from eigenscout.sports.cricket.balltable.match_lists import DATE_ROLES, ListedMatch, MatchLists, dates_of
from eigenscout.sports.cricket.balltable.settings import MATCH_ROLES, BallTable
from eigenscout.sports.cricket.facts import UNKNOWN
from eigenscout.sports.cricket.headers import UnreadableMatchError, header
from eigenscout.sports.cricket.rules import FORMATS, PHASES, format_of

UNKNOWN_METHOD = "unknown"  # without a word on rain rules, a result cannot be held against the runs
_GENDERS = {"m": "male", "men": "male", "men's": "male", "f": "female", "women": "female", "women's": "female"}
_RESULTS = {"tie": "tie", "tied": "tie", "superover": "tie", "draw": "draw", "noresult": "no result"}
# A spreadsheet takes the season 2007/08 for the first of August.
_SEASON = re.compile(r"(?:IPL[ -]?)?(\d{4})(?:[/-](?:\d\d)?(\d\d)(?:-01)?)?")


@dataclass(frozen=True)
class Fixture:
    match: Match
    facts: dict[str, Any]  # its row of the table `matches`
    teams: tuple[str, ...]  # where a table of matches gives them
    listed: ListedMatch | None


def read_fixtures(
    batch: DeliveryBatch, settings: BallTable, options: dict[str, str], lists: MatchLists
) -> list[Fixture | None]:
    """None for a match with a fault. `options` are the competition, format and gender that the models ask for."""
    count = len(batch.ids)
    on_rows = {
        role: batch.commonest(role, batch.match, count)
        for role in MATCH_ROLES
        if role in batch.cells and role not in DATE_ROLES
    }
    dates = [batch.tallies(role, batch.match, count) for role in DATE_ROLES]
    first_rows = batch.values["row"][batch.edges()[:-1]].tolist()
    teams = batch.tallies("batting_team", batch.part_numbers[batch.match], len(batch.parts))
    declared = {role: getattr(settings, role) for role in ("competition", "format", "gender")}
    fixtures: list[Fixture | None] = [None] * count
    for number, part in enumerate(batch.parts):
        own = np.flatnonzero(batch.part_numbers == number).tolist()
        try:
            listed = lists.beside(part.file, part.layout, [batch.ids[at] for at in own])
            written = {text: first_rows[at] for at in own for tallies in dates for text in tallies[at]}
            days = dates_of(part.file.name, part.layout.headers.get("date", ""), written, settings.date_order)
        except InputError as error:
            for at in own:
                batch.keep_out(at, "match_facts", str(error))
            continue
        is_ipl = {male: are_ipl_teams(teams[number], male=male) for male in (False, True)}
        for at in own:
            beside = listed.get(batch.ids[at])
            said = {role: texts[at] for role, texts in on_rows.items()}
            said |= {role: text for role, text in beside.facts.items() if text or role not in said} if beside else {}
            gender = _gender(said.get("gender") or settings.gender or options.get("gender", ""))
            ipl = {"competition": IPL, "gender": "male"} if is_ipl[gender == "male"] else {}
            try:
                played = _days(beside, [tallies[at] for tallies in dates], days, first_rows[at])
                match = _header(batch.ids[at], part.file.name, played, _completed(said, declared, ipl, options))
            except UnreadableMatchError as error:
                batch.keep_out(at, error.check, str(error))
            else:
                named = tuple(filter(None, (said.get("team_1"), said.get("team_2"))))
                fixtures[at] = Fixture(match, _facts(match, said), named, beside)
    return fixtures


def _gender(written: str) -> str:
    return _GENDERS.get(written.lower(), written.lower())


def _days(
    listed: ListedMatch | None, on_rows: list[Counter[str]], days: dict[str, date | None], row: int
) -> list[date]:
    if listed and listed.fault:
        raise UnreadableMatchError("match_facts", listed.fault)
    if listed and listed.dates:
        return listed.dates
    if found := sorted({day for tally in on_rows for text in tally if (day := days[text])}):
        return found
    if on_rows[0]:
        raise UnreadableMatchError("dates", f"row {row}: '{next(iter(on_rows[0]))[:60]}' is not a date. Correct it")
    raise UnreadableMatchError(
        "dates",
        f"row {row}: the match has no date. Give it one on its rows, or in a table of matches, such as matches.csv, "
        "in the same folder or zip",
    )


def _completed(
    said: dict[str, str], declared: dict[str, str | None], ipl: dict[str, str], options: dict[str, str]
) -> dict[str, str]:
    """The table's word comes first, then [ball_table], then what the league's name or teams imply, then the options."""
    known = dict(said)
    for role in ("competition", "gender", "format"):
        implied = "T20" if role == "format" and known["competition"] in T20_LEAGUES else ipl.get(role)
        # A table that has a place for the competition, and leaves it empty, is of a match that belongs to none.
        asked = None if role == "competition" and role in said else options.get(role)
        known[role] = said.get(role) or declared[role] or implied or asked or ""
        if role != "competition" and not known[role]:
            example = "--format T20" if role == "format" else "--gender male or --gender female"
            detail = f"the table does not give the {role}. Say it with {example}, or with `{role}` in [ball_table]"
            raise UnreadableMatchError(role, detail)
    return known


def _header(match_id: str, file: str, dates: list[date], known: dict[str, str]) -> Match:
    match_format = format_of(known["format"], count_of(known.get("balls_per_over", "")))
    if match_format not in FORMATS:
        detail = f"'{known['format'][:60]}' is not a format. Use one of {', '.join(FORMATS)}"
        raise UnreadableMatchError("format", detail)
    season = label_of(known.get("season", "")) or str(dates[0].year)
    if label := _SEASON.fullmatch(season):
        season = "/".join(filter(None, label.groups()))
    match = header(
        match_id,
        file,
        dates,
        competition=known["competition"],
        season=IPL_SEASONS.get(season, season) if known["competition"] == IPL else season,
        match_format=match_format,
        gender=_gender(known["gender"]),
    )
    return replace(match, international=known.get("team_type", "").lower() == "international")


def _facts(match: Match, said: dict[str, str]) -> dict[str, Any]:
    def count(role: str) -> int:
        return max(count_of(said.get(role, "")), 0)

    how = re.sub(r"[\s_]|s$", "", said.get("result", "").lower())
    result = _RESULTS.get(how, "")
    margins = {
        f"margin_{unit}s": count(f"margin_{unit}s") or (count("margin") if how == unit else 0) or UNKNOWN
        for unit in ("run", "wicket")
    }
    method = said.get("method", UNKNOWN_METHOD)
    overs, balls = parts_of(said.get("target_overs", ""))
    return {
        **{role: said.get(role, "") for role in ("venue", "toss_winner", "toss_decision")},
        "gender": match.gender,
        "balls_per_over": count("balls_per_over") or (5 if match.format == "Hundred" else 6),
        "overs": count("scheduled_overs") or (PHASES[match.format].overs if match.format in PHASES else 0),
        "target": count("target"),
        "target_overs": float(f"{max(overs, 0)}.{balls}"),
        "winner": "" if result else said.get("winner", ""),  # that of a tie won the super over
        "result": result,
        "method": {0: "", 1: "D/L"}.get(count_of(method), method),
        **margins,
    }
