"""The service as a whole: its parts, and the thread that starts whatever is due."""

import asyncio
import logging
import shutil
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any

from msgspec.structs import replace

from sitefold.library.background import Background
from sitefold.library.library import Library
from sitefold.model.errors import BusyError, CrawlError
from sitefold.service.crawls import Crawls
from sitefold.service.documents import ScrapeOptions
from sitefold.service.jobs import Jobs
from sitefold.service.schedules import Schedules
from sitefold.service.scrapes import MapOrder, map_site, scrape
from sitefold.service.tracking import track
from sitefold.service.webhooks import Poster
from sitefold.store.service import ServiceState

_TICK = 0.25  # seconds
_EXPIRY_SECONDS = 600
_MAX_AT_ONCE = {"scrapes": 128, "maps": 16}
_log = logging.getLogger("sitefold")


class Service:
    def __init__(self, library: Library) -> None:
        """It takes the library's lock, so that no second service can."""
        self.library = library
        self._state = state = ServiceState(library.path)
        self.secret = state.secret
        self.scratch = state.folder / "scratch"  # for files that last as long as a request
        self._schedules = Schedules(state, library)
        self.crawls = Crawls(library, self._schedules)
        self.jobs = Jobs(state, library)
        self._under_way = dict.fromkeys(_MAX_AT_ONCE, 0)
        self._clock = Background(self._start_what_is_due)

    def start(self) -> None:
        """Go on with all that an earlier process left unfinished."""
        shutil.rmtree(self.scratch, ignore_errors=True)
        self.scratch.mkdir(exist_ok=True)
        self.library.on_run_end = self._schedules.note_end
        self.library.warm_up()
        self._clock.start()

    def close(self) -> None:
        self._clock.stop()
        self.jobs.close()
        self.library.close()
        self._state.close()

    async def scrape(self, url: str, options: ScrapeOptions, asked: str) -> dict[str, Any]:
        """Call this and `map` on one event loop only."""
        async with self._counted("scrapes"):
            options = replace(options, settings=options.settings | {"retries": 1})  # some callers wait only seconds
            document = await scrape(self.library, url, options, asked)
            if "changeTracking" in options.formats:
                await asyncio.to_thread(self._track, document, options)
            return document

    async def map(self, order: MapOrder) -> list[str]:
        async with self._counted("maps"):
            return await map_site(self.library, order, self.scratch)

    def _track(self, document: dict[str, Any], options: ScrapeOptions) -> None:
        with self._state.transaction() as tables:
            track(document, options, tables, self.secret)

    @asynccontextmanager
    async def _counted(self, work: str) -> AsyncIterator[None]:
        if self._under_way[work] >= _MAX_AT_ONCE[work]:
            raise BusyError(f"{_MAX_AT_ONCE[work]} {work} are under way already; ask again shortly")
        self._under_way[work] += 1
        try:
            yield
        finally:
            self._under_way[work] -= 1

    async def _start_what_is_due(self) -> None:
        poster = Poster(self._state, self.library.settings)
        _attempt(self._schedules.report_missed, self.library.resume_all)
        next_expiry = 0.0
        while True:
            _attempt(self.jobs.start_waiting, self._schedules.start_due, poster.send_due)
            if time.monotonic() > next_expiry:
                _attempt(self.jobs.expire)
                next_expiry = time.monotonic() + _EXPIRY_SECONDS
            await asyncio.sleep(_TICK)


def _attempt(*steps: Callable[[], None]) -> None:
    """A full disk, or a fault in one step, must not end all schedules for good."""
    for step in steps:
        try:
            step()
        except CrawlError as error:
            _log.warning("%s", error)
        except Exception:
            _log.exception("the service met a fault of its own")
