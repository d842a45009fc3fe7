"""The one Chromium of a crawl: started when first needed, started again if it dies, and cut off from the network.

Playwright's driver and Chromium each end when the pipe from their parent closes, so neither outlives a killed crawl.
"""

import asyncio
import os
import re
from collections.abc import AsyncIterator, Awaitable, Coroutine
from contextlib import asynccontextmanager, suppress

from sitefold.browser.program import find_program
from sitefold.events import Reason
from sitefold.fetch.reply import FetchError
from sitefold.settings import Settings

try:
    from playwright import async_api as playwright
except ImportError:
    raise FetchError(Reason.NEEDS_BROWSER, "it needs a browser; run: pip install playwright") from None

from sitefold.browser.tab import Tab

_UNWANTED_FEATURES = (
    # Chromium reads only one such list, so these repeat what matters of Playwright's.
    "HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,AvoidCorsURLLoaderRestartOnRedirect,PaintHolding",
    "AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,ThirdPartyStoragePartitioning",
    "AimEnabled,LensOverlay,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,PreconnectToSearch,Translate",
    # For each page, these would start a spare process, redraw the address bar's menu, and build a new frame.
    "SpareRendererForSitePerProcess,WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,RenderDocument",
)
_FLAGS = (
    # No host resolves, not even one written as an address. So what is not intercepted (WebSockets, pop-ups,
    # prefetching, Chromium's own traffic) goes nowhere.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    # WebRTC alone sends UDP without asking the resolver. Chrome and its headless shell name the switch differently.
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-gpu",
    f"--disable-features={','.join(_UNWANTED_FEATURES)}",
)
STEP_SECONDS = 60  # to start Chromium or open a tab, on a busy machine
_REUSE_SECONDS = 5  # for a used tab to answer; else a new one takes its place
_CLOSE_SECONDS = 1.5  # Ctrl-C must not wait longer
_CLEAN_UPS: set[asyncio.Task[None]] = set()  # a loop holds its tasks only weakly


