import copy
import json

import pytest

from eigenscout.errors import TooLittleDataError, ValidationError
from eigenscout.simulation import simulate_league, write_folder
from tests.site import broken, corrected, deliveries, first, release_id


def edit(change):
    def edited(match):
        match = copy.deepcopy(match)
        change(match)
        return json.dumps(match).encode()

    return edited


def set_runs(match, batter, extras, total):
    ball = next(ball for ball in deliveries(match) if "extras" not in ball)
    ball["runs"] = {"batter": batter, "extras": extras, "total": total}


def out_again(match):
    wicket = next(ball["wickets"][0] for ball in deliveries(match) if "wickets" in ball)
    next(ball for ball in deliveries(match) if "wickets" in ball)["wickets"].append(wicket)


FAULTS = {
    "json": lambda match: json.dumps(match).encode()[:5000],
    "structure": edit(lambda match: deliveries(match)[0]["runs"].update(batter="four")),
    "players": edit(lambda match: deliveries(match)[0].update(bowler="Nobody")),
    "registry": edit(lambda match: match["info"]["registry"].update(people={})),
    "registry: shared id": edit(
        lambda m: (people := m["info"]["registry"]["people"]).update(dict.fromkeys(people, "x"))
    ),
    "dates: year 1": edit(lambda match: match["info"].update(dates=["0001-01-01"])),
    "excess_innings_range": edit(lambda match: match["innings"].append(match["innings"][0])),
    "longest_over_range": edit(
        lambda match: (balls := match["innings"][0]["overs"][0]["deliveries"]).extend(balls * 9)
    ),
    "teams": edit(lambda match: match["innings"][0].update(team="Others")),
    "dates": edit(lambda match: match["info"]["dates"].append("1999-01-01")),
    "structure: huge": edit(lambda match: set_runs(match, 10**30, 0, 10**30)),
    "structure: beyond a signed byte": edit(lambda match: set_runs(match, 128, 0, 128)),
    "structure: negative": edit(lambda match: set_runs(match, -1, 0, -1)),
    "batter_runs_range": edit(lambda match: set_runs(match, 44, 0, 44)),
    "runs_total": edit(lambda match: set_runs(match, 1, 0, 2)),
    "runs_extras": edit(lambda match: set_runs(match, 1, 1, 2)),
    "two_batters": edit(lambda match: deliveries(match)[0].update(non_striker=deliveries(match)[0]["batter"])),
    "wicket_kind": edit(lambda m: next(b for b in deliveries(m) if "wickets" in b)["wickets"][0].update(kind="cought")),
    "out_twice": edit(out_again),
    "over_numbers": edit(lambda match: match["innings"][0]["overs"].pop(3)),
    "excess_overs_range": edit(lambda match: match["info"].update(overs=5)),
    "no_deliveries": edit(lambda match: match.update(innings=[])),
    "gender_known": edit(lambda match: match["info"].update(gender="Male")),
    "size": lambda match: b" " * (17 << 20),
}


@pytest.mark.parametrize("check", FAULTS)
def test_a_bad_match_is_kept_out_whole_and_the_rest_are_published(site, league, rebuild, check):
    good = first(league, 15)
    key, match = list(league.matches.items())[15]
    write_folder(good, site.drop)
    site.put(f"{key}.json", FAULTS[check](match))
    site.run(sources=[site.drop])
    found = [(row["source"], row["match_id"], row["check"]) for row in site.quarantined()]
    assert ("drop", key, check.partition(":")[0]) in found
    assert {row["match_id"] for row in site.quarantined()} == {key}
    assert site.figures() == rebuild(good).figures()


def test_a_bad_revision_leaves_the_last_good_one_until_it_is_repaired(site, league, rebuild):
    matches = first(league, 20)
    key = next(iter(matches))
    site.run(matches)
    before = site.figures()
    site.run(matches | {key: broken(matches[key], revision=2)})
    assert site.figures() == before
    assert "runs.total is runs.batter + runs.extras" in site.quarantined()[0]["detail"]

    repaired = matches | {key: corrected(matches[key], revision=2)}
    site.run(repaired)
    assert site.pointer() == rebuild(repaired).pointer()
    assert not site.quarantined()


def test_more_than_two_percent_fails_every_retry_until_dealt_with(site, league):
    matches = first(league, 21)
    site.run(first(league, 20))
    before = site.files()
    bad = list(matches)[:2]
    for _ in range(2):
        with pytest.raises(ValidationError, match=r"2 of the 21 matches of league\.zip are in quarantine"):
            site.run(matches | {key: broken(matches[key]) for key in bad})
    assert site.files() == before
    assert [row["match_id"] for row in site.status().quarantine] == bad
    assert site.run(exclude_matches=bad).outcome.release.manifest.inputs.matches == 19


def test_five_bad_files_in_a_row_fail_even_a_large_source(site):
    league = simulate_league(teams=10, seasons=3)
    keys = list(league.matches)
    write_folder(first(league, 260), site.drop)
    site.settings["sources"] = [site.drop]
    site.run()
    for key in keys[260:264]:
        site.put(f"{key}.json", broken(league.matches[key]))
    assert len(site.run().outcome.quarantined) == 4
    site.put(f"{keys[264]}.json", b"")
    for _ in range(2):
        with pytest.raises(ValidationError, match="5 files have been quarantined since a match was last admitted"):
            site.run()
    site.put(f"{keys[265]}.json", league.matches[keys[265]])
    assert site.run().changes.added == (keys[265],)


def test_removing_a_bad_file_clears_it(site, league):
    write_folder(first(league, 15), site.drop)
    clean = release_id(site.run(sources=[site.drop]))
    stray = site.put("notes.json", {"todo": []})
    assert release_id(site.run(sources=[site.drop])) != clean
    stray.unlink()
    assert release_id(site.run(sources=[site.drop])) == clean


def test_a_store_with_only_a_bad_file_says_what_is_wrong_with_it(site):
    with pytest.raises(TooLittleDataError, match=r"1\.json: not valid JSON"):
        site.run(sources=[site.put("1.json", b"{")])


def test_totals_that_miss_the_target_or_margin_are_only_noted(site, league):
    matches = copy.deepcopy(first(league, 20))
    key, match = next(item for item in matches.items() if "runs" in item[1]["info"]["outcome"].get("by", {}))
    match["info"]["outcome"]["by"]["runs"] += 1
    match["innings"][1]["target"]["runs"] += 1
    run = site.run(matches)
    assert run.outcome.release.manifest.inputs.matches == 20
    assert [warning.startswith(f"{key}.json") for warning in run.changes.warnings] == [True, True]
    found = [(row["check"], row["outcome"]) for row in site.table("quality").to_pylist() if row["match_id"] == key]
    assert found == [("margin", "noted"), ("target", "noted")]


def test_a_users_expectation_also_judges_stored_matches_and_loses_none(site, league):
    matches = first(league, 60)
    write_folder(matches, site.drop)
    site.settings["sources"] = [site.drop]
    clean = release_id(site.run())
    for file in site.drop.iterdir():
        file.unlink()
    key = list(matches)[7]
    rule = {
        "table": "matches",
        "type": "ExpectColumnValuesToNotBeInSet",
        "kwargs": {"column": "match_id", "value_set": [key]},
    }
    assert site.run(expectations=[rule]).outcome.release.manifest.inputs.matches == 59
    assert [row["match_id"] for row in site.quarantined()] == [key]
    assert release_id(site.run()) == clean
