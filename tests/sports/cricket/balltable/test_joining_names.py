"""How a table's names and ids are joined to Cricsheet's players."""

from datetime import date

import pyarrow as pa
import pytest

from eigenscout.core.matches import Match
from eigenscout.sports.cricket.careers import UNCONFIRMED, resolve_names
from tests.sports.cricket.balltable import layouts
from tests.sports.cricket.balltable.layouts import COHORT, as_csv, match_list


def test_a_match_in_a_table_and_in_json_counts_once(site, matches, rebuild, league):
    renumbered = {str(number): match for number, match in enumerate(list(matches.values())[5:], start=1)}
    rows = layouts.kaggle_2019(renumbered)
    slip = next(row for row in rows if row["batsman_runs"] == 1 and not row["extra_runs"])
    slip |= {"batsman_runs": 2, "total_runs": 2}
    site.put("deliveries.csv", as_csv(rows))
    site.put("matches.csv", as_csv(match_list(renumbered)))
    site.settings |= {"sources": [site.drop, site.archive], "register": register_of(site, league)}
    manifest = site.run(dict(list(matches.items())[:10]), ball_table=COHORT).outcome.release.manifest
    assert manifest.inputs.matches == 15
    assert "in part from Cricsheet" in manifest.credit
    assert site.figures()["batting.parquet"].drop_columns("settings_id") == (
        rebuild(matches).figures()["batting.parquet"].drop_columns("settings_id")
    )


def test_players_are_joined_to_the_register_only_where_it_is_certain(read, site, matches, league):
    rows = layouts.kaggle_2024(matches)
    shared, absent, known = list(dict.fromkeys(row["batter"] for row in rows))[:3]
    ids = {player.name: player.id for player in league.players}
    people = [{"identifier": one, "name": name} for name, one in ids.items() if name != absent]
    register = site.put("people.csv", as_csv([*people, {"identifier": "0000abcd", "name": shared}]))
    ours = read(rows, register=register)
    found = {card["player"]: card["player_id"] for card in ours.cards()}
    assert [found[shared], found[absent], found[known]] == [
        f"name:{shared.lower()}",
        f"name:{absent.lower()}",
        ids[known],
    ]
    [note] = ours.notes("player_ids")
    assert all(words in note for words in ("by name alone (2)", shared, absent))
    assert ours.sport.credit_for(list(ours.matches.values())).startswith("Player ids from Cricsheet")


def register_of(site, league):
    return site.put("people.csv", as_csv([{"identifier": one.id, "name": one.name} for one in league.players]))


def remarks(site):
    return [row["detail"] for row in site.table("quality").to_pylist() if row["check"] == "shared_name"]


def published_runs(site):
    return site.table("batting").to_pandas().groupby("player_id").runs.sum().to_dict()


def test_a_name_that_two_people_share_is_two_players_until_the_user_says_who(site, matches, league, truth):
    rows = layouts.kaggle_2024(matches)
    one = rows[0]
    other = next(row for row in rows if row["batting_team"] not in (one["batting_team"], one["bowling_team"]))
    name, lost, team = one["batter"], other["batter"], other["batting_team"]
    ids = {player.name: player.id for player in league.players}
    for key in matches:  # no one file shows that anything is amiss
        own = [row for row in rows if row["match_id"] == key]
        site.put(f"night_{key}.csv", as_csv(own).replace(lost.encode(), name.encode()))
    site.put("matches.csv", as_csv(match_list(matches)))
    site.settings |= {"sources": [site.drop], "register": register_of(site, league)}
    runs = [sum(card["runs"] for card in truth.rows("cards") if card["player"] == player) for player in (name, lost)]

    site.run(ball_table=COHORT)
    [remark] = remarks(site)
    assert all(words in remark for words in (name, one["batting_team"], team, "`players`"))
    apart = f"name:{name.lower()} ({team.lower()})"
    assert [published_runs(site)[player] for player in (ids[name], apart)] == runs
    assert apart in site.table("players")["player_id"].to_pylist()

    players = [{"name": name, "id": "never", "years": 1999}, {"name": name, "id": ids[lost], "team": team}]
    site.run(ball_table=COHORT | {"players": players})
    assert remarks(site) == []
    assert [published_runs(site)[ids[player]] for player in (name, lost)] == runs


