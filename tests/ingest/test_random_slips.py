"""Random slips, repairs and damage to the store, against totals that are summed here.

After each, a run either publishes the right totals or stops and changes nothing.
"""

import copy
import random
from collections import Counter
from pathlib import Path

import pytest

from eigenscout.errors import StoreError
from tests.ingest.club import Club, changed, summed, week
from tests.site import Site, broken, corrected, deliveries, moved

NIGHTS = 14


class Season:
    """A drop folder, and `truth`: what each match should count for. At most one slip stands unrepaired."""

    def __init__(self, site, dice):
        self.site, self.dice = site, dice
        self.truth, self.files, self.repair = {}, {}, None

    def write(self, name, content):
        self.files[name] = content
        self.save(name, content)

    def delete(self, name):
        del self.files[name]
        next(path for path in self.site.drop.iterdir() if path.stem == name).unlink()

    def new_name(self):
        return "".join(self.dice.sample("abcdefghijklmnopqrstuvwxyz", 6))

    def any_match(self):
        return self.dice.choice(sorted(self.truth))

    def slip_in_a_new_file(self, name, content):
        self.write(name, content)
        self.repair = lambda: self.delete(name)

    def delete_a_file(self):
        if len(self.files) > 1:
            self.delete(self.dice.choice(sorted(self.files)))

    def step(self):
        if self.repair and self.dice.random() < 0.7:
            action, self.repair = self.repair, None
        else:
            action = self.play if self.repair else getattr(self, self.dice.choice(self.ACTIONS))
        action()
        return action.__name__


class TableSeason(Season):
    ACTIONS = (
        *("play", "correct", "save_again", "copy", "export", "postpone", "delete_a_file"),
        *("reuse_an_id", "send_some_rows", "spoil_a_cell", "copy_under_another_id"),
    )

    def __init__(self, folder, dice, league):
        super().__init__(Club(folder), dice)
        self.weeks, self.corrections = iter(range(1, 999)), iter(range(1, 999))
        self.save, self.totals = self.site.save, self.site.totals
        self.play()

    def expected(self):
        return summed(*self.truth.values())

    def play(self):
        number = next(self.weeks)
        self.truth[number] = week(number, match=f"{number:03}")
        self.write(f"week{number}", self.truth[number])

    def correct(self):
        rows = self.truth[number := self.any_match()]
        self.truth[number] = [rows[0] | {"points": 100 + next(self.corrections)}, *rows[1:]]
        alone = [name for name, held in self.files.items() if held == rows]
        self.write(self.dice.choice([self.new_name(), *alone]), self.truth[number])

    def save_again(self):
        name = self.dice.choice(sorted(self.files))
        self.write(name, changed(self.files[name], shirt=self.dice.randrange(99)))

    def copy(self):
        self.write(self.new_name(), self.files[self.dice.choice(sorted(self.files))])

    def export(self):
        self.write(self.new_name(), [row | {"match": key} for key, rows in self.truth.items() for row in rows])

    def postpone(self):
        number = next(self.weeks)
        self.truth[number] = changed(week(number), points=0, assists=0)
        self.write(f"week{number}", self.truth[number])

        def play_it():
            self.truth[number] = week(number + 14, match=number)
            self.truth[number][1]["points"] += 70  # not the play of a later week
            self.write(self.new_name(), self.truth[number])

        self.repair = play_it

    def reuse_an_id(self):
        number = next(self.weeks)
        self.write(f"week{number}", week(number, match=self.any_match()))

        def mend_the_id():
            self.truth[number] = week(number)
            self.write(f"week{number}", week(number))

        self.repair = mend_the_id

    def send_some_rows(self):
        self.slip_in_a_new_file(self.new_name(), self.truth[self.any_match()][:12])

    def spoil_a_cell(self):
        rows = self.files[name := self.dice.choice(sorted(self.files))]
        self.save(name, [rows[0] | {"points": "1O"}, *rows[1:]])
        self.repair = lambda: self.save(name, rows)

    def copy_under_another_id(self):
        self.write(self.new_name(), changed(self.truth[self.any_match()], match=self.new_name()))


