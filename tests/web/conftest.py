import pytest

from support.service import Served


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """One for all tests of a file that leave it running."""
    with Served(tmp_path_factory.mktemp("served")) as service:
        yield service
