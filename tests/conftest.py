import os
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import settings

from emulators import emulators
from fleet.harness import Fleet
from support.command import Command
from support.sites import Site

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def test_data():
    """The folder of public conformance sets that CONTRIBUTING.md lists."""
    folder = os.environ.get("SITEFOLD_TEST_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("SITEFOLD_TEST_DATA names no folder")
    return Path(folder)


@pytest.fixture(scope="session")
def model():
    """The real embedding model's folder. The first run on a machine downloads it, as a user's would."""
    from sitefold.searching.models import choose_model

    return Path(choose_model([], True, None, print).folder)


@pytest.fixture
def make_site():
    sites = []

    def make(address="127.0.0.1", tls=None):
        sites.append(Site(address, tls))
        return sites[-1]

    yield make
    for site in sites:
        site.close()


@pytest.fixture
def site(make_site):
    return make_site()


@pytest.fixture
def command(tmp_path):
    return Command(tmp_path)


@pytest.fixture(scope="session")
def servers():
    with emulators() as started:
        yield started


@pytest.fixture
def bare_fleet(servers, tmp_path):
    """No resource exists yet."""
    with closing(Fleet(servers, tmp_path)) as fleet:
        yield fleet


@pytest.fixture
def fleet(bare_fleet):
    bare_fleet.init()
    return bare_fleet
