"""The end of a crawl, and what the final pass decides."""

import pytest

from policy.records import URL, link, record
from sitefold.events import Reason, Skipped
from sitefold.model.records import PageClaims
from sitefold.policy.ending import PageCount, Waiting, counts_as_page, next_to_decide, room_left
from sitefold.policy.files import loses_file, original_of
from sitefold.policy.templates import SAMPLE_SIZE, SampleCandidate, choose_sample


@pytest.mark.parametrize(
    ("waiting", "first"),
    [
        ([], None),
        (list(Waiting), Waiting.NEWLY_IN_SCOPE),
        ([Waiting.PARKED, Waiting.DORMANT, Waiting.HELD], Waiting.HELD),
        ([Waiting.PARKED, Waiting.DORMANT], Waiting.DORMANT),
    ],
)
def test_what_is_decided_first(waiting, first):
    assert next_to_decide(waiting) is first


@pytest.mark.parametrize(("max_pages", "pages", "room"), [(10, 7, 3), (10, 10, 0), (10, 12, 0)])
def test_the_room_for_parked_urls(max_pages, pages, room):
    assert room_left(max_pages, PageCount(pages)) == room


@pytest.mark.parametrize(("max_pages", "duplicates", "room"), [(10, 499, 9), (10, 500, 0), (200, 999, 199)])
def test_a_long_run_of_duplicates_leaves_no_room(max_pages, duplicates, room):
    assert room_left(max_pages, PageCount(1, duplicates)) == room


def test_only_pages_count_toward_the_limit():
    others = [record(found=link(embedded=True)), record(ending=Skipped(URL, Reason.ROBOTS))]
    assert [counts_as_page(each) for each in (record(), *others)] == [True, False, False]


@pytest.mark.parametrize(
    ("canonicals", "original"),
    [
        ({"https://a/1": "http://a/long", "http://a/long": None}, "http://a/long"),
        ({"http://a/": "http://elsewhere/", "https://a/long": None}, "https://a/long"),
        ({"http://a/aa": None, "http://a/z": None}, "http://a/z"),
        ({"http://a/b": None, "http://a/a": None}, "http://a/a"),
    ],
)
def test_which_duplicate_is_saved(canonicals, original):
    assert original_of({url: PageClaims(named) for url, named in canonicals.items()}, "http://a/") == original


@pytest.mark.parametrize(
    ("stated", "start", "folder"),
    [
        (("fr", "fr", "fr"), "http://a.test/en/", "fr"),
        (("da", "en", "fr"), "http://a.test/fr/", "fr"),
        (("da", "en", "fr"), "http://a.fr/", "en"),
        ((None, None, None), "http://a.test/", "en"),
    ],
)
def test_an_untranslated_page_is_saved_under_its_own_language(stated, start, folder):
    urls = [f"http://a.test/{each}/mill" for each in ("da", "en", "fr")]
    copies = {url: PageClaims(language=language) for url, language in zip(urls, stated, strict=True)}
    assert original_of(copies, start) == f"http://a.test/{folder}/mill"


@pytest.mark.parametrize(
    ("reason", "facts", "loses"),
    [
        *[(reason, (), True) for reason in ("not-found", "gone", "permanent-redirect", "same-content")],
        *[(reason, ("prune",), False) for reason in ("server-error", "forbidden", "temporary-redirect")],
        *[(reason, (), False) for reason in ("excluded", "robots")],
        *[(reason, (), True) for reason in ("trap", "noindex")],
        *[(reason, ("is_earlier",), False) for reason in ("trap", "noindex")],
        *[(reason, ("prune",), True) for reason in ("excluded", "robots", "trap")],
        ("not-found", ("is_earlier", "is_down"), False),
        ("not-found", ("is_earlier",), True),
        ("same-content", ("is_down",), True),
    ],
)
def test_what_removes_a_file(reason, facts, loses):
    flags = {name: name in facts for name in ("prune", "is_earlier", "is_down")}
    assert loses_file(Reason(reason), **flags) is loses


@pytest.mark.parametrize(("before", "size"), [(None, SAMPLE_SIZE), ((0, 1, 10), 5)])
def test_a_sample_takes_the_first_pages_whose_texts_differ(before, size):
    pages = (SampleCandidate(row, b"%d" % (row // 2), (0, 1, row)) for row in range(1000))
    assert choose_sample(pages, before) == list(range(0, 2 * size, 2))
