import pandas as pd
import pytest
from numpy.testing import assert_allclose
from typer.testing import CliRunner

from eigenscout.cli.app import app
from eigenscout.errors import ConfigError, InputError

FOUR_PLAYERS = "Player,x,y\nA,1,1\nB,2,3\nC,3,2\nD,4,4\n"


@pytest.fixture
def fit(tmp_path):
    def invoke(sheet, *options):
        if isinstance(sheet, str):
            (tmp_path / "sheet.csv").write_text(sheet)
            sheet = tmp_path / "sheet.csv"
        arguments = ["fit", str(sheet), "--out", str(tmp_path / "out"), *options]
        result = CliRunner().invoke(app, arguments, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.output

    return invoke


@pytest.fixture
def published(tmp_path):
    return lambda name: pd.read_parquet(tmp_path / "out" / f"{name}.parquet")


def test_the_four_players_give_one_component(fit, published, tmp_path):
    output = fit(FOUR_PLAYERS, "--no-standardize")

    assert_allclose(published("variance")["eigenvalue"], [2.25, 0.25])
    assert published("scores")["player_id"].tolist() == ["A", "B", "C", "D"]
    assert_allclose(published("scores")["score"], [-2.1213, 0, 0, 2.1213], atol=1e-4)
    assert "k = 1, which explains 90.0%" in output
    assert "x +0.71, y +0.71" in output
    assert output.rstrip().endswith(str(tmp_path / "out/report.html"))
    assert "<html" in (tmp_path / "out/report.html").read_text(encoding="utf-8")


def test_the_summary_says_what_was_used_and_left_out(fit):
    output = fit("No,Player,Team,x,y,Same\n1,A,T,1,1,5\n2,B,T,2,3,5\n3,C,U,3,-,5\n4,D,U,4,4,5\n", "--threshold", "1")
    for words in ("2: x, y", "Key: Player", "(a row counter): No", "(not numbers): Team", "Same", "y (1)", "k = 2"):
        assert words in output


def test_options_reach_the_reader(fit, published):
    text = "Player;Year;x;y;z\nA;2024;1,234;-;1\nA;2025;2;3;2\nB;2025;hurt;1;9\n"
    fit(text, "--id", "Player,Year", "--decimal", ",", "--missing", "hurt", "--zero", "-", "--exclude", "z")
    raw = published("features").set_index(["player_id", "feature"])["raw"]
    assert raw["A / 2024"].to_dict() == {"x": 1.234, "y": 0}
    assert pd.isna(raw["B / 2025", "x"])


@pytest.mark.parametrize(("options", "overs"), [([], 3.5), (["--balls-per-over", "5"], 3.6), (["--overs", ""], 3.3)])
def test_a_sports_options_reach_the_reader(fit, published, options, overs):
    fit("Bowler,Overs,Runs\nA,3.3,20\nB,4,31\nC,1,9\n", *options)
    assert published("features").set_index(["player_id", "feature"])["raw"]["A", "Overs"] == pytest.approx(overs)


def test_a_header_is_printed_as_text(fit):
    output = fit(FOUR_PLAYERS.replace("x,y", "[bold]x[/],\x1b[2Jy") + "\n" * 100)  # or it would count as binary
    assert "[bold]x[/]" in output
    assert "\x1b" not in output


@pytest.mark.parametrize(
    ("sheet", "options", "error", "message"),
    [
        (FOUR_PLAYERS, ["--threshold", "90"], ConfigError, "--threshold"),
        (FOUR_PLAYERS, ["--out", "s3://bucket/fit"], ConfigError, "--out takes a folder"),
        (FOUR_PLAYERS, ["--min-sample", "5"], ConfigError, "--min-sample needs --sample"),
        (FOUR_PLAYERS, ["--repeats", "last"], ConfigError, "'first' or 'keep'"),
        (FOUR_PLAYERS.replace("B,2", "B,two"), [], InputError, "row 3, column 'x'"),
    ],
)
def test_a_refusal_writes_nothing(fit, tmp_path, sheet, options, error, message):
    with pytest.raises(error, match=message):
        fit(sheet, *options)
    assert not (tmp_path / "out").exists()


def test_only_an_earlier_report_is_replaced(fit, tmp_path):
    fit(FOUR_PLAYERS)
    fit(FOUR_PLAYERS.replace("A,", "Zed,"))
    report = tmp_path / "out/report.html"
    assert "Zed" in report.read_text(encoding="utf-8")

    report.write_text("<title>My own notes on eigenscout</title>")
    before = {path: path.read_bytes() for path in report.parent.iterdir()}
    with pytest.raises(ConfigError, match="not a page that eigenscout wrote"):
        fit(FOUR_PLAYERS)
    assert {path: path.read_bytes() for path in report.parent.iterdir()} == before


def test_a_least_sample(fit):
    text = "Player,Min,x,y\nA,900,1,1\nB,800,2,3\nC,700,3,2\nD,950,4,4\nE,4,90,70\n"
    output = fit(text, "--sample", "Min", "--min-sample", "90", "--no-standardize")
    assert "5: 4 fitted, 1 projected" in output
    assert "eigenvalue 2.25" in output  # that of the four alone


def test_the_decathlon_matches_factominer(fit, published, real_data):
    def reference(name):
        return pd.read_csv(real_data / f"reference/decathlon_FactoMineR_{name}.csv", index_col=0)

    def wide(table, index, values, like):
        return published(table).pivot(index=index, columns="component", values=values).loc[like.index].to_numpy()

    fit(real_data / "reference/decathlon.csv", "--exclude", "Points", "--threshold", "1")

    assert_allclose(published("variance")["eigenvalue"], reference("eig")["eigenvalue"], atol=1e-9, rtol=0)
    correlations = reference("var_coord")
    signs = (wide("loadings", "feature", "correlation", correlations) * correlations.to_numpy()).sum(axis=0) > 0
    for name, table, index, values, factor in [
        ("var_coord", "loadings", "feature", "correlation", 2 * signs - 1),
        ("var_cos2", "loadings", "feature", "cos2", 1),
        ("var_contrib", "loadings", "feature", "contribution", 100),
        ("ind_coord", "scores", "player_id", "score", 2 * signs - 1),
        ("ind_cos2", "scores", "player_id", "cos2", 1),
        ("ind_contrib", "scores", "player_id", "contribution", 100),
    ]:
        expected = reference(name)
        assert_allclose(wide(table, index, values, expected) * factor, expected, atol=1e-9, rtol=0)
