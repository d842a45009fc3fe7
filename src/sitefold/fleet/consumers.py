"""What a worker does with a message: turn it into the job that its record calls for, and dispatch that."""

import asyncio
import math
from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from sitefold.events import Event, QueueUrl
from sitefold.fetch.credentials import Credentials
from sitefold.fetch.guard import AddressGuard
from sitefold.fetch.http import Http
from sitefold.fleet import telemetry
from sitefold.fleet.backends.batching import chunks
from sitefold.fleet.backends.table import READ_BATCH
from sitefold.fleet.crawl import FleetCrawl
from sitefold.fleet.formats import UrlMessage
from sitefold.fleet.rows import is_sitemaps_record, sitemap_job_of
from sitefold.fleet.storage import FleetBodies, FleetPages
from sitefold.fleet.throttle import FleetThrottle
from sitefold.model.pages import PageParser
from sitefold.model.records import State, UrlRecord
from sitefold.pipeline.crawl import Crawl, Hooks, Ports
from sitefold.pipeline.dispatch import dispatch, handle
from sitefold.pipeline.downloader import LongWaitError
from sitefold.pipeline.job import Job, job_for
from sitefold.pipeline.options import convert_options_for
from sitefold.pipeline.sitemaps import read_sitemaps
from sitefold.policy.rate import window_for
from sitefold.policy.redirects import leads_back
from sitefold.urls.parts import host_of, hostname_of

_MAX_WAIT = 5.0  # seconds that a job waits here for the throttle; a longer wait is spent as a delayed message
_MAX_DELAY = 60  # SQS allows 900, but a replaced crawl's delayed messages would keep the new one from finishing
_LOOK_AHEAD = 2.0  # seconds' worth of a host's jobs that may wait here
_MESSAGES_A_SLOT = 16  # most of them wait for the throttle


class Consumer:
    """Of the parsing queue. It needs a way to the site for the pages that it renders."""

    def __init__(self, crawl: FleetCrawl, parser: PageParser) -> None:
        self.crawl = crawl
        settings = crawl.settings
        services = crawl.services
        credentials = Credentials(settings, crawl.plan.start_urls)
        crawl.rules.logged_in = bool(credentials)
        guard = AddressGuard(
            allow_private=settings.allow_private,
            trusted=crawl.plan.trusted_addresses,
            trusted_names=map(hostname_of, crawl.plan.start_urls),
        )
        self._http = Http(settings, guard, credentials)
        ports = Ports(
            frontier=crawl.frontier,
            bodies=FleetBodies(services.bucket),
            pages=FleetPages(services.bucket, convert_options_for(settings), telemetry.log_event),
            throttle=FleetThrottle(services.redis, settings.rate),
            robots=services.domains,
            route=self._route,
        )
        self.pipeline = Crawl(crawl.rules, ports, self._http, parser, Hooks(on_event=telemetry.log_event))
        self.pipeline.reads_for_others = True

    def wants_more(self, held: int) -> bool:
        return held < self.crawl.settings.concurrency

    async def consume(self, message: UrlMessage) -> None:
        record = await self.crawl.frontier.get(message.url)
        if record and record.state is State.FETCHED:
            await dispatch(self.pipeline, await handle(self.pipeline, job_for(record)))

    async def close(self) -> None:
        await self.pipeline.close()
        await self._http.close()

    async def _route(self, jobs: Sequence[Job[Event]]) -> list[Job[Event]]:
        return await self.crawl.route(jobs)


