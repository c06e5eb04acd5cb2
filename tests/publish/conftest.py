import shutil

import pytest

from tests.site import Site, first
from tests.verdicts import _remembered_verdicts  # noqa: F401

ONE_MODEL = {"batting": {"min_balls": 40}}


@pytest.fixture(scope="session")
def four_nights(tmp_path_factory, league):
    """The store after each of four nights, of which it keeps the last three releases."""
    site, copies = Site(tmp_path_factory.mktemp("nights")), []
    for count in range(15, 19):
        site.run(first(league, count), models=ONE_MODEL, keep_releases=3)
        copies.append(shutil.copytree(site.folder / "store", site.folder / f"after-{count}"))
    return site.archive, copies


@pytest.fixture
def nights(site, four_nights):
    """A site with those nights behind it."""
    archive, copies = four_nights
    shutil.copy(archive, site.archive)
    shutil.copytree(copies[-1], site.folder / "store")
    site.settings |= {"models": ONE_MODEL, "keep_releases": 3}
    return site
