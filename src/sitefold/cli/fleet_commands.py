"""What `crawler fleet` does: set the fleet up, say where its crawl stands, and put dead letters back."""

from argparse import Namespace
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from sitefold.cli.terminal import say, show, show_json
from sitefold.fleet.backends.provision import provision
from sitefold.fleet.backends.services import connect
from sitefold.fleet.config import ServiceConfig
from sitefold.fleet.crawl import FleetCrawl
from sitefold.fleet.dead_letters import redrive
from sitefold.fleet.formats import CrawlHeader
from sitefold.fleet.seeding import loading
from sitefold.fleet.status import status_of
from sitefold.model.wording import counted, first_and_more, listed
from sitefold.settings import Settings

_STATES = {"loading": "loading; if that was cut short, run the same command again"}


@asynccontextmanager
async def open_fleet_crawl(config: ServiceConfig, settings: Settings) -> AsyncIterator[tuple[FleetCrawl, CrawlHeader]]:
    async with connect(config) as services:
        header = await services.current_crawl()
        yield await FleetCrawl.load(services, header.crawl, settings), header


async def init(config: ServiceConfig, _: Namespace) -> int:
    await provision(config, lambda word, subject: say(f"{word:<8} {subject}"))
    return 0


async def show_status(config: ServiceConfig, arguments: Namespace) -> int:
    async with open_fleet_crawl(config, Settings()) as (crawl, header):
        status = await status_of(crawl, header)
    if arguments.json:
        show_json(status)
        return 0
    show(f"{first_and_more(status.start_urls)}: {_STATES.get(status.state, status.state)}")
    for outcome, count in status.outcomes.items():
        if count or outcome == "saved":
            show(f"  {outcome:<10}{count:>9,}  {listed(status.reasons.get(outcome, {}))}".rstrip())
    show("", f"  {'queue':<22}{'waiting':>10}{'in flight':>10}{'delayed':>10}")
    for queue, depth in status.queues.items():
        show(f"  {queue:<22}" + "".join(f"{count:>10,}" for count in depth.values()))
    return 0


async def redrive_dead_letters(config: ServiceConfig, _: Namespace) -> int:
    async with open_fleet_crawl(config, Settings()) as (crawl, _header), loading(crawl):
        queued, removed = await redrive(crawl)
    say(f"Queued {counted(queued, 'URL')} again, and removed {counted(removed, 'dead letter')}.")
    return 0
