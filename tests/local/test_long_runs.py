"""Endless runs of pages are cut, and long ones are saved to their end."""

import datetime
import random
import re
import secrets
from itertools import count

import pytest

import sitefold
from sitefold.policy import traps
from support.sites import prose, redirect, wire

BUDGET = 20
LENGTH = 70
FIRST_DAY = datetime.date(2030, 1, 1)
GERMAN_DAYS = ["Montag", "Dienstag", "Mittwoch", "Donnerstag", "Freitag", "Samstag", "Sonntag"]
VISITORS = count()


def day(n):
    return FIRST_DAY + datetime.timedelta(n)


def dated(form):
    return lambda n: day(n).strftime(
        form
    ), lambda path: (datetime.datetime.strptime(path, form).date() - FIRST_DAY).days


def token(n):
    return random.Random(n).randbytes(8).hex() + "a1"


def numbered(form, first=0, step=1):
    pattern = re.escape(form).replace(r"\{\}", r"(-?\d+)")
    return lambda n: form.format(first + n * step), lambda path: (int(re.match(pattern, path)[1]) - first) // step


TOKENS = {f"/at/{token(n)}": n for n in range(-2000, 2000)}
# How a page's number becomes its path, and back.
ADDRESSES = {
    "number": numbered("/run/{}"),
    "query": numbered("/run.php?page={}"),
    "seconds": numbered("/run?time={}", 1_900_000_000, 86400),
    "date": dated("/run/%Y/%m/%d/"),
    "day first": dated("/run?on=%d-%m-%Y"),
    "compact date": dated("/run/%Y%m%d.html"),
    "month's name": dated("/run/%Y/%b/%d"),
    "token": (lambda n: f"/at/{token(n)}", TOKENS.__getitem__),
}
NOTHING = {
    "plain": lambda n: "",
    "saying": lambda n: f"<p>{prose(secrets.token_hex(), 12)}",
    "saying of the day": lambda n: f"<p>{prose(n, 12)}",
    "few sayings": lambda n: f"<p>{prose(random.randrange(3), 12)}",
    "counter": lambda n: f"<p>Visitor {next(VISITORS)}, served in {random.random():.4f} s",
    "banner": lambda n: f'<img src="/ads/{secrets.token_hex(8)}.png" alt="">',
    "sunrise": lambda n: f"<p>{GERMAN_DAYS[n % 7]}: sunrise at 6:{n * n % 60}",
}
SOMETHING = {
    "picture": lambda n: f'<img src="/strips/{token(n)}.png" alt="">',
    "reading": lambda n: f"<p>Level: {random.Random(n).randrange(900)} cm",
    "table": lambda n: f"<table><tr><th>Part<th>Price<tr><td>{n * 7}<td>{random.Random(n).randrange(90)}</table>",
    "story": lambda n: f"<p>{prose(n)}",
}


def serve(site, address, page, steps=(1,), last=None):
    """`page` gives the content of a page from its number, or a whole reply."""
    path_of, number_of = ADDRESSES[address]

    def answer(request):
        try:
            n = number_of(request.path)
        except (TypeError, KeyError, ValueError):
            return wire(status=404)
        try:
            if isinstance(content := page(n), bytes):
                return content
            links = "".join(f'<a href="{path_of(n + step)}">On</a> ' for step in steps if n != last)
            return wire(f"<title>{day(n)}</title><main><h1>{day(n):%A %d %B %Y}</h1>{content}<p>{links}</main>")
        except OverflowError:
            return wire(status=500)

    site.fallback = answer
    site.page("/", links=[path_of(0)])
    return {site.url(path_of(n)) for n in range(LENGTH)}


