"""A user's installation in miniature: some sources, a config and a store."""

import copy
import io
import json
from datetime import date, timedelta

import pyarrow.parquet as pq

from eigenscout import pipeline
from eigenscout.config import parse_config
from eigenscout.pipeline.status import status
from eigenscout.simulation import write_zip
from eigenscout.store import Store

# Low enough for a few weeks of the simulated league.
MODELS = {"batting": {"min_balls": 40}, "bowling": {"min_balls": 40}}
FINDINGS = ("quality.parquet", "checks.parquet")


class Site:
    def __init__(self, folder, store=None):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        self.archive = folder / "league.zip"
        self.drop = folder / "drop"
        self.settings = {"store": store or str(folder / "store"), "sources": [self.archive], "models": MODELS}

    def config(self, **settings):
        return parse_config(self.settings | settings, folder=self.folder)

    @property
    def store(self):
        return Store(self.settings["store"])

    def run(self, matches=None, day=None, *, accept_withdrawals=False, change_cohort=False, republish=True, **settings):
        """Run, after replacing the archive with `matches` if they are given."""
        if matches is not None:
            write_zip(matches, self.archive)
        config = self.config(**settings)
        return pipeline.run(
            config, day, accept_withdrawals=accept_withdrawals, change_cohort=change_cohort, republish=republish
        )

    def put(self, name, content):
        """Write one file into the drop folder."""
        path = self.drop / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return path

    def status(self):
        return status(self.store, pipeline.today())

    def pointer(self):
        found = self.store.files.read("published/current.json")
        return json.loads(found.content) if found else None

    def files(self, folder="published"):
        files = self.store.files
        return {path.removeprefix(f"{folder}/"): data for path, data in files.read_many(files.listing(folder)).items()}

    def table(self, name):
        return parse_table(self.store.files.read(f"published/current/{name}.parquet").content)

    def figures(self):
        """Every current table of figures, without the release id, which also covers findings."""
        tables = {name: parse_table(content) for name, content in self.files("published/current").items()}
        return {name: rows.drop_columns("release_id") for name, rows in tables.items() if name not in FINDINGS}

    def quarantined(self):
        return [row for row in self.table("quality").to_pylist() if row["outcome"] == "quarantined"]


def parse_table(content):
    return pq.read_table(io.BytesIO(content))


def release_id(run):
    return run.outcome.release.manifest.release_id


def first(league, count):
    return dict(list(league.matches.items())[:count])


def day_of(match):
    return date.fromisoformat(match["info"]["dates"][-1])


def deliveries(match):
    return [ball for innings in match["innings"] for over in innings["overs"] for ball in over["deliveries"]]


def corrected(match, *, revision=None, nth=0):
    """A copy in which the scorer had the batters at the wrong ends for one scoring shot."""
    match = copy.deepcopy(match)
    ball = [ball for ball in deliveries(match) if ball["runs"]["batter"] and "wickets" not in ball][nth]
    ball["batter"], ball["non_striker"] = ball["non_striker"], ball["batter"]
    match["meta"]["revision"] = revision or match["meta"]["revision"]
    return match


def broken(match, *, revision=None):
    """A copy in which one delivery's runs do not add up."""
    match = copy.deepcopy(match)
    deliveries(match)[3]["runs"]["total"] += 1
    match["meta"]["revision"] = revision or match["meta"]["revision"]
    return match


def moved(match, days):
    match = copy.deepcopy(match)
    match["info"]["dates"] = [str(day_of(match) + timedelta(days=days))]
    return match
