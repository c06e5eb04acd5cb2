"""Dates: backfills, leakage, outdated history and cohorts."""

import copy
import json
import random
from datetime import timedelta

import pytest

from eigenscout import pipeline
from eigenscout.errors import ConfigError, EigenscoutError, TooLittleDataError
from eigenscout.pipeline.backfill import backfill, check_complete
from eigenscout.pipeline.features import features
from eigenscout.pipeline.fit import fit_staged
from eigenscout.pipeline.ingest import ingest
from eigenscout.pipeline.publish import publish
from eigenscout.pipeline.rollback import rollback
from eigenscout.pipeline.validate import validate
from eigenscout.simulation import simulate_league, write_zip
from tests.site import MODELS, Site, corrected, day_of, first, release_id


@pytest.fixture
def days(league):
    return [day_of(match) for match in league.matches.values()]


@pytest.mark.parametrize("days_per_worker", [25, 2], ids=["one process", "a pool"])
def test_a_backfill_gives_what_runs_give_in_any_order(any_site, league, days, tmp_path, monkeypatch, days_per_worker):
    monkeypatch.setattr("eigenscout.pipeline.backfill.DAYS_PER_WORKER", days_per_worker)
    span = days[27:33]  # across the gap between two seasons
    write_zip(first(league, 35), any_site.archive)
    done = backfill(any_site.config(), span[0], span[-1])
    assert [result.day for result in done.days] == span

    nightly = Site(tmp_path / "nightly")
    for day in random.Random(0).sample(span, len(span)):
        nightly.run(first(league, 35), day)
    assert any_site.files() == nightly.files()


def test_a_second_backfill_builds_nothing_even_after_retention(site, league, days):
    write_zip(first(league, 20), site.archive)
    config = site.config(keep_releases=2)
    assert sum(day.built for day in backfill(config, days[14], days[19]).days) == 6
    before = site.files()
    assert sum(day.built for day in backfill(config, days[14], days[19]).days) == 0
    assert site.files() == before


def test_a_day_without_cricket_stands_for_the_last_match_day(site, league, days):
    write_zip(league.matches, site.archive)
    off_season = days[29] + timedelta(days=40)
    assert [day.day for day in backfill(site.config(), off_season, off_season).days] == [days[29]]
    assert not site.run(day=off_season + timedelta(days=1)).outcome.built


def test_days_with_too_little_data_fail_the_backfill_but_not_the_other_days(site, league, days):
    write_zip(first(league, 12), site.archive)
    done = backfill(site.config(), days[0] - timedelta(days=9), days[11])
    assert (done.days[0].release_id, done.days[-1].built) == (None, True)
    with pytest.raises(EigenscoutError, match=f"{days[0]}.*min_balls"):
        check_complete(done.days)
    with pytest.raises(TooLittleDataError, match=f"Choose a date from {days[0]} on"):
        site.run(day=days[0] - timedelta(days=1))
    with pytest.raises(ConfigError, match="Swap the dates"):
        backfill(site.config(), days[5], days[4])


def test_later_matches_change_no_byte(site, league, days, rebuild):
    later = copy.deepcopy(dict(list(league.matches.items())[35:]))
    for match in later.values():
        match["info"]["gender"] = "female"
        name = match["info"]["players"][match["info"]["teams"][0]][0]
        match.update(json.loads(json.dumps(match).replace(json.dumps(name), '"Renamed"')))
    players = league.write_players(site.folder / "players.csv")
    site.run(league.matches | later, days[34], players=players)
    assert site.files() == rebuild(first(league, 35), players=players).files()


@pytest.mark.parametrize("cause", ["correction", "config"])
def test_outdated_history_is_listed_until_a_backfill_replaces_it(site, league, days, tmp_path, cause):
    matches = first(league, 20)
    write_zip(matches, site.archive)
    backfill(site.config(), days[14], days[19])
    if cause == "correction":
        key, expected = list(matches)[16], days[16:19]
        matches[key] = corrected(matches[key])
    else:
        site.settings["models"], expected = MODELS | {"bowling": {"min_balls": 30}}, days[14:19]
    assert list(site.run(matches, republish=False).outcome.outdated) == site.status().outdated == expected

    assert backfill(site.config(), expected[0], expected[-1]).outdated == ()
    fresh = Site(tmp_path / "fresh")
    backfill(site.config(store=fresh.settings["store"]), days[14], days[19])
    assert site.files("published/history") == fresh.files("published/history")


