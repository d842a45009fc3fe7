"""Pages whose trees would take too much memory."""

import gzip

import pytest
import turbohtml

from sitefold import Crawler, CrawlError, convert
from sitefold.extract import limits
from sitefold.processors import TagCounter
from support.sites import wire

REOPENED = "<p>" + "".join(f"<b a={number}>" for number in range(20)) + "<p>x" * 40_000
TOO_MANY = {
    "paragraphs": ("<p><b>x</b>" * 301_000, "600000 elements"),
    "comments": ("x<!>" * 601_000, "600000 elements"),
    "nesting": ("<div>" * 601_000, "600000 elements"),
    "reopened formatting": (REOPENED, "600000 elements"),
    "in noscript": (f"<p>a<noscript>{REOPENED}", "600000 elements"),
    "in a shadow root": (f"<div><template shadowrootmode=open>{REOPENED}", "600000 elements"),
    "in a frame": (f'<iframe srcdoc="{REOPENED.replace("<", "&lt;")}"></iframe>', "600000 elements"),
    "in a frame, and too long to parse at once": (
        f'<iframe srcdoc="{"&lt;p>x" * 601_000}"></iframe>',
        "600000 elements",
    ),
    "reopened address": (f"<p><a href='{'x' * 100_000}'>" + "<p>x" * 2000, "characters in attributes"),
}


@pytest.mark.parametrize("name", TOO_MANY)
def test_a_page_past_a_limit_is_refused(name):
    html, detail = TOO_MANY[name]
    with pytest.raises(CrawlError, match=f"^too-large: .*{detail}$"):
        convert(html)


@pytest.mark.parametrize(("paragraphs", "parses"), [(100, 1), (45_000, 1), (60_000, 3)])
def test_only_a_page_that_may_not_fit_in_memory_is_parsed_on_trial(monkeypatch, paragraphs, parses):
    calls = []
    parse = turbohtml.parse
    monkeypatch.setattr(turbohtml, "parse", lambda *given, **named: calls.append(given) or parse(*given, **named))

    document = limits.parse_within_limits(b"<p>x</p>" * paragraphs, None)

    assert (len(document.select("p")), len(calls)) == (paragraphs, parses)


def test_table_cells_have_a_limit_of_their_own(monkeypatch):
    table = "<table>" + ("<tr>" + "<td>1" * 10) * 3100
    monkeypatch.setitem(limits.LIMITS, "elements", 4000)
    assert convert(table).markdown.count("1") == 31_000
    monkeypatch.setitem(limits.LIMITS, "table cells", 30_000)
    with pytest.raises(CrawlError, match="more than 30000 table cells"):
        convert(table)


def test_every_face_names_the_reason(site, command):
    site.routes["/huge"] = wire(packed := gzip.compress(REOPENED.encode()), content_encoding="gzip")
    site.hub("/huge")
    (command.folder / "huge.html.gz").write_bytes(packed)

    assert command.crawl(site).ending("/huge") == ("failed", "too-large")
    assert "too-large: more than 600000 elements" in command.run("convert", "huge.html.gz").stderr
    with Crawler(site.url(), rate=0, processors={"text/html": TagCounter()}) as crawler:
        crawler.crawl()
        assert crawler.errors == {site.url("/huge"): "too-large: more than 600000 elements"}
