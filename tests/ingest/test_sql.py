"""Queries as sources, on SQLite and on a real PostgreSQL. The expected totals are the database's own sums."""

import logging
import os
import random
import re
import tomllib
import zipfile
from contextlib import closing
from datetime import date, datetime, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import psycopg2
import pyarrow as pa
import pytest
import sqlalchemy as sa

from eigenscout import pipeline
from eigenscout.config import parse_config
from eigenscout.core.settings import Source
from eigenscout.errors import ConfigError, EigenscoutError, InputError, TransientError
from eigenscout.ingest import database, sql
from tests import postgres_server

FOOTBALL = {
    "match_table": {"player": "player", "match": ["season", "fixture"], "date": "played"},
    "models": {"outfield": {"features": {"goals": {"sum": "goals"}, "shots": {"sum": "shots"}}}},
}
LOADED = datetime.fromisoformat("2025-12-01 03:00")


@pytest.fixture(scope="module")
def postgres():
    if not postgres_server.is_installed():
        pytest.skip("PostgreSQL is not installed")
    with postgres_server.serve_postgres() as url:
        yield url


def appearances(fixtures, loaded=LOADED):
    dice = np.random.default_rng(fixtures[0])
    rows = [
        (2025, f"R{n}: 100% o'neil", date(2025, 8, 1) + timedelta(n), f"Player {letter}", *dice.poisson([2, 9]), loaded)
        for n in fixtures
        for letter in "ABCDEFGH"
    ]
    columns = ["season", "fixture", "played", "player", "goals", "shots", "updated_at"]
    return pd.DataFrame(rows, columns=columns).sample(frac=1, random_state=0)


class Warehouse:
    def __init__(self, url, folder):
        self.url, self.folder, self.table = url, folder, f"t{os.urandom(4).hex()}"
        self.engine = sa.create_engine(url, poolclass=sa.NullPool)
        self.add(appearances(range(8)))

    def add(self, rows):
        rows.to_sql(self.table, self.engine, if_exists="append", index=False)

    def execute(self, statement):
        with self.engine.begin() as connection:
            connection.execute(sa.text(statement.format(self.table)))

    def run(self, query="SELECT * FROM {} WHERE player LIKE 'P%' -- as of 09:00", settings=FOOTBALL, **source):
        source = {"path": self.url, "query": query.format(self.table), "updated_at": "updated_at"} | source
        return pipeline.run(parse_config(settings | {"sources": [source]}, folder=self.folder))

    def goals(self):
        return dict(pd.read_sql(f"SELECT player, sum(goals) FROM {self.table} GROUP BY player", self.engine).to_numpy())

    def stored(self):
        files = (path for path in (self.folder / "store").rglob("*") if path.is_file())
        return {path: path.read_bytes() for path in files}


def goals(run):
    features = run.outcome.release.table("features").to_pandas().query("feature == 'goals'")
    return dict(zip(features.player_id, features.raw, strict=True))


@pytest.fixture(params=["sqlite", "postgresql"])
def warehouse(request, tmp_path, monkeypatch):
    monkeypatch.setattr(sql, "MATCHES_PER_FILE", 3)
    monkeypatch.setattr(database, "ROWS_PER_BATCH", 10)
    monkeypatch.setattr("eigenscout.ingest.postgres.BLOCK_BYTES", 700)
    url = f"sqlite:///{tmp_path}/club.db" if request.param == "sqlite" else request.getfixturevalue("postgres")
    return Warehouse(url, tmp_path)


@pytest.fixture
def rows_read(monkeypatch):
    counts, read = [], database.Database.read

    def counted(self, key, matches, take):
        read(self, key, matches, lambda rows: counts.append(len(rows)) or take(rows))

    monkeypatch.setattr(database.Database, "read", counted)
    return counts


def test_a_night_reads_only_the_whole_matches_that_changed(warehouse, rows_read):
    assert goals(warehouse.run()) == warehouse.goals()
    for change, rows in (
        (lambda: None, 0),
        (lambda: warehouse.add(appearances([8], LOADED + timedelta(1))), 8),
        (lambda: warehouse.add(appearances([9], LOADED - timedelta(1))), 8),  # a load that was committed late
        (
            lambda: warehouse.execute(
                "UPDATE {} SET goals = 7, updated_at = '2025-12-05' WHERE fixture LIKE 'R2%' AND player = 'Player C'"
            ),
            8,
        ),
    ):
        rows_read.clear()
        change()
        assert goals(warehouse.run()) == warehouse.goals()
        assert sum(rows_read) == rows


