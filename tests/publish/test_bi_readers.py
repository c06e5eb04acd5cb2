"""Other people's parquet readers see what was published, across a change of k."""

import json
import re
from datetime import date
from pathlib import Path

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from eigenscout.config.loading import parse_config
from eigenscout.pipeline import run
from eigenscout.report.dictionary import TABLES
from eigenscout.simulation import simulate_league

HISTORY_TABLES = ["features", "loadings", "players", "scaling", "scores", "variance"]
THRESHOLDS = {date(2024, 3, 25): 0.5, date(2024, 3, 28): 0.99, date(2024, 4, 2): 0.8}  # k rises, then falls


def by_duckdb(path):
    relation = duckdb.connect().read_parquet(str(path / "*.parquet" if path.is_dir() else path))
    return relation.columns, relation.fetchall()


def by_polars(path):
    frame = pl.read_parquet(path)
    return frame.columns, frame.rows()


def by_pandas(path):
    frame = pd.read_parquet(path)
    return list(frame), list(frame.astype(object).where(frame.notna(), None).itertuples(index=False, name=None))


each_reader = pytest.mark.parametrize("read", [by_duckdb, by_polars, by_pandas])


def rows_of(*files):
    return [tuple(row.values()) for file in files for row in pq.read_table(file).to_pylist()]


def recipe(heading):
    page = (Path(__file__).parents[2] / "docs/bi-tools.md").read_text("utf-8")
    return re.search(rf"^## {heading}\n.*?```\w+\n(.*?)```", page, re.DOTALL | re.MULTILINE)[1]


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bi")
    league = simulate_league(teams=4, seasons=2)
    league.write_zip(folder / "league.zip")
    league.write_players(folder / "players.csv")
    for day, threshold in THRESHOLDS.items():
        models = {name: {"threshold": threshold, "min_balls": 60} for name in ("batting", "bowling")}
        config = parse_config({"sources": "league.zip", "players": "players.csv", "models": models}, folder=folder)
        run(config, day, republish=False)
    return folder / "store/published"


@pytest.fixture(scope="module")
def manifests(published):
    found = [json.loads(file.read_text("utf-8")) for file in published.glob("releases/*/manifest.json")]
    return sorted(found, key=lambda manifest: manifest["as_of"])


@each_reader
@pytest.mark.parametrize("table", TABLES)
def test_every_table_of_every_release_reads_back(published, manifests, read, table):
    name = f"{table}.parquet"
    for manifest in manifests:
        file = published / "releases" / manifest["release_id"] / name
        columns, rows = read(file)
        assert columns == TABLES[table].published_schema.names
        assert len(rows) == manifest["files"][name]["rows"]
        assert rows == rows_of(file)
    assert read(published / "current" / name) == (columns, rows)


@each_reader
@pytest.mark.parametrize("table", HISTORY_TABLES)
def test_a_history_folder_reads_as_one_table(published, manifests, read, table):
    releases = [published / "releases" / manifest["release_id"] / f"{table}.parquet" for manifest in manifests]
    assert read(published / "history" / table) == (TABLES[table].published_schema.names, rows_of(*releases))


@each_reader
def test_history_shows_k_rising_and_falling(published, manifests, read):
    columns, rows = read(published / "history/scores")
    scores = pd.DataFrame(rows, columns=columns)
    for model in ("batting", "bowling"):
        first, second, third = scores[scores.model == model].groupby("as_of").component.max()
        assert first < second > third
        assert [first, second, third] == [manifest["models"][model]["k"] for manifest in manifests]


def test_a_glob_finds_nothing_but_tables(published):
    history = {str(file.relative_to(published / "history")) for file in published.glob("history/*/*")}
    assert history == {f"{table}/{day}.parquet" for table in HISTORY_TABLES for day in THRESHOLDS}
    assert {file.name for file in (published / "current").iterdir()} == {f"{table}.parquet" for table in TABLES}


def test_files_keep_to_what_every_reader_supports(published):
    # Spark refuses nanosecond times, Hyper nested columns, and a union an all-null column without a type.
    plain = {pa.string(), pa.int64(), pa.float64(), pa.bool_(), pa.date32()}
    for file in published.rglob("*.parquet"):
        assert set(pq.read_schema(file).types) <= plain
    chunks = duckdb.connect().execute(
        "SELECT DISTINCT type, encodings, compression FROM parquet_metadata(?) WHERE num_values > 0",
        [f"{published}/**/*.parquet"],
    )
    kinds, encodings, compressions = zip(*chunks.fetchall(), strict=True)
    assert set(compressions) == {"SNAPPY"}
    assert {name for listed in encodings for name in listed.split(", ")} <= {"PLAIN", "RLE", "RLE_DICTIONARY"}
    # RLE is always listed, for the null markers. PLAIN beside it is the values, as the Power BI service needs.
    assert "BOOLEAN" in kinds
    assert all("PLAIN" in listed for kind, listed in zip(kinds, encodings, strict=True) if kind == "BOOLEAN")


def test_the_duckdb_recipe(published, manifests, monkeypatch):
    monkeypatch.chdir(published.parents[1])
    connection = duckdb.connect()
    statements = connection.extract_statements(recipe("DuckDB"))
    latest, _, exact, k_by_day = (connection.execute(statement).fetchall() for statement in statements)
    batting = manifests[-1]["models"]["batting"]
    assert len(latest) == batting["fitted"]
    assert len(exact) == batting["players"] * batting["k"]
    assert [k for *_, k in k_by_day] == [model["k"] for one in manifests for model in one["models"].values()]


def test_the_polars_and_pandas_recipe(published, manifests, monkeypatch):
    monkeypatch.chdir(published.parents[1])
    names = {}
    exec(recipe("Polars and pandas"), names)
    assert set(names["players"].release_id) == {manifests[-1]["release_id"]}
    assert set(names["history"]["as_of"]) == set(THRESHOLDS)


def test_the_athena_recipe_declares_published_columns():
    types = {"string": "string", "bigint": "int64", "double": "double", "boolean": "bool", "date": "date32"}
    declared = re.findall(rf"(\w+)`? ({'|'.join(types)})\b", recipe("Athena"))
    schema = TABLES["players"].published_schema
    assert len(declared) == 12
    assert all(schema.field(name).type == pa.type_for_alias(types[kind]) for name, kind in declared)
