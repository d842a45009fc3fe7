"""Who may send a request now: each host at its rate, and none with more than its share of the slots."""

import asyncio
import math
import time
from collections.abc import Callable
from functools import partial
from typing import Self

from sitefold.fetch.http import Http
from sitefold.fetch.reply import FetchError, Reply, redirect_target, seconds_to_wait, status_error
from sitefold.fetch.request import Request
from sitefold.pipeline.ports import Throttle
from sitefold.policy.rate import SIGNS_OF_OVERLOAD, fair_share
from sitefold.urls.parts import host_of


class LongWaitError(Exception):
    """The host may not be asked within the downloader's `max_wait`."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds


class _HostSlots:
    """As a context, it counts a user. Not a `contextmanager`, which costs several times as much."""

    def __init__(self, forget: Callable[[], object]) -> None:
        self._forget = forget
        self.line = asyncio.Lock()  # first come, first served
        self.freed = asyncio.Event()
        self.held = 0
        self._users = 0

    def __enter__(self) -> Self:
        self._users += 1
        return self

    def __exit__(self, *_: object) -> None:
        self._users -= 1
        self.forget_if_idle()

    def forget_if_idle(self) -> None:
        if not (self._users or self.held):
            self._forget()


class Downloader:
    def __init__(self, http: Http, throttle: Throttle, concurrency: int) -> None:
        self.max_wait = math.inf  # seconds that a page waits for the throttle; a runtime may have a better place for it
        self.crawl_delays: dict[str, float] = {}  # by host
        self.hosts_short_of_slots = 0
        self._http = http
        self.is_logged_in = http.credentials.are_sent_to
        self.throttle = throttle
        self._concurrency = concurrency
        self._slots = asyncio.Semaphore(concurrency)
        self._hosts: dict[str, _HostSlots] = {}

    @property
    def share(self) -> int:
        return fair_share(self._concurrency, len(self._hosts))

    def busy(self, name: str) -> _HostSlots:
        """A context in which the other hosts leave this one its share, as it will soon want a slot."""
        return self._hosts.get(name) or self._hosts.setdefault(name, _HostSlots(partial(self._hosts.pop, name)))

    async def acquire(self, name: str, max_wait: float = math.inf) -> None:
        """Wait for a slot and for the throttle. No slot is held while waiting for the throttle."""
        with self.busy(name) as host:
            async with host.line:
                while wait := await self._try_to_acquire(name, host):
                    if wait > max_wait:
                        raise LongWaitError(wait)
                    await asyncio.sleep(wait)
            host.held += 1

    def release(self, name: str) -> None:
        host = self._hosts[name]
        host.held -= 1
        host.freed.set()
        self._slots.release()
        host.forget_if_idle()

    async def send(self, request: Request) -> Reply:
        """For whoever holds a slot. The throttle learns from the reply."""
        host = host_of(request.url)
        start = time.monotonic()
        try:
            reply = await self._http.send(request, on_sending=lambda: self.throttle.note_sending(host))
        except FetchError as error:
            self.throttle.note_reply(host, time.monotonic() - start, overloaded=error.reason in SIGNS_OF_OVERLOAD)
            raise
        refusal = status_error(reply.status) if reply.status >= 400 else None
        overloaded = refusal is not None and refusal.reason in SIGNS_OF_OVERLOAD
        self.throttle.note_reply(host, time.monotonic() - start, overloaded=overloaded)
        if reply.status >= 300 and (seconds := seconds_to_wait(reply, time.time())):
            if refusal and refusal.passing:
                await self.throttle.pause(host, seconds)
            elif target := redirect_target(reply):  # the wait is before the redirected request
                await self.throttle.pause(host_of(target), seconds)
        return reply

    async def send_in_slot(self, request: Request) -> Reply:
        await self.acquire(host := host_of(request.url))
        try:
            return await self.send(request)
        finally:
            self.release(host)

    async def send_for_browser(self, request: Request) -> Reply:
        """At the host's rate, but without a slot: all may be held by pages that wait for this one to be read."""
        host = host_of(request.url)
        while wait := await self.throttle.take(host, self.crawl_delays.get(host, 0)):
            await asyncio.sleep(wait)
        return await self.send(request)

    async def _try_to_acquire(self, name: str, host: _HostSlots) -> float:
        """0, with a slot taken; else the seconds to wait, with none."""
        while host.held >= self.share:
            host.freed.clear()
            await host.freed.wait()
        self.hosts_short_of_slots += 1
        try:
            await self._slots.acquire()
        finally:
            self.hosts_short_of_slots -= 1
        wait = math.inf
        try:
            wait = await self.throttle.take(name, self.crawl_delays.get(name, 0))
        finally:
            if wait:
                self._slots.release()
        return wait