class CrawlerConsumer(Consumer):
    """Of the frontier queue. One busy host never stops the intake, since its jobs go to its overflow queue."""

    def __init__(self, crawl: FleetCrawl, parser: PageParser) -> None:
        super().__init__(crawl, parser)
        self._downloader = self.pipeline.downloader
        self._downloader.max_wait = _MAX_WAIT
        self._waiting: Counter[str] = Counter()  # jobs without a slot, by host
        self._delayed: set[str] = set()  # hosts for which a delayed message of ours is on its way

    def wants_more(self, held: int) -> bool:
        slots = self.crawl.settings.concurrency
        return held < slots * _MESSAGES_A_SLOT and self._downloader.hosts_short_of_slots <= max(slots // 4, 1)

    async def consume(self, message: UrlMessage) -> None:
        host = host_of(message.url)
        if host in self._delayed or self._fullness(host) >= 1:
            await self._overflow(host, message)
        elif await self._visit(message):
            await self._take_from_overflow(host, 2 if self._fullness(host) < 0.5 else 1)

    async def _route(self, jobs: Sequence[Job[Event]]) -> list[Job[Event]]:
        """A redirect that leads back may have set cookies, which only this worker has."""
        others = []
        for job in jobs:
            record = job.record
            is_due = type(job.event) is QueueUrl and record.state is State.QUEUED and not job.delay
            if is_due and leads_back(record.url, record.found):
                await self._visit(self.crawl.message_for(record))
            else:
                others.append(job)
        return await self.crawl.route(others)

    async def _visit(self, message: UrlMessage) -> bool:
        """Return False if it had to be put off."""
        host = Counter([host_of(message.url)])
        self._waiting += host
        try:
            jobs = await self._wait_for_slot(message.url)
        except LongWaitError as wait:
            await self._postpone(host_of(message.url), message, wait.seconds)
            return False
        finally:
            self._waiting -= host
        await dispatch(self.pipeline, jobs)
        return True

    async def _wait_for_slot(self, url: str) -> list[Job[Event]]:
        record = await self.crawl.frontier.get(url)
        if not (record and record.state is State.QUEUED):
            return []
        if not is_sitemaps_record(record):
            return await handle(self.pipeline, job_for(record))
        state = State.DONE if await self._read_sitemaps(record) else State.PARKED
        await self.crawl.frontier.update([record], lambda now: replace(now, state=state) if now == record else now)
        return []

    async def _read_sitemaps(self, record: UrlRecord) -> bool:
        """Return False if the page limit cut them short. They are read again if there is room after all."""
        await self.pipeline.robots.verdict(record.found.scope_root)  # for the Crawl-delay
        async for pages, found in read_sitemaps(self.pipeline, sitemap_job_of(record)):
            for batch in chunks(pages, READ_BATCH):
                await dispatch(self.pipeline, await self.pipeline.admission.admit(batch, found))
                if await self.crawl.quotas.is_full():
                    return False
        return True

    def _fullness(self, host: str) -> float:
        """At 1, as many of the host's jobs wait here as can start soon."""
        requests, seconds = window_for(self.crawl.settings.rate, self._downloader.crawl_delays.get(host, 0))
        soon = math.ceil(requests * _LOOK_AHEAD / seconds) if seconds else math.inf
        return self._waiting[host] / min(soon, 2 * self._downloader.share)

    async def _overflow(self, host: str, message: UrlMessage) -> None:
        telemetry.WAITS.labels("shelved").inc()
        await self.crawl.overflow.put(host, [message])
        if host not in self._waiting and host not in self._delayed:  # those who would have taken it have just left
            await self._take_from_overflow(host, 1)

    async def _take_from_overflow(self, host: str, count: int) -> None:
        await self.crawl.send(await self.crawl.overflow.take(host, count))

    async def _postpone(self, host: str, message: UrlMessage, seconds: float) -> None:
        """One message comes back when the wait may be over, and the host's others overflow until then."""
        if host in self._delayed:
            await self._overflow(host, message)
            return
        telemetry.WAITS.labels("delayed").inc()
        delay = min(int(seconds), _MAX_DELAY)
        self._delayed.add(host)
        asyncio.get_running_loop().call_later(delay - 1, self._delayed.discard, host)
        await self.crawl.send([message], delay)
