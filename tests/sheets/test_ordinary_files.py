"""Sheets as sites and programs export them."""

import io
from datetime import time, timedelta
from math import nan

import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from eigenscout.errors import InputError, TooLittleDataError
from eigenscout.sheets.settings import SheetModel
from eigenscout.sheets.table import sheet_features
from eigenscout.sheets.vocabulary import MixedUnit, Vocabulary
from eigenscout.sports.settings import AnySportSheet

CAMEO = "Player,Min,Shots90,Passes90\nA,2400,2.1,41\nB,1900,0.4,62\nC,2750,3.0,\nD,2100,1.0,56\nE,4,22.5,135\n"


@pytest.fixture
def table_of(tmp_path):
    def read(content, **settings):
        (tmp_path / "sheet").write_bytes(content.encode() if isinstance(content, str) else content)
        return sheet_features("mine", AnySportSheet(sheet=tmp_path / "sheet", **settings))

    return read


def figures(table):
    return pd.DataFrame(table.raw, table.players["player"].to_pylist(), [feature.name for feature in table.features])


def said(table):
    return "\n".join(finding.detail for finding in table.findings)


def workbook(cells, formats=()):
    book = openpyxl.Workbook()
    book.active.append(["Player", "x"])
    for number, cell in enumerate(cells):
        book.active.append([f"P{number}", cell])
    for row, number_format in enumerate(formats, 2):
        book.active.cell(row, 2).number_format = number_format
    book.save(content := io.BytesIO())
    return content.getvalue()


def test_a_least_sample_projects_the_rest(table_of):
    table = table_of(CAMEO, sample="min", min_sample=90)
    assert table.players["fitted"].to_pylist() == [True, True, True, True, False]
    assert (table.players["balls"].to_pylist(), table.sample_unit) == ([2400, 1900, 2750, 2100, 4], "Min")
    assert list(figures(table)) == ["Shots90", "Passes90"]
    assert table.value[2, 1] == 53  # the mean of the fitted players
    with pytest.raises(TooLittleDataError, match="Lower --min-sample"):
        table_of(CAMEO, sample="min", min_sample=2500)


def test_unasked_every_row_is_fitted_and_a_sample_is_proposed(table_of):
    table = table_of(CAMEO)
    assert all(table.players["fitted"].to_pylist())
    assert '--sample "Min" --min-sample 500' in said(table)
    assert "--sample" not in said(table_of(CAMEO.replace("E,4,", "E,2000,")))


@pytest.mark.parametrize(
    ("cells", "settings", "expected"),
    [
        (["3.5", "4", "0.3"], {}, [23 / 6, 4, 0.5]),
        (["3.4", "4", "0.3"], {"balls_per_over": 5}, [3.8, 4, 0.6]),
        (["3.83", "2.5", "0.17"], {}, [3.83, 2.5, 0.17]),
        (["3.5", "4", "0.3"], {"overs": []}, [3.5, 4, 0.3]),
    ],
)
def test_overs(table_of, cells, settings, expected):
    table = table_of("Player,Overs\n" + "".join(f"P{n},{cell}\n" for n, cell in enumerate(cells)), **settings)
    assert_allclose(table.raw[:, 0], expected)


@pytest.mark.parametrize("chosen", [["early", "Late"], "Early, Late"])
def test_several_columns_of_overs_may_be_named_in_one_option(table_of, chosen):
    table = table_of("Player,Early,Late,Overs\nA,3.3,0.3,1.3\nB,1,2.3,2\n", overs=chosen)
    assert table.raw.tolist() == [[3.5, 0.5, 1.3], [1, 2.5, 2]]


def test_another_sport_declares_its_own_words_and_unit(tmp_path):
    thirds = MixedUnit("innings", 3, "ip", None, "6.2 is six innings and two outs", "is not innings and outs")

    class Baseball(SheetModel):
        @property
        def vocabulary(self):
            return Vocabulary(players=("pitcher",), summaries=("bullpen",), units=(thirds,))

    (path := tmp_path / "pitching.csv").write_text("Club,Pitcher,IP,Overs\nX,A,6.2,1.3\nY,B,1.1,2\nZ,Bullpen,9,4\n")
    table = sheet_features("mine", Baseball(sheet=path))
    assert table.players["player_id"].to_pylist() == ["A", "B"]
    assert_allclose(table.raw, [[20 / 3, 1.3], [4 / 3, 2]])
    assert "Read as innings, so that 6.2 is six innings and two outs: IP." in said(table)


def test_a_slip_among_overs_is_named(table_of):
    with pytest.raises(InputError, match=r"row 4, column 'Overs': 2\.7 is not overs and balls"):
        table_of("Player,Overs\nA,3.5\nB,1.2\nC,2.7\n")


def test_times_are_minutes_however_a_spreadsheet_has_taken_them(table_of):
    as_taken = workbook([timedelta(hours=34, minutes=12), time(12, 15), "0:45"])
    for content in ("Player,x\nA,34:12\nB,12:15\nC,0:45\n", "Player,x\nA,34:12:00\nB,12:15\nC,00:45\n", as_taken):
        assert_allclose(table_of(content).raw[:, 0], [34.2, 12.25, 0.75])
    assert_allclose(table_of("Player,x\nA,59:30\nB,1:02:00\n").raw[:, 0], [59.5, 62])


