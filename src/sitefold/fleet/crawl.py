"""One crawl, as every part of the fleet sees it: its settings, its frontier, and the queues that carry its jobs."""

import asyncio
import math
from collections.abc import Iterable, Sequence
from typing import Self

from msgspec.structs import replace

from sitefold.events import Event, QueueUrl
from sitefold.fleet.backends.services import Services
from sitefold.fleet.backends.table import Table
from sitefold.fleet.formats import CrawlJob, ParseJob, Plan, UrlMessage, pack_depth, to_json
from sitefold.fleet.frontier import FleetFrontier
from sitefold.fleet.overflow import OverflowQueue
from sitefold.fleet.quotas import Quotas
from sitefold.model.records import State, UrlRecord
from sitefold.pipeline.job import Job
from sitefold.policy.rules import Rules
from sitefold.policy.sitemaps import with_listed_files
from sitefold.settings import Settings, load_settings

_MESSAGES = {State.QUEUED: CrawlJob, State.FETCHED: ParseJob}


class FleetCrawl:
    def __init__(self, services: Services, number: int, plan: Plan, own: Settings) -> None:
        """The plan's settings beat this process's `own`."""
        self.services = services
        self.number = number
        self.plan = plan
        planned = load_settings(plan.settings, {})
        settings = replace(own, **{name: getattr(planned, name) for name in plan.settings})
        self.settings = with_listed_files(settings, plan.start_urls)
        self.rules = Rules(self.settings, start_urls=len(plan.start_urls))
        self.table = Table(services.aws, number)
        self.quotas = Quotas(services.redis, number, self.settings.max_pages)
        self.overflow = OverflowQueue(services.redis, number)
        # What lies outside one start URL's scope may lie in another's, which only the sweep is sure to know.
        has_several = len(plan.start_urls) > 1
        self.frontier = FleetFrontier(self.table, self.quotas, self.rules, self.prompt, keeps_outsiders=has_several)

    @classmethod
    async def load(cls, services: Services, number: int, own: Settings) -> Self:
        return cls(services, number, await services.bucket.plan(number), own)

    async def route(self, jobs: Sequence[Job[Event]]) -> list[Job[Event]]:
        """A job that needs no more than its stored record goes to whichever worker is free. Return the others."""
        await asyncio.gather(*[self.prompt([job.record], job.delay) for job in jobs if _is_stored(job)])
        return [job for job in jobs if not _is_stored(job)]

    async def prompt(self, records: Iterable[UrlRecord], delay: float = 0) -> None:
        """Send the message that each record's state calls for, if any."""
        await self.send([self.message_for(record) for record in records if record.state in _MESSAGES], delay)

    def message_for(self, record: UrlRecord) -> UrlMessage:
        return _MESSAGES[record.state](self.number, record.url, pack_depth(record.found))

    async def send(self, messages: Iterable[UrlMessage], delay: float = 0) -> None:
        queues = {channel.job: channel.queue for channel in self.services.channels}
        await asyncio.gather(*[queues[type(each)].send(to_json(each), math.ceil(delay)) for each in messages])


def _is_stored(job: Job[Event]) -> bool:
    return type(job.event) is QueueUrl or (job.record.state is State.FETCHED and job.result is None)