class Chromium:
    def __init__(self, settings: Settings, idle_seconds: float | None = None) -> None:
        """It stops after `idle_seconds` without a page, and starts again for the next."""
        self._settings = settings
        self._idle_seconds = idle_seconds
        self._idle_timer: asyncio.TimerHandle | None = None
        self._driver: playwright.Playwright | None = None
        self._launch: asyncio.Task[playwright.Browser | FetchError] | None = None
        self._idle_tabs: list[Tab] = []
        self._busy_tabs = 0
        self._closing: asyncio.Task[None] | None = None

    @asynccontextmanager
    async def tab(self, user_agent: str) -> AsyncIterator[Tab]:
        """With empty storage, so that no page depends on those before it. Playwright's errors become FetchError."""
        tab = None
        self._busy_tabs += 1
        if self._idle_timer:
            self._idle_timer.cancel()
        try:
            try:
                tab = await self._idle_tab(user_agent) or await self._open_tab(user_agent)
            except playwright.Error:  # it died since the last page, so this starts another
                tab = await self._open_tab(user_agent)
            yield tab
            if await _wipe(tab):
                self._idle_tabs.append(tab)
                tab = None
        except TimeoutError:
            raise FetchError(Reason.RENDER_FAILED, "the browser stopped answering", passing=True) from None
        except playwright.Error as error:
            raise FetchError(Reason.RENDER_FAILED, f"the browser failed: {_cause(error)}", passing=True) from None
        finally:
            self._busy_tabs -= 1
            if self._idle_seconds and not self._busy_tabs:
                self._idle_timer = asyncio.get_running_loop().call_later(self._idle_seconds, self._begin_to_close)
            if _is_cancelled() and not self._busy_tabs:  # the owner may be cancelled too, and never call `close`
                self._begin_to_close()
            elif tab:
                await asyncio.shield(_clean_up(_close_quietly(tab.close())))

    async def close(self) -> None:
        """It goes on to its end, whether the caller waits for that or is cancelled."""
        await asyncio.wait([self._begin_to_close()], timeout=_CLOSE_SECONDS if _is_cancelled() else STEP_SECONDS)

    def _begin_to_close(self) -> asyncio.Task[None]:
        under_way = [task for task in (self._launch, self._closing) if task]
        self._launch = None
        self._idle_tabs.clear()

        async def close() -> None:
            if under_way:
                await asyncio.wait(under_way)  # half started, the driver cannot be stopped
            await self._stop_driver(STEP_SECONDS)

        self._closing = _clean_up(close())
        return self._closing

    async def _idle_tab(self, user_agent: str) -> Tab | None:
        """None too if it has died since its last page, or is another user agent's."""
        if not self._idle_tabs:
            return None
        tab = self._idle_tabs.pop()
        with suppress(playwright.Error, TimeoutError):
            if tab.user_agent == user_agent:
                await asyncio.wait_for(tab.evaluate("0"), _REUSE_SECONDS)
                return tab
        await _close_quietly(tab.close())
        return None

    async def _open_tab(self, user_agent: str) -> Tab:
        launch = self._launch = self._launch or asyncio.create_task(self._start(after=self._closing))
        browser = await asyncio.shield(launch)
        if isinstance(browser, FetchError):
            if browser.passing:
                self._give_up(launch)
            raise FetchError(browser.reason, browser.detail, passing=browser.passing)
        try:
            async with asyncio.timeout(STEP_SECONDS):
                return await Tab.open(browser, user_agent)
        except (playwright.Error, TimeoutError):
            self._give_up(launch)
            raise

    def _give_up(self, launch: object) -> None:
        if self._launch is launch:  # else another tab has started the next one
            self._launch = None

    async def _start(self, after: asyncio.Task[None] | None) -> playwright.Browser | FetchError:
        if after:
            await asyncio.wait([after])
        await self._stop_driver(_CLOSE_SECONDS)
        try:
            program = find_program(self._settings.browser)
            self._driver = await playwright.async_playwright().start()
            return await self._driver.chromium.launch(
                executable_path=program,
                args=_FLAGS,
                chromium_sandbox=not _is_root(),  # as root, Chromium does not start with it
                handle_sigint=False,
                timeout=STEP_SECONDS * 1000,
            )
        except FetchError as error:
            return error
        except playwright.TimeoutError:
            return FetchError(Reason.RENDER_FAILED, f"the browser did not start in {STEP_SECONDS} s", passing=True)
        except Exception as error:  # a driver that cannot run raises no narrower type
            return FetchError(Reason.NEEDS_BROWSER, f"it needs a browser{_why_none_starts(error)}")

    async def _stop_driver(self, seconds: float) -> None:
        """It closes its browser first."""
        driver, self._driver = self._driver, None
        self._idle_tabs.clear()
        if driver:
            await _close_quietly(driver.stop(), seconds)


def _clean_up(work: Coroutine[None, None, None]) -> asyncio.Task[None]:
    """In a task of its own, since anyio cancels each wait of a task that it has cancelled."""
    _CLEAN_UPS.add(task := asyncio.create_task(work))
    task.add_done_callback(_CLEAN_UPS.discard)
    return task


async def _wipe(tab: Tab) -> bool:
    """Return whether the tab can take another page."""
    with suppress(playwright.Error, TimeoutError):
        if tab.is_reusable:
            await asyncio.wait_for(tab.wipe(), _REUSE_SECONDS)
        return tab.is_reusable
    return False


def _why_none_starts(error: Exception) -> str:
    if "executable doesn't exist" in str(error).lower():
        return "; install Chromium or Chrome, or run: playwright install chromium"
    if re.search(r"(?i)no usable sandbox|sandboxing failed", str(error)):
        return ", and this system denies Chromium its sandbox; allow user namespaces, or name another with --browser"
    return f", which did not start ({_cause(error)}); name another with --browser"


def _cause(error: Exception) -> str:
    """The first line, less the name of Playwright's method."""
    return re.sub(r"^\w+\.\w+: ", "", str(error).partition("\n")[0])[:200]


async def _close_quietly(closing: Awaitable[None], seconds: float = _CLOSE_SECONDS) -> None:
    """What is being closed may be dead or hung already."""
    with suppress(playwright.Error, TimeoutError):
        await asyncio.wait_for(closing, seconds)


def _is_cancelled() -> bool:
    task = asyncio.current_task()
    return task is not None and task.cancelling() > 0


def _is_root() -> bool:
    return hasattr(os, "geteuid") and os.geteuid() == 0
