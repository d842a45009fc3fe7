from functools import reduce

import pytest
from hypothesis import given
from hypothesis import strategies as st

from policy.records import HOME, URL, link, record, rules
from sitefold.events import Failed, Moved, Reason, Skipped
from sitefold.model.records import Discovery, Look, PageFacts, ReplyFacts, Source
from sitefold.policy.admission import by_embedding, by_link, by_sitemap, discovered, rechecked
from sitefold.policy.progress import fetched, finished, retried

PAGE = PageFacts(b"exact", b"words")
MOVED = Moved(URL, HOME, 301, permanent=True)
REPLY = ReplyFacts(200, "text/html")


def skipped(reason, found=None):
    return record(found=found, ending=Skipped(URL, Reason(reason)))


def standing(result):
    return result.state, getattr(result.ending, "reason", None)


@pytest.mark.parametrize(
    ("url", "found", "settings", "expected"),
    [
        (URL, link(), {}, ("queued", None)),
        ("http://b.test/", link(), {}, ("done", "out-of-scope")),
        (URL, link(depth=3), {"max_depth": 2}, ("done", "too-deep")),
        (URL, link(suspect=True), {}, ("held", None)),
        (f"{URL}?sid=1", link(), {}, ("held", None)),
        (f"{URL}?sid=1", link(), {"no_trap_guard": True}, ("queued", None)),
        (f"{URL}.zip?sid=1", Discovery(), {}, ("queued", None)),  # the user asked for it
        ("http://b.test/", Discovery(via=("start",)), {"include": ("x",)}, ("queued", None)),
        (f"{URL}.zip", Discovery(via=("start",)), {}, ("done", "extension")),
    ],
)
def test_a_new_url(url, found, settings, expected):
    assert standing(discovered(url, None, found, rules(**settings))) == expected


@pytest.mark.parametrize(
    ("known", "found", "expected"),
    [
        (skipped("too-deep", link(depth=4)), link(depth=3), ("queued", None)),
        (skipped("too-deep", link(depth=5)), link(depth=4), ("done", "too-deep")),
        (skipped("too-deep", link(depth=4)), by_sitemap("map", HOME), ("queued", None)),
        (skipped("out-of-scope"), link(), ("queued", None)),  # the scope has grown since
        (skipped("log-out"), link(), ("done", "log-out")),
        (skipped("log-out"), Discovery(), ("queued", None)),
        (skipped("robots", link(depth=2)), link(), ("done", "robots")),
        (skipped("trap", link(suspect=True)), link(suspect=True), ("done", "trap")),
        (skipped("trap", link(suspect=True)), link(depth=3), ("queued", None)),
        (record("held", link(suspect=True)), link(depth=3), ("queued", None)),
        (record("parked", link(depth=2)), link(), ("parked", None)),
        (record("dormant", Discovery(Source.EARLIER_RUN, suspect=True)), link(suspect=True), ("queued", None)),
        (record("dormant", Discovery(Source.EARLIER_RUN)), link(depth=4), ("done", "too-deep")),
        # What it led to is nearer too
        (record(found=link(depth=2), page=PAGE), link(), ("fetched", None)),
        (record(found=link(referrer=URL), page=PAGE), link(), ("done", None)),
        (record(found=link(referrer=URL), ending=MOVED), link(), ("fetched", None)),
        (record(found=link(depth=2)), link(), ("done", None)),  # a picture
    ],
)
def test_a_known_url(known, found, expected):
    assert standing(discovered(URL, known, found, rules(max_depth=3))) == expected


DISCOVERIES = st.builds(
    Discovery,
    source=st.sampled_from([Source.START_URL, Source.SITEMAP]),
    depth=st.integers(1, 3),
    referrer=st.sampled_from("abc"),
    rank=st.integers(0, 2),
    suspect=st.booleans(),
    indirect=st.booleans(),
    nofollow=st.booleans(),
    vouched=st.booleans(),
    examined=st.booleans(),
    in_prose=st.booleans(),
    action=st.sampled_from([None, None, Reason.LOG_OUT, Reason.CHANGES_SITE]),
    look=st.sampled_from(Look),
)


