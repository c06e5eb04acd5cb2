"""Overlapping runs, as real processes."""

import json
import subprocess
import sys
import time

from eigenscout.publish.release import open_release
from eigenscout.simulation import write_zip
from tests.site import corrected, day_of, first

# One process imports, which takes seconds, and then forks the eight.
RACE = """
import json, os, sys
from datetime import date
from pathlib import Path
import s3fs
from eigenscout import pipeline
from eigenscout.validation.gate import load_great_expectations
from tests.site import Site

load_great_expectations()
for source, *days in json.loads(sys.argv[3]):
    if not os.fork():
        config = Site(Path(sys.argv[1]), sys.argv[2]).config(sources=[source])
        for day in days:
            validate(config, ingest(config))
            publish(config, date.fromisoformat(day))
        sys.exit()
sys.exit(any([os.wait()[1] for _ in range(8)]))
"""


def test_eight_processes_end_on_the_right_release_and_a_reader_sees_only_whole_ones(any_site, league, rebuild):
    matches = first(league, 23)
    keys, last_day = list(matches), day_of(list(matches.values())[-1])
    any_site.run(first(league, 15))
    racers = []
    for number, key in enumerate(keys[15:]):
        # Each brings a new match and a correction of its own, and runs an earlier date after the latest.
        matches[keys[number]] = corrected(matches[keys[number]], revision=2)
        source = write_zip(
            {one: matches[one] for one in (key, keys[number])}, any_site.folder / f"recently_{number}.zip"
        )
        racers.append([str(source), str(last_day), str(day_of(matches[key]))])
    seen = []
    with subprocess.Popen(
        [sys.executable, "-c", RACE, any_site.folder, any_site.settings["store"], json.dumps(racers)]
    ) as race:
        while race.poll() is None:
            release = open_release(any_site.store)
            assert len(release.contents()) == 10  # each checked against the manifest
            seen.append(release.manifest.as_of)
            time.sleep(0.1)
    assert race.returncode == 0
    assert seen[0] < seen[-1]
    assert seen == sorted(seen)
    fresh = rebuild(matches)
    assert any_site.pointer() == fresh.pointer()
    assert any_site.files("published/current") == fresh.files("published/current")