def test_a_workbook_gives_the_number_that_it_holds(table_of):
    assert table_of(workbook([0.452, 0.305], ["0.0%", "0%"])).raw[:, 0].tolist() == [0.452, 0.305]
    assert table_of("Player,x\nA,45.2%\nB,30.5\nC,0\n").raw[:, 0].tolist() == [45.2, 30.5, 0]


@pytest.mark.parametrize("cells", [[0.452, "30.5%", 0.07, 1.12], ["0.452", "30.5%"]])
def test_fractions_among_percentages_are_refused(table_of, cells):
    with pytest.raises(InputError, match=r"row 2, column 'x': 0\.452 stands among percentages"):
        table_of(workbook(cells, ["0.0%"]))


def test_a_short_row_is_refused_unless_it_is_known_to_lack_only_its_end(table_of):
    text = "Player,xg,Goals,Assists\nA,0.5,1,2\nB,3,4\nC,1.5,5,6\n"
    with pytest.raises(InputError, match=r"row 3: 3 cells under a header of 4.*--pad-rows"):
        table_of(text)
    assert_array_equal(table_of(text, pad_rows=True).raw[1], [3, 4, nan])
    assert len(table_of("Player,x,y,Notes\nA,1,2\nB,3,4,hurt\nC\nD,5,6\n").players) == 3


@pytest.mark.parametrize("unknown", ["0", "-1", "NA"])
def test_placeholder_ids_give_way_to_names(table_of, unknown):
    text = f"Name,PlayerId,Runs\nA,17,120\nB,{unknown},45\nC,{unknown},200\n"
    assert table_of(text).players["player_id"].to_pylist() == ["A", "B", "C"]
    with pytest.raises(InputError, match='--id "PlayerId,Name"') as refusal:
        table_of(text, id="PlayerId")
    assert "--repeats first" not in str(refusal.value)


@pytest.mark.parametrize(
    "text",
    [
        "first_name,second_name,x\nOrla,Fenwick,9\nOrla,Valdor,4\n",
        "id,first_name,second_name,x\n1,Orla,Fenwick,9\n2,Orla,Valdor,4\n",
        "Surname,Forename,x\nFenwick,Orla,9\nValdor,Orla,4\n",
    ],
)
def test_names_in_two_columns(table_of, text):
    assert figures(table_of(text))["x"].to_dict() == {"Orla Fenwick": 9, "Orla Valdor": 4}


def test_an_identical_row_counts_once(table_of):
    table = table_of(",Player,Runs\n0,A,120\n1,B,45\n2,C,200\n3,B,45\n")
    assert figures(table)["Runs"].to_dict() == {"A": 120, "B": 45, "C": 200}
    assert "1 row with the same cells as an earlier row: row 5 (B)" in said(table)


@pytest.mark.parametrize("index", [["league", "season", "player"], ["player"], [None]])
@pytest.mark.parametrize("save", ["to_csv", "to_excel"])
def test_stacked_headers_from_pandas(table_of, index, save):
    levels = {"league": ["North"] * 3, "season": [2425] * 3, "player": list("ABC"), None: list("ABC")}
    columns = pd.MultiIndex.from_tuples([("Time", "MP"), ("Totals", "Gls"), ("Totals", "Ast"), ("Per 90", "Gls")])
    values = [[30, 9, 1, 0.3], [22, 2, 6, 0.1], [33, 4, 4, 0.2]]
    frame = pd.DataFrame(values, pd.MultiIndex.from_arrays([levels[name] for name in index], names=index), columns)
    getattr(frame, save)(content := io.BytesIO())
    expected = pd.DataFrame(values, list("ABC"), ["MP", "Totals Gls", "Ast", "Per 90 Gls"], dtype=float)
    pd.testing.assert_frame_equal(figures(table_of(content.getvalue())), expected)


def test_a_web_page_with_spanning_cells(table_of):
    page = """<html><table><tr><td><table id="totals">
        <tr><th rowspan=2>Player</th><th colspan=2>Totals</th><th>Per&nbsp;90</th></tr>
        <tr><th>Gls</th><th>Ast</th><th>Gls</th></tr>
        <tr><td><a href="/1">Zoë<br>Rao</a></td><td>1,200</td><td>2</td><td>0.5</td></tr>
        <tr><td>Li Wei</td><td colspan=3>Did Not Play</td></tr>
        <tr><td>O&#39;Neil</td><td>7</td><td>4</td><td>1.5</td></tr>
    </table></td></tr></table>"""
    assert figures(table_of(page)).to_dict("index") == {
        "O'Neil": {"Totals Gls": 7, "Ast": 4, "Per 90 Gls": 1.5},
        "Zoë Rao": {"Totals Gls": 1200, "Ast": 2, "Per 90 Gls": 0.5},
    }
    two = page + "<table><tr><th>Player<th>x<tr><td>A<td>1<tr><td>B<td>2</table>"
    with pytest.raises(InputError, match=r"several tables: 'totals', '2'.*--worksheet"):
        table_of(two)
    assert figures(table_of(two, worksheet="2"))["x"].tolist() == [1, 2]
