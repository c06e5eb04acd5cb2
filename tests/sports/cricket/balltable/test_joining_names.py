"""How a table's names and ids are joined to Cricsheet's players."""

from tests.sports.cricket.balltable import layouts
from tests.sports.cricket.balltable.layouts import COHORT, as_csv, match_list


def test_a_match_in_a_table_and_in_json_counts_once(site, matches, rebuild, league):
    register = [{"identifier": player.id, "name": player.name} for player in league.players]
    renumbered = {str(number): match for number, match in enumerate(list(matches.values())[5:], start=1)}
    rows = layouts.kaggle_2019(renumbered)
    slip = next(row for row in rows if row["batsman_runs"] == 1 and not row["extra_runs"])
    slip |= {"batsman_runs": 2, "total_runs": 2}
    site.put("deliveries.csv", as_csv(rows))
    site.put("matches.csv", as_csv(match_list(renumbered)))
    site.settings |= {"sources": [site.drop, site.archive], "register": site.put("people.csv", as_csv(register))}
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
    found = {card["player"]: card["player_id"] for card in ours.rows("cards")}
    assert [found[shared], found[absent], found[known]] == [
        f"name:{shared.lower()}",
        f"name:{absent.lower()}",
        ids[known],
    ]
    [note] = ours.notes("player_ids")
    assert all(words in note for words in ("by name alone (2)", shared, absent))
    assert ours.sport.credit_for(list(ours.matches.values())).startswith("Player ids from Cricsheet")


def test_a_name_that_two_people_share_is_remarked_and_can_be_overruled(site, matches, league, truth):
    rows = layouts.kaggle_2024(matches)
    one = rows[0]
    other = next(row for row in rows if row["batting_team"] not in (one["batting_team"], one["bowling_team"]))
    name, lost = one["batter"], other["batter"]
    ids = {player.name: player.id for player in league.players}
    site.put("deliveries.csv", as_csv(rows).replace(lost.encode(), name.encode()))
    site.put("matches.csv", as_csv(match_list(matches)))
    register = site.put("people.csv", as_csv([{"identifier": key, "name": text} for text, key in ids.items()]))
    site.settings |= {"sources": [site.drop], "register": register}

    def remarks():
        return [row["detail"] for row in site.table("quality").to_pylist() if row["check"] == "shared_name"]

    site.run(ball_table=COHORT)
    [remark] = remarks()
    assert all(words in remark for words in (name, one["batting_team"], other["batting_team"], "`players`"))
    players = [
        {"name": name, "id": "never", "years": 1999},
        {"name": name, "id": ids[lost], "team": other["batting_team"]},
    ]
    site.run(ball_table=COHORT | {"players": players})
    assert remarks() == []
    runs = {row["player_id"]: row["runs"] for row in site.table("batting").to_pylist()}
    for player in (name, lost):
        assert runs[ids[player]] == sum(card["runs"] for card in truth.rows("cards") if card["player"] == player)


def test_a_club_player_who_is_joined_to_somebody_of_another_league_is_remarked(site, matches, league):
    key = list(matches)[-1]
    rows = [row | {"batting_team": f"Club {row['inning']}"} for row in layouts.kaggle_2024({key: matches[key]})]
    site.put("deliveries.csv", as_csv([row | {"date": matches[key]["info"]["dates"][0]} for row in rows]))
    register = site.put("people.csv", as_csv([{"identifier": one.id, "name": one.name} for one in league.players]))
    site.settings |= {"sources": [site.drop, site.archive], "register": register}
    site.settings["models"] = {"batting": {"min_balls": 40, "competition": COHORT["competition"]}}
    site.run(dict(list(matches.items())[:-1]), ball_table=COHORT | {"competition": "Club Cup"})
    remarks = [row["detail"] for row in site.table("quality").to_pylist() if row["check"] == "shared_name"]
    assert any(rows[0]["batter"] in remark and "or in Club Cup" in remark for remark in remarks)
