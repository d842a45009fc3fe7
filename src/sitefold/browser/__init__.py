"""Run a page's scripts in Chromium. Most crawls never do, so nothing else is imported until the first page."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from sitefold.fetch.reply import Reply
from sitefold.fetch.request import Request
from sitefold.model.pages import Rendering
from sitefold.settings import Settings

if TYPE_CHECKING:
    from sitefold.browser.chromium import Chromium
    from sitefold.browser.sender import Sender

MAX_TABS = 4


class Browser:
    def __init__(
        self,
        settings: Settings,
        send: Callable[[Request], Awaitable[Reply]],
        script_cookies: Callable[[str], dict[str, str]] = lambda _: {},
        is_logged_in: Callable[[str], bool] = lambda _: False,
    ) -> None:
        """Every request of a page goes through `send`, and so obeys the guard, the rate and the credentials' rule.

        `script_cookies` gives those of the crawl's cookies that the scripts at a URL may read. `is_logged_in` tells
        whether a URL gets credentials.
        """
        self._settings = settings
        self._send = send
        self._script_cookies = script_cookies
        self._is_logged_in = is_logged_in
        self._tabs = asyncio.Semaphore(MAX_TABS)
        self._parts: tuple[Chromium, Sender] | None = None

    async def render(self, reply: Reply) -> Rendering:
        """The page once its scripts have run. Raises FetchError."""
        from sitefold.browser.chromium import Chromium
        from sitefold.browser.requests import RequestRouter
        from sitefold.browser.sender import Sender
        from sitefold.browser.visit import render_in

        self._parts = self._parts or (Chromium(self._settings), Sender(self._send, self._settings.retries))
        chromium, sender = self._parts
        async with self._tabs, chromium.tab() as tab:
            cookies = self._script_cookies(reply.url)
            router = RequestRouter(reply, sender, self._settings.max_size, cookies, self._is_logged_in)
            html = await render_in(tab, reply.url, router, self._settings)
        return Rendering(html, router.failed_request)

    async def close(self) -> None:
        if self._parts:
            await self._parts[0].close()
