"""A club that drops a small table of each week's match into a folder."""

import random
from collections import Counter
from datetime import date, timedelta

from tests.site import Site

PLAYERS = [f"{name} {family}" for name in ("Ada", "Bo") for family in "ABCDEFGHIJK"]


def week(number, *, match=None, seed=0):
    """One match's 22 rows. Another `seed` gives a correction of it."""
    dice, day = random.Random(number), date(2025, 1, 4) + timedelta(weeks=number)
    rows = [
        {"match": match or number, "date": day, "player": name, "points": dice.randint(1, 60), "assists": at % 7}
        for at, name in enumerate(PLAYERS)
    ]
    rows[0]["points"] += seed
    return rows


def changed(rows, **cells):
    return [row | cells for row in rows]


def summed(*matches):
    totals = Counter()
    for row in (row for rows in matches for row in rows):
        totals[row["player"]] += row["points"]
    return dict(totals)


class Club(Site):
    def __init__(self, folder, store=None):
        super().__init__(folder, store)
        self.drop.mkdir(exist_ok=True)
        self.settings |= {
            "sources": [self.drop],
            "match_table": {"player": "player", "match": "match", "date": "date"},
            "models": {"all": {"features": {"points": {"sum": "points"}, "assists": {"sum": "assists"}}}},
        }

    def save(self, name, rows):
        lines = [rows[0].keys(), *(row.values() for row in rows)]
        return self.put(f"{name}.csv", "".join(",".join(map(str, line)) + "\n" for line in lines).encode())

    def night(self, *, accept_withdrawals=False, **files):
        """Save the files, delete those given as None, and run."""
        for name, rows in files.items():
            self.save(name, rows) if rows else (self.drop / f"{name}.csv").unlink()
        return self.run(accept_withdrawals=accept_withdrawals).changes

    def totals(self):
        rows = self.table("features").to_pylist()
        return {row["player_id"]: row["raw"] for row in rows if row["feature"] == "points"}
