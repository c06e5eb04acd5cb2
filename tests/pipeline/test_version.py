"""Only a new version makes a store score its matches again. So what is stored must not change without one."""

import hashlib

import pytest
from msgspec.structs import asdict

from eigenscout import __version__
from eigenscout.ingest.ledger_file import read_ledger
from eigenscout.ingest.segments import Segments
from eigenscout.pipeline.validate import validate
from eigenscout.sports.registry import sport_of
from tests.ingest.club import Club, week
from tests.site import Site
from tests.store.test_format import install


def cricket(folder):
    """Fixed facts, whatever becomes of the simulator."""
    return install(Site(folder), 1)


def match_table(folder):
    club = Club(folder)
    club.save("season", week(1) + week(2))
    return club


STORED = {("0.2.0", cricket): "efa6da65b99e", ("0.2.0", match_table): "dc6e18dce4b6"}


@pytest.mark.parametrize("make_site", [cricket, match_table])
def test_what_is_stored_of_a_match_changes_only_with_the_version(tmp_path, make_site):
    site = make_site(tmp_path)
    validate(site.config())
    matches = [match for _, match in sorted(read_ledger(site.store)[0].admitted().items())]
    stored = [asdict(match) | {"segment": ""} for match in matches]
    stored += [Segments(site.store)(matches, table).to_pydict() for table in sorted(sport_of(site.config()).checks)]
    found = hashlib.sha256(repr(stored).encode()).hexdigest()[:12]
    assert found == STORED.get((__version__, make_site)), "Raise the version, and record the new digest under it."
