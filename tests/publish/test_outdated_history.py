"""A run replaces the history that a correction, new settings or an upgrade has outdated."""

import shutil
from pathlib import Path

import duckdb
import pytest

from eigenscout.errors import TransientError
from eigenscout.pipeline import days as days_module
from eigenscout.pipeline.rollback import rollback
from eigenscout.pipeline.summary import describe_run
from eigenscout.pipeline.verify import verify
from eigenscout.publish.catalog import HISTORY_TABLES
from eigenscout.sports.registry import COMMON_TABLES
from tests.site import corrected, day_of, first, parse_table

FORMAT_1 = Path(__file__).parents[1] / "store/format_1"


@pytest.fixture
def days(league):
    return [day_of(match) for match in first(league, 18).values()][14:]


def settings_by_day(site, table="players"):
    query = "SELECT DISTINCT as_of, settings_id FROM read_parquet(?) ORDER BY as_of"
    return dict(duckdb.execute(query, [f"{site.store}/published/history/{table}/*.parquet"]).fetchall())


def test_after_a_correction_history_equals_a_rebuild(nights, league, days, rebuild):
    matches = first(league, 18)
    key = list(matches)[15]
    matches[key] = corrected(matches[key], revision=2)
    outcome = nights.run(matches).outcome
    assert (outcome.republished, outcome.outdated) == (tuple(days[1:3]), ())
    for day in days[1:]:
        fresh = rebuild(matches, day, models=nights.settings["models"]).files("published/history")
        assert fresh.items() <= nights.files("published/history").items()


def test_a_run_that_is_cut_short_shows_in_the_rows_and_the_next_carries_on(nights, days, monkeypatch):
    [old] = set(settings_by_day(nights).values())
    nights.settings["models"] = {"batting": {"min_balls": 30}}
    commit, commits = days_module.commit, []

    def fail_the_third(*arguments, **options):
        commits.append(arguments)
        if len(commits) == 3:
            raise TransientError("The disk is full.")
        return commit(*arguments, **options)

    monkeypatch.setattr(days_module, "commit", fail_the_third)
    with pytest.raises(TransientError):
        nights.run()
    assert [one == old for one in settings_by_day(nights).values()] == [True, True, False, False]
    assert nights.status().outdated == days[:2]

    assert nights.run().outcome.republished == tuple(days[:2])
    assert len({one for table in HISTORY_TABLES for one in settings_by_day(nights, table).values()} - {old}) == 1
    assert old not in settings_by_day(nights).values()


def test_a_date_that_cannot_be_rebuilt_is_kept_and_not_tried_every_night(nights, days, monkeypatch):
    before = nights.files("published/history")
    after = {"table": "feature_summary", "type": "expect_column_values_to_be_between"}
    fitted = [sum(parse_table(before[f"players/{day}.parquet"])["fitted"].to_pylist()) for day in days]
    assert fitted[0] < fitted[-1]
    nights.settings |= {
        "models": {"batting": {"min_balls": 40, "threshold": 0.8}},
        "expectations": [after | {"kwargs": {"column": "fitted", "min_value": fitted[0] + 1}}],
    }
    outcome = nights.run().outcome
    assert days[0] in outcome.not_rebuilt
    assert "cannot be rebuilt, and is kept" in "\n".join(describe_run(outcome))
    assert nights.files("published/history")[f"players/{days[0]}.parquet"] == before[f"players/{days[0]}.parquet"]

    monkeypatch.setattr("eigenscout.pipeline.build.build", lambda *_: pytest.fail("tried again"))
    assert nights.run().outcome.not_rebuilt == outcome.not_rebuilt == nights.status().not_rebuilt


def test_todays_sheet_is_not_put_into_earlier_dates(site, league, days):
    sheet = site.folder / "fitness.csv"
    site.settings["models"] = {"batting": {"min_balls": 40}, "fitness": {"sheet": str(sheet)}}
    sheet.write_text("Player,Sprint,Jump\nAda,1,2\nBea,2,1\nCy,4,5\n")
    site.run(first(league, 15))
    before = site.files("published/history")
    sheet.write_text("Player,Sprint,Jump\nAda,3,2\nBea,2,1\nCy,4,7\n")
    assert site.run(first(league, 16)).outcome.outdated == (days[0],)
    assert before.items() <= site.files("published/history").items()


@pytest.mark.parametrize("first_command", ["run", "run without republishing", "run with no catalog", "rollback"])
@pytest.mark.parametrize("pruned", [False, True], ids=["release kept", "release pruned"])
def test_history_of_0_1_0_reads_as_one_table_with_the_new(site, first_command, pruned):
    store = shutil.copytree(FORMAT_1, site.folder / "store")
    site.drop.mkdir()
    site.settings |= {"sources": [site.drop], "models": {"batting": {"min_balls": 40}}}
    if pruned:
        shutil.rmtree(min((store / "published/releases").iterdir()))
    if first_command == "run with no catalog":
        (store / "private/catalog.json").unlink()
    if first_command == "rollback":
        rollback(site.store, "2024-03-25" if pruned else None)
    else:
        site.run(republish=first_command != "run without republishing")

    history = site.files("published/history")
    for path, content in history.items():
        assert parse_table(content).schema == COMMON_TABLES[path.partition("/")[0]].published_schema
    ids = settings_by_day(site)
    assert (len(ids), all(ids.values())) == (2, True)
    if first_command in ("run", "run with no catalog"):
        assert (len(set(ids.values())), len(history), verify(site.store)) == (1, 12, [])
    else:
        for file in FORMAT_1.glob("published/history/*/2024-03-24.parquet"):
            old = parse_table(file.read_bytes())
            assert parse_table(history[f"{file.parent.name}/{file.name}"]).select(old.column_names) == old
        assert not [problem for problem in verify(site.store) if problem.path.startswith("published")]


def test_a_run_that_is_overtaken_replaces_the_history_that_the_other_left(nights, days, monkeypatch):
    before, commit = settings_by_day(nights), days_module.commit

    def after_another_run(*arguments, **options):
        monkeypatch.setattr(days_module, "commit", commit)
        nights.run(models={"batting": {"min_balls": 30}})
        return commit(*arguments, **options)

    monkeypatch.setattr(days_module, "commit", after_another_run)
    outcome = nights.run().outcome
    assert (outcome.republished, outcome.outdated) == (tuple(days[:3]), ())
    assert settings_by_day(nights) == before
