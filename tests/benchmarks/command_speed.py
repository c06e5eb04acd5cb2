"""Every other command, on small and large inputs: python -m tests.benchmarks.command_speed."""

import shutil
import tempfile
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pandas as pd

from tests.benchmarks.measure import EIGENSCOUT, heading, measure, median, real_data, row

FOOTBALL = Path(__file__).parents[2] / "examples/football"
dice = np.random.default_rng(0)


def timed(*arguments, clearing=None, repeats=3):
    def once():
        if clearing:
            shutil.rmtree(clearing, ignore_errors=True)
        return measure(EIGENSCOUT, *arguments)

    return median(once() for _ in range(repeats))


def write_sheet(path, rows, columns):
    figures = dice.normal(size=(rows, 4)) @ dice.normal(size=(4, columns)) + dice.normal(size=(rows, columns))
    sheet = pd.DataFrame((50 + 5 * figures).round(2)).add_prefix("stat_")
    sheet.insert(0, "player", [f"Player {number}" for number in range(rows)])
    sheet.to_csv(path, index=False)
    return path


def write_football(folder, rounds):
    """The example's config, over a file of 100 matches for each round."""
    (folder / "matches").mkdir(parents=True)
    shutil.copy(FOOTBALL / "eigenscout.toml", folder)
    counts = ("goals", "shots", "key_passes", "dribbles", "passes_completed", "tackles", "interceptions")
    talent = dice.gamma(3, 1, (2800, len(counts)))
    for number in range(rounds):
        table = pd.DataFrame(dice.poisson(talent), columns=counts).assign(
            player=[f"Player {player}" for player in range(2800)],
            team=[f"Club {player // 14}" for player in range(2800)],
            match=[f"{number}-{player // 28}" for player in range(2800)],
            date=date(2022, 1, 1) + timedelta(days=number),
            minutes=dice.integers(30, 91, 2800),
            passes=lambda table: table["passes_completed"] + dice.poisson(3, 2800),
        )
        table.to_csv(folder / f"matches/round-{number}.csv", index=False)
    return folder / "eigenscout.toml"


def main(folder):
    data, out = real_data(), folder / "out"
    players, stores = ("--players", data / "player_meta.csv"), [folder / "ipl", folder / "all"]
    measure(EIGENSCOUT, "run", data / "cricsheet/ipl_json.zip", "--store", stores[0], *players)
    cohort = ("--format", "T20", "--gender", "male")
    measure(EIGENSCOUT, "run", data / "cricsheet/all_json.zip", "--store", stores[1], *players, *cohort)

    heading("Command", "IPL store", "Store of all_json.zip")
    row("`--help`", timed("--help"), "")
    for name, *arguments in (
        ("status",),
        ("verify",),
        ("rank",),
        ("squad", "--team", "Chennai Super Kings"),
        ("similar", "V Kohli"),
        ("explain", "V Kohli"),
        ("export", "--out", folder / "players.xlsx"),
        ("report", "--out", folder / "report.html"),
    ):
        row(f"`{name}`", *(timed(name, *arguments, "--store", store) for store in stores))

    heading("Your own statistics", "Cost")
    for rows, columns in ((150, 12), (90_000, 20), (100_000, 20), (500_000, 20), (900_000, 20), (2000, 2000)):
        sheet = write_sheet(folder / "sheet.csv", rows, columns)
        row(f"`fit`, {rows:,} rows by {columns:,} columns", timed("fit", sheet, "--out", out, clearing=out, repeats=1))
    config = write_football(folder / "football", 1000)
    large, last = ("run", "--config", config, "--store", out), config.parent / "matches/round-999.csv"
    header, *lines = last.read_text().splitlines(keepends=True)
    last.write_text("".join([header, *lines[:-28]]))
    row("`run`, 100,000 football matches in 2.8M rows", timed(*large, clearing=out, repeats=1))
    last.write_text("".join([header, *lines]))
    row("One more match", timed(*large, repeats=1))
    row("Nothing new", timed(*large))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