def test_mixed_sources_need_a_choice_and_a_changed_cohort_needs_permission(site, league):
    women = simulate_league(seed=5, teams=6, seasons=1, name="Simulated Cup", first_match_id=100).matches
    for match in women.values():
        match["info"]["gender"] = "female"
    with pytest.raises(ConfigError, match=r"(?s)--gender female  \(30 matches\).*--gender male  \(20 matches\)"):
        site.run(first(league, 20) | women)

    def models(**cohort):
        return {"batting": {"min_balls": 40, **cohort}}

    with pytest.raises(ConfigError, match="Try: 'Simulated Cup', 'Simulated Premier League'"):
        site.run(models=models(competition="SPL"))
    site.run(models=models(gender="male"))
    site.run(models=models(competition="simulated premier league"))  # the same matches, said another way
    with pytest.raises(ConfigError, match="--change-cohort"):
        site.run(models=models(gender="female"))
    site.run(models=models(gender="female"), change_cohort=True)
    assert not site.run(models=models(gender="female")).outcome.built


def test_the_stages_one_by_one_give_what_a_run_gives(any_site, league, rebuild):
    write_zip(first(league, 20), any_site.archive)
    config, today = any_site.config(), pipeline.today()
    validate(config, ingest(config))
    staged = features(config, today)
    for task in staged.tasks:
        fit_staged(task.source, task.output)
    for _ in range(2):  # a task may be tried again
        publish(config, today, release_id=staged.release_id, folder=staged.folder)
    assert any_site.files() == rebuild(first(league, 20)).files()
    assert (any_site.files("private/work"), features(config, today).tasks) == ({}, ())
    assert release_id(any_site.run()) == staged.release_id


def test_a_late_match_leaves_no_unreported_gap_and_a_withdrawn_date_leaves_history(site, league, days):
    matches = first(league, 20)
    without = {key: match for key, match in matches.items() if key not in list(matches)[16:18]}
    write_zip(without, site.archive)
    backfill(site.config(), days[14], days[19])
    assert site.run(matches, republish=False).outcome.outdated == tuple(days[16:19])

    backfill(site.config(), days[16], days[18])
    write_zip(without, site.archive)
    backfill(site.config(), days[15], days[16])
    assert f"history/players/{days[16]}.parquet" not in site.files()


def test_a_backfill_mends_damaged_history(site, league, days):
    write_zip(first(league, 20), site.archive)
    backfill(site.config(), days[15], days[19])
    before = site.files()
    site.store.files.write({f"published/history/scores/{days[16]}.parquet": b"x"})
    backfill(site.config(), days[15], days[19])
    assert site.files() == before


def test_an_earlier_date_with_other_settings_is_the_one_that_is_outdated(site, league, days):
    site.run(first(league, 20))
    assert site.run(day=days[15], models={"batting": {"min_balls": 30}}).outcome.outdated == (days[19],)
    assert (site.status().up_to_date, site.status().outdated) == (True, [days[15]])


def test_a_backfill_reaches_back_before_one_of_its_competitions_began(site, league, days):
    matches = copy.deepcopy(first(league, 20))
    list(matches.values())[-1]["info"]["event"]["name"] = "New Cup"
    write_zip(matches, site.archive)
    config = site.config(models={"batting": {"min_balls": 40, "competition": [league.name, "new cup"]}})
    assert all(day.release_id for day in backfill(config, days[17], days[19]).days)


def test_a_pin_holds_back_only_the_days_from_its_own_on(site, league, days):
    site.run(first(league, 17))
    site.run(first(league, 20))
    rollback(site.store)
    done = backfill(site.config(), days[14], days[19])
    assert [bool(day.release_id) for day in done.days] == [True] * 3 + [False] * 3
    with pytest.raises(EigenscoutError, match="eigenscout unpin"):
        check_complete(done.days)
