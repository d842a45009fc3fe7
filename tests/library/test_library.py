"""`sitefold.open`, the result of a crawl, and many crawls in one process."""

import asyncio
import json
import threading
import time
from contextlib import closing
from itertools import pairwise

import pytest

import sitefold
from sitefold import Crawler, CrawlError, UsageError
from sitefold.events import SavePage
from sitefold.library.assistant import crawl_url
from sitefold.library.background import wait_for
from sitefold.library.library import Library
from sitefold.policy.rate import HostTurns, RateLimiter
from sitefold.settings import Choices
from support.command import wait_until
from support.sites import html_page, redirect, wire


@pytest.fixture
def library(tmp_path):
    with closing(Library(tmp_path, Choices({"allow_private": True, "workers": 0, "rate": 0}))) as library:
        yield library


def start(library, url, on_event=lambda _: None):
    return asyncio.run(crawl_url(library, url, "path", None, on_event))[1]


def test_an_opened_folder_does_all_that_the_commands_do(site, tmp_path):
    site.page("/a", '<p class="ad">Buy a kettle.</p><p>Zeppelins pay double.</p>')
    site.routes["/b"], site.routes["/old"] = site.routes["/a"], redirect("/a", 301)
    site.hub("/a", "/b", "/old", "/staff")
    Crawler(site.url(), output=tmp_path / "out", rate=0, exclude="staff").crawl()

    saved = sitefold.open(tmp_path / "out")
    assert list(saved.pages) == [site.url(), site.url("/a")]
    assert saved.pages[site.url("/b")] == saved.pages[site.url("/old")] == saved.pages[site.url("/a")]
    status = saved.status()
    assert (status.state, status.ending, status.run, status.files) == ("finished", "complete", 1, 2)
    moved = saved.explain("/old")
    assert (moved.outcome, moved.trail, moved.same_as.outcome) == ("moved", [site.url()], "saved")
    assert [hit.url for hit in saved.search("zeppelin")] == [site.url("/a")]
    assert saved.export("jsonl", tmp_path / "all.jsonl") == 2
    assert json.loads((tmp_path / "all.jsonl").read_text().splitlines()[0])["url"] == site.url()
    assert saved.rebuild(remove=".ad").changes["changed"] == 1

    site.page("/", links=["/a", "/staff", "/new"])
    site.page("/new")
    assert saved.refresh().ok
    assert [(change.change, change.url) for change in saved.changes()] == [("added", site.url("/new"))]
    assert ("kettle" in saved.pages[site.url("/a")].markdown, site.requested["/staff"]) == (False, 0)


@pytest.mark.parametrize("fresh", [False, True])
def test_status_tells_the_last_run_from_the_last_success(site, tmp_path, monkeypatch, fresh):
    site.hub("/a")
    Crawler(site.url(), output=tmp_path, rate=0, retries=0, workers=0).crawl()
    saved = sitefold.open(tmp_path)
    first = saved.status()
    assert first.last_success == first.ended is not None

    clock = time.time
    monkeypatch.setattr(time, "time", lambda: clock() + 3600)
    saved.rebuild(workers=0)
    assert (saved.status().ended, saved.status().last_success) == (first.ended, first.ended)
    routes, site.routes, site.fallback = site.routes, {}, wire("", 503)
    assert not Crawler(site.url(), output=tmp_path, fresh=fresh, workers=0).crawl().ok
    assert saved.status().ended > saved.status().last_success == first.ended
    site.routes, site.fallback = routes, wire("", 404)
    assert saved.refresh(workers=0).ok
    assert saved.status().ended == saved.status().last_success > first.ended


def test_bad_calls_are_named(site, tmp_path):
    with pytest.raises(CrawlError, match="holds no crawl"):
        sitefold.open(tmp_path)
    site.hub()
    Crawler(site.url(), output=tmp_path, rate=0).crawl()
    with pytest.raises(UsageError, match="not 'pdf'"):
        sitefold.open(tmp_path).export("pdf", tmp_path / "x")
    with pytest.raises(TypeError, match="not of a rebuild"):
        sitefold.open(tmp_path).rebuild(scope="any")


def test_import_star_does_not_hide_the_built_in_open():
    names = {}
    exec("from sitefold import *", names)
    assert ("open" in names, "Crawler" in names) == (False, True)


@pytest.mark.parametrize(
    ("path", "reply", "max_pages", "ending", "exit_status"),
    [
        ("/a", wire(status=404), None, "complete", 0),
        ("/a", wire(html_page("a")), 1, "page-limit", 0),
        ("/a", wire(status=503), None, "still-failing", 3),
        ("/", wire(status=404), None, "no-page", 1),
    ],
)
def test_the_result_says_how_a_crawl_ended(site, path, reply, max_pages, ending, exit_status):
    site.hub("/a")
    site.routes[path] = reply
    result = Crawler(site.url(), rate=0, retries=0, max_pages=max_pages).crawl()
    assert (result.ending, result.exit_status, bool(result.problem)) == (ending, exit_status, not result.ok)


