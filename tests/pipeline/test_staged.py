"""What the tasks `features`, `fit` and `publish` hand to each other."""

import subprocess
import sys

import pytest

from eigenscout import pipeline
from eigenscout.core.check import FailedChecksError
from eigenscout.errors import ConfigError, EigenscoutError
from eigenscout.pipeline.features import features
from eigenscout.pipeline.fit import fit_staged
from eigenscout.pipeline.publish import publish
from eigenscout.pipeline.validate import validate
from eigenscout.simulation import write_zip
from tests.site import first

FEATURES_AND_FIT = """
import sys
from pathlib import Path
from eigenscout import pipeline
from eigenscout.pipeline.features import features
from eigenscout.pipeline.fit import fit_staged
from tests.site import Site

staged = features(Site(Path(sys.argv[1])).config(), pipeline.today())
assert [fit_staged(task.source, task.output) for task in staged.tasks]
assert "great_expectations" not in sys.modules
"""


@pytest.fixture
def admitted(site, league):
    write_zip(first(league, 15), site.archive)
    validate(site.config())
    return site


def stage(site):
    staged = features(site.config(), pipeline.today())
    for task in staged.tasks:
        fit_staged(task.source, task.output)
    return staged.folder, lambda: publish(
        site.config(), pipeline.today(), release_id=staged.release_id, folder=staged.folder
    )


def test_only_publish_imports_great_expectations(admitted):
    subprocess.run([sys.executable, "-c", FEATURES_AND_FIT, admitted.folder], check=True)


def test_a_missing_fit_is_logged_and_made_again(admitted, caplog):
    folder, finish = stage(admitted)
    admitted.store.files.delete_folder(f"{folder}/bowling")
    assert finish().became_current
    assert f"{folder}/bowling/manifest.json is missing" in caplog.text


@pytest.mark.parametrize("file", ["batting.parquet", "batting/scores.parquet", "batting/manifest.json"])
def test_a_damaged_one_fails_the_task(admitted, file):
    folder, finish = stage(admitted)
    admitted.store.files.write({f"{folder}/{file}": b"oops"})
    with pytest.raises(EigenscoutError, match="damaged"):
        finish()
    assert admitted.files() == {}


@pytest.mark.parametrize("folder", ["{site}/drop", "../drop", "private/segments", "private/work/../../../drop"])
def test_a_folder_that_no_task_made_is_refused_and_not_deleted(admitted, folder):
    own, folder = admitted.put("mine.json", b"{}"), folder.format(site=admitted.folder)
    with pytest.raises(ConfigError, match="not a task's work folder"):
        publish(admitted.config(), pipeline.today(), folder=folder)
    with pytest.raises(ConfigError, match="not a task's work folder"):
        validate(admitted.config(), folder)
    assert own.exists()
    assert admitted.files("private/segments")


def test_publish_runs_the_feature_gate_and_says_what_was_checked(admitted):
    kwargs = {"column": "fitted", "min_value": 1000}
    admitted.settings["expectations"] = [
        {"table": "feature_summary", "type": "expect_column_values_to_be_between", "kwargs": kwargs, "model": "batting"}
    ]
    with pytest.raises(FailedChecksError) as caught:
        stage(admitted)[1]()
    results = caught.value.results
    assert {result.gate for result in results if result.success} == {"matches", "features"}
    assert [(result.model, result.column) for result in results if not result.success] == [("batting", "fitted")]
    assert admitted.files() == {}
