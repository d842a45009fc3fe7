"""When a host is given up."""

import pytest

from sitefold.events import Failed, Reason
from sitefold.policy.silence import Silence

HOST = "https://a.test"


def silence_of(paths, seconds):
    first, *others = (Failed(HOST + path, Reason.TIMEOUT, "no reply", passing=True) for path in paths)
    silence = Silence(first, 0, timeout=15)
    for failure in others:
        silence.add(failure, seconds)
    return silence


def numbered(pattern, count=30):
    return [pattern.format(number) for number in range(count)]


@pytest.mark.parametrize(
    ("paths", "seconds", "path", "is_asked"),
    [
        pytest.param(numbered("/p/{}"), 60, "/p/new", False, id="dead"),
        pytest.param(numbered("/{}/"), 60, "/new/", False, id="dead, with pages at the top"),
        pytest.param(numbered("/{}/page"), 60, "/new/page", False, id="dead, with many sections"),
        pytest.param(numbered("/p/{}", 3), 600, "/p/new", False, id="dead, and seldom asked"),
        pytest.param(numbered("/p/{}", 3000), 50, "/p/new", True, id="a restart"),
        pytest.param(numbered("/p/{}", 10) * 4, 300, "/p/new", True, id="a few bad pages, with their retries"),
        pytest.param(numbered("/docs/old/{}"), 300, "/docs/new/1", True, id="a broken folder"),
        pytest.param(numbered("/item?id={}"), 300, "/about", True, id="a broken script"),
        pytest.param(numbered("/a/{}") + numbered("/b/{}"), 300, "/c/1", True, id="two broken sections"),
    ],
)
def test_only_a_long_run_of_failures_spares_the_urls_that_are_like_them(paths, seconds, path, is_asked):
    assert (silence_of(paths, seconds).verdict(HOST + path, seconds) is None) == is_asked


def test_a_host_that_was_given_up_long_ago_is_asked_again():
    assert silence_of(numbered("/p/{}"), 60).verdict(f"{HOST}/p/new", 3600) is None
