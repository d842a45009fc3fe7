"""What the crawls and fetches of a long-lived process share, whatever their threads."""

import asyncio
import threading
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, NamedTuple

from sitefold.browser import Tabs
from sitefold.fetch.guard import AddressGuard
from sitefold.fetch.http import Connections
from sitefold.model.records import RobotsCopy
from sitefold.pipeline.ports import RobotsStore

if TYPE_CHECKING:
    from sitefold.workers.shared_pool import SharedPool

_MAX_AGE = 600  # seconds; a site's owner should not have to wait long to be obeyed
_MAX_COPIES = 1000
_POLL_SECONDS = 0.01


class SharedRobots:
    """The RobotsStore port, so that a burst of fetches asks a host for its robots.txt once."""

    def __init__(self) -> None:
        self._guard = threading.Lock()
        self._copies: dict[str, RobotsCopy] = {}
        self._loading: dict[str, object] = {}

    async def load_robots(self, origin: str) -> RobotsCopy | None:
        copy = self._copies.get(origin)
        return copy if copy and time.time() - copy.fetched < _MAX_AGE else None

    async def save_robots(self, origin: str, copy: RobotsCopy) -> None:
        with self._guard:
            self._copies.pop(origin, None)
            self._copies[origin] = copy
            if len(self._copies) > _MAX_COPIES:
                del self._copies[next(iter(self._copies))]

    @asynccontextmanager
    async def lock(self, origin: str) -> AsyncIterator[None]:
        holder = object()
        while self._loading.setdefault(origin, holder) is not holder:  # asyncio's locks serve one loop only
            await asyncio.sleep(_POLL_SECONDS)
        try:
            yield
        finally:
            del self._loading[origin]


class FolderRobots:
    """The RobotsStore port of a crawl that shares its copies. Its folder keeps the last, in case none can be had."""

    def __init__(self, folder: RobotsStore, shared: SharedRobots) -> None:
        self.fresh_since = time.time() - _MAX_AGE
        self._folder = folder
        self._shared = shared

    async def load_robots(self, origin: str) -> RobotsCopy | None:
        if copy := await self._shared.load_robots(origin):
            await self._folder.save_robots(origin, copy)
        return copy or await self._folder.load_robots(origin)

    async def save_robots(self, origin: str, copy: RobotsCopy) -> None:
        await self._shared.save_robots(origin, copy)
        await self._folder.save_robots(origin, copy)


class Sharing(NamedTuple):
    robots: SharedRobots
    parser: "SharedPool"
    tabs: Tabs
    # These two are for the loop on which the pool and the tabs live.
    guard: AddressGuard
    connections: Connections
