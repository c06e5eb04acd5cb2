"""One match, as the content of a Cricsheet JSON file."""

from datetime import date

from eigenscout.simulation.dice import Dice
from eigenscout.simulation.innings import Json, SimulatedInnings
from eigenscout.simulation.odds import era
from eigenscout.simulation.players import Team

_RESERVE_PLAYS = 0.1


def play_match(dice: Dice, competition: str, number: int, day: date, home: Team, away: Team) -> Json:
    elevens = {
        team.name: [reserve if dice.chance(_RESERVE_PLAYS) else first for first, reserve in team.places]
        for team in (home, away)
    }
    setting, chasing = (home.name, away.name) if dice.chance(0.5) else (away.name, home.name)
    toss = {"decision": "field", "winner": chasing} if dice.chance(0.75) else {"decision": "bat", "winner": setting}
    conditions = home.pitch.times(era(day.year))
    first = SimulatedInnings(dice, elevens[setting], elevens[chasing], conditions, None)
    second = SimulatedInnings(dice, elevens[chasing], elevens[setting], conditions, first.runs + 1)
    outcome: Json = {"result": "tie"}
    if second.runs > first.runs:
        outcome = {"winner": chasing, "by": {"wickets": 10 - second.wickets}}
    elif second.runs < first.runs:
        outcome = {"winner": setting, "by": {"runs": first.runs - second.runs}}
    return {
        "meta": {"data_version": "1.1.0", "created": day.isoformat(), "revision": 1},
        "info": {
            "balls_per_over": 6,
            "dates": [day.isoformat()],
            "event": {"name": competition, "match_number": number},
            "gender": "male",
            "match_type": "T20",
            "outcome": outcome,
            "overs": 20,
            "players": {team: [player.name for player in eleven] for team, eleven in elevens.items()},
            "registry": {"people": dict(sorted((p.name, p.id) for eleven in elevens.values() for p in eleven))},
            "season": str(day.year),
            "team_type": "club",
            "teams": [setting, chasing],
            "toss": toss,
            "venue": home.venue,
        },
        "innings": [
            {"team": setting, "overs": first.overs},
            {"team": chasing, "overs": second.overs, "target": {"overs": 20, "runs": first.runs + 1}},
        ],
    }
