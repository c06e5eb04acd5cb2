"""Ordinary slips in match files. Each leaves the totals as they were, and says where it is."""

import copy
import json
from datetime import date, timedelta

import pytest

from eigenscout.core.matches import Match
from eigenscout.simulation import write_folder
from eigenscout.sports.cricket.corrections import objection
from eigenscout.sports.cricket.reading import read_matches
from eigenscout.sports.cricket.seasons import match_years, misdated
from tests.site import corrected, deliveries, first


def dated(year):
    return lambda match: match["info"].update(dates=[f"{year}{match['info']['dates'][0][4:]}"])


def lose_ten_overs(match):
    del match["innings"][0]["overs"][10:]


def lose_them_with_the_result(match):
    lose_ten_overs(match)
    del match["info"]["outcome"]


def double_each_over(match):
    for over in match["innings"][0]["overs"]:
        dot = {"runs": {"batter": 0, "extras": 0, "total": 0}}
        over["deliveries"] += [
            {key: over["deliveries"][0][key] for key in ("batter", "non_striker", "bowler")} | dot
        ] * 6


def misspell_a_bowler(match):
    match["innings"][1]["overs"][3]["deliveries"][1]["bowler"] = "Nobody"


def miscount_a_total(match):
    match["innings"][1]["overs"][4]["deliveries"][2]["runs"]["total"] += 1


SLIPS = {
    "ten years early": (dated(2013), "outside the season 2023. Correct the date"),
    "1900": (dated(1900), "it is dated 1900"),
    "2052": (dated(2052), "it is dated 2052"),
    "ten overs lost": (lose_ten_overs, "in 10 overs): the first innings adds up to one less than the target"),
    "no result to judge by": (lose_them_with_the_result, "innings 1 has 60 legal balls, and had 120"),
    "an innings lost": (lambda match: match["innings"].pop(), "both sides bat in a match that is won or tied"),
    "twelve-ball overs": (double_each_over, "innings 1, over 0.1 to 0.12"),
    "five-ball overs": (lambda match: match["info"].update(balls_per_over=5), "number of balls per over"),
    "an unknown bowler": (misspell_a_bowler, "innings 2, over 3.2: 'Nobody'"),
    "a wrong total": (miscount_a_total, "innings 2, over 4.3: runs.total"),
}


@pytest.fixture(scope="module")
def matches(league):
    return first(league, 15)


@pytest.fixture(scope="module")
def key(matches):
    return next(key for key, match in matches.items() if len(match["innings"][0]["overs"]) == 20)


def test_a_bad_correction_leaves_the_good_match_in_use(site, matches, key):
    site.run(matches)
    before = site.figures()
    for name, (slip, words) in SLIPS.items():
        slip(wrong := copy.deepcopy(matches[key]))
        wrong["meta"]["revision"] = 2
        site.run(matches | {key: wrong})
        assert site.figures() == before, name
        assert any(words in row["detail"] and row["match_id"] == key for row in site.quarantined()), name


def test_another_match_under_a_used_id_is_no_correction(matches):
    one, other = (
        read_matches([("1.json", json.dumps(match).encode())]).matches[0] for match in list(matches.values())[:2]
    )
    assert "Give it an id of its own" in objection(one, other)


def test_copies_count_once_even_after_an_edit(site, matches, key):
    write_folder(matches, site.drop)
    site.run(sources=[site.drop])
    before = site.figures()["bowling.parquet"]
    for name in (f"Copy of {key}", f"{key}_new", "the final", "77"):
        site.put(f"{name}.json", corrected(matches[key]) if name == "77" else matches[key])
    assert site.run(sources=[site.drop]).outcome.release.manifest.inputs.matches == 15
    assert site.figures()["bowling.parquet"] == before


def test_a_name_under_a_new_id_is_remarked(site, matches):
    key, last = list(copy.deepcopy(matches).items())[-1]
    name = deliveries(last)[0]["batter"]
    known, last["info"]["registry"]["people"][name] = last["info"]["registry"]["people"][name], "0000abcd"
    site.run(matches | {key: last})
    [note] = [row for row in site.table("quality").to_pylist() if row["check"] == "new_id"]
    assert note["match_id"] == key
    assert all(words in note["detail"] for words in (name, "0000abcd", known, "count as two players"))


def season(label, start, stray, **more):
    days = [stray, *(date.fromisoformat(start) + timedelta(days) for days in range(0, 40, 4))]
    found = [
        Match(str(at), str(at), "", day, day, competition="Cup", season=label, **more) for at, day in enumerate(days)
    ]
    return sorted(found, key=lambda match: match.day)


@pytest.mark.parametrize(
    ("label", "start", "stray", "is_wrong"),
    [
        ("2007/08", "2008-04-18", "2007-04-20", True),
        ("2007/08", "2008-04-18", "2007-11-20", True),  # inside the label, but it alone would make the year 2007
        ("2020/21", "2020-12-10", "2020-01-15", True),
        ("2020/21", "2021-01-02", "2020-12-30", False),
        ("2026", "2026-03-28", "2025-12-04", True),
        ("2026", "2026-03-28", "2027-03-29", True),
        ("2024", "2024-01-02", "2023-12-28", False),
        ("2021", "2021-04-09", "2021-10-15", False),  # a season that was suspended
        ("Season 9", "2016-04-09", "1916-04-10", True),
    ],
)
def test_no_one_match_moves_a_season(label, start, stray, is_wrong):
    assert list(misdated(season(label, start, date.fromisoformat(stray)))) == ["0"] * is_wrong


@pytest.mark.parametrize("others", [1, 2, 10])
def test_an_international_that_may_be_misdated_keeps_its_year_to_itself(others):
    series = season("2019/20", "2020-02-01", date(2019, 8, 2), international=True)[: others + 1]
    assert (misdated(series), match_years(series)) == ({}, [2019] + [2020] * others)
    assert set(match_years(season("2019/20", "2020-01-03", date(2019, 12, 26), international=True))) == {2019}


def test_a_misdated_international_leaves_the_published_year(site, matches):
    series = copy.deepcopy(matches)
    for at, match in enumerate(series.values()):
        day = date(2020, 2, 1) + timedelta(at) if at else date(2019, 8, 2)
        match["info"].update(dates=[str(day)], season="2019/20", team_type="international")
    site.run(series)
    assert set(site.table("batting")["year"].to_pylist()) == {2020}


def test_real_corrections_are_admitted(real_data):
    folder = real_data / "cricsheet/revisions"
    old, new = (
        read_matches((file.name, file.read_bytes()) for file in sorted((folder / age).iterdir())).matches
        for age in ("old", "new")
    )
    assert [objection(held, correction) for held, correction in zip(old, new, strict=True)] == [None] * 6
    assert all(set(a.play_digests) & set(b.play_digests) for a, b in zip(old, new, strict=True))
