"""Only a sport's own package knows the sport."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
LIBRARY = ROOT / "include/eigenscout"
# Not within a longer word, such as "beginnings", though `_` may join it to another.
CRICKET = re.compile(r"(?<![a-z])(cricket|batt(er|ing)|batsm|bowl|innings|wicket|keeper|balls|overs(?![a-z]))", re.I)
# Every sport's sample is published under this name, which readers' queries depend on.
ALLOWED = {("table.py", 'SAMPLE = "balls"')}


def test_nothing_outside_the_sports_and_the_simulator_names_cricket():
    files = [
        file
        for folder in (LIBRARY, ROOT / "plugins", ROOT / "dags")
        for file in folder.rglob("*")
        if file.suffix in (".py", ".js", ".css", ".html", ".json")
        and not {LIBRARY / "sports", LIBRARY / "simulation"} & set(file.parents)
    ]
    found = {
        (file.name, line) for file in files for line in file.read_text("utf-8").splitlines() if CRICKET.search(line)
    }
    assert found == ALLOWED
