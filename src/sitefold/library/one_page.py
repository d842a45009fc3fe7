"""One page or document: a crawl of that URL alone, in a temporary folder."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from sitefold.documents.base import Page, make_page
from sitefold.events import Event
from sitefold.library.frames import MAX_FRAME_DEPTH, Frames
from sitefold.library.results import UNMATCHED, describe_failure
from sitefold.local.runtime import open_crawl
from sitefold.local.shared_robots import SharedRobots
from sitefold.model.errors import CrawlError
from sitefold.output.page_text import file_text
from sitefold.pipeline.crawl import Hooks
from sitefold.settings import Choices, Settings
from sitefold.settings.kept import CrawlRequest
from sitefold.store import Store

SETTINGS = (
    *("content", "select", "remove", "rate", "timeout", "retries", "max_size", "user_agent", "robots_on_error"),
    *("ignore_robots", "header", "cookies", "proxy", "allow_private", "render", "browser", "workers", "debug"),
)
_RATE = 10  # in place of `auto`, which would wait a second after robots.txt


class OnePage:
    def __init__(self, store: Store, url: str, settings: Settings, frames: Frames) -> None:
        if not (found := store.served.page_at(url)):
            entries = store.reports.failed_starts() or [store.reports.entry(url) or {}]
            raise CrawlError(describe_failure(entries[0]))
        self.stored = frames.filled(store.pages.page(found))
        self.links = store.replies.scan(found).links
        self.warnings = [UNMATCHED[name] for name in store.reports.unmatched_selectors() if getattr(settings, name)]
        self.warnings += frames.warnings
        self._front_matter = settings.front_matter

    def page(self) -> Page:
        return make_page(self.stored.url, self.stored.title, self.stored.markdown, self.links, self.stored.metadata)

    def text(self) -> bytes:
        """What its file would hold."""
        return file_text(self.stored, self.stored.url, self.stored.unpacked(), with_front_matter=self._front_matter)


async def get_page(
    typed_url: str,
    choices: Choices,
    on_event: Callable[[Event], None] = lambda _: None,
    *,
    is_trusted: bool = True,
    robots: SharedRobots | None = None,
) -> OnePage:
    """Of the settings, only `front_matter` and those in `SETTINGS` may be chosen."""
    rate = choices.settings().rate
    choices = choices.giving(sitemaps=False, documents=True, rate=_RATE if rate is None else rate)
    choices = choices.giving(max_depth=MAX_FRAME_DEPTH, scope="any", all_pages=True)  # `frames` admits no link
    frames = Frames()

    def note(event: Event) -> None:
        frames.note(event)
        on_event(event)

    hooks = Hooks(on_event=note, url_filter=frames.admits)
    with tempfile.TemporaryDirectory(prefix="sitefold-") as folder:
        async with open_crawl(
            CrawlRequest([typed_url], choices, is_trusted), Path(folder), hooks, robots=robots
        ) as crawl:
            frames.store = crawl.store
            await crawl.run()
            url = crawl.start_urls[-1]  # a hash route follows its page
            return OnePage(crawl.store, url, crawl.settings, frames)