@pytest.fixture
def crawl(site, tmp_path, monkeypatch):
    monkeypatch.setattr(traps, "TRAP_BUDGET", BUDGET)
    monkeypatch.setattr(traps, "_CHECKPOINT_INTERVAL", 16)

    def pages(folder="output"):
        crawler = sitefold.Crawler(site.url("/"), output=tmp_path / folder, rate=0, workers=0, max_pages=40 * BUDGET)
        crawler.crawl()
        return set(crawler.pages)

    return pages


@pytest.mark.parametrize(
    ("address", "extra"),
    [
        *[(address, "saying") for address in ADDRESSES],
        *[("number", extra) for extra in NOTHING if extra != "saying"],
        *[("token", extra) for extra in ("plain", "counter", "banner")],
        ("date", "saying of the day"),
    ],
)
def test_an_endless_calendar_ends(site, crawl, address, extra):
    serve(site, address, lambda n: f"<p>No events.{NOTHING[extra](n)}", steps=(-1, 1))
    assert BUDGET <= len(crawl()) < 10 * BUDGET


@pytest.mark.parametrize(
    ("address", "content"),
    [
        *[(address, "reading") for address in ADDRESSES],
        *[(address, content) for address in ("number", "token") for content in ("picture", "table", "story")],
    ],
)
def test_a_long_run_is_saved_to_its_end(site, crawl, address, content):
    real = serve(site, address, lambda n: SOMETHING[content](n) if n < LENGTH else wire(status=404), last=LENGTH - 1)
    assert crawl() >= real
    assert site.requested.total() < LENGTH + 15


@pytest.mark.parametrize("beyond", [redirect("/"), wire(status=500), wire("<h1>Nothing here</h1>")])
def test_a_long_run_is_saved_however_the_site_answers_beyond_it(site, crawl, beyond):
    real = serve(site, "number", lambda n: SOMETHING["picture"](n) if n < LENGTH else beyond, last=LENGTH - 1)
    assert crawl() >= real


@pytest.mark.parametrize("address", ["query", "date"])
@pytest.mark.parametrize("content", SOMETHING)
def test_an_endless_pager_is_followed_as_far_as_it_has_content(site, crawl, address, content):
    real = serve(site, address, lambda n: SOMETHING[content](n) if n < LENGTH else "<p>No results.")
    saved = crawl()
    assert saved >= real
    assert len(saved) < 3 * LENGTH


def test_an_album_is_saved_although_the_site_has_photos_with_far_higher_numbers(site, crawl):
    real = serve(site, "number", lambda n: SOMETHING["picture"](n) if n < 10**6 else wire(status=404), last=LENGTH - 1)
    assert crawl() >= real


def test_a_run_that_cannot_be_told_from_a_real_one_ends_at_the_greatest_depth(site, crawl, monkeypatch):
    monkeypatch.setattr(traps, "MAX_DEPTH", 40)
    serve(site, "token", SOMETHING["story"])
    assert len(crawl()) == 48


def test_a_calendar_that_a_long_run_links_to_is_cut_at_the_same_page_each_time(site, crawl):
    serve(site, "date", lambda n: f"<p>No events.{NOTHING['saying of the day'](n)}")
    for n in range(LENGTH):
        onward = f"/comic/{n + 1}" if n + 1 < LENGTH else "/run/2030/01/01/"
        site.routes[f"/comic/{n}"] = wire(f'<h1>Strip {n}</h1>{SOMETHING["picture"](n)}<a href="{onward}">Next</a>')
    site.page("/", links=["/comic/0"])
    saved = crawl()

    assert LENGTH + BUDGET < len(saved) < LENGTH + 3 * BUDGET
    assert crawl() == saved == crawl("other")


def test_robots_txt_holds_for_the_urls_that_are_asked_for_ahead(site, crawl):
    serve(site, "date", lambda n: "<p>No events.")
    site.routes["/robots.txt"] = wire("User-agent: *\nDisallow: /run/24", content_type="text/plain")
    assert len(crawl()) < 2 * BUDGET
    assert not any(path.startswith("/run/24") for path in site.requested)
