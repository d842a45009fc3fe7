"""One page in a tab: wait until it has drawn itself, scroll through it, open its tabs, and take its HTML."""

import asyncio
from html import escape
from typing import Any

import msgspec
from playwright.async_api import Error

from sitefold.browser.chromium import STEP_SECONDS
from sitefold.browser.requests import RequestRouter
from sitefold.browser.stability import POLL_SECONDS, PageSample, StabilityCheck
from sitefold.browser.tab import Tab
from sitefold.events import Reason
from sitefold.fetch.reply import FetchError
from sitefold.settings import Settings

_MAX_STEPS = 400  # scrolls and clicks; the script has limits of its own, but a page can tamper with it


async def render_in(tab: Tab, url: str, router: RequestRouter, settings: Settings) -> bytes:
    async with tab.interception.answering(router.answer):
        async with asyncio.timeout(STEP_SECONDS):
            await tab.go_to(url, router.cookies)
        html = (await _Visit(tab, router, settings.timeout).html()).encode(errors="replace")
    if len(html) > settings.max_size:
        raise FetchError(Reason.TOO_LARGE, f"more than {settings.max_size} bytes once rendered")
    return html


class _Step(msgspec.Struct, rename="camel"):
    """What page.js asks for after a scroll or a click."""

    window_height: int = 0


class _Visit:
    """Its clock stands still while replies are awaited: they are throttled, and have time limits of their own."""

    def __init__(self, tab: Tab, router: RequestRouter, seconds: float) -> None:
        self._tab = tab
        self._router = router
        self._seconds = seconds
        self._spent = 0.0
        self._stability = StabilityCheck()

    async def html(self) -> str:
        sample = await self._settle()
        if target := self._router.moved_to:
            # Not at once, which would be permanent: a script may leave only because a session has ended.
            return f'<!doctype html><meta http-equiv="refresh" content="1; url={escape(target)}">'
        if sample and sample.empty and (failure := self._router.failure):
            detail = f"it is still empty in a browser, which could not load {failure.detail}"
            raise FetchError(Reason.RENDER_FAILED, detail, passing=failure.passing)
        await self._explore()
        if not isinstance(html := await self._call("html"), str):
            raise _unreadable()
        return html

    async def _explore(self) -> None:
        self._router.is_read_only = True
        self._tab.loading.clear()  # what is still under way is polling
        for _ in range(_MAX_STEPS):
            if self._spent >= self._seconds or not (step := await self._next_step()):
                break
            if step.window_height > 0:
                await asyncio.wait_for(self._tab.set_height(step.window_height), STEP_SECONDS)
            self._stability.restart()
            await self._settle()

    async def _next_step(self) -> _Step | None:
        may_load_more = "false" if self._router.is_logged_in else "true"  # a user's buttons may do anything
        try:
            return msgspec.convert(await self._call("step", may_load_more), _Step)
        except msgspec.ValidationError:  # there is none, or it failed: the page is taken as far as it was read
            return None

    async def _settle(self) -> PageSample | None:
        """When the time is up, the page is taken as it is."""
        sample = None
        replies = self._router.replies
        while self._spent < self._seconds and not self._router.moved_to:
            await asyncio.sleep(self._stability.pause)
            self._spent += self._stability.pause
            sample = await self._sample()
            await self._tab.interception.wait_for_replies()
            had_replies, replies = self._router.replies > replies, self._router.replies
            if sample and self._stability.is_stable(sample, had_replies=had_replies):
                break
        return sample

    async def _sample(self) -> PageSample | None:
        """None while the page reloads."""
        try:
            sample = msgspec.convert(await self._call("sample"), PageSample)
        except msgspec.ValidationError:
            raise _unreadable() from None
        except Error as error:
            if _is_navigation(error):
                return None
            raise
        sample.busy |= bool(self._tab.loading)
        return sample

    async def _call(self, function: str, argument: str = "") -> Any:
        answer = asyncio.ensure_future(self._tab.evaluate(f"__sitefold.{function}({argument})"))
        asked_at = self._spent
        try:
            while not (await asyncio.wait([answer], timeout=POLL_SECONDS))[0]:
                await self._tab.interception.wait_for_replies()  # a synchronous request holds the page up too
                if self._tab.is_dead:
                    raise FetchError(Reason.RENDER_FAILED, "the browser failed: its tab crashed", passing=True)
                self._spent += POLL_SECONDS
                if self._spent - asked_at > self._seconds:
                    detail = f"its scripts ran for {self._seconds:g} s without a pause"
                    raise FetchError(Reason.RENDER_FAILED, detail, passing=True)
            return answer.result()
        finally:
            answer.cancel()


def _unreadable() -> FetchError:
    return FetchError(Reason.RENDER_FAILED, "its scripts keep it from being read")


def _is_navigation(error: Error) -> bool:
    cause = error.message.partition("\n")[0]
    return "navigat" in cause or "context" in cause.partition("Protocol error")[2]
