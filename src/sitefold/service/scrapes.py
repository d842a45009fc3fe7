"""One URL to a document, and a start URL to the addresses of its site."""

import asyncio
import re
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal
from urllib.parse import unquote

from msgspec import Struct

from sitefold.events import Event, Failed, Moved, Reason, Skipped
from sitefold.library.addresses import refuse_private
from sitefold.library.background import awaited_result_of
from sitefold.library.folder import Folder
from sitefold.library.library import Library
from sitefold.model.errors import UrlError
from sitefold.pipeline.crawl import Hooks
from sitefold.service.documents import ScrapedPage, ScrapeOptions, document_of, error_document
from sitefold.service.reach import Reach, ReachFilter
from sitefold.settings.kept import CrawlRequest
from sitefold.store import Store, open_to_read

_MAX_SEARCHED = 100_000  # URLs


class MapOrder(Struct, frozen=True):
    url: str
    reach: Reach
    sitemap: Literal["include", "skip", "only"]
    limit: int
    search: str = ""


async def scrape(library: Library, url: str, options: ScrapeOptions, asked: str = "") -> dict[str, Any]:
    """Raises UrlError unless the site answered. `asked` is the URL as the caller spelt it."""
    try:
        found = await library.fetch(url, options.settings)
    except UrlError as error:
        if isinstance(ending := error.ending, Failed) and (ending.status or 0) >= 400:
            return error_document(asked or url, ending, options)
        raise
    page = ScrapedPage(asked or url, found.stored, found.links, found.reply)
    warnings = tuple(f"{warning}." for warning in found.warnings)
    if {"html", "images"}.isdisjoint(options.formats):
        return document_of(page, options, warnings)
    return await asyncio.to_thread(document_of, page, options, warnings)


def saved_document(folder: Folder, url: str, options: ScrapeOptions) -> dict[str, Any]:
    with open_to_read(folder.path, served=True) as store:
        return document_of(stored_page(store, url), options)


def stored_page(store: Store, url: str) -> ScrapedPage:
    return ScrapedPage(url, store.pages.page(url), store.replies.scan(url).links, store.replies.reply(url))


async def map_site(library: Library, order: MapOrder, scratch: Path) -> list[str]:
    """The start URL, its links and the sitemaps' URLs. It is a crawl whose filter notes each URL, and lets none in."""
    await refuse_private(order.url, library.settings)
    reach = ReachFilter(order.reach, [order.url])
    urls: dict[str, None] = {}
    enough = _MAX_SEARCHED if order.search else order.limit
    given = order.reach.settings() | sitemap_settings(order.sitemap)

    def note(url: str) -> bool:
        if reach.allows(url):
            urls[url] = None
        if len(urls) >= enough:
            raise _HasEnoughError
        return False

    def on_event(event: Event) -> None:
        reach.on_event(event)
        if isinstance(event, Moved):
            urls.pop(event.url, None)
            urls[event.to] = None

    async def crawl() -> None:
        with tempfile.TemporaryDirectory(dir=scratch) as folder:
            request = CrawlRequest([order.url], library.choices_with(given), is_trusted=False)
            async with Folder(Path(folder)).crawl(
                request, Hooks(on_event=on_event, url_filter=note), sharing=library.sharing
            ) as run:
                result = await run.finish()
            if not result.outcomes["saved"] and len(urls) <= 1:
                reason = next((Reason(name) for each in result.reasons.values() for name in each), Reason.NOT_A_PAGE)
                raise UrlError(Skipped(order.url, reason), result.problem.removeprefix("no page was saved: "))

    urls[order.url] = None
    with suppress(_HasEnoughError):
        await awaited_result_of(crawl)
    return _best_first(list(urls), order.search)[: order.limit]


def sitemap_settings(sitemap: str) -> dict[str, object]:
    return {"sitemaps": sitemap != "skip"} | ({"max_depth": 0} if sitemap == "only" else {})


class _HasEnoughError(Exception):
    pass


def _best_first(urls: list[str], search: str) -> list[str]:
    """Those with the most of the words, and of these the shortest."""
    if not (words := re.findall(r"[^\W_]+", search.casefold())):
        return urls

    def rank(url: str) -> tuple[int, int, int]:
        path = unquote(url).casefold().split("/", 3)[-1]
        whole = set(re.findall(r"[^\W_]+", path))
        return -sum(word in path for word in words), -len(whole.intersection(words)), len(url)

    return sorted(urls, key=rank)
