"""Turn a model's competitions, format and gender into a cohort."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from datetime import date
from operator import attrgetter

from eigenscout.core.cohort import INTERNATIONALS, Cohort, plays_in
from eigenscout.core.matches import Match
from eigenscout.errors import ConfigError, TooLittleDataError
from eigenscout.sports.cricket.competitions import known_names_of, names_of
from eigenscout.sports.cricket.settings import ALL_LEAGUES, CricketModel


def choose_cohorts(
    models: Mapping[str, CricketModel], matches: Sequence[Match], day: date = date.max
) -> dict[str, Cohort]:
    """Fill in what each model leaves open, where the matches up to `day` leave no choice. Later ones lend spellings."""
    kind_of = attrgetter("competition", "format", "gender", "international")
    played = Counter(kind_of(match) for match in matches if match.day <= day)
    examples = dict(zip(map(kind_of, matches), matches, strict=True))
    counts = {example: played[kind] for kind, example in examples.items()}
    return {name: _choose(name, model, counts, day) for name, model in models.items()}


def _choose(name: str, model: CricketModel, matches: Mapping[Match, int], day: date) -> Cohort:
    """`matches` has one of each kind, with how many like it were played by `day`."""
    known = _competitions(matches)
    competitions = tuple(sorted({one for wanted in model.competition for one in known_names_of(wanted, known)}))
    entered = [match for match in matches if not competitions or plays_in(match, competitions)]
    kinds = Counter[tuple[str, str]]()
    for match in filter(matches.get, entered):
        kinds[match.format, match.gender] += matches[match]
    format_ = model.format and _format(model.format, {match.format for match in entered})
    choices = [
        kind for kind, _ in kinds.most_common() if format_ in (None, kind[0]) and model.gender in (None, kind[1])
    ]
    if len(choices) == 1:
        cohort = Cohort(competitions, *choices[0])
        _check_other_leagues(name, model, cohort, matches)
        return cohort
    if not choices and any(format_ in (None, m.format) and model.gender in (None, m.gender) for m in entered):
        raise TooLittleDataError(f"Model '{name}' has no match by {day}. Choose a later date.")
    problem = "would pool formats or genders" if choices else "has no match of that format and gender"
    listed = "".join(
        f"\n  --format {kind[0]} --gender {kind[1]}  ({kinds[kind]:,} matches)" for kind in choices or kinds
    )
    raise ConfigError(f"Model '{name}' {problem}. Choose one of these, as options or in the config:{listed}")


def other_leagues_of(model: CricketModel, cohort: Cohort, matches: Collection[Match]) -> dict[str, Cohort]:
    """The matches that each of `other_leagues` stands for. They keep to the cohort's format and gender."""
    known = _competitions(matches) if model.other_leagues else set()
    return {
        wanted: Cohort(
            () if wanted.casefold() == ALL_LEAGUES else names_of(wanted, known), cohort.format, cohort.gender
        )
        for wanted in model.other_leagues
    }


def _check_other_leagues(name: str, model: CricketModel, cohort: Cohort, matches: Collection[Match]) -> None:
    """Matches of any date will do, since a backfill may reach back to before a league began."""
    for wanted, league in other_leagues_of(model, cohort, matches).items():
        if not any(map(league.holds, matches)):
            names = known_names_of(wanted, _competitions(matches))
            raise ConfigError(
                f"Model '{name}' covers {cohort.gender} {cohort.format} matches, and '{names[0]}' has none. "
                "Formats and genders are never pooled, so remove it from `other_leagues`."
            )


def _competitions(matches: Collection[Match]) -> set[str]:
    return {match.competition for match in matches} | {INTERNATIONALS for match in matches if match.international}


def _format(wanted: str, known: set[str]) -> str:
    for name in sorted(known):
        if name.casefold() == wanted.casefold():
            return name
    raise ConfigError(f"No match has the format '{wanted}'. Try: {', '.join(map(repr, sorted(known)))}.")