def test_without_updated_at_every_row_is_read_and_nothing_doubles(warehouse):
    warehouse.run(updated_at="")
    assert not warehouse.run(updated_at="").changes
    warehouse.execute("UPDATE {} SET goals = goals + 1 WHERE fixture LIKE 'R2%'")
    assert goals(warehouse.run(updated_at="")) == warehouse.goals()


@pytest.mark.parametrize("updated_at", ["updated_at", ""])
def test_an_empty_answer_withdraws_nothing(warehouse, updated_at):
    before = goals(warehouse.run(updated_at=updated_at))
    warehouse.execute("DELETE FROM {}")
    assert goals(warehouse.run(updated_at=updated_at)) == before


def test_a_bad_match_stays_in_quarantine_until_its_rows_are_mended(warehouse):
    before = goals(warehouse.run())
    warehouse.add(appearances([3], LOADED + timedelta(1)).head(1).assign(goals=40))
    for fixture in (8, 9):
        run = warehouse.run()
        [kept_out] = run.outcome.release.table("quality").to_pandas().query("outcome == 'quarantined'").match_id
        assert "R3" in kept_out
        assert sum(goals(run).values()) == sum(warehouse.goals().values()) - 40
        warehouse.add(appearances([fixture]))
    warehouse.execute("DELETE FROM {} WHERE goals = 40")
    run = warehouse.run()
    assert goals(run) == warehouse.goals() != before
    assert "quarantined" not in run.outcome.release.table("quality")["outcome"].to_pylist()


@pytest.mark.parametrize(
    ("source", "error", "message"),
    [
        ({"query": "SELECT * FROM elsewhere"}, InputError, "elsewhere.*Correct the query"),
        ({"query": "DELETE FROM {}"}, InputError, "Correct the query"),
        ({"updated_at": "updated"}, ConfigError, "Did you mean 'updated_at'"),
        ({"query": "SELECT player, goals FROM {}"}, InputError, "season"),
    ],
)
def test_mistakes_are_named_and_change_nothing(warehouse, source, error, message):
    before = warehouse.goals()
    with pytest.raises(error, match=message):
        warehouse.run(**source)
    assert warehouse.goals() == before


def test_a_row_of_no_match_stops_the_run(warehouse):
    warehouse.run()
    warehouse.add(appearances([3]).head(1).assign(fixture=None))
    with pytest.raises(InputError, match="a row with no 'fixture'"):
        warehouse.run()


@pytest.mark.parametrize("block_bytes", [7, 1 << 20])
@pytest.mark.parametrize("scheme", ["postgres", "postgresql+psycopg"])
def test_every_type_comes_as_postgresql_writes_it_in_text(postgres, monkeypatch, scheme, block_bytes):
    monkeypatch.setattr("eigenscout.ingest.postgres.BLOCK_BYTES", block_bytes)
    dice = random.Random(0)
    letters = ["\\", "\t", "\n", "\r", "\b", "\f", "\v", *'tnN.,"%: é']
    cells = [f"$${''.join(dice.choices(letters, k=dice.randint(1, 6)))}$$" for _ in range(200)]
    cells += ["$$\\N$$", "$$\\.$$", "'t'", "NULL", "true", "false", "NULL::bool", "7::smallint", "9007199254740993"]
    cells += ["4.10", "4.1::real", "'NaN'::float8", "1e-7::float8", "date '2024-04-03'", "timestamp '2024-04-03 19:30'"]
    cells += ["timestamptz '2024-04-03 19:30+05:30'", "interval '90 minutes'", "time '19:30'", "md5('a')::uuid"]
    cells += ["""'{"a": "b\\n"}'::jsonb""", "ARRAY['a b', NULL]", "'ab'::bytea", "3::money", "repeat('x', 3000000)"]
    query = f"SELECT {', '.join(f'{cell} AS c{at}' for at, cell in enumerate(cells))} FROM generate_series(1, 3)"
    as_text = f"SELECT {', '.join(f'({cell})::text' for cell in cells)}"
    with closing(psycopg2.connect(postgres)) as connection, connection.cursor() as cursor:
        cursor.execute(as_text)
        expected = cursor.fetchone()
    tables = []
    with database.open_database(Source(path=postgres.replace("postgresql", scheme), query=query)) as opened:
        opened.read((), None, tables.append)
    columns = pa.concat_tables(tables).columns
    assert list(zip(*(column.cast("string").to_pylist() for column in columns), strict=True)) == [expected] * 3


