"""The thread on which a library keeps its workers, browser and connections warm."""

import asyncio
from collections.abc import Coroutine
from concurrent.futures import Future
from typing import TypeVar

from sitefold.browser import Tabs
from sitefold.fetch.guard import AddressGuard
from sitefold.fetch.http import Connections
from sitefold.library.background import Background
from sitefold.local.sharing import SharedRobots, Sharing
from sitefold.model.loops import on_loop
from sitefold.settings import Settings
from sitefold.workers.process import worker_count
from sitefold.workers.shared_pool import SharedPool

Answer = TypeVar("Answer")


class SharedThread:
    """Single pages are fetched on its loop. Each crawl has its own thread, since a final pass can block for long."""

    def __init__(self, settings: Settings) -> None:
        started = Future[tuple[asyncio.AbstractEventLoop, Sharing]]()
        self._thread = Background(lambda: self._serve(settings, started))
        self._thread.start()
        self._loop, self.sharing = started.result()

    def warm_up(self) -> None:
        self._loop.call_soon_threadsafe(self.sharing.parser.warm_up)

    async def run(self, work: Coroutine[None, None, Answer]) -> Answer:
        return await on_loop(self._loop, work)

    def close(self) -> None:
        self._thread.stop()

    async def _serve(self, settings: Settings, started: Future[tuple[asyncio.AbstractEventLoop, Sharing]]) -> None:
        loop = asyncio.get_running_loop()
        sharing = Sharing(
            SharedRobots(),
            SharedPool(worker_count(settings.workers) or 1, loop),
            Tabs(settings, loop),
            AddressGuard(allow_private=settings.allow_private),
            Connections(),
        )
        started.set_result((loop, sharing))
        try:
            await loop.create_future()
        finally:
            await asyncio.gather(sharing.tabs.close(), sharing.parser.close(), sharing.connections.close())
