"""Pages as they arrive, and the ways to stop a crawl."""

import asyncio
import threading
import time
from contextlib import aclosing

import pytest

from sitefold import CrawlError
from sitefold.events import Fetched
from support.command import wait_until
from support.sites import html_page, wire


def crawl_threads():
    return [thread for thread in threading.enumerate() if thread.name.startswith("sitefold")]


def hold(site, path):
    """The reply waits until the event that this returns is set."""
    release = threading.Event()
    site.routes[path] = lambda _: release.wait(60) and wire(html_page(path))
    return release


def urls(pages):
    return sorted(page.url for page in pages)


def test_each_page_comes_once(site, make_crawler):
    site.page("/", links=["/a", "/missing"])
    site.page("/a")
    crawler = make_crawler()
    assert sorted(crawler.iter_pages(), key=lambda page: page.url) == list(crawler.pages.values())
    assert len(crawler.pages) == 2


def test_a_page_comes_while_the_crawl_goes_on(site, make_crawler):
    release = hold(site, "/slow")
    site.hub("/slow")
    pages = make_crawler(content="full").iter_pages()
    assert next(pages).url == site.url()
    release.set()
    assert urls(pages) == [site.url("/slow")]


def test_a_page_whose_file_moves_to_its_duplicate_does_not_come_again(site, make_crawler):
    release = hold(site, "/a")
    site.routes["/a-from-home"] = wire(html_page("/a"))
    site.hub("/a", "/a-from-home")
    crawler = make_crawler(content="full")
    pages = crawler.iter_pages()

    assert urls([next(pages), next(pages)]) == [site.url(), site.url("/a-from-home")]
    release.set()

    assert list(pages) == []
    assert list(crawler.pages) == [site.url(), site.url("/a")]


def test_a_refresh_gives_unchanged_pages_at_once_and_changed_ones_anew(site, crawl):
    site.hub("/a")
    crawler = crawl(content="full")
    release = threading.Event()
    site.routes["/a"] = lambda _: release.wait(60) and wire(html_page("/a", "<p>News"))
    pages = crawler.iter_pages()

    assert next(pages).url == site.url()
    release.set()

    assert ["News" in page.markdown for page in pages] == [True]


def test_a_refresh_under_other_content_settings_gives_no_old_markdown(site, crawl, make_crawler, tmp_path):
    release = hold(site, "/slow")
    release.set()
    site.page("/", "<p id=this>Only this</p>", ["/slow"])
    crawl(output=tmp_path)
    release.clear()
    threading.Timer(0.3, release.set).start()

    pages = {page.url: page for page in make_crawler(output=tmp_path, select="#this").iter_pages()}

    assert pages[site.url()].markdown == "Only this\n"


def test_a_slow_reader_holds_the_crawl_back(long_site, make_crawler):
    pages = make_crawler(content="full").iter_pages()
    first = next(pages)
    requests = 0
    while requests < (requests := len(long_site.log)):
        time.sleep(0.5)

    assert requests < 200
    assert len(set(urls([first, *pages]))) == 301


def test_leaving_the_loop_stops_the_crawl_and_the_next_loop_resumes_it(long_site, make_crawler):
    crawler = make_crawler(content="full")
    for page in crawler.iter_pages():
        assert crawler.raw_html[page.url]
        break

    assert crawl_threads() == []
    assert 0 < len(crawler.pages) < 301
    assert urls(crawler.iter_pages()) == list(crawler.pages)
    assert len(crawler.pages) == 301
    assert long_site.requested["/"] == 1


def test_one_crawl_at_a_time(long_site, make_crawler):
    crawler = make_crawler(content="full")
    pages = crawler.iter_pages()
    next(pages)
    with pytest.raises(CrawlError, match="crawling already"):
        crawler.crawl()
    crawler.close()
    assert crawl_threads() == []
    with pytest.raises(CrawlError):
        list(pages)


def test_a_crawl_that_is_closed_from_elsewhere_does_not_look_finished(site, make_crawler):
    release = hold(site, "/")
    crawler = make_crawler()
    closer = threading.Thread(target=lambda: (wait_until(lambda: site.requested), crawler.close()))
    closer.start()
    with pytest.raises(CrawlError, match="stopped before its end"):
        crawler.crawl()
    closer.join()
    release.set()


def test_a_hook_cannot_close_its_crawler(site, make_crawler):
    site.page("/")
    crawler = make_crawler(processors={"text/html": lambda _: crawler.close()})
    crawler.crawl()
    assert "cannot close its own Crawler" in crawler.errors[site.url()]


def test_an_error_reaches_the_loop(site, make_crawler):
    site.page("/")
    with pytest.raises(ZeroDivisionError):
        list(make_crawler(on_event=lambda event: isinstance(event, Fetched) and 1 / 0).iter_pages())


def test_acrawl_and_aiter_pages_leave_the_loop_free(site, make_crawler):
    release = hold(site, "/a")
    site.hub("/a")
    first, second = make_crawler(), make_crawler()

    async def release_when_both_wait():
        while site.requested["/a"] < 2:
            await asyncio.sleep(0.01)
        release.set()

    async def collect():
        return [page async for page in second.aiter_pages()]

    async def main():
        return await asyncio.gather(first.acrawl(), collect(), release_when_both_wait())

    assert urls(asyncio.run(main())[1]) == list(first.pages) == [site.url(), site.url("/a")]


def test_cancelling_acrawl_stops_the_crawl(site, make_crawler):
    release = hold(site, "/")

    async def main():
        task = asyncio.create_task(make_crawler().acrawl())
        await asyncio.to_thread(wait_until, lambda: site.requested)
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        assert crawl_threads() == []

    asyncio.run(main())
    release.set()


def test_leaving_an_async_loop_stops_the_crawl(long_site, make_crawler):
    crawler = make_crawler(content="full")

    async def main():
        async for _ in crawler.aiter_pages():
            break
        async with aclosing(crawler.aiter_pages()) as pages:
            await anext(pages)
        assert crawl_threads() == []
        async for _ in crawler.aiter_pages():
            break

    asyncio.run(main())
    assert crawl_threads() == []