def test_a_query_that_fails_on_a_row_is_to_be_corrected(postgres, tmp_path):
    with pytest.raises(InputError, match=r"division by zero.*Correct the query"):
        Warehouse(postgres, tmp_path).run("SELECT *, 1 / (goals - goals) AS rate FROM {}")


@pytest.mark.parametrize("updated_at", ["updated_at", ""])
def test_a_dropped_connection_changes_nothing(postgres, tmp_path, updated_at):
    warehouse = Warehouse(postgres, tmp_path)
    dropping = "SELECT *, CASE WHEN goals = 40 THEN pg_terminate_backend(pg_backend_pid()) END AS dropped FROM {}"
    warehouse.run(dropping, updated_at=updated_at)
    before = warehouse.stored()
    warehouse.add(pd.concat([appearances([8]), appearances([9]).assign(goals=40)]))
    with pytest.raises(TransientError, match="Nothing was changed"):
        warehouse.run(dropping, updated_at=updated_at)
    assert warehouse.stored() == before
    assert goals(warehouse.run(updated_at=updated_at)) == warehouse.goals()


def test_no_password_reaches_a_log_a_message_or_the_store(postgres, tmp_path, caplog):
    caplog.set_level(logging.DEBUG)
    warehouse, password = Warehouse(postgres, tmp_path), postgres_server.PASSWORD
    warehouse.run()
    shown = []
    for url in (postgres.replace(password, f"{password}x"), postgres.replace("postgresql", "unknown")):
        with pytest.raises(EigenscoutError) as refused:
            warehouse.run(path=url)
        shown.append(str(refused.value))
    assert "password authentication failed" in shown[0]
    assert not any(password in text for text in (*shown, caplog.text))
    assert not any(password.encode() in content for content in warehouse.stored().values())


@pytest.mark.parametrize(
    ("sources", "message"),
    [
        (["postgresql://club@127.0.0.1/cricket"], "needs a `query`"),
        ([{"query": "SELECT 1"}], "needs a database"),
        ([{"connection": "dwh", "query": "SELECT 1"}, {"connection": "dwh", "query": "SELECT 2"}], "a `label`"),
    ],
)
def test_an_incomplete_source_is_refused(sources, message):
    with pytest.raises(ConfigError, match=message):
        parse_config({"sources": sources})


def test_the_manuals_example_is_a_valid_config():
    example = (Path(__file__).parents[2] / "docs/sql.md").read_text().split("```toml")[1].split("```")[0]
    assert parse_config(tomllib.loads(example)).sources[0].name == "cricket"


@pytest.mark.parametrize("kind", ["sqlite", "postgresql"])
def test_a_seasons_real_deliveries_give_the_archives_totals(request, kind, real_data, tmp_path):
    url = f"sqlite:///{tmp_path}/club.db" if kind == "sqlite" else request.getfixturevalue("postgres")
    with zipfile.ZipFile(real_data / "ball_by_ball/ipl_csv2.zip") as archive:
        files = [name for name in archive.namelist() if re.fullmatch(r"135\d{4}\.csv", name)]
        balls = pd.concat(pd.read_csv(archive.open(name), dtype={"ball": str}) for name in files)
    balls = balls[balls.season == 2023].assign(format="T20", gender="male", competition="IPL", updated_at=LOADED)
    balls.sample(frac=1, random_state=0).to_sql("balls", sa.create_engine(url, poolclass=sa.NullPool), index=False)
    source = {"path": url, "query": "SELECT * FROM balls", "updated_at": "updated_at"}
    played = {str(match) for match in balls.match_id}
    with zipfile.ZipFile(real_data / "cricsheet/ipl_json.zip") as archive:
        archive.extractall(tmp_path / "json", [f"{match}.json" for match in played])

    register = [real_data / "cricsheet" / name for name in ("people.csv", "names.csv")]
    queried, archived = (
        pipeline.run(
            parse_config({"sources": [one], "store": store, "register": register}, folder=tmp_path)
        ).outcome.release
        for one, store in ((source, "queried"), ("json", "archived"))
    )

    assert queried.manifest.inputs.matches == len(played) > 50
    for table, columns in (("batting", ["runs", "balls", "not_outs"]), ("bowling", ["runs", "balls", "wickets"])):
        ours, theirs = (one.table(table).to_pandas().groupby("player")[columns].sum() for one in (queried, archived))
        pd.testing.assert_frame_equal(ours, theirs)
