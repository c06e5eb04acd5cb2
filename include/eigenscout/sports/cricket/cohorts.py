"""Turn a model's competitions, format and gender into a cohort."""

import difflib
from collections import Counter
from collections.abc import Sequence
from datetime import date

from eigenscout.core.cohort import INTERNATIONALS, Cohort, plays_in
from eigenscout.core.matches import Match
from eigenscout.errors import ConfigError, TooLittleDataError
from eigenscout.sports.cricket.settings import CricketModel


def resolve_competitions(wanted: Sequence[str], matches: Sequence[Match]) -> tuple[str, ...]:
    """Give each name as the matches spell it."""
    known = {match.competition for match in matches}
    if any(match.international for match in matches):
        known.add(INTERNATIONALS)
    return tuple(sorted({_spelling("competition", name, known) for name in wanted}))


def choose_cohort(name: str, model: CricketModel, matches: Sequence[Match], day: date = date.max) -> Cohort:
    """Fill in what the model leaves open, where the matches up to `day` leave no choice. Later ones lend spellings."""
    competitions = resolve_competitions(model.competition, matches)
    entered = [match for match in matches if not competitions or plays_in(match, competitions)]
    kinds = Counter((match.format, match.gender) for match in entered if match.day <= day)
    format_ = model.format and _spelling("format", model.format, {match.format for match in entered})
    choices = [
        kind for kind, _ in kinds.most_common() if format_ in (None, kind[0]) and model.gender in (None, kind[1])
    ]
    if len(choices) == 1:
        return Cohort(competitions, *choices[0])
    if not choices and any(format_ in (None, m.format) and model.gender in (None, m.gender) for m in entered):
        raise TooLittleDataError(f"Model '{name}' has no match by {day}. Choose a later date.")
    problem = "would pool formats or genders" if choices else "has no match of that format and gender"
    listed = "".join(
        f"\n  --format {kind[0]} --gender {kind[1]}  ({kinds[kind]:,} matches)" for kind in choices or kinds
    )
    raise ConfigError(f"Model '{name}' {problem}. Choose one of these, as options or in the config:{listed}")


def _spelling(setting: str, wanted: str, known: set[str]) -> str:
    if wanted in known:
        return wanted
    ordered = sorted(known)
    for name in ordered:
        if name.casefold() == wanted.casefold():
            return name
    by_initials = [name for name in ordered if "".join(word[0] for word in name.split()) == wanted.upper()]
    close = by_initials or difflib.get_close_matches(wanted, ordered, n=5) or ordered[:10]
    raise ConfigError(f"No match has the {setting} '{wanted}'. Try: {', '.join(map(repr, close))}.")
