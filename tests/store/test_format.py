"""format_1/ and format_2/ are stores as they were written. They must open, whole, for good: never write them again.

Each holds the first 16 matches of `simulate_league(teams=4, seasons=2)` as it then was, from a drop folder that is
gone, one file in quarantine, and two releases.
"""

import itertools
import json
from pathlib import Path

import pytest

from eigenscout.errors import StoreError
from eigenscout.ingest.ledger_file import read_ledger
from eigenscout.pipeline.rollback import rollback
from eigenscout.pipeline.state import StoreState
from eigenscout.pipeline.validate import validate
from eigenscout.pipeline.verify import verify_ingest
from eigenscout.publish.release import open_release
from eigenscout.simulation import simulate_league, write_zip
from eigenscout.store.store import FORMAT
from tests.publish.test_crashes import fails_at, is_killed_at, restore
from tests.site import deliveries, first, parse_table

HERE = Path(__file__).parent
TOTALS = {"batting": ["player_id", "runs", "balls"], "bowling": ["player_id", "wickets", "runs"]}


def fixture_files(number):
    folder = HERE / f"format_{number}"
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def install(site, number):
    restore(site, fixture_files(number))
    site.drop.mkdir(exist_ok=True)
    site.settings |= {"sources": [site.drop], "models": {"batting": {"min_balls": 40}}}
    return site


def assert_same_totals(site, number):
    for name, columns in TOTALS.items():
        then = parse_table(fixture_files(number)[f"published/current/{name}.parquet"])
        assert site.table(name).select(columns).to_pylist() == then.select(columns).to_pylist()


@pytest.fixture(params=[1, 2])
def number(request):
    return request.param


def test_its_state_and_releases_are_read(site, number):
    state = install(site, number).status()
    assert (state.matches, state.history_days) == (16, 2)
    assert [row["file"] for row in state.quarantine] == ["cut-off.json"]
    assert not verify_ingest(site.store)
    assert open_release(site.store).table("players").num_rows
    assert rollback(site.store).manifest.inputs.matches == 15


def test_its_matches_need_no_source_and_join_new_ones(site, number):
    assert not install(site, number).run().changes
    assert_same_totals(site, number)
    assert json.loads(site.store.files.read("private/format.json").content) == {"format": FORMAT}
    assert not verify_ingest(site.store)

    key, match = list(simulate_league(teams=4, seasons=2).matches.items())[17]
    site.put(f"{key}.json", match)
    assert site.run().changes.added == (key,)
    added = sum(ball["runs"]["batter"] for ball in deliveries(match))
    before = parse_table(fixture_files(number)["published/current/batting.parquet"])["runs"].to_pylist()
    assert sum(site.table("batting")["runs"].to_pylist()) == sum(before) + added


def test_a_source_that_moved_before_the_upgrade_is_remarked_on(site):
    install(site, 1).settings["sources"] = [site.archive]
    write_zip(first(simulate_league(teams=4, seasons=2), 17), site.archive)
    assert any('eigenscout forget "drop"' in warning for warning in validate(site.config()).warnings)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize(("any_site", "stopped"), [("disk", is_killed_at), ("s3", fails_at)], indirect=["any_site"])
def test_an_upgrade_stopped_at_any_step_is_finished_by_the_next_run(any_site, monkeypatch, stopped):
    def digests():
        return {key: match.digest for key, match in read_ledger(any_site.store)[0].admitted().items()}

    validate(install(any_site, 1).config())
    expected = digests()
    for step in itertools.count():
        install(any_site, 1)
        if not stopped(monkeypatch, step, lambda: validate(any_site.config())):
            break
        assert any_site.status().matches == 16
        validate(any_site.config())
        assert digests() == expected
        assert not any_site.store.upgrading
        assert not verify_ingest(any_site.store)
    assert step >= 5
    any_site.run()
    assert_same_totals(any_site, 1)


def test_a_newer_format_is_refused_untouched(site, league):
    files = install(site, 2).store.files
    files.write({"private/format.json": json.dumps({"format": FORMAT + 1}).encode()})
    before = files.listing("private")
    with pytest.raises(StoreError, match=rf"has format {FORMAT + 1}.*Upgrade eigenscout"):
        site.run(first(league, 15))
    assert files.listing("private") == before


@pytest.mark.parametrize("content", [b"garbage", b"{}", None])
@pytest.mark.parametrize("part", ["private/ledger.json", "private/segments"])
def test_what_format_1_cannot_recover_stops_the_run(site, part, content):
    files = install(site, 1).store.files
    spoilt = files.listing(part) or [part]
    files.write(dict.fromkeys(spoilt, content)) if content else files.delete(spoilt)
    before = site.files(), site.files("private/segments")
    with pytest.raises(StoreError, match=f"{part}.* is (missing|damaged)"):
        site.run()
    assert (site.files(), site.files("private/segments")) == before


def test_an_old_format_1_ledger_does_not_cost_the_newer_segments(site, monkeypatch):
    files = install(site, 1).store.files
    ledger = json.loads(files.read("private/ledger.json").content)
    *_, newest = ledger["sources"][0]["matches"].values()
    del ledger["sources"][0]["matches"][newest[0]], ledger["sources"][0]["files"][newest[2]]
    del ledger["segments"][segment := newest[13]]
    files.write({"private/ledger.json": json.dumps(ledger).encode()})
    monkeypatch.setattr("eigenscout.store.store.ABANDONED_AFTER_SECONDS", -60)
    before = site.files()
    with pytest.raises(StoreError, match="older than"):
        site.run()
    assert site.files() == before
    assert segment in site.files("private/segments")


def test_a_format_1_ledger_that_lacks_only_a_correction_is_noticed(site):
    files = install(site, 1).store.files
    ledger = json.loads(files.read("private/ledger.json").content)
    *_, newest = ledger["sources"][0]["matches"].values()
    newest[1] = ledger["sources"][0]["files"][newest[2]][1][newest[0]] = "the digest before"
    ledger["segments"]["earlier"], newest[13] = ledger["segments"].pop(newest[13]), "earlier"
    for match in ledger["sources"][0]["matches"].values():
        match[13] = match[13] if match[13] in ledger["segments"] else "earlier"
    files.write({"private/ledger.json": json.dumps(ledger).encode()})
    assert StoreState(site.store).newer_release()


def test_a_segment_that_a_killed_run_left_in_format_1_does_not_stop_the_upgrade(site):
    install(site, 1).store.files.write({"private/segments/abandoned": b"half"})
    assert not StoreState(site.store).newer_release()
