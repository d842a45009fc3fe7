"""When the queues look empty: find what was lost, take the decisions that had to wait, or finish the crawl."""

import asyncio

from msgspec.structs import replace

from sitefold.fleet import telemetry
from sitefold.fleet.backends.batching import chunks
from sitefold.fleet.backends.queues import BATCH
from sitefold.fleet.crawl import FleetCrawl
from sitefold.fleet.dead_letters import mark_dead_letters
from sitefold.fleet.formats import CrawlHeader, Phase
from sitefold.fleet.table_scan import TableScan
from sitefold.pipeline.crawl import Crawl
from sitefold.pipeline.idle import decide_next

_AT_ONCE = 100


async def sweep(crawl: FleetCrawl, pipeline: Crawl, header: CrawlHeader) -> None:
    """Any worker may do this, and be killed at any point of it. `header` was read before."""
    if not await _queues_look_empty(crawl):
        return
    await mark_dead_letters(crawl)
    writes = (await TableScan.take(crawl)).writes
    scan = await TableScan.take(crawl)
    # The counts of SQS lag, so it takes the table to show that nobody is at work.
    if scan.writes != writes or not await _queues_look_empty(crawl):
        return

    if scan.queued or scan.fetched:
        await _send_again(crawl, scan)
        return
    if scan.kinds():
        await crawl.quotas.rebuild(scan.distinct.values(), scan.runs)
    if await decide_next(pipeline, scan):
        return
    if await crawl.services.domains.put_header(replace(header, phase=Phase.FINISHED)):
        telemetry.info("crawl finished", crawl=crawl.number)
        await crawl.services.redis.forget(crawl.number)


async def _queues_look_empty(crawl: FleetCrawl) -> bool:
    depths = await asyncio.gather(*[channel.queue.depth() for channel in crawl.services.channels])
    return not any(map(any, depths))


async def _send_again(crawl: FleetCrawl, scan: TableScan) -> None:
    """By way of the overflow queues, where most of them are already if the queues only looked empty."""
    telemetry.info("sending again", queued=sum(map(len, scan.queued.values())), fetched=len(scan.fetched))
    for host, messages in scan.queued.items():
        await crawl.overflow.put(host, messages)
    for hosts in chunks(list(scan.queued), _AT_ONCE):
        await crawl.send([message for host in hosts for message in await crawl.overflow.take(host, BATCH)])
    for chunk in chunks(scan.fetched, _AT_ONCE):
        await crawl.send(chunk)