def test_async_with_and_aget(site):
    site.hub()

    async def use():
        async with Crawler(site.url(), rate=0) as crawler:
            assert (await crawler.acrawl()).ok
            assert (await sitefold.aget(site.url())).markdown == crawler.pages[site.url()].markdown
        return crawler

    with pytest.raises(CrawlError, match="closed"):
        len(asyncio.run(use()).pages)


def test_fetches_share_one_robots_txt_and_its_delay(site, library):
    paths = [f"/{number}" for number in range(4)]
    site.hub(*paths)
    site.text("/robots.txt", "User-agent: *\nCrawl-delay: 0.3")

    async def fetch_all():
        await asyncio.gather(*(library.fetch(site.url(path)) for path in paths))

    asyncio.run(fetch_all())
    times = sorted(request.time for path in paths for request in site.requests(path))
    assert (len(site.requests("/robots.txt")), len(times)) == (1, 4)
    assert times[-1] - times[0] > 0.5  # all at once, they would take no time


def test_runs_take_turns_at_a_host_and_a_fast_one_does_not_shut_out_a_slow_one():
    turns = HostTurns()
    limiters = {"fast": RateLimiter(10, turns), "slow": RateLimiter(2, turns)}
    sent = [
        (tick / 100, name) for tick in range(600) for name, each in limiters.items() if not each.request(tick / 100)
    ]
    assert [name for _, name in sent[:6]] == ["fast", "slow"] * 3
    assert all(after - before >= 1 / {"fast": 10, "slow": 2}[name] for (before, _), (after, name) in pairwise(sent))


def test_a_crawl_can_be_watched_stopped_and_resumed(site, library):
    released, events = threading.Event(), []
    site.hub("/slow")
    site.routes["/slow"] = lambda _: iter([wire(html_page("/slow"))] * released.wait(60))
    run = start(library, site.url(), events.append)
    wait_until(lambda: SavePage in map(type, events))
    library.stop(run.folder)
    assert (run.result, run.error, run.folder.status().state) == (None, "", "unfinished")
    released.set()
    wait_for((run := start(library, site.url())).thread.ended)
    assert (run.result.ending, run.result.files) == ("complete", 2)


def test_the_version_that_was_seen_last_is_read(site, library):
    site.hub("/docs/")
    site.page("/docs/", links=["/docs/fares"])
    for fare, path in ((3, "/"), (5, "/docs/"), (3, "/")):
        site.page("/docs/fares", f"<p>A ticket costs {fare}.</p>")
        wait_for(start(library, site.url(path)).thread.ended)
        assert f"costs {fare}" in library.page_text(site.url("/docs/fares")).text


@pytest.mark.parametrize(
    ("settings", "path", "scope", "is_covered"),
    [
        ({}, "/docs/deep/", "path", True),
        ({}, "/docs/deep/unlinked", "path", True),
        ({}, "/blog/", "path", False),
        ({}, "/docs/", "host", False),
        ({"scope": "host"}, "/blog/", "host", True),
        ({"exclude": "blog", "scope": "host"}, "/blog/", "path", False),
        ({"exclude": "blog", "scope": "host"}, "/docs/deep/", "path", True),
        ({"max_pages": 1}, "/docs/deep/", "path", False),
        ({"max_depth": 1}, "/docs/deep/", "path", False),
    ],
)
def test_a_crawl_that_covers_a_url_is_refreshed_and_not_copied(site, library, settings, path, scope, is_covered):
    site.page("/docs/", links=["deep/", "/blog/"])
    for each in ("/docs/deep/", "/docs/deep/unlinked", "/blog/"):
        site.page(each)
    Crawler(site.url("/docs/"), output=library.path / "mine", rate=0, **{"scope": "path"} | settings).crawl()
    before = sitefold.open(library.path / "mine").status().settings
    site.page(path, "<p>Zeppelins pay double.</p>")

    folder, run = asyncio.run(crawl_url(library, site.url(path), scope, None))
    wait_for(run.thread.ended)

    assert (folder.name == "mine", len(library.folders()), run.error) == (is_covered, 2 - is_covered, "")
    assert "Zeppelins" in library.page_text(site.url(path)).text
    assert sitefold.open(library.path / "mine").status().settings == before


def test_a_tools_own_crawl_covers_its_folders_and_keeps_its_limit(site, library):
    site.page("/docs/", links=["deep/", "other"])
    site.page("/docs/deep/")
    site.page("/docs/other")
    for path, max_pages in (("/docs/", 9), ("/docs/deep/", 1)):
        _, run = asyncio.run(crawl_url(library, site.url(path), "path", max_pages))
        wait_for(run.thread.ended)

    assert (len(library.folders()), run.result.files, site.requested["/docs/other"]) == (1, 3, 2)
