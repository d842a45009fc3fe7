"""The `Crawler` class."""

import asyncio
import inspect
import os
import re
import weakref
from collections.abc import AsyncGenerator, Callable, Generator, Iterable, Mapping
from contextlib import ExitStack
from difflib import get_close_matches
from functools import partial
from types import MappingProxyType
from typing import Any, Self, Unpack

from msgspec.structs import replace

from sitefold.api.background import Background, wait_for
from sitefold.api.feed import Feed
from sitefold.api.keywords import Options
from sitefold.api.processing import Processing, Processors
from sitefold.api.results import Results
from sitefold.api.run import CrawlRequest, run_crawl
from sitefold.documents.base import Page
from sitefold.events import Event
from sitefold.local.lasting_options import given_names
from sitefold.model.errors import CrawlError, UsageError
from sitefold.pipeline.options import check_selectors
from sitefold.settings import Settings, load_settings
from sitefold.urls.normalize import normalize
from sitefold.urls.start_urls import start_url

_HOOKS = ("url_filter", "processors", "on_event")
_FLAG_LETTERS = {re.ASCII: "a", re.IGNORECASE: "i", re.MULTILINE: "m", re.DOTALL: "s", re.VERBOSE: "x"}


class Crawler:
    """Crawls a site from one start URL or several. `settings` are the command's flags, as in `max_pages=100`.

    `url_filter` is asked about each URL that the scope and the rules let through. `processors` maps a MIME type, or a
    pattern such as `image/*`, to a processor or a list of them. `on_event` hears each event of `sitefold.events`.

    Nothing is requested before `crawl`, `acrawl`, `iter_pages` or `aiter_pages`. A second call resumes a crawl that was
    stopped, and refreshes one that finished. Without `output=`, the results last as long as this object.
    """

    # So that `crawler.rate = 5` fails, and is not ignored.
    __slots__ = ("__weakref__", "_latest", "_request", "_results")

    def __init__(
        self,
        url: str | Iterable[str],
        *,
        url_filter: Callable[[str], object] | None = None,
        processors: Processors | None = None,
        on_event: Callable[[Event], object] | None = None,
        **settings: Unpack[Options],
    ) -> None:
        _check_hook("url_filter", url_filter)
        _check_hook("on_event", on_event)
        self._request = CrawlRequest(
            start_urls(url),
            read_options(settings),
            given_names(settings),
            Processing(processors or {}),
            url_filter,
            on_event,
        )
        self._results = Results(self._request.settings.output)
        self._latest: Background | None = None

    def crawl(self) -> None:
        """Crawl to the end. A URL that fails goes into `errors`; CrawlError means that the crawl could not go on."""
        with self._prepare() as crawl:
            wait_for(crawl.ended)
        crawl.raise_error()

    async def acrawl(self) -> None:
        """`crawl`, without blocking the event loop. Cancelling it stops the crawl."""
        async with self._prepare() as crawl:
            await asyncio.wrap_future(crawl.ended)
        crawl.raise_error()

    def iter_pages(self) -> Generator[Page, None, None]:
        """Crawl, and yield each page once, as it is first saved. Leaving the loop stops the crawl.

        The final pass may still improve a page: `pages` has the last word.
        """
        feed = Feed(self._results, self._request.settings)
        with self._prepare(feed) as crawl:
            for item in feed.follow(crawl):
                if isinstance(item, Page):
                    yield item
                else:
                    wait_for(item)

    def aiter_pages(self) -> AsyncGenerator[Page, None]:
        """`iter_pages`, for `async for`."""

        async def arrivals() -> AsyncGenerator[Page, None]:
            feed = Feed(self._results, self._request.settings)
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
        self._results.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        first, *others = map(normalize, self._request.urls)  # without a log-in
        return f"<Crawler of {first}{f' and {len(others)} more' if others else ''}>"

    @property
    def user_agent(self) -> str:
        """Sent with each request; the name in it picks the robots.txt group. A change holds from the next crawl."""
        return self._request.settings.user_agent

    @user_agent.setter
    def user_agent(self, text: str) -> None:
        checked = read_options({"user_agent": text}).user_agent
        self._request = replace(self._request, settings=replace(self._request.settings, user_agent=checked))

    @property
    def pages(self) -> Mapping[str, Page]:
        """The saved pages by URL, each read from disk on demand."""
        return self._results.pages()

    @property
    def raw_html(self) -> Mapping[str, str]:
        """The HTML that the server sent, by URL, each read from disk on demand."""
        return self._results.raw_html()

    @property
    def visited_links(self) -> list[str]:
        """Every URL that was requested, whatever came of it; those nearest to the start come first."""
        return self._results.ask(lambda store: store.reports.requested_urls()) or []

    @property
    def external_links(self) -> list[str]:
        """The URLs outside the scope that the site leads to, sorted. None of them was requested."""
        return self._results.ask(lambda store: store.reports.external_links()) or []

    @property
    def errors(self) -> dict[str, str]:
        """What went wrong, by URL. A message begins with its reason, as in `not-found: HTTP 404`."""
        return (self._results.ask(lambda store: store.reports.errors()) or {}) | self._request.processing.errors

    @property
    def results(self) -> Mapping[str, list[Any]]:
        """What the processors returned, by URL, in the order in which they were given; None for one that raised."""
        return MappingProxyType(self._request.processing.results)

    def _prepare(self, feed: Feed | None = None) -> Background:
        if self._latest:
            if self._latest.is_at_work:
                raise CrawlError("this Crawler is crawling already; let it end, or close the iterator that holds it")
            self._latest.stop()
        self._latest = Background(partial(run_crawl, self._request, self._results.folder(), feed))
        return self._latest


def start_urls(given: str | Iterable[str]) -> list[str]:
    texts = list(given) if isinstance(given, Iterable) and not isinstance(given, str | bytes) else [given]
    for text in texts:
        if not isinstance(text, str):
            raise TypeError(f"expected a URL as str, not {type(text).__name__}")
    if not texts:
        raise UsageError("give at least one start URL")
    return [start_url(str(text)) for text in texts]


def read_options(options: Mapping[str, object]) -> Settings:
    """The environment counts, and `.env` does not. Pages are converted in this process unless `workers` is given."""
    for name in options.keys() - Settings.__struct_fields__:
        if (meant := get_close_matches(name, [*Settings.__struct_fields__, *_HOOKS], 1)) and meant[0] in _HOOKS:
            raise TypeError(f"no setting is called {name!r}; did you mean {meant[0]!r}?")
    patterns = {name: _with_inline_flags(options.get(name)) for name in ("include", "exclude")}
    settings = load_settings(
        {**options, **patterns, "workers": 0 if options.get("workers") is None else options["workers"]}, os.environ
    )
    check_selectors(settings)
    return settings


def _with_inline_flags(value: object) -> object:
    """Settings hold a pattern as text, so the flags of a compiled one go into that."""
    if isinstance(value, re.Pattern) and isinstance(value.pattern, str):
        letters = "".join(letter for flag, letter in _FLAG_LETTERS.items() if value.flags & flag)
        return f"(?{letters}){value.pattern}" if letters else value.pattern
    if isinstance(value, Iterable) and not isinstance(value, str):
        return list(map(_with_inline_flags, value))
    return value


def _check_hook(name: str, hook: object) -> None:
    if hook is not None and (not callable(hook) or inspect.iscoroutinefunction(hook)):
        raise TypeError(f"{name}: expected a plain function, not {'an async one' if callable(hook) else repr(hook)}")