class CricketSeason(Season):
    ACTIONS = ("play", "correct", "copy", "delete_a_file", "misdate", "lose_play", "miscount", "cut_off")

    def __init__(self, folder, dice, league):
        super().__init__(Site(folder), dice)
        self.site.settings |= {"sources": [self.site.drop], "models": {"batting": {"min_balls": 40}}}
        self.fixtures, self.corrections = iter(league.matches.items()), iter(range(99))
        for _ in range(14):
            self.play()

    def save(self, name, match):
        self.site.put(f"{name}.json", match)

    def totals(self):
        totals = Counter()
        for row in self.site.table("batting").to_pylist():
            totals[row["player_id"]] += row["runs"]
        return +totals

    def expected(self):
        totals = Counter()
        for match in self.truth.values():
            for ball in deliveries(match):
                totals[match["info"]["registry"]["people"][ball["batter"]]] += ball["runs"]["batter"]
        return +totals

    def play(self):
        key, self.truth[key] = next(self.fixtures)
        self.write(key, self.truth[key])

    def correct(self):
        key = self.any_match()
        self.truth[key] = corrected(self.truth[key], nth=next(self.corrections))
        self.write(self.dice.choice([key, f"{key}_new"]), self.truth[key])

    def copy(self):
        self.write(self.new_name(), self.files[self.dice.choice(sorted(self.files))])

    def spoil(self, change):
        key = self.any_match()
        self.write(key, change(copy.deepcopy(self.truth[key])))
        self.repair = lambda: self.write(key, self.truth[key])

    def misdate(self):
        self.spoil(lambda match: moved(match, self.dice.choice([-3652, 9000])))

    def lose_play(self):
        self.spoil(lambda match: match | {"innings": match["innings"][:1]})

    def miscount(self):
        self.spoil(broken)

    def cut_off(self):
        self.spoil(lambda match: b'{"meta": {"data_ver')


def contents(store, *folders):
    return {path: path.read_bytes() for folder in folders for path in sorted((store / folder).rglob("*.*"))}


def damage(store, dice, earlier):
    """Lose or spoil one file. Returns its path and content."""
    files = sorted(path for name in ("private", "recovery") for path in (store / name).rglob("*") if path.is_file())
    path = dice.choice([path for path in files if path.stat().st_size])
    content = path.read_bytes()
    at = dice.randrange(len(content))
    flipped = content[:at] + bytes([content[at] ^ 1 << dice.randrange(8)]) + content[at + 1 :]
    spoilt = dice.choice([None, b"", b"{}", content[:at], flipped, earlier.get(path)])
    path.unlink() if spoilt is None else path.write_bytes(spoilt)
    return path, content


@pytest.mark.parametrize(("kind", "seed"), [(TableSeason, 0), (TableSeason, 1), (TableSeason, 2), (CricketSeason, 0)])
def test_a_run_gives_the_right_totals_or_changes_nothing(tmp_path, league, kind, seed):
    dice = random.Random(seed)
    season = kind(tmp_path / "site", dice, league)
    site, store, story = season.site, Path(season.site.settings["store"]), []
    site.run()
    earlier = contents(store, "private")
    for _ in range(NIGHTS):
        story.append(season.step())
        path, content = damage(store, dice, earlier) if dice.random() < 0.6 else (None, None)
        story.append(path and path.name)
        before = contents(store, "published", "recovery"), sorted((store / "private/segments").iterdir())
        try:
            site.run()
        except StoreError:
            # Only rows whose source files have gone, or a store that claims a newer format, are beyond mending.
            assert path.parent.name == "segments" or path.name == "format.json", story
            assert (contents(store, "published", "recovery"), sorted((store / "private/segments").iterdir())) == before
            path.write_bytes(content)
            site.run()
        assert season.totals() == season.expected(), story
