"""A worker: take messages while there is room, follow the current crawl, sweep when all is quiet, stop cleanly."""

import asyncio
from collections.abc import Callable, Coroutine, Iterable
from contextlib import suppress
from typing import NamedTuple

from sitefold.fleet import telemetry
from sitefold.fleet.backends.aws import SetupError
from sitefold.fleet.backends.batching import Locks
from sitefold.fleet.backends.queues import SqsMessage
from sitefold.fleet.backends.redis_client import key
from sitefold.fleet.backends.services import Channel, Services
from sitefold.fleet.backends.table import ReplacedError
from sitefold.fleet.consumers import Consumer
from sitefold.fleet.crawl import FleetCrawl
from sitefold.fleet.formats import CrawlHeader, NewerFormatError, Phase, UrlMessage
from sitefold.fleet.inbox import Inbox
from sitefold.fleet.sweep import sweep
from sitefold.model.errors import UsageError
from sitefold.settings import Settings

_TICK = 0.5  # seconds
_GRACE_SECONDS = 5  # for jobs to finish when the worker is told to stop, and again for handing back the rest
# While any worker holds a message or sweeps, this key lives, and nobody else sweeps.
_BUSY = ("SET", key("busy"), 1, "PX", int(3 * _TICK * 1000))


class _Assignment(NamedTuple):
    """The work on one crawl."""

    consumer: Consumer
    jobs: set[asyncio.Task[None]]


class Worker:
    def __init__(
        self,
        services: Services,
        channel: Channel,
        settings: Settings,
        make_consumer: Callable[[FleetCrawl], Consumer],
        *,
        until_done: bool,
    ) -> None:
        self._services = services
        self._settings = settings
        self._make_consumer = make_consumer
        self._until_done = until_done
        self._inbox = Inbox(channel)
        self._current: _Assignment | None = None
        self._changing_crawl = asyncio.Lock()
        self._urls = Locks()  # a second copy of a message waits, and then finds the work done
        self._work: set[asyncio.Task[None]] = set()
        self._is_sweeping = False
        self._stopping = asyncio.Event()
        self._fatal: BaseException | None = None

    def stop(self) -> None:
        self._stopping.set()

    async def run(self) -> None:
        background: set[asyncio.Task[None]] = set()
        for task in (self._inbox.keep_hidden(), self._show_busy(), self._watch()):
            self._spawn(task, background)
        self._spawn(self._take_messages(), self._work)
        await self._stopping.wait()
        if self._work:
            await asyncio.wait(self._work, timeout=_GRACE_SECONDS)
        await _cancel(self._work | background)
        if self._current:
            await self._current.consumer.close()
        with suppress(TimeoutError):  # they come back by themselves, only later
            await asyncio.wait_for(self._inbox.hand_back(), _GRACE_SECONDS)
        if self._fatal:
            raise self._fatal

    def _spawn(self, work: Coroutine[None, None, None], group: set[asyncio.Task[None]]) -> None:
        def ended(task: asyncio.Task[None]) -> None:
            group.discard(task)
            if not task.cancelled() and task.exception():
                self._fatal = self._fatal or task.exception()
                self.stop()

        group.add(task := asyncio.create_task(work))
        task.add_done_callback(ended)

    async def _take_messages(self) -> None:
        while not self._stopping.is_set():
            if self._inbox and not (self._current and self._current.consumer.wants_more(len(self._inbox))):
                await asyncio.sleep(0.02)
                continue
            for message in await self._inbox.receive():
                if not self._stopping.is_set():
                    self._spawn(self._process(message), self._work)

    async def _process(self, message: SqsMessage) -> None:
        if not (job := await self._inbox.job_in(message)):
            return
        try:
            fate = await self._handle(job)
        except (SetupError, NewerFormatError, UsageError):
            raise
        except Exception as error:  # it must cost this URL alone
            problem = f"{type(error).__name__}: {error}"[:500]
            telemetry.warn("job failed", url=job.url, receives=message.receives, problem=problem)
            await self._inbox.fail(message)
        else:
            await self._inbox.finish(message, fate)

    async def _handle(self, job: UrlMessage) -> str:
        async with self._urls[job.url]:
            if self._current is None or job.crawl > self._current.consumer.crawl.number:
                await self._follow_crawl(unless=job.crawl)
            if self._current is None or job.crawl != self._current.consumer.crawl.number:
                return "stale"
            jobs = self._current.jobs
            jobs.add(task := asyncio.create_task(self._current.consumer.consume(job)))
            try:
                await task
            except ReplacedError:
                return "stale"
            except asyncio.CancelledError:
                if self._stopping.is_set():
                    raise
                return "stale"  # a new crawl has replaced it
            finally:
                jobs.discard(task)
            return "done"

    async def _follow_crawl(self, unless: int | None = None) -> CrawlHeader | None:
        """Read which crawl is the current one, and turn to it; `unless` we are on that one by now."""
        async with self._changing_crawl:
            old = self._current
            if old and old.consumer.crawl.number == unless:
                return None
            header = await self._services.domains.header()
            if header and not (old and old.consumer.crawl.number == header.crawl):
                crawl = await FleetCrawl.load(self._services, header.crawl, self._settings)
                self._current = _Assignment(self._make_consumer(crawl), set())
                telemetry.info("joined crawl", crawl=crawl.number, start_url=crawl.plan.start_urls[0])
                if old:
                    await _cancel(old.jobs)
                    await old.consumer.close()
            return header

    async def _show_busy(self) -> None:
        while True:
            if self._inbox or self._is_sweeping:
                await self._services.redis.do(*_BUSY)
            await asyncio.sleep(_TICK)

    async def _watch(self) -> None:
        await self._services.redis.check()
        while not self._stopping.is_set():
            header = None if self._inbox else await self._follow_crawl()
            if header and header.phase is Phase.RUNNING and await self._services.redis.do(*_BUSY, "NX"):
                await self._sweep(header)
            elif header and header.phase is Phase.FINISHED and self._until_done:
                self.stop()
            await asyncio.sleep(_TICK)

    async def _sweep(self, header: CrawlHeader) -> None:
        assert self._current is not None
        self._is_sweeping = True
        with suppress(ReplacedError):
            await sweep(self._current.consumer.crawl, self._current.consumer.pipeline, header)
        self._is_sweeping = False


async def _cancel(tasks: Iterable[asyncio.Task[None]]) -> None:
    tasks = list(tasks)
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
