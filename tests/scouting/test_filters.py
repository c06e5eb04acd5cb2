import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from eigenscout.errors import InputError
from eigenscout.scouting.filters import Filters
from tests.scouting.league import ask, run

LISTED = "--shortlist auction.csv"


def offered(store, options):
    [ranking] = ask("rank", store, *shlex.split(options))["rankings"]
    return "".join(sorted(placing["player"]["player"][0] for placing in ranking["players"]))


@pytest.mark.parametrize(
    ("options", "initials"),
    [
        ("", "ACDEFG"),
        ("--played-since any", "ACDEFGH"),
        ("--played-since 2026", "ADEFG"),
        ("--played-since 2026-05-21", ""),
        ("--min-sample 0", "ABCDEFG"),
        ("--min-balls 400", "ADF"),
        ("--role fin", "CEG"),
        ("--role finisher --role opener", "ACDEFG"),
        ("--team foxes --min-sample 0", "AB"),
        ("--team bj --team owls", "DEFG"),
        ("--keeper", "CDG"),
        ("--hand Left", "ADG"),
        ("--country home", "AEG"),
        ("--not-country home", "CD"),
        ("--max-age 24", "AG"),
        ("--min-age 28 --max-age 31", "DE"),
        (LISTED, "CDEG"),
        (f"{LISTED} --max-price '1.5 cr'", "DE"),
        (f"{LISTED} --max-price 75,00,000 --played-since any", "EH"),
        (f"{LISTED} --where type=keeper", "CD"),
        (f"{LISTED} --where Type=Keeper --where 'Type = all rounder'", "CDE"),
        (f"{LISTED} --where Type!=Keeper", "EG"),
        (f"{LISTED} --where Caps>=12 --keeper --hand left", "D"),
        (f"{LISTED} --where Caps<1", "G"),
    ],
)
def test_who_is_offered(small, options, initials):
    assert offered(small, options) == initials


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--role finsher", "Did you mean 'finisher'"),
        ("--bowling-type spin", "known `bowling_type`. Leave out --bowling-type"),
        ("--min-age 30 --max-age 20", "is above"),
        ("--max-price 2cr", "Give it with --shortlist"),
        (f"{LISTED} --max-price lots", "not a price"),
        (f"{LISTED} --max-price 2", "another unit"),
        (f"{LISTED} --where Type", "COLUMN=VALUE"),
        (f"{LISTED} --where Tipe=Keeper", "no column 'Tipe'"),
        (f"{LISTED} --where Type=Umpire", "No listed player has 'Umpire'"),
    ],
)
def test_a_filter_that_cannot_be_met_is_explained(small, options, message):
    with pytest.raises(InputError, match=message):
        offered(small, options)


def test_an_attribute_that_no_sport_has_is_refused():
    with pytest.raises(InputError, match="Did you mean 'batting_hand'"):
        Filters(attributes={"bating_hand": "left"})


def test_the_help_lists_the_sports_filters_without_heavy_imports():
    command = [sys.executable, "-X", "importtime", "-m", "eigenscout", "rank", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert {"keeper", "hand", "bowling-type", "min-balls"} <= set(re.findall(r"\w[\w-]+", done.stdout))
    assert not {"numpy", "pyarrow", "eigenscout.config"} & set(done.stderr.split())


def test_of_two_prices_the_user_chooses(small):
    Path("two.csv").write_text("Player,Base price,Sold price\nD Dock,1 cr,9 cr\nE Elm,2 cr,2 cr\n")
    with pytest.raises(InputError, match=r"--price-column.*Base price, Sold price"):
        offered(small, "--shortlist two.csv --max-price 3cr")
    assert offered(small, "--shortlist two.csv --max-price 3cr --price-column 'sold price'") == "E"


def test_the_answer_counts_those_left_out_unasked(small):
    assert "Left out: 1 with smaller samples (--min-sample 0), and 1 who played longer ago" in run("rank", small)
