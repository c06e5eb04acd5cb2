"""Zips, folders and files as people really keep them."""

import json
import os
import zipfile

import pytest

from eigenscout.errors import ConfigError, InputError
from eigenscout.ingest import entries, parsing, sources
from eigenscout.simulation import write_folder, write_zip
from tests.site import corrected, first, release_id
from tests.sports.cricket.balltable import layouts


@pytest.fixture
def matches(league):
    return first(league, 15)


@pytest.fixture
def clean(matches, rebuild):
    return rebuild(matches).pointer()["release_id"]


@pytest.mark.parametrize("compression", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_a_zip_made_on_a_mac_with_nested_folders(site, matches, clean, compression):
    with zipfile.ZipFile(site.archive, "w", compression) as archive:
        for name in ("README.txt", "LICENSE.txt", "ipl/.DS_Store", "ipl/"):
            archive.writestr(name, "")
        for key, match in matches.items():
            archive.writestr(f"ipl/2023/{key}.json", json.dumps(match).encode("utf-8-sig"))
            archive.writestr(f"__MACOSX/ipl/2023/._{key}.json", b"\x00\x05\x16\x07")
    assert release_id(site.run()) == clean


def test_a_folder_of_zips_files_and_the_store_itself(site, matches, clean):
    items = list(matches.items())
    write_folder(dict(items[:5]), site.drop / "loose")
    write_zip(dict(items[4:]), site.drop / "rest.zip")
    site.put("players.csv", b"a,b")
    site.settings |= {"sources": [site.drop], "store": str(site.drop / "store")}
    assert [release_id(site.run()) for _ in range(2)] == [clean, clean]


def test_an_archive_is_listed_again_only_once_it_has_been_touched(site, matches, league, monkeypatch):
    site.run(matches)
    with monkeypatch.context() as patch:
        patch.delattr(sources, "list_zip")
        assert not site.run().changes
    before = site.files("private")
    assert not site.run(matches).changes
    assert site.files("private") == before
    assert len(site.run(first(league, 16)).changes.added) == 1


def test_an_archive_that_keeps_its_size_and_its_time_is_still_read_again(site, matches):
    def save(versions):
        with zipfile.ZipFile(site.archive, "w") as archive:  # stored, so that swapping two names changes no size
            for key, match in versions.items():
                archive.writestr(f"{key}.json", json.dumps(match))
        os.utime(site.archive, (0, 0))
        return site.archive.stat().st_size

    size, (*_, last) = save(matches), matches
    site.run()
    assert save(matches | {last: corrected(matches[last])}) == size
    assert list(site.run().changes.corrected) == [last]


def test_single_files(site, matches, clean):
    assert release_id(site.run(sources=[site.put(f"{key}.json", match) for key, match in matches.items()])) == clean


def test_a_glob_takes_only_what_it_matches(site, matches, clean, league):
    items = list(league.matches.items())
    write_folder(dict(items[:7]), site.drop / "2024" / "april")
    write_zip(dict(items[7:15]), site.drop / "2024" / "rest.zip")
    write_folder(dict(items[15:17]), site.drop / "2025")
    assert release_id(site.run(sources=[site.drop / "2024*" / "**" / "*.*"])) == clean
    with pytest.raises(InputError, match=r"No file matches .*jsn"):
        site.run(sources=[site.drop / "*" / "*.jsn"])


def test_a_glob_and_a_table_of_matches_on_s3(site, matches, bucket):
    import s3fs

    s3, listed = s3fs.S3FileSystem(), layouts.match_list(matches)
    s3.pipe(f"{bucket}/drop/deliveries.csv", layouts.as_csv(layouts.kaggle_2024(matches)))
    s3.pipe({f"{bucket}/drop/matches.csv": layouts.as_csv(listed), f"{bucket}/drop/notes.json": b"{}"})
    site.settings |= {"sources": [f"{bucket}/drop/*.csv"], "ball_table": layouts.COHORT}
    assert (len(site.run().changes.added), site.quarantined()) == (15, [])
    s3.pipe(f"{bucket}/drop/matches.csv", layouts.as_csv([listed[0] | {"date": listed[1]["date"]}, *listed[1:]]))
    assert site.run().changes.corrected == (listed[0]["id"],)


def test_a_pool_of_processes_gives_the_same_release(site, matches, clean, monkeypatch):
    monkeypatch.setattr(parsing, "POOL_FROM_BYTES", 0)
    monkeypatch.setattr(parsing, "CHUNK_BYTES", 300_000)
    assert release_id(site.run(matches)) == clean


def test_sources_on_s3(site, matches, clean, bucket):
    import s3fs

    s3, items = s3fs.S3FileSystem(), list(matches.items())
    s3.put_file(str(write_zip(dict(items[:6]), site.archive)), f"{bucket}/full.zip")
    s3.put_file(str(write_zip(dict(items[6:12]), site.archive)), f"{bucket}/drop/some.zip")
    s3.pipe({f"{bucket}/drop/{key}.json": json.dumps(match).encode() for key, match in items[12:-1]})
    site.settings["sources"] = [f"{bucket}/full.zip", f"{bucket}/drop/"]
    assert len(site.run().changes.added) == 14
    s3.pipe(f"{bucket}/drop/{items[-1][0]}.json", json.dumps(items[-1][1]).encode())
    again = site.run()
    assert (again.changes.added, release_id(again)) == ((items[-1][0],), clean)
    with pytest.raises(InputError, match="does not exist"):
        site.run(sources=[f"{bucket}/absent.zip"])
    with pytest.raises(ConfigError, match="holds a login") as caught:
        site.run(sources=["s3://key:hunter2@bucket/full.zip"])
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize("name", ["335982.csv", "335982_info.csv", "335982.yaml"])
@pytest.mark.parametrize("form", ["file", "folder", "zip"])
def test_cricsheets_other_formats_point_to_the_json_download(site, name, form):
    file = site.put(name, b"version,2.2.0")
    with zipfile.ZipFile(site.archive, "w") as archive:
        archive.write(file, name)
        archive.write(site.put("README.txt", b""), "README.txt")
    with pytest.raises(InputError, match=rf"{name}.*ipl_json\.zip"):
        site.run(sources=[{"file": file, "folder": site.drop, "zip": site.archive}[form]])


def test_a_match_in_another_format_is_not_overlooked(site, matches):
    write_folder(matches, site.drop)
    site.put("123.yaml", b"meta:")
    site.run(sources=[site.drop])
    assert [(row["match_id"], row["check"]) for row in site.quarantined()] == [("123", "format")]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda content: content[: len(content) // 2], "cut off or is not a zip"),
        (lambda content: content[:3000] + bytes(40) + content[3040:], "is damaged"),
        (lambda content: b"PK\x05\x06" + bytes(18), "holds no match files"),
    ],
)
def test_a_damaged_zip_changes_nothing(site, matches, damage, message):
    site.archive.write_bytes(damage(write_zip(matches, site.archive).read_bytes()))
    with pytest.raises(InputError, match=message):
        site.run()
    assert not site.files("private/segments")
    assert site.pointer() is None


def test_a_missing_source_is_named(site):
    with pytest.raises(InputError, match=r"league\.zip: it does not exist"):
        site.run()


@pytest.mark.parametrize("limit", ["MAX_FILES", "MAX_UNPACKED_BYTES"])
def test_limits_refuse_before_anything_is_read(site, matches, monkeypatch, limit):
    monkeypatch.setattr(entries, limit, 10)
    monkeypatch.delattr(entries.Entry, "read")
    with pytest.raises(InputError, match="more than the limit"):
        site.run(matches)


def test_a_member_that_lies_about_its_size_is_not_inflated(site):
    with zipfile.ZipFile(site.archive, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("1.json", bytes(64 << 20))
        archive.infolist()[0].file_size = 100
    with pytest.raises(InputError, match="is damaged"):
        site.run()
