"""Overlapping runs, as real processes."""

import json
import subprocess
import sys

from eigenscout.publish.release import open_release
from eigenscout.simulation import write_zip
from tests.publish.conftest import ONE_MODEL
from tests.site import corrected, day_of, first

# One process imports all that a run needs, which takes seconds, and then forks the eight.
RACE = """
import gc, json, os, sys
from datetime import date
from pathlib import Path
import s3fs
from eigenscout.pipeline.ingest import ingest
from eigenscout.pipeline.publish import publish
from eigenscout.pipeline.validate import validate
from eigenscout.validation import gate
from tests.publish.conftest import ONE_MODEL
from tests.site import Site
from tests.verdicts import judge_once

gate.load_great_expectations()
gate._validate = judge_once
Site(Path(sys.argv[1], "warm-up")).run(sources=[Path(sys.argv[1], "league.zip")], models=ONE_MODEL)
gc.freeze()  # or each child copies the whole heap as it collects
for source, *days in json.loads(sys.argv[3]):
    if not os.fork():
        config = Site(Path(sys.argv[1]), sys.argv[2]).config(sources=[source], models=ONE_MODEL)
        for day in days:
            validate(config, ingest(config))
            publish(config, date.fromisoformat(day))
            os.write(1, b"committed\\n")
        sys.exit()
sys.exit(any([os.wait()[1] for _ in range(8)]))
"""


def test_eight_processes_end_on_the_right_release_and_a_reader_sees_only_whole_ones(any_site, league, rebuild):
    matches = first(league, 23)
    keys, last_day = list(matches), day_of(list(matches.values())[-1])
    any_site.run(first(league, 15), models=ONE_MODEL)
    racers = []
    for number, key in enumerate(keys[15:]):
        # Each brings a new match and a correction of its own, and runs an earlier date after the latest.
        matches[keys[number]] = corrected(matches[keys[number]], revision=2)
        source = write_zip(
            {one: matches[one] for one in (key, keys[number])}, any_site.folder / f"recently_{number}.zip"
        )
        racers.append([str(source), str(last_day), str(day_of(matches[key]))])
    seen = [open_release(any_site.store).manifest.as_of]
    command = [sys.executable, "-c", RACE, any_site.folder, any_site.settings["store"], json.dumps(racers)]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as race:
        for _ in race.stdout:  # a line for each commit, while the others are still at work
            release = open_release(any_site.store)
            assert len(release.contents()) == len(release.manifest.files) > 1  # each checked against the manifest
            seen.append(release.manifest.as_of)
    assert race.returncode == 0
    assert (len(seen), seen[-1]) == (17, last_day)
    assert seen == sorted(seen)
    fresh = rebuild(matches, models=ONE_MODEL)
    assert any_site.pointer() == fresh.pointer()
    assert any_site.files("published/current") == fresh.files("published/current")
