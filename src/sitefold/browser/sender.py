"""Send the requests of all tabs. Each counts towards its host's rate, so scripts and styles are cached."""

import asyncio
import time
from collections import OrderedDict
from collections.abc import Awaitable, Callable
from weakref import WeakValueDictionary

from sitefold.events import Reason
from sitefold.fetch.reply import FetchError, Reply, status_error
from sitefold.fetch.request import Request
from sitefold.policy.retries import back_off

CACHE_SIZE = 64_000_000  # bytes
_CACHE_SECONDS = 3600  # a fleet's worker outlives a site's releases
_ENTRY_SIZE = 2000  # for the headers, so that empty bodies count too

_Key = tuple[str, str]  # a URL, and the origin that asks: the reply's CORS headers may name it


class Sender:
    def __init__(self, send: Callable[[Request], Awaitable[Reply]], retries: int, cache_size: int = CACHE_SIZE) -> None:
        self._send = send
        self._retries = retries
        self._free_bytes = cache_size
        self._cache: OrderedDict[_Key, tuple[float, Reply]] = OrderedDict()
        self._locks: WeakValueDictionary[_Key, asyncio.Lock] = WeakValueDictionary()

    async def send(self, request: Request) -> Reply:
        """A GET is tried again after a reset or a passing status, as a page would be saved with the gap."""
        for attempt in range(self._retries if request.method == "GET" else 0):
            try:
                reply = await self._send(request)
                if not status_error(reply.status).passing:
                    return reply
            except FetchError as error:
                if error.reason != Reason.RESET:
                    raise
            await asyncio.sleep(back_off(attempt))
        return await self._send(request)

    async def send_cached(self, request: Request) -> Reply:
        """Tabs that want the same file at the same time share one request."""
        key = request.url, request.headers.get("Origin", "")
        async with self._locks.setdefault(key, asyncio.Lock()):
            if key in self._cache and self._cache[key][0] > time.monotonic():
                self._cache.move_to_end(key)
                return self._cache[key][1]
            reply = await self.send(request)
            if (reply.status < 400 or reply.status == 404) and "no-store" not in (reply.header("cache-control") or ""):
                self._keep(key, reply)
            return reply

    def _keep(self, key: _Key, reply: Reply) -> None:
        if key in self._cache:
            self._forget(key)
        self._cache[key] = time.monotonic() + _CACHE_SECONDS, reply
        self._free_bytes -= _size(reply)
        while self._free_bytes < 0:
            self._forget(next(iter(self._cache)))

    def _forget(self, key: _Key) -> None:
        self._free_bytes += _size(self._cache.pop(key)[1])


def _size(reply: Reply) -> int:
    return len(reply.body) + _ENTRY_SIZE
