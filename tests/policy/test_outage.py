import pytest

from sitefold.events import Failed, Moved, Reason
from sitefold.model.pages import PageScan
from sitefold.policy.error_pages import error_in, summarize
from sitefold.policy.outage import Comparison, HostFacts, judge, refusal_to_replace
from support.sites import prose


def page(text, title="Guide", **scan):
    return summarize("http://a/p", title, text, (title + text).encode(), PageScan(**{"links": ["http://a/"], **scan}))


LONG = page(prose("guide"))
LIST = "".join(f"- [Part {n}](http://a/{n})\n" for n in range(9))
DAY = 86_400


@pytest.mark.parametrize(
    ("before", "now", "error"),
    [
        (LONG, page(""), "empty"),
        (LONG, page("# Guide\n"), "empty"),
        (page(""), page("", "Another hub"), None),
        (LONG, page("Wir sind bald zurück.", "Wartungsarbeiten"), "a short notice"),
        (LONG, page("Fatal error: out of memory"), "a fraction of its text"),
        (LONG, page("Zkuste to později.", "Chyba"), "a short notice"),
        (page("![A comic](http://a/1.png)"), page("Zkuste to později, nebo nám napište.", "Chyba"), "a short notice"),
        (page(prose("long", 300)), page(prose("sorry", 90), "Virhe"), "a short notice"),
        (page(prose("long", 900)), page(prose("long", 90)), "a fraction of its text"),
        (page(prose("long", 900)), page(prose("long", 300)), None),
        (page("In stock, and sent within two working days."), page("Sold out."), None),
        (page(prose("list") + LIST), page(prose("list") + "No entries."), "a list without its links"),
        (page(prose("list") + LIST), page(prose("essay", 90)), None),
        (
            LONG,
            page(prose("apache", 400), "Apache2 Debian Default Page", links=[]),
            "another page, without the site's links",
        ),
        (LONG, page(prose("care", 400), "Bicycle maintenance"), None),
        (LONG, page(prose("guide") + " Closed for maintenance on Friday."), None),
        (LONG, page("Name", "Sign in", wall="log-in"), "a log-in form"),
        (LONG, page(prose("guide"), wall="log-in"), None),
        (LONG, page("See the new guide."), "a fraction of its text"),
        (LONG, page("Hm.", failed_request="/text answered 503"), "short of its data (/text answered 503)"),
        (LONG, page(prose("news"), failed_request="/beacon answered 503"), None),
    ],
)
def test_what_a_page_has_become(before, now, error):
    assert error_in(before, now) == error


def failing(count, status=404, reason=Reason.NOT_FOUND, *, is_linked=True):
    urls = [f"http://a/{status}/{is_linked}/{n}" for n in range(count)]
    return [Comparison(url, is_linked, page(prose(url)), None, Failed(url, reason, status=status)) for url in urls]


def moving(count, target):
    urls = [f"http://a/old/{n}" for n in range(count)]
    moves = [Moved(url, target.format(url=url, n=n), 301, permanent=True) for n, url in enumerate(urls)]
    return [Comparison(move.url, True, page(prose(move.url)), None, move, move.to) for move in moves]


@pytest.mark.parametrize(
    ("comparisons", "linked", "pages", "is_outage"),
    [
        (failing(4), 12, 8, True),
        (failing(3), 12, 9, False),
        (failing(2), 3, 1, False),
        (failing(8, 410, Reason.GONE), 12, 4, False),
        (failing(8, 503, Reason.SERVER_ERROR), 12, 4, False),
        (failing(2) + failing(2, 403, Reason.FORBIDDEN), 6, 2, False),
        (failing(1) + failing(40, is_linked=False), 60, 59, False),
        (failing(2) + failing(40, is_linked=False), 4, 2, True),
        (failing(40, is_linked=False), 1, 1, True),
        (moving(6, "http://sso/login?next={url}"), 12, 6, True),
        (moving(6, "http://b/new/{n}"), 12, 6, False),
        (moving(6, "http://b/?p={n}"), 12, 6, False),
    ],
)
def test_when_a_host_has_an_outage(comparisons, linked, pages, is_outage):
    for order in (comparisons, comparisons[::-1]):
        assert bool(judge(order, HostFacts(linked, pages), {}, 0).outage) == is_outage


