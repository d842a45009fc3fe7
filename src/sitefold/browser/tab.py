"""A tab with a context of its own. Opening one costs more than most pages do, so it is wiped and used again."""

from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, Self

from playwright.async_api import Browser, CDPSession, Error, Page, Request

from sitefold.browser.interception import Interception
from sitefold.browser.requests import PausedRequest
from sitefold.fetch.reply import Reply
from sitefold.urls.parts import origin_of

_WIDTH, _HEIGHT = 1280, 900
_MAX_PAGES = 100  # Chromium and Playwright keep a little of every page
_SCRIPTS = ("activity", "tree", "diagrams", "rows", "scrolling", "tabs", "sections", "more", "page")
_BLANK_PATH = "/.sitefold-blank"  # never sent


class Tab:
    def __init__(self, page: Page, session: CDPSession, interception: Interception, user_agent: str) -> None:
        self.user_agent = user_agent
        self.interception = interception
        # The page's own view: it knows of a request before we do, and has a reply later.
        self.loading: set[Request] = set()
        self._page = page
        self._session = session
        self._origin = ""
        self._pages = 0
        self._is_spoilt = self._has_crashed = False
        page.on("request", lambda request: self.loading.add(request))
        page.on("requestfinished", lambda request: self.loading.discard(request))
        page.on("requestfailed", lambda request: self.loading.discard(request))
        page.on("popup", lambda _: self._spoil())
        page.on("crash", self._on_crash)

    @classmethod
    async def open(cls, browser: Browser, user_agent: str) -> Self:
        context = await browser.new_context(
            user_agent=user_agent,
            viewport={"width": _WIDTH, "height": _HEIGHT},
            service_workers="block",
            accept_downloads=False,
            reduced_motion="reduce",
        )
        await context.add_init_script(_page_script())
        page = await context.new_page()
        session = await context.new_cdp_session(page)
        return cls(page, session, await Interception.start(session), user_agent)

    @property
    def is_reusable(self) -> bool:
        return self._pages < _MAX_PAGES and not self._is_spoilt

    @property
    def is_dead(self) -> bool:
        return self._has_crashed or self._page.is_closed()

    async def go_to(self, url: str, cookies: dict[str, str]) -> None:
        self._origin = origin_of(url)
        self._pages += 1
        for name, value in cookies.items():
            with suppress(Error):  # Chromium is stricter than servers are
                await self._page.context.add_cookies([{"name": name, "value": value, "url": f"{self._origin}/"}])
        if problem := (await self._session.send("Page.navigate", {"url": url})).get("errorText"):
            raise Error(problem)  # the tab shows Chromium's own error page

    async def evaluate(self, expression: str) -> Any:
        """None if it throws. Playwright's own way would first load a script of its own into each page."""
        options = {"expression": expression, "awaitPromise": True, "returnByValue": True}
        return (await self._session.send("Runtime.evaluate", options))["result"].get("value")

    async def set_height(self, pixels: int) -> None:
        self._spoil()  # what is rare is not undone
        await self._page.set_viewport_size({"width": _WIDTH, "height": pixels})

    async def wipe(self) -> None:
        """End the page, and leave nothing of it for the next. Frames do not load, so only its origin has storage."""
        send = self._session.send
        await send("Emulation.setScriptExecutionDisabled", {"value": True})  # or it could store more as it unloads
        async with self.interception.answering(_blank_page):
            # On the same origin, which keeps the process and its compiled scripts.
            await send("Page.navigate", {"url": self._origin + _BLANK_PATH})
            wiped = await self.evaluate(f"sessionStorage.clear(), name = '', location.pathname == '{_BLANK_PATH}'")
        self._is_spoilt |= wiped is not True
        await send("Storage.clearDataForOrigin", {"origin": self._origin, "storageTypes": "all"})
        await send("Network.clearBrowserCookies")
        await send("Page.resetNavigationHistory")
        await send("Emulation.setScriptExecutionDisabled", {"value": False})
        self.loading.clear()

    async def close(self) -> None:
        await self._page.context.close()

    def _on_crash(self, _: Page) -> None:
        self._has_crashed = True

    def _spoil(self) -> None:
        self._is_spoilt = True


async def _blank_page(paused: PausedRequest) -> Reply | None:
    return Reply(paused.url, 200, [("content-type", "text/html")]) if paused.url.endswith(_BLANK_PATH) else None


@cache
def _page_script() -> str:
    parts = (Path(__file__).with_name("js").joinpath(f"{name}.js").read_text(encoding="utf-8") for name in _SCRIPTS)
    return f"(() => {{\n{''.join(parts)}}})();"
