import os
from datetime import date
from pathlib import Path

import pytest

from eigenscout import pipeline
from eigenscout.config import parse_config
from eigenscout.pipeline.backfill import match_days, publish_days
from eigenscout.pipeline.validate import validate
from eigenscout.simulation import simulate_league
from tests.site import Site

# No test may find real credentials or settings, or ask a cloud for them.
for name in [name for name in os.environ if name.startswith(("AWS_", "EIGENSCOUT_CONFIG", "EIGENSCOUT_STORE"))]:
    del os.environ[name]
os.environ |= {
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_ACCESS_KEY_ID": "testing",
    "AWS_SECRET_ACCESS_KEY": "testing",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_ENDPOINT_URL": "http://127.0.0.1:9",
    "AWS_CONFIG_FILE": os.devnull,
    "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
}


@pytest.fixture(scope="session", autouse=True)
def _own_cache_folder(tmp_path_factory):
    """What an earlier state of the code left in the user's cache must not decide a test."""
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs everything, so there a skip means that something went untested."""
    report = yield
    if report.skipped and os.environ.get("EIGENSCOUT_NO_SKIPS"):
        report.outcome = "failed"
        report.longrepr = f"Skipped where nothing may be: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def real_data():
    folder = os.environ.get("EIGENSCOUT_TEST_DATA")
    if not folder:
        pytest.skip("EIGENSCOUT_TEST_DATA does not name the folder of real data")
    return Path(folder).absolute()


@pytest.fixture(scope="session")
def league():
    """Shared by every test: copy a match before editing it."""
    return simulate_league(teams=6, seasons=2)


@pytest.fixture(scope="session")
def simulated_config(league, tmp_path_factory):
    """The config of a store that holds the simulated league, with its last five match days in history. Read only."""
    folder = tmp_path_factory.mktemp("simulated")
    sources, players = league.write_zip(folder / "league.zip"), league.write_players(folder / "players.csv")
    config = parse_config({"sources": sources, "players": players}, folder=folder)
    validate(config)
    publish_days(config, match_days(config, date.min, pipeline.today())[-5:])
    return config


@pytest.fixture(scope="session")
def ipl_config(real_data, tmp_path_factory):
    """The config of a store on which the real IPL has been run. Read only."""
    settings = {"sources": real_data / "cricsheet/ipl_json.zip", "players": real_data / "player_meta.csv"}
    config = parse_config(settings, folder=tmp_path_factory.mktemp("ipl"))
    pipeline.run(config)
    return config


@pytest.fixture(scope="session")
def s3_endpoint():
    """The URL of an S3 server on loopback."""
    from tests.s3_server import serve_s3

    with serve_s3() as endpoint:
        yield endpoint


@pytest.fixture
def bucket(s3_endpoint, monkeypatch):
    """The s3:// URL of a new bucket, with the environment pointing at its server."""
    import boto3
    import s3fs

    monkeypatch.setenv("AWS_ENDPOINT_URL", s3_endpoint)
    s3fs.S3FileSystem.clear_instance_cache()
    name = f"bucket-{os.urandom(4).hex()}"
    boto3.client("s3").create_bucket(Bucket=name)
    yield f"s3://{name}"
    s3fs.S3FileSystem.clear_instance_cache()


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path / "site")


@pytest.fixture(params=["disk", "s3"])
def any_site(request, tmp_path):
    """The same guarantees hold on both kinds of store."""
    return Site(tmp_path / "site", f"{request.getfixturevalue('bucket')}/store" if request.param == "s3" else None)


@pytest.fixture
def rebuild(tmp_path):
    """Run some matches on a new store, and return its site."""

    def build(matches, day=None, **settings):
        fresh = Site(tmp_path / f"rebuild-{os.urandom(4).hex()}")
        fresh.run(matches, day, **settings)
        return fresh

    return build
