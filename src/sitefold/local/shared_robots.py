"""Copies of robots.txt that many short runs share, so that a burst of fetches asks a host for it once."""

import asyncio
import threading
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from sitefold.model.records import RobotsCopy

_MAX_AGE = 600  # seconds; a site's owner should not have to wait long to be obeyed
_MAX_COPIES = 1000
_POLL_SECONDS = 0.01


class SharedRobots:
    """The RobotsStore port, for runs on any threads."""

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
