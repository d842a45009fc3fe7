"""What asks a site for its pages and reads them, for a crawl and for a single page alike."""

from collections.abc import Callable
from functools import lru_cache, partial

from sitefold.browser import Browser, Tabs
from sitefold.events import CrawlPage, Event
from sitefold.fetch.http import Http
from sitefold.fetch.reply import FetchError, Reply
from sitefold.model.pages import PageParser, Rendering
from sitefold.model.records import Ending
from sitefold.pipeline.downloader import Downloader
from sitefold.pipeline.ports import RobotsStore, Throttle
from sitefold.pipeline.reader import ReplyReader
from sitefold.pipeline.requests import request_page
from sitefold.pipeline.robots import RobotsCache
from sitefold.pipeline.style_sheets import StyleSheets
from sitefold.policy.content_types import is_wanted_data
from sitefold.policy.rules import Rules
from sitefold.urls.extensions import type_matches


class Client:
    def __init__(
        self,
        rules: Rules,
        http: Http,
        parser: PageParser,
        throttle: Throttle,
        robots: RobotsStore,
        on_event: Callable[[Event], None],
        tabs: Tabs | None = None,
    ) -> None:
        """Without `tabs` to share, it starts a browser of its own if a page needs one."""
        self.settings = settings = rules.settings
        self.rules = rules
        self.parser = parser
        self.reads_for_others = False  # its pages are fetched by other workers
        self.downloader = Downloader(http, throttle, settings.concurrency)
        self.robots = RobotsCache(settings, self.downloader, robots, on_event)
        sheets = StyleSheets(self.downloader, self.robots, settings.retries)
        self.reader = ReplyReader(rules, parser, self._render, sheets, on_event, http.redactor)
        self._redactor = http.redactor
        self._wants_type = lru_cache(64)(partial(type_matches, patterns=rules.wanted_types))
        self._browser = Browser(
            settings, self.downloader.send_for_browser, http.script_cookies, http.credentials.are_sent_to, tabs
        )

    async def request_page(self, event: CrawlPage, *, is_start: bool) -> Reply | Ending:
        """One request, for whoever holds a slot."""
        wants_type = self._wants_as_start if is_start else self._wants_type
        max_size, may_be_route = self.settings.max_size, self.reader.may_be_route
        return await request_page(self.downloader, event, wants_type, max_size, may_be_route, is_start=is_start)

    async def close(self) -> None:
        await self._browser.close()

    def _wants_as_start(self, mime_type: str) -> bool:
        return self._wants_type(mime_type) or is_wanted_data(mime_type, self.settings, is_start=True)

    async def _render(self, reply: Reply) -> Rendering:
        if self.reads_for_others:
            await self.robots.verdict(reply.url)  # for the Crawl-delay, which the page's own requests keep to
        redactor = self._redactor
        try:
            rendering = await self._browser.render(redactor.as_received(reply))
        except FetchError as error:
            error.detail = redactor.hide_in_text(error.detail)
            raise
        return Rendering(redactor.hide(rendering.html), redactor.hide_in_text(rendering.failed_request))