@given(
    st.lists(DISCOVERIES, min_size=1, max_size=5),
    st.randoms(),
    st.sampled_from([URL, f"{URL}?sid=1", f"{URL}?a=b", f"{URL}/5/firewall"]),
    st.booleans(),
)
def test_neither_the_order_of_discoveries_nor_a_repeat_matters(discoveries, chance, url, logged_in):
    limits = rules(max_depth=2)
    limits.logged_in = logged_in

    def after(order):
        return reduce(lambda known, found: discovered(url, known, found, limits), order, None)

    result = after(discoveries)
    assert result == after(chance.sample(discoveries, len(discoveries)))
    assert result.found.trail == min(found.trail for found in discoveries)
    assert all(discovered(url, result, found, limits) is result for found in discoveries)


def test_a_link_from_a_start_url_counts_before_a_sitemap():
    known = discovered(URL, None, by_sitemap("map", HOME), rules())
    assert discovered(URL, known, link(depth=7), rules()).found.trail == (Source.START_URL, 7, HOME)


@pytest.mark.parametrize(
    ("known", "settings", "expected"),
    [
        (record(page=PAGE), {"exclude": ("page",)}, ("done", "excluded")),
        (record(page=PAGE), {}, ("done", None)),
        (skipped("excluded"), {}, ("queued", None)),
        (skipped("excluded"), {"skip_words": ("page",)}, ("done", "skip-word")),
        (skipped("robots"), {}, ("done", "robots")),
        (record("dormant"), {}, ("queued", None)),
        (record("queued", Discovery()), {"exclude": ("page",)}, ("queued", None)),
    ],
)
def test_changed_rules(known, settings, expected):
    assert standing(rechecked(known, rules(**settings))) == expected


def test_a_url_that_is_no_longer_too_deep_gets_the_next_rules_reason():
    limits = rules(max_depth=1)
    limits.url_filter = lambda _: False
    assert standing(discovered(URL, skipped("too-deep", link(depth=2)), link(), limits)) == ("done", "url-filter")


@pytest.mark.parametrize(("logged_in", "state"), [(True, "done"), (False, "queued")])
def test_a_link_whose_words_said_log_out_stays_skipped_under_other_rules(logged_in, state):
    today = rules(exclude=("tag",))
    today.logged_in = logged_in
    assert rechecked(skipped("log-out", link(action=Reason.LOG_OUT)), today).state == state


@pytest.mark.parametrize(("near_duplicate", "guards", "suspect"), [(1, 1, True), (0, 1, False), (1, 0, False)])
def test_only_a_near_duplicate_makes_its_links_suspect(near_duplicate, guards, suspect):
    found = by_link(record(page=PageFacts(is_near_duplicate=near_duplicate)), guards_traps=guards)
    assert (found.depth, found.referrer, found.suspect) == (2, URL, suspect)


def test_a_picture_is_as_deep_as_its_page_and_a_start_page_is_the_root_of_its_scope():
    found = by_embedding(record(found=Discovery()))
    assert (found.depth, found.embedded, found.scope_root, found.is_start) == (0, True, URL, False)


@pytest.mark.parametrize(
    ("latest", "state"),
    [
        (record("fetched", link(depth=2), reply=REPLY), "done"),
        (record("fetched", link(depth=1), reply=REPLY), "fetched"),  # its links must be followed again
    ],
)
def test_a_page_is_done_once_its_links_were_followed_from_its_best_depth(latest, state):
    result = finished(latest, record("fetched", link(depth=2), reply=REPLY, page=PAGE))
    assert (result.state, result.page, result.found) == (state, PAGE, latest.found)


@pytest.mark.parametrize("latest", [record("fetched", reply=REPLY), record("done"), record("queued", tries=1)])
def test_a_second_worker_with_the_same_job_changes_nothing(latest):
    ours = record("queued", ending=Failed(URL, Reason.TIMEOUT, passing=True))
    assert finished(latest, ours) is retried(latest, ours) is latest
    assert (fetched(latest, REPLY) is latest) is (latest.state != "queued")
