"""Each origin's robots.txt: from memory, from the runtime's store, or from the site."""

import asyncio
import time
from collections.abc import Callable
from typing import NamedTuple

from sitefold.events import Failed, Notice, Skipped
from sitefold.fetch.robots import ROBOTS_SIZE, Robots
from sitefold.model.records import RobotsCopy
from sitefold.pipeline.downloader import Downloader
from sitefold.pipeline.ports import RobotsStore
from sitefold.pipeline.requests import request_file
from sitefold.policy.retries import never_connected
from sitefold.policy.robots import ROBOTS_RETRY_SECONDS, ROBOTS_SECONDS, is_fresh, means_no_rules, robots_verdict
from sitefold.settings import Settings
from sitefold.urls.parts import host_of, origin_of, target_of

_MAX_CACHED = 20_000


class RobotsEntry(NamedTuple):
    robots: Robots
    expires: float
    failure: Failed | None = None  # it was unreachable, and there is no earlier copy


class RobotsCache:
    def __init__(
        self, settings: Settings, downloader: Downloader, store: RobotsStore, notify: Callable[[Notice], None]
    ) -> None:
        self.run_started = 0.0  # an older copy serves only if no new one can be had
        self._settings = settings
        self._downloader = downloader
        self._store = store
        self._notify = notify
        self._entries: dict[str, RobotsEntry] = {}
        self._loading: dict[str, asyncio.Lock] = {}

    async def verdict(self, url: str) -> Skipped | Failed | None:
        """Why `url` may not be requested. Its host's Crawl-delay holds from here on."""
        if self._settings.ignore_robots:
            return None
        robots, _, failure = await self.entry(url)
        if robots.crawl_delay or host_of(url) in self._downloader.crawl_delays:
            self._downloader.crawl_delays[host_of(url)] = robots.crawl_delay
        allowed = robots.allows(target_of(url).partition("#")[0])
        return robots_verdict(url, allowed=allowed, failure=failure, on_error=self._settings.robots_on_error)

    def known_failure(self, url: str) -> Failed | None:
        entry = self._entries.get(origin_of(url))
        return entry.failure if entry and not self._settings.ignore_robots else None

    async def entry(self, url: str) -> RobotsEntry:
        origin = origin_of(url)
        if (entry := self._entries.get(origin)) and entry.expires > time.time():
            return entry
        async with self._loading.setdefault(origin, asyncio.Lock()):
            if self._entries.get(origin) is entry:  # nobody loaded it while we waited
                if len(self._entries) >= _MAX_CACHED:
                    del self._entries[next(iter(self._entries))]
                self._entries[origin] = await self._load(origin)
        self._loading.pop(origin, None)
        return self._entries[origin]

    async def _load(self, origin: str) -> RobotsEntry:
        async with self._downloader.throttle.robots_lock(origin):
            copy = await self._store.load_robots(origin)
            now = time.time()
            if not (copy and is_fresh(copy, now, self.run_started)):
                url = f"{origin}/robots.txt"
                reply = await request_file(self._downloader, url, ROBOTS_SIZE, self._settings.retries, truncate=True)
                if isinstance(reply, Failed) and not means_no_rules(reply):
                    return self._unreachable(url, reply, copy)
                copy = RobotsCopy(b"" if isinstance(reply, Failed) else reply.body, now)
                await self._store.save_robots(origin, copy)
        return RobotsEntry(self._parse(copy), copy.fetched + ROBOTS_SECONDS)

    def _unreachable(self, url: str, failure: Failed, copy: RobotsCopy | None) -> RobotsEntry:
        if not never_connected(failure):  # else every page reports the same fault
            fallback = "the last copy holds" if copy else f"--robots-on-error is {self._settings.robots_on_error}"
            self._notify(Notice(url, f"robots.txt is unreachable ({failure.detail}); {fallback}"))
        return RobotsEntry(self._parse(copy), time.time() + ROBOTS_RETRY_SECONDS, None if copy else failure)

    def _parse(self, copy: RobotsCopy | None) -> Robots:
        return Robots.parse(copy.body, self._settings.user_agent) if copy and copy.body else Robots()
