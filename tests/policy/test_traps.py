import random

import pytest

from policy.records import link, record
from sitefold.policy import traps
from sitefold.policy.sessions import GroupFacts, members_to_try
from sitefold.policy.traps import SHORT_CHAIN, FetchedPage, next_wave, text_digests
from sitefold.urls.sessions import session_group


def test_pages_that_differ_in_a_hexadecimal_id_have_the_same_words():
    one, two, other = (
        text_digests("http://a.test/1", f"Entry {name}")[1] for name in ("9f3a-b2c", "deadbeef01", "faded")
    )
    assert one == two != other


def test_pages_that_differ_in_numbers_and_dates_have_the_same_words():
    may, june, other = (
        text_digests("http://a.test/?m=5", text) for text in ("May 1st 2031: free", "June 22nd 2032: free", "May: fair")
    )
    assert may[0] != june[0]
    assert may[1] == june[1] != other[1]


def chain(length):
    return [FetchedPage((0, depth, 5), f"page {depth}", f"page {depth - 1}") for depth in range(1, length + 1)]


def suspect(after, rank=5):
    return record("held", link(after + 1, f"page {after}", suspect=True, rank=rank), url=f"{after} {rank}")


def test_a_suspect_is_cleared_if_its_referrer_is_no_near_duplicate():
    held = [suspect(2), suspect(7)]
    assert next_wave(held, chain(3)) == ([held[1]], [], [])


def test_a_short_chain_is_followed_however_many_links_it_has():
    held = [suspect(SHORT_CHAIN - 1, rank) for rank in range(1, 2000)]
    assert next_wave(held, chain(SHORT_CHAIN - 1)).followed == held


def test_a_long_chain_is_followed_a_step_at_a_time_as_far_as_the_budget_goes(monkeypatch):
    monkeypatch.setattr(traps, "TRAP_BUDGET", 3)
    held = [suspect(SHORT_CHAIN + 1, rank) for rank in (1, 2, 3)]
    assert next_wave([suspect(SHORT_CHAIN), *held], chain(SHORT_CHAIN + 1)).followed == [suspect(SHORT_CHAIN)]
    assert next_wave(held, chain(SHORT_CHAIN + 1)).followed == held[:2]


def test_pages_that_were_fetched_beyond_the_cut_are_taken_back_whatever_their_order(monkeypatch):
    monkeypatch.setattr(traps, "TRAP_BUDGET", 3)
    pages = chain(SHORT_CHAIN + 5)
    wave = next_wave([suspect(SHORT_CHAIN + 5)], random.Random(1).sample(pages, len(pages)))
    assert wave == ([], [], [page.url for page in pages[-2:]])


@pytest.mark.parametrize("template", ["/a?PHPSESSID={}", "/a;jsessionid={}?b=1", "/(S({}))/a", "/a?x=1&s={}"])
def test_urls_that_differ_in_a_session_id_are_one_group(template):
    one, two = (session_group("http://a.test" + template.format(token * 16)) for token in ("a1", "b2"))
    assert one is not None
    assert one == two


def test_an_ordinary_query_has_no_group():
    assert session_group("http://a.test/a?page=2&q=boats") is None


@pytest.mark.parametrize(
    ("name", "facts", "allowance"),
    [
        ("sid", (0, 0, 0), 2),
        ("sid", (2, 2, 1), 0),
        ("sid", (2, 1, 1), 2),  # one failed, and so proves nothing
        ("sid", (8, 8, 2), 8),
        ("x", (2, 2, 1), 3),  # only its value looks like a session id
        ("x", (5, 5, 1), 0),
    ],
)
def test_how_many_members_of_a_group_are_tried(name, facts, allowance):
    held = [record("held", link(referrer=str(n))) for n in range(20)]
    group = session_group(f"http://a.test/?{name}={'a1' * 16}")
    assert members_to_try(group, held, GroupFacts(*facts)) == held[:allowance]


def test_ids_that_one_page_lists_side_by_side_are_all_tried():
    held = [record("held", link(referrer=referrer), url=str(n)) for n, referrer in enumerate("abcc")]
    assert members_to_try(session_group(f"http://a.test/?id={'a1' * 16}"), held, GroupFacts(5, 5, 1)) == held[2:]
