"""Find the fleet's resources, or say what is missing."""

from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager, closing
from typing import NamedTuple

from sitefold.fleet.backends.aws import Aws
from sitefold.fleet.backends.bucket import Bucket
from sitefold.fleet.backends.domains import Domains
from sitefold.fleet.backends.queues import Queue
from sitefold.fleet.backends.redis_client import RedisClient
from sitefold.fleet.config import DOMAIN_TABLE, FRONTIER, FRONTIER_DLQ, PARSING, PARSING_DLQ, URL_TABLE, ServiceConfig
from sitefold.fleet.formats import CrawlHeader, CrawlJob, ParseJob, UrlMessage
from sitefold.model.errors import CrawlError
from sitefold.model.records import State


class Channel(NamedTuple):
    """The way to one kind of worker, for the rows in one state."""

    queue: Queue
    dead_letters: Queue
    job: type[UrlMessage]
    state: State


class Services(NamedTuple):
    aws: Aws
    redis: RedisClient
    bucket: Bucket
    domains: Domains
    frontier: Channel
    parsing: Channel

    @property
    def channels(self) -> tuple[Channel, Channel]:
        return self.frontier, self.parsing

    async def current_crawl(self) -> CrawlHeader:
        if header := await self.domains.header():
            return header
        raise CrawlError("the fleet has no crawl yet; start one with `seed-loader URL`")


@asynccontextmanager
async def connect(config: ServiceConfig, *, waits_out_outages: bool = False) -> AsyncIterator[Services]:
    """Redis is not asked until it is needed."""
    async with aclosing(RedisClient(config.redis_url)) as redis:
        with closing(Aws(config, waits_out_outages=waits_out_outages)) as aws:

            async def find(name: str) -> Queue:
                return await Queue.find(aws, name, config.queue_urls.get(name))

            frontier = Channel(await find(FRONTIER), await find(FRONTIER_DLQ), CrawlJob, State.QUEUED)
            parsing = Channel(await find(PARSING), await find(PARSING_DLQ), ParseJob, State.FETCHED)
            for table in (URL_TABLE, DOMAIN_TABLE):
                await aws.call(aws.dynamodb.describe_table, TableName=table)
            await aws.call(aws.s3.head_bucket, Bucket=config.bucket)
            redis.waits_out_outages = waits_out_outages
            yield Services(aws, redis, Bucket(aws, config.bucket), Domains(aws), frontier, parsing)
