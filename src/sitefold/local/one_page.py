"""One page or document: a crawl of that URL alone, in a temporary folder."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from sitefold.events import Event
from sitefold.local.runtime import open_crawl
from sitefold.model.errors import CrawlError
from sitefold.pipeline.crawl import Hooks
from sitefold.settings import Settings
from sitefold.store import Store
from sitefold.store.pages import StoredPage
from sitefold.store.reports import Entry

SETTINGS = (
    *("content", "select", "remove", "rate", "timeout", "retries", "max_size", "user_agent", "robots_on_error"),
    *("ignore_robots", "header", "cookies", "proxy", "allow_private", "render", "browser", "workers", "debug"),
)
_RATE = 10  # in place of `auto`, which would wait a second after robots.txt


class NoPageError(CrawlError):
    """`entry` says how the URL, or the last of its redirects, ended."""

    def __init__(self, entry: Entry) -> None:
        super().__init__(f"{entry['url']}: {entry['reason']}" + (f" ({entry['detail']})" if "detail" in entry else ""))
        self.entry = entry


class OnePage:
    def __init__(self, store: Store, url: str) -> None:
        if not (found := store.served.page_at(url)):
            entries = store.reports.failed_starts() or [store.reports.entry(url) or {}]
            raise NoPageError(entries[0])
        self.page: StoredPage = store.pages.page(found)
        self.links = store.replies.scan(found).links
        self.unmatched_selectors = store.reports.unmatched_selectors()


async def get_page(
    typed_url: str, settings: Settings, on_event: Callable[[Event], None] = lambda _: None, *, trusts_start: bool = True
) -> OnePage:
    """Of `settings`, only those in `SETTINGS` may differ from their defaults."""
    rate = _RATE if settings.rate is None else settings.rate
    settings = replace(settings, max_depth=0, sitemaps=False, documents=True, rate=rate)
    hooks = Hooks(on_event=on_event, url_filter=lambda _: False)  # it is not asked about a start URL's redirects
    with tempfile.TemporaryDirectory(prefix="sitefold-") as folder:
        async with open_crawl([typed_url], settings, Path(folder), hooks, trusts_start=trusts_start) as crawl:
            await crawl.run()
            return OnePage(crawl.store, crawl.start_urls[0])
