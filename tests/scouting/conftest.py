import pytest

from tests.scouting.league import AUCTION, publish_league


@pytest.fixture(scope="session")
def small(tmp_path_factory):
    """The folder of the small invented league."""
    return publish_league(tmp_path_factory.mktemp("small")).location


@pytest.fixture(autouse=True)
def _beside_the_auction_list(tmp_path, monkeypatch):
    (tmp_path / "auction.csv").write_text(AUCTION)
    monkeypatch.chdir(tmp_path)
