"""The deliveries of all_json.zip from parquet and from PostgreSQL: python -m tests.benchmarks.table_speed."""

import json
import shutil
import sys
import tempfile
import zipfile
from pathlib import Path

import duckdb
import pyarrow.parquet as pq
from adbc_driver_postgresql import dbapi

from tests.benchmarks.measure import EIGENSCOUT, heading, measure, real_data, row
from tests.postgres_server import serve_postgres

BASELINE = Path(__file__).with_name("baselines") / "with_duckdb.py"

INFO = """STRUCT(
    dates DATE[], season VARCHAR, match_type VARCHAR, gender VARCHAR, team_type VARCHAR, balls_per_over SMALLINT,
    event STRUCT(name VARCHAR), venue VARCHAR, teams VARCHAR[], registry STRUCT(people MAP(VARCHAR, VARCHAR)))"""
INNINGS = """STRUCT(team VARCHAR, super_over BOOLEAN, overs STRUCT("over" SMALLINT, deliveries STRUCT(
    batter VARCHAR, non_striker VARCHAR, bowler VARCHAR,
    runs STRUCT(batter SMALLINT, extras SMALLINT, non_boundary BOOL),
    extras STRUCT(wides SMALLINT, noballs SMALLINT, byes SMALLINT, legbyes SMALLINT, penalty SMALLINT),
    wickets STRUCT(kind VARCHAR, player_out VARCHAR)[])[])[])[]"""


def write_deliveries(archive, folder):
    """One row per delivery, with csv2's column names, the players' ids and the facts of the match."""
    zipfile.ZipFile(archive).extractall(folder / "json")
    ends = {"striker": "batter", "non_striker": "non_striker", "bowler": "bowler"}
    players = ", ".join(f"d.{key} AS {end}, of_{end}.value AS {end}_id" for end, key in ends.items())
    extras = ", ".join(f"coalesce(d.extras.{x}, 0) AS {x}" for x in ("wides", "noballs", "byes", "legbyes", "penalty"))
    joins = " ".join(
        f"JOIN people of_{end} ON of_{end}.match_id = balls.match_id AND of_{end}.key = d.{key}"
        for end, key in ends.items()
    )
    duckdb.connect(config={"autoinstall_known_extensions": False}).execute(f"""
        SET enable_progress_bar = false;
        -- One real file repeats a key, hence ignore_errors.
        CREATE TABLE matches AS SELECT parse_filename(filename, true) AS match_id, info, innings
        FROM read_json('{folder}/json/*.json', format='unstructured', filename=true, ignore_errors=true,
                       columns={{info: '{INFO}', innings: '{INNINGS}'}});
        CREATE TABLE people AS
        SELECT match_id, unnest(map_entries(info.registry.people), recursive := true) FROM matches;
        COPY (
            WITH turns AS (SELECT match_id, unnest(innings) AS i, generate_subscripts(innings, 1) AS n FROM matches),
            overs AS (SELECT match_id, n, i.team, i.super_over, unnest(i.overs) AS o FROM turns),
            balls AS (SELECT * EXCLUDE o, o."over", unnest(o.deliveries) AS d,
                             generate_subscripts(o.deliveries, 1) AS ball FROM overs),
            facts AS (SELECT match_id, info.dates[1] AS start_date, info.dates[-1] AS end_date, info.season,
                             info.match_type AS format, info.gender, info.team_type, info.balls_per_over, info.venue,
                             info.event.name AS competition, info.teams[1] AS home, info.teams[2] AS away FROM matches)
            SELECT facts.* EXCLUDE (home, away), n::SMALLINT AS innings, coalesce(super_over, false) AS super_over,
                   "over", ball::SMALLINT AS ball, team AS batting_team, if(team = home, away, home) AS bowling_team,
                   d.runs.batter AS runs_off_bat, d.runs.extras, coalesce(d.runs.non_boundary, false) AS non_boundary,
                   {players}, {extras},
                   d.wickets[1].kind AS wicket_type, d.wickets[1].player_out AS player_dismissed,
                   d.wickets[2].kind AS other_wicket_type, d.wickets[2].player_out AS other_player_dismissed
            FROM balls JOIN facts USING (match_id) {joins}
            ORDER BY start_date, balls.match_id, n, "over", ball
        ) TO '{folder}/deliveries.parquet'""")
    shutil.rmtree(folder / "json")
    return folder / "deliveries.parquet"


def compare(folder, deliveries):
    store, config = folder / "store", folder / "eigenscout.toml"
    options = ("--config", config, "--players", real_data() / "player_meta.csv", "--format", "T20", "--gender", "male")

    def afresh(*command):
        shutil.rmtree(store, ignore_errors=True)
        return measure(*command)

    def both(name, location, source):
        config.write_text(f"[[sources]]\n{source}\n")
        theirs, ours = afresh(sys.executable, BASELINE, location, store), afresh(EIGENSCOUT, "run", *options)
        [manifest] = store.glob("published/releases/*/manifest.json")
        matches = json.loads(manifest.read_bytes())["inputs"]["matches"]
        row(name, theirs, ours, f"{theirs.seconds / ours.seconds:.2f}", f"{matches:,}")

    table = pq.ParquetFile(deliveries)
    heading(f"{table.metadata.num_rows:,} deliveries from", "DuckDB", "eigenscout", "Times faster", "Matches used")
    both("parquet", deliveries, f'path = "{deliveries}"')
    with serve_postgres() as url:
        with dbapi.connect(url, autocommit=True) as connection, connection.cursor() as cursor:
            cursor.adbc_ingest("deliveries", table.read())
            cursor.execute("VACUUM")  # or the first reader would pay for the load
        both("PostgreSQL", url, f'path = "{url}"\nquery = "SELECT * FROM deliveries"')


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        compare(Path(scratch), write_deliveries(real_data() / "cricsheet/all_json.zip", Path(scratch)))