@pytest.mark.parametrize(
    ("unanswered", "unseen", "is_refused"), [(0, 90, False), (1, 0, False), (1, 90, True), (40, 0, True)]
)
def test_a_crawl_with_a_large_gap_replaces_no_other(unanswered, unseen, is_refused):
    assert bool(refusal_to_replace(100, unanswered, unseen)) == is_refused


def becoming(count, now, before=LONG):
    """Pages with a text of their own, to which the same happens."""
    urls = [f"http://a/{n}" for n in range(count)]
    return [
        Comparison(url, True, before._replace(wording=url, fingerprint=url), now(url) if callable(now) else now)
        for url in urls
    ]


def first_day_taken(nights, host):
    """`nights` gives the comparisons of each day."""
    holds = {}
    for day in range(40):
        verdict = judge(nights(day), host, holds, day * DAY)
        if not (verdict.errors or verdict.outage):
            return day
        holds = verdict.holds
    return None


def teaser(url):
    return page(prose(url, 35))


@pytest.mark.parametrize(
    ("comparisons", "logged_in", "day"),
    [
        pytest.param(failing(1), False, 0, id="one page has gone"),
        pytest.param(failing(5, is_linked=False), False, 0, id="a section has gone"),
        pytest.param(failing(5, 410, Reason.GONE), True, 0, id="410"),
        pytest.param(failing(2), False, 3, id="two linked pages"),
        pytest.param(failing(12), False, 6, id="many linked pages"),
        pytest.param(moving(2, "http://a/"), False, 3, id="two redirects to one place"),
        pytest.param(becoming(1, page("Moved.")), False, 3, id="one line"),
        pytest.param(becoming(20, lambda url: page(prose(url, 5))), False, 6, id="one line each"),
        pytest.param(becoming(20, page("Closed.")), False, None, id="one line for all"),
        pytest.param(becoming(3, teaser), False, 0, id="shortened"),
        pytest.param(becoming(3, teaser), True, None, id="teasers"),
        pytest.param(failing(2, is_linked=False), True, 3, id="two private pages"),
        pytest.param(failing(1, is_linked=False), True, 3, id="one private page"),
        pytest.param(becoming(1, page(prose("a", 120)), page(prose("a", 300))), True, 3, id="one teaser"),
        pytest.param(moving(1, "http://sso/?next={url}"), True, None, id="a redirect to sign on"),
        pytest.param(moving(1, "http://b/new"), True, 0, id="a move"),
        pytest.param(failing(30, is_linked=False), True, None, id="private pages"),
        pytest.param(becoming(1, page("Name", "Who?", wall="log-in")), True, None, id="a log-in form"),
    ],
)
def test_when_a_change_that_lasts_is_taken(comparisons, logged_in, day):
    assert first_day_taken(lambda _: comparisons, HostFacts(25, 20, logged_in)) == day


def test_a_short_page_that_never_stays_the_same_is_taken_later():
    assert first_day_taken(lambda day: becoming(1, page(prose(day, 5))), HostFacts(25, 25)) == 14


@pytest.mark.parametrize(("log_out", "day"), [(["http://a/logout"], 0), ([], None)])
def test_the_link_to_log_out_tells_a_removed_page_from_a_hidden_one(log_out, day):
    home = becoming(1, page(prose("home"), log_out=log_out), before=LONG._replace(has_log_out=True))
    assert first_day_taken(lambda _: home + failing(2, is_linked=False), HostFacts(25, 25, logged_in=True)) == day
