"""Run a page's scripts in Chromium. Most crawls never do, so nothing else is imported until the first page."""

import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

from sitefold.fetch.reply import Reply
from sitefold.fetch.request import Request
from sitefold.model.loops import on_loop
from sitefold.model.pages import Rendering
from sitefold.settings import Settings

if TYPE_CHECKING:
    from sitefold.browser.chromium import Chromium
    from sitefold.browser.sender import Sender
    from sitefold.browser.tab import Tab

MAX_TABS = 4
_IDLE_SECONDS = 120


class Tabs:
    """One Chromium. With a `loop`, it lives there for the crawls of any thread, and stops when they leave it idle."""

    def __init__(self, settings: Settings, loop: asyncio.AbstractEventLoop | None = None) -> None:
        self.loop = loop
        self._settings = settings
        self._free = asyncio.Semaphore(MAX_TABS)
        self._chromium: Chromium | None = None

    @asynccontextmanager
    async def tab(self, user_agent: str) -> AsyncIterator["Tab"]:
        from sitefold.browser.chromium import Chromium

        self._chromium = self._chromium or Chromium(self._settings, _IDLE_SECONDS if self.loop else None)
        async with self._free, self._chromium.tab(user_agent) as tab:
            yield tab

    async def close(self) -> None:
        if self._chromium:
            await self._chromium.close()


class Browser:
    def __init__(
        self,
        settings: Settings,
        send: Callable[[Request], Coroutine[None, None, Reply]],
        script_cookies: Callable[[str], dict[str, str]] = lambda _: {},
        is_logged_in: Callable[[str], bool] = lambda _: False,
        shared: Tabs | None = None,
    ) -> None:
        """Every request of a page goes through `send`, and so obeys the guard, the rate and the credentials' rule.

        `script_cookies` gives those of the crawl's cookies that the scripts at a URL may read. `is_logged_in` tells
        whether a URL gets credentials.
        """
        self._settings = settings
        self._send = send
        self._script_cookies = script_cookies
        self._is_logged_in = is_logged_in
        self._tabs = shared or Tabs(settings)
        self._is_sharing = shared is not None
        self._sender: Sender | None = None

    async def render(self, reply: Reply) -> Rendering:
        """The page once its scripts have run. Raises FetchError."""
        own_loop = asyncio.get_running_loop()
        return await on_loop(self._tabs.loop, self._render(reply, self._script_cookies(reply.url), own_loop))

    async def close(self) -> None:
        if not self._is_sharing:
            await self._tabs.close()

    async def _render(self, reply: Reply, cookies: dict[str, str], own_loop: asyncio.AbstractEventLoop) -> Rendering:
        settings = self._settings
        async with self._tabs.tab(settings.user_agent) as tab:
            # Only now, since `tab` reports a missing Playwright.
            from sitefold.browser.requests import RequestRouter
            from sitefold.browser.sender import Sender
            from sitefold.browser.visit import render_in

            self._sender = self._sender or Sender(lambda each: on_loop(own_loop, self._send(each)), settings.retries)
            router = RequestRouter(reply, self._sender, settings.max_size, cookies, self._is_logged_in)
            html = await render_in(tab, reply.url, router, settings)
        return Rendering(html, router.failed_request)
