"""The simulated matches that every table here is made of."""

import pytest

from eigenscout.simulation import write_folder
from tests.site import first
from tests.sports.cricket.balltable.layouts import Read, as_csv, match_list


@pytest.fixture(scope="module")
def matches(league):
    return first(league, 15)


@pytest.fixture(scope="module")
def truth(matches, tmp_path_factory):
    return Read(write_folder(matches, tmp_path_factory.mktemp("json")))


@pytest.fixture
def read(site, matches):
    def read(rows, name="deliveries.csv", listed=None, **settings):
        site.put("matches.csv", as_csv(listed or match_list(matches)))
        return Read(site.put(name, rows if isinstance(rows, bytes) else as_csv(rows)), **settings)

    return read
