"""The `Crawler` class."""

import asyncio
import weakref
from collections.abc import AsyncGenerator, Callable, Generator, Iterable, Mapping
from contextlib import ExitStack
from functools import partial
from types import MappingProxyType
from typing import Any, Self, Unpack

from msgspec.structs import replace

from sitefold.api.arguments import read_keywords, start_urls
from sitefold.api.keywords import Options
from sitefold.api.processing import Processing, Processors
from sitefold.api.run import ProgramHooks, check_hook, run_crawl
from sitefold.documents.base import Page
from sitefold.events import Event
from sitefold.library.background import Background, wait_for
from sitefold.library.contents import Contents
from sitefold.library.feed import Feed
from sitefold.library.folder import Folder
from sitefold.library.results import CrawlResult
from sitefold.model.errors import CrawlError
from sitefold.settings.kept import CrawlRequest
from sitefold.urls.normalize import normalize


class Crawler:
    """Crawls a site from one start URL or several. `settings` are the command's flags, as in `max_pages=100`.

    `url_filter` is asked about each URL that the scope and the rules let through. `processors` maps a MIME type, or a
    pattern such as `image/*`, to a processor or a list of them. `on_event` hears each event of `sitefold.events`.

    Nothing is requested before `crawl`, `acrawl`, `iter_pages` or `aiter_pages`. A second call resumes a crawl that was
    stopped, and refreshes one that finished. Without `output=`, the results last as long as this object.
    """

    # So that `crawler.rate = 5` fails, and is not ignored.
    __slots__ = ("__weakref__", "_contents", "_hooks", "_latest", "_request")

    def __init__(
        self,
        url: str | Iterable[str],
        *,
        url_filter: Callable[[str], object] | None = None,
        processors: Processors | None = None,
        on_event: Callable[[Event], object] | None = None,
        **settings: Unpack[Options],
    ) -> None:
        check_hook("url_filter", url_filter)
        check_hook("on_event", on_event)
        self._request = CrawlRequest(start_urls(url), read_keywords(settings))
        self._hooks = ProgramHooks(Processing(processors or {}), url_filter, on_event)
        self._contents = Contents(self._request.choices.settings().output)
        self._latest: Background[CrawlResult] | None = None

    def crawl(self) -> CrawlResult:
        """Crawl to the end. A URL that fails goes into `errors`; CrawlError means that the crawl could not go on."""
        with self._prepare() as crawl:
            wait_for(crawl.ended)
        return crawl.result()

    async def acrawl(self) -> CrawlResult:
        """`crawl`, without blocking the event loop. Cancelling it stops the crawl."""
        async with self._prepare() as crawl:
            await asyncio.wrap_future(crawl.ended)
        return crawl.result()

    def iter_pages(self) -> Generator[Page, None, None]:
        """Crawl, and yield each page once, as it is first saved. Leaving the loop stops the crawl.

        The final pass may still improve a page: `pages` has the last word.
        """
        feed = Feed(self._contents, self._request.choices)
        with self._prepare(feed) as crawl:
            for item in feed.follow(crawl):
                if isinstance(item, Page):
                    yield item
                else:
                    wait_for(item)

    def aiter_pages(self) -> AsyncGenerator[Page, None]:
        """`iter_pages`, for `async for`."""

        async def arrivals() -> AsyncGenerator[Page, None]:
            feed = Feed(self._contents, self._request.choices)
            async with self._prepare(feed) as crawl:
                on_drop.callback(crawl.cancel)
                for item in feed.follow(crawl):
                    if isinstance(item, Page):
                        yield item
                        await asyncio.sleep(0)  # a run of ready pages must not starve other tasks
                    else:
                        await asyncio.wrap_future(item)

        # After `break`, asyncio closes a generator only at some later turn of its loop. The crawl stops at once.
        on_drop = ExitStack()
        pages = arrivals()
        weakref.finalize(pages, on_drop.close)
        return pages

    def close(self) -> None:
        """Stop a crawl that is running, and remove the temporary folder now. An `output` folder stays."""
        if self._latest:
            if self._latest.is_the_caller:
                raise CrawlError("a hook cannot close its own Crawler; an exception from on_event stops the crawl")
            self._latest.stop()
        self._contents.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await asyncio.to_thread(self.close)

    def __repr__(self) -> str:
        first, *others = map(normalize, self._request.urls)  # without a log-in
        return f"<Crawler of {first}{f' and {len(others)} more' if others else ''}>"

    @property
    def user_agent(self) -> str:
        """Sent with each request; the name in it picks the robots.txt group. A change holds from the next crawl."""
        return self._request.choices.settings().user_agent

    @user_agent.setter
    def user_agent(self, text: str) -> None:
        given = read_keywords({"user_agent": text}).given
        self._request = replace(self._request, choices=self._request.choices.giving(**given))

    @property
    def pages(self) -> Mapping[str, Page]:
        """The saved pages by URL, each read from disk on demand. A duplicate or a redirect finds its page."""
        return self._contents.pages(served=not (self._latest and self._latest.is_at_work))

    @property
    def raw_html(self) -> Mapping[str, str]:
        """The HTML that the server sent, by URL, each read from disk on demand."""
        return self._contents.raw_html()

    @property
    def visited_links(self) -> list[str]:
        """Every URL that was requested, whatever came of it; those nearest to the start come first."""
        return self._contents.requested_urls()

    @property
    def external_links(self) -> list[str]:
        """The URLs outside the scope that the site leads to, sorted. None of them was requested."""
        return self._contents.external_links()

    @property
    def errors(self) -> dict[str, str]:
        """What went wrong, by URL. A message begins with its reason, as in `not-found: HTTP 404`."""
        return self._contents.errors() | self._hooks.processing.errors

    @property
    def results(self) -> Mapping[str, list[Any]]:
        """What the processors returned, by URL, in the order in which they were given; None for one that raised."""
        return MappingProxyType(self._hooks.processing.results)

    def _prepare(self, feed: Feed | None = None) -> Background[CrawlResult]:
        if self._latest:
            if self._latest.is_at_work:
                raise CrawlError("this Crawler is crawling already; let it end, or close the iterator that holds it")
            self._latest.stop()
        self._latest = Background(partial(run_crawl, Folder(self._contents.folder()), self._request, self._hooks, feed))
        return self._latest
