"""Begin a crawl, or add rows to it from outside."""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from msgspec.structs import replace

from sitefold.fetch.guard import AddressGuard, is_public, parse_address
from sitefold.fleet.backends.services import Services
from sitefold.fleet.backends.table import ReplacedError
from sitefold.fleet.crawl import FleetCrawl
from sitefold.fleet.formats import CrawlHeader, Phase, Plan
from sitefold.model.errors import CrawlError, UsageError
from sitefold.model.records import Discovery
from sitefold.pipeline.admission import Admission
from sitefold.settings import Settings
from sitefold.urls.parts import hostname_of


async def seed(services: Services, start_urls: list[str], given: dict[str, Any], *, fresh: bool) -> bool:
    """Return whether the crawl is new. The same URLs and settings again go on with one that is unfinished."""
    await services.redis.check()
    header = await services.domains.header()
    if header and header.phase is not Phase.FINISHED and not fresh:
        crawl = await FleetCrawl.load(services, header.crawl, Settings())
        if (set(crawl.plan.start_urls), crawl.plan.settings) != (set(start_urls), given):
            first = crawl.plan.start_urls[0]
            raise UsageError(f"the crawl of {first} is not finished; wait for it, or replace it with --fresh")
    else:
        crawl = await _begin(services, Plan(start_urls, given, await _private_addresses(start_urls)), header)
    async with loading(crawl):
        await crawl.route(await Admission(crawl.frontier, crawl.rules).admit(start_urls, Discovery()))
    return header is None or header.crawl != crawl.number


@asynccontextmanager
async def loading(crawl: FleetCrawl) -> AsyncIterator[None]:
    """Meanwhile no sweep can finish the crawl. If this is cut short, the same command again mends that."""
    await _enter(crawl, Phase.LOADING)
    yield
    await _enter(crawl, Phase.RUNNING)


async def _enter(crawl: FleetCrawl, phase: Phase) -> None:
    while (header := await crawl.services.current_crawl()).crawl == crawl.number:
        if await crawl.services.domains.put_header(replace(header, phase=phase)):
            return
    raise ReplacedError


async def _begin(services: Services, plan: Plan, last: CrawlHeader | None) -> FleetCrawl:
    # From the clock, so that it is above those of the old rows even if the header was lost.
    number = max(time.time_ns() // 1_000_000, last.crawl + 1 if last else 0)
    crawl = FleetCrawl(services, number, plan, Settings())
    await services.bucket.put_plan(number, plan)
    await crawl.quotas.rebuild([], {})
    if not await services.domains.put_header(CrawlHeader(number, Phase.LOADING)):
        raise CrawlError("another crawl was started just now")
    if last:
        await services.redis.forget(last.crawl)
    return crawl


async def _private_addresses(start_urls: list[str]) -> list[str]:
    """Resolved once, here, so that a name cannot be pointed at a private address later on."""
    addresses = await AddressGuard(allow_private=False).trust(map(hostname_of, start_urls))
    return sorted({address for address in addresses if not is_public(parse_address(address))})