def test_a_club_player_is_not_joined_to_somebody_of_another_league(site, matches, league):
    key = list(matches)[-1]
    rows = [row | {"batting_team": f"Club {row['inning']}"} for row in layouts.kaggle_2024({key: matches[key]})]
    site.put("deliveries.csv", as_csv([row | {"date": matches[key]["info"]["dates"][0]} for row in rows]))
    site.settings |= {"sources": [site.drop, site.archive], "register": register_of(site, league)}
    site.settings["models"] = {"batting": {"min_balls": 40, "competition": COHORT["competition"]}}
    site.run(dict(list(matches.items())[:-1]), ball_table=COHORT | {"competition": "Club Cup"})
    name = rows[0]["batter"]
    assert any(name in remark and "or in Club Cup" in remark for remark in remarks(site))
    assert f"name:{name.lower()} (club 1)" in published_runs(site)


JOINED, UNJOINED = f"{UNCONFIRMED}7", f"{UNCONFIRMED}name:a rao"


# Each appearance has its year, its team, the id that is stored and the id under which it counts.
@pytest.mark.parametrize(
    "career",
    [
        [(2010, "Lions", JOINED, "7"), (2011, "Bears", JOINED, "7"), (2016, "Lions", JOINED, "7")],
        [
            (2010, "Lions", JOINED, "7"),
            (2016, "Lions", JOINED, "name:a rao (lions)"),
            (2017, "Bears", JOINED, "name:a rao (lions)"),
        ],
        [(2010, "Lions", UNJOINED, "name:a rao"), (2016, "Bears", UNJOINED, "name:a rao (bears)")],
        [(2010, "Lions", UNJOINED, "name:a rao"), (2016, "Bears", "name:a rao", "name:a rao")],
        [
            (2010, "Lions", "7", "7"),
            (2010, "Bears", "7", "7"),
            (2020, "Owls", "7", "7"),
            (2021, "Bears", JOINED, "7"),
        ],
        [
            (2010, "Lions", JOINED, "7"),
            (2010, "Bears", JOINED, "name:a rao (bears)"),
            (2011, "Owls", JOINED, "name:a rao (owls)"),
            (2011, "Lions", JOINED, "7"),
        ],
    ],
    ids=[
        "transfers",
        "long absence",
        "no Register",
        "a declared comeback",
        "ids are never doubted",
        "either namesake may have moved",
    ],
)
def test_a_name_is_one_player_while_it_makes_one_career_whatever_comes_later(career):
    matches = [
        Match(str(at), "", "", day=date(year, 4, 1 + at), first_day=date(year, 4, 1 + at), season=str(year))
        for at, (year, *_) in enumerate(career)
    ]
    cards = [
        {"match": at, "player_id": stored, "player": "A Rao", "team": team}
        for at, (_, team, stored, _) in enumerate(career)
    ]
    for end in range(1, len(career) + 1):
        resolved = resolve_names(matches[:end], pa.Table.from_pylist(cards[:end])).cards
        assert resolved["player_id"].to_pylist() == [expected for *_, expected in career[:end]]


@pytest.mark.parametrize(("month", "expected"), [(2, "name:a rao (bears)"), (12, "7")])
def test_a_transfer_between_two_summers_of_one_calendar_year_is_one_career(month, expected):
    """Without a column for it, the season is the year, in which a southern league ends one and begins the next."""
    days = [date(2020, 1, 20), date(2020, month, 10)]
    matches = [Match(str(day), "", "", day=day, first_day=day, season="2020") for day in days]
    cards = pa.table({"match": [0, 1], "player_id": [JOINED] * 2, "player": ["A Rao"] * 2, "team": ["Lions", "Bears"]})
    assert resolve_names(matches, cards).cards["player_id"].to_pylist() == ["7", expected]


def test_a_users_expectation_sees_the_id_that_a_name_was_joined_to(site, matches, league):
    site.put("deliveries.csv", as_csv(layouts.kaggle_2024(matches)))
    site.put("matches.csv", as_csv(match_list(matches)))
    known = {"column": "player_id", "value_set": [player.id for player in league.players]}
    rule = {"table": "cards", "type": "expect_column_values_to_be_in_set", "kwargs": known}
    site.run(sources=[site.drop], register=register_of(site, league), ball_table=COHORT, expectations=[rule])
    assert site.quarantined() == []
