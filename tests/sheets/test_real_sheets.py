"""Each real sheet against eigenvalues that pandas works out from a reading tailored to that one file."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from eigenscout.errors import InputError
from eigenscout.pca import fit_pca
from eigenscout.sheets.numbers import NumberReader
from eigenscout.sheets.reading import read_sheet
from eigenscout.sheets.table import sheet_features
from eigenscout.sports.settings import AnySportSheet

NBA = "2021-2022 NBA Player Stats - Regular.csv"
NOT_PLAY = ["Sl.NO.", "PLAYER NAME", "COUNTRY", "TEAM", "PLAYING ROLE", "AUCTION YEAR", "BASE PRICE", "SOLD PRICE"]
BY_HAND = [
    (
        "cricinfo_ipl_most_runs.csv",
        {},
        lambda path: pd.read_csv(path, dtype=str).drop(columns=["Player", "Span"]).replace("-", "0"),
    ),
    ("IPL2025Batters.csv", {}, lambda path: pd.read_csv(path, na_values="-").iloc[:, 2:]),
    ("IPL IMB381IPL2013.csv", {}, lambda path: pd.read_csv(path).drop(columns=NOT_PLAY)),
    ("ODI data.csv", {"id": "Player,Span"}, lambda path: pd.read_csv(path, na_values="-").iloc[:, 3:]),
    (
        "cricket_data_2025.csv",
        {"id": "Player_Name,Year"},
        lambda path: (
            pd.read_csv(path, na_values="No stats").iloc[:, 2:].drop(columns="Best_Bowling_Match").dropna(how="all")
        ),
    ),
    (
        NBA,
        {"repeats": "first"},
        lambda path: pd.read_csv(path, sep=";").drop_duplicates("Player").drop(columns=["Rk", "Player", "Pos", "Tm"]),
    ),
    (NBA, {"id": "Player,Tm"}, lambda path: pd.read_csv(path, sep=";").drop(columns=["Rk", "Player", "Pos", "Tm"])),
    (
        "test_cricket.xlsx",
        {"worksheet": "runs"},
        lambda path: pd.read_excel(path, "runs", engine="openpyxl").iloc[:, 2:],
    ),
    (
        "test_cricket.xlsx",
        {"worksheet": "wickets"},
        lambda path: pd.read_excel(path, "wickets", engine="openpyxl").drop(columns=["Player", "Span", "BBI", "BBM"]),
    ),
]


@pytest.mark.parametrize(("name", "settings", "by_hand"), BY_HAND, ids=[case[0] for case in BY_HAND])
def test_eigenvalues(real_data, name, settings, by_hand):
    path = real_data / "sheets" / name
    frame = by_hand(path).map(lambda cell: float(str(cell).rstrip("*")))
    expected = np.linalg.eigvalsh(frame.fillna(frame.mean()).corr())[::-1]

    table = sheet_features("sheet", AnySportSheet(sheet=path, **settings))

    assert [feature.name for feature in table.features] == list(map(str, frame.columns))
    assert len(table.players) == len(frame)
    assert_allclose(fit_pca(table.value).eigenvalues, expected, atol=1e-9)


@pytest.mark.parametrize(
    ("name", "remedy"),
    [
        ("ODI data.csv", '--id "Player,Span"'),
        ("cricket_data_2025.csv", '--id "Player_Name,Year"'),
        (NBA, '--id "Player,Tm"'),
        ("test_cricket.xlsx", "'runs', 'wickets'. Choose with --worksheet"),
        ("ipl_auction_sold_2022.csv", "no column of statistics"),
    ],
)
def test_messages(real_data, name, remedy):
    with pytest.raises(InputError, match=remedy):
        sheet_features("sheet", AnySportSheet(sheet=real_data / "sheets" / name))


def test_a_football_sheet_proposes_a_least_sample(real_data):
    path = real_data / "sheets/fpl_players_raw.csv"
    frame = pd.read_csv(path)
    table = sheet_features("sheet", AnySportSheet(sheet=path))
    assert {"team", "element_type", "now_cost"}.isdisjoint(feature.name for feature in table.features)
    assert set(table.players["player"].to_pylist()) == set(frame["first_name"] + " " + frame["second_name"])

    rates = [name for name in frame if name.endswith("per_90")]
    [proposal] = [
        one
        for one in sheet_features("sheet", AnySportSheet(sheet=path, features=rates)).findings
        if one.check == "small_samples"
    ]
    assert '--sample "minutes" --min-sample 300' in proposal.detail
    table = sheet_features("sheet", AnySportSheet(sheet=path, features=rates, sample="minutes", min_sample=300))
    assert sum(table.players["fitted"].to_pylist()) == (frame["minutes"] >= 300).sum()


def test_a_sample_is_proposed_though_totals_outnumber_the_rates(real_data):
    table = sheet_features("sheet", AnySportSheet(sheet=real_data / "sheets/fpl_players_raw.csv"))
    [proposal] = [one.detail for one in table.findings if one.check == "small_samples"]
    assert "expected_goals_per_90" in proposal
    assert '--sample "minutes" --min-sample 300' in proposal


def test_real_overs_give_the_published_economy(real_data):
    table = sheet_features("sheet", AnySportSheet(sheet=real_data / "sheets/IPL2025Bowlers.csv"))
    figures = dict(zip((feature.name for feature in table.features), table.raw.T, strict=True))
    assert_allclose(figures["RUNS"] / figures["OVR"], figures["ECO"], atol=0.0101)


def test_prices_in_lakhs_and_crores(real_data):
    path = real_data / "sheets/ipl_auction_sold_2022.csv"
    sheet = read_sheet(str(path))
    expected = [int(price.replace(",", "")) for price in pd.read_csv(path)["PRICE PAID"]]
    assert NumberReader(sheet).read(sheet.column("price paid")).values.tolist() == expected
