"""Processors by MIME type, and those that ship."""

import io
import re
import sys
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitefold import UsageError
from sitefold.events import Failed, Notice, Skipped
from sitefold.model.errors import DocumentError
from sitefold.processors import Document, GifInfo, GifStats, LinkExtractor, TagCounter
from support.documents import gif
from support.sites import html_page, wire

GIF = gif("red", "green", "blue", "red")


@pytest.fixture
def gallery(site):
    site.routes["/shown.gif"] = wire(GIF, content_type="image/gif")
    site.routes["/linked.GIF"] = wire(gif("black"), content_type="application/octet-stream")
    site.routes["/photo.png"] = wire(b"\x89PNG\r\n", content_type="image/png")
    site.page("/", '<img src="shown.gif"><img src="photo.png">', ["/linked.GIF", "/a"])
    site.page("/a")
    return site


def measure(body):
    return GifStats().process(Document("https://example.com/a.gif", "image/gif", io.BytesIO(body)))


def test_a_type_lets_its_urls_past_the_extension_list(gallery, crawl):
    crawler = crawl(processors={"image/gif": GifStats()})

    assert set(gallery.requested) == {"/", "/a", "/shown.gif", "/linked.GIF"}
    assert crawler.results[gallery.url("/shown.gif")] == [GifInfo(len(GIF), width=8, height=6, frames=4, colours=3)]
    assert crawler.results[gallery.url("/linked.GIF")][0].frames == 1
    assert gallery.url("/shown.gif") in crawler.visited_links
    assert list(crawler.pages) == [gallery.url(), gallery.url("/a")]


def test_every_matching_processor_has_its_turn_in_order(gallery, crawl):
    crawler = crawl(
        processors={"image/*": lambda document: document.mime_type, "Image/GIF": [lambda _: 2, lambda _: 3]}
    )
    assert crawler.results[gallery.url("/shown.gif")] == ["image/gif", 2, 3]
    assert crawler.results[gallery.url("/photo.png")] == ["image/png"]


def test_a_document_can_be_read_again_whatever_the_last_processor_did(site, crawl):
    html = html_page("/", "<p>Привет")
    site.routes["/"] = wire(html.encode("koi8-r"), content_type="text/html; charset=koi8-r", X_Mine="yes")

    def read_twice_and_close(document):
        with document.stream as stream:
            first, text = stream.read(), document.text
            stream.seek(0)
            return document.url, document.headers["x-mine"], text, first, stream.read()

    crawler = crawl(processors={"text/html": [read_twice_and_close] * 2})

    assert crawler.results[site.url()] == [(site.url(), "yes", html, *[html.encode("koi8-r")] * 2)] * 2


def test_the_html_processors(site, crawl):
    site.page("/", "<p>One<P>Two", ["/a#top", "a", "mailto:a@b.c"])
    site.page("/a")
    counter = TagCounter()

    crawler = crawl(processors={"text/html": [counter, LinkExtractor()]})

    counts, links = crawler.results[site.url()]
    assert (counts["p"], counts["a"], counts["html"], counter.total["p"]) == (3, 3, 1, 4)
    assert links == crawler.pages[site.url()].links == [site.url("/a")]


def test_a_processor_that_raises_is_recorded_and_the_crawl_goes_on(gallery, crawl):
    def broken(document):
        raise OSError("two\nlines")

    events = []
    processors = {"text/html": [broken, lambda _: "fine"], "image/gif": broken, "image/png": lambda _: None}
    crawler = crawl(processors=processors, on_event=events.append)

    message = "processor-failed: broken raised OSError: two lines"
    assert crawler.errors == {gallery.url(path): message for path in ("/", "/a", "/shown.gif", "/linked.GIF")}
    assert crawler.results[gallery.url("/a")] == [None, "fine"]
    assert len(crawler.pages) == 2
    assert Notice(gallery.url("/a"), message) in events
    endings = {event.url: event.reason for event in events if isinstance(event, Failed | Skipped)}
    assert (endings[gallery.url("/shown.gif")], endings[gallery.url("/photo.png")]) == ("processor-failed", "processed")


def test_a_refresh_processes_unchanged_pages_again(site, crawl):
    site.page("/")
    answers = [1, 0]
    crawler = crawl(processors={"text/html": lambda _: 1 / answers.pop()})
    assert "ZeroDivisionError" in crawler.errors[site.url()]
    crawler.crawl()
    assert (crawler.errors, crawler.results) == ({}, {site.url(): [1]})


@pytest.mark.parametrize("workers", [0, 1])
def test_processors_run_in_this_process_on_one_thread(gallery, crawl, workers):
    threads = []
    crawl(processors={"*/*": lambda _: threads.append(threading.current_thread())}, workers=workers)
    assert threads == [threads[0]] * 5


def test_requests_go_on_while_a_processor_is_busy(site, crawl):
    busy, followed = threading.Event(), threading.Event()
    site.routes["/late"] = lambda _: busy.wait(60) and wire(status=302, location="/target")
    site.routes["/target"] = lambda _: followed.set() or wire(html_page("target"))
    site.hub("/first", "/late")

    def wait_for_the_redirect(document):
        if document.url.endswith("/first"):
            busy.set()
            return followed.wait(60)
        return None

    assert crawl(processors={"text/html": wait_for_the_redirect}).results[site.url("/first")] == [True]


async def asynchronous(document):
    return document


@pytest.mark.parametrize(
    ("processors", "error", "message"),
    [
        ({"gif": len}, UsageError, "expected a MIME type"),
        ({"text/html": TagCounter}, TypeError, "TagCounter(), not the class"),
        ({"text/html": "count"}, TypeError, "an object with process(document)"),
        ({"text/html": asynchronous}, TypeError, "not async"),
        ([TagCounter()], TypeError, "expected a mapping"),
    ],
)
def test_a_wrong_processor_raises_at_once(make_crawler, processors, error, message):
    with pytest.raises(error, match=re.escape(message)):
        make_crawler(processors=processors)


def test_gif_stats_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "PIL", None)
    with pytest.raises(ImportError, match=re.escape("pip install 'sitefold[images]'")):
        GifStats()


def test_a_gif_that_claims_a_huge_size_is_refused():
    with pytest.raises(DocumentError, match="too many pixels"):
        measure(GIF[:6] + b"\xff\xff\xff\xff" + GIF[10:])


@pytest.mark.filterwarnings("error")
@given(st.integers(0, len(GIF)), st.dictionaries(st.integers(0, len(GIF)), st.sampled_from(b"\0\1!,\xff"), max_size=3))
def test_a_gif_with_wrong_bytes_gives_figures_or_a_named_failure(length, changes):
    try:
        assert measure(bytes(changes.get(place, byte) for place, byte in enumerate(GIF[:length]))).frames
    except DocumentError as error:
        assert error.reason in ("damaged-document", "too-large")
