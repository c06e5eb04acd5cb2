"""Each real sheet against eigenvalues that pandas works out from a reading tailored to that one file."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from eigenscout.errors import InputError
from eigenscout.pca import fit_pca
from eigenscout.sheets.numbers import NumberReader
from eigenscout.sheets.reading import read_sheet
from eigenscout.sheets.settings import SheetModel
from eigenscout.sheets.table import sheet_features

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

    table = sheet_features("sheet", SheetModel(sheet=path, **settings))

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
        sheet_features("sheet", SheetModel(sheet=real_data / "sheets" / name))


def test_prices_in_lakhs_and_crores(real_data):
    path = real_data / "sheets/ipl_auction_sold_2022.csv"
    sheet = read_sheet(str(path))
    expected = [int(price.replace(",", "")) for price in pd.read_csv(path)["PRICE PAID"]]
    assert NumberReader(sheet).read(sheet.column("price paid")).values.tolist() == expected
