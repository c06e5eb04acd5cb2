"""The same source, or the same match, under another name."""

import shutil

import pytest

from eigenscout.core.settings import Source
from eigenscout.errors import ConfigError, InputError, StoreError, ValidationError
from eigenscout.ingest.source_keys import source_key
from eigenscout.pipeline.forget import forget
from eigenscout.simulation import write_folder, write_zip
from tests.site import Site, corrected, first, release_id


@pytest.fixture
def matches(league):
    return first(league, 20)


@pytest.fixture
def key(matches):
    return list(matches)[5]


def test_an_older_archive_used_once_does_not_undo_a_correction(site, league, matches, key):
    expected = release_id(site.run(matches | {key: corrected(matches[key])}))
    assert release_id(site.run(sources=[write_zip(first(league, 15), site.folder / "old.zip")])) == expected


def test_a_feed_used_once_does_not_hold_back_a_later_correction(site, matches, key, rebuild):
    site.run(matches)
    site.run(sources=[write_zip({key: matches[key]}, site.folder / "recently_added.zip")])
    site.run(matches | {key: corrected(matches[key])})
    assert site.figures() == rebuild(matches | {key: corrected(matches[key])}).figures()


def test_a_correction_given_once_outlasts_an_unchanged_archive(site, matches, key):
    site.run(matches)
    expected = release_id(site.run(sources=[site.put(f"{key}.json", corrected(matches[key]))]))
    assert release_id(site.run()) == expected


def test_the_order_of_sources_counts_again_once_all_are_read(site, matches, key, rebuild):
    site.put(f"{key}.json", ours := corrected(matches[key]))
    site.run(matches, sources=[site.drop, site.archive])
    assert site.run(matches | {key: corrected(matches[key], nth=1)}).changes.corrected == (key,)
    site.run(sources=[site.drop, site.archive])
    assert site.figures() == rebuild(matches | {key: ours}).figures()


def test_two_urls_that_would_pass_for_one_are_refused(site):
    with pytest.raises(ConfigError, match="differ only in a login or a token"):
        site.run(sources=[f"http://127.0.0.1:9/export.zip?token={token}" for token in "ab"])


def test_a_file_that_leaves_quarantine_does_not_undo_its_repair(site, matches, key):
    write_folder(matches, site.drop)
    site.put(f"{key}.json", matches[key] | {"info": matches[key]["info"] | {"venue": "?"}})
    kwargs = {"column": "venue", "value_set": ["?"]}
    rule = {"table": "matches", "type": "expect_column_values_to_not_be_in_set", "kwargs": kwargs}
    site.run(sources=[site.drop], expectations=[rule])
    site.put(f"{key}_fixed.json", matches[key])
    assert site.run(sources=[site.drop], expectations=[rule]).changes.added == (key,)
    assert not site.run(sources=[site.drop]).changes


def test_a_project_that_has_moved_still_withdraws(site, matches, key, tmp_path):
    site.run(matches)
    moved = Site(shutil.move(site.folder, tmp_path / "moved"))
    del matches[key]
    assert moved.run(matches).changes.withdrawn == (key,)
    assert len(moved.status().sources) == 1


def test_a_url_is_the_same_source_under_another_signature():
    urls = ["https://a:b@x.test/get?id=1&X-Amz-Signature=1", "https://x.test/get?sig=2&id=1", "https://x.test/get?id=2"]
    one, signed_again, other = (source_key(Source(path=url)) for url in urls)
    assert one == signed_again != other


def test_forgetting_a_source_withdraws_what_only_it_holds(site, league, matches, rebuild):
    site.run(matches)
    renamed = write_zip(first(league, 12), site.folder / "renamed.zip")
    site.run(sources=[renamed])
    with pytest.raises(StoreError, match=r"league\.zip, renamed\.zip"):
        forget(site.store, str(site.folder / "elsewhere/league.zip"))
    with pytest.raises(InputError, match=r"8 of the matches.*--accept-withdrawals"):
        forget(site.store, "league.zip")
    forget(site.store, "league.zip", accept_withdrawals=True)
    site.run(sources=[renamed])
    assert site.figures() == rebuild(first(league, 12)).figures()


@pytest.mark.parametrize("suffix", [" (1)", "_corrected"])
def test_a_second_copy_wins_as_in_a_rebuild_until_it_is_forgotten(site, matches, key, rebuild, tmp_path, suffix):
    write_folder(matches, site.drop)
    site.run(sources=[site.drop])
    before = site.figures()
    copy = site.put(f"{key}{suffix}.json", corrected(matches[key]))
    site.run(sources=[site.drop])
    (fresh := Site(tmp_path / "fresh")).run(sources=[site.drop])
    assert site.figures() == fresh.figures() == rebuild(matches | {key: corrected(matches[key])}).figures()
    copy.unlink()
    [warning] = site.run(sources=[site.drop]).changes.warnings
    assert f'eigenscout forget "{copy.name}"' in warning
    forget(site.store, copy.name)
    site.run(sources=[site.drop])
    assert site.figures() == before


def test_one_play_counts_once_whatever_its_id_or_source(site, matches, key, rebuild):
    for name in (f"Copy of {key}", f"{key}_new", "17"):
        site.put(f"{name}.json", matches[key])
    changes = site.run(matches | {"the final match": matches[key]}, sources=[site.archive, site.drop]).changes
    assert "league.zip has the play of drop's match 17 under another id" in changes.warnings[0]
    assert site.figures() == rebuild(matches).figures()
    rows = [row for row in site.table("quality").to_pylist() if row["check"] == "same_match"]
    assert [row["match_id"] for row in rows] == [key, key]
    assert "17.json" in rows[0]["detail"]


def test_a_match_that_moves_to_another_of_its_ids_is_not_withdrawn(site, matches, key):
    site.run({"draft" if name == key else name: match for name, match in matches.items()})
    site.put(f"{key}.json", corrected(matches[key], revision=2))
    changes = site.run(sources=[site.archive, site.drop]).changes
    assert (changes.added, changes.corrected, changes.withdrawn) == ((), (key,), ())


def test_an_excluded_match_does_not_return_under_another_id(site, matches, key):
    site.run(matches | {"17": matches[key]}, exclude_matches=[key])
    assert site.status().matches == 19


def test_a_moved_archive_is_remarked_on_until_the_old_one_is_forgotten(site, matches, key):
    site.run(matches)
    del matches[key]
    (site.folder / "new").mkdir()
    site.settings["sources"] = [write_zip(matches, site.folder / "new/league.zip")]
    [warning] = site.run().changes.warnings
    assert "league.zip is no longer read, but still holds 20 matches, 1 of them in no source of the run" in warning
    assert forget(site.store, "league.zip").withdrawn == (key,)
    assert not site.run().changes.warnings


def test_leaving_a_source_out_does_not_get_round_the_limit_on_quarantine(site, matches):
    site.run(matches)
    site.drop.mkdir()
    kwargs = {"column": "wides", "max_value": 0}
    rule = {"table": "deliveries", "type": "expect_column_values_to_be_between", "kwargs": kwargs}
    with pytest.raises(ValidationError, match=r"league\.zip are in quarantine"):
        site.run(sources=[site.drop], expectations=[rule])


def test_the_store_is_never_read_as_matches(site, matches):
    write_folder(matches, site.drop)
    roundabout = site.drop / "../drop"
    for _ in range(2):
        assert not site.run(sources=[roundabout], store=site.drop / "store").outcome.quarantined
    with pytest.raises(StoreError, match="holds other files"):
        site.run(sources=[roundabout], store=site.drop)
