"""Each runtime's ports, on a real SQLite file and on the emulators, with no crawl running."""

import asyncio
import os
from contextlib import asynccontextmanager
from types import SimpleNamespace
from unittest import mock

import pytest

from sitefold.fleet.backends.services import connect
from sitefold.fleet.config import ServiceConfig
from sitefold.fleet.crawl import FleetCrawl
from sitefold.fleet.formats import Plan
from sitefold.fleet.storage import FleetBodies, FleetPages
from sitefold.fleet.table_scan import TableScan
from sitefold.fleet.throttle import FleetThrottle
from sitefold.local.bodies import LocalBodies
from sitefold.local.frontier import LocalFrontier
from sitefold.local.pages import LocalPages
from sitefold.local.throttle import LocalThrottle
from sitefold.local.waiting import LocalWaitingUrls
from sitefold.model.pages import ConvertOptions
from sitefold.output.final_pass import FinalPass
from sitefold.policy.rules import Rules
from sitefold.settings import Settings
from sitefold.store import open_to_write
from sitefold.urls.parts import host_of
from sitefold.workers.pool import make_page_parser

START_URLS = ["http://a.test/", "http://b.test/"]


@asynccontextmanager
async def local_ports(folder, settings, heard):
    with open_to_write(folder) as store:
        store.run.start_urls = START_URLS
        rules = Rules(settings)
        output = FinalPass(store, settings, make_page_parser(0), heard.append)
        frontier = LocalFrontier(store, rules, lambda _: None, lambda _: None)
        frontier.limit.room = settings.max_pages or frontier.limit.room
        pages = LocalPages(store, output, asyncio.create_task, frontier.row_of)

        async def take(url):
            assert frontier.take(host_of(url)).url == url
            return await frontier.get(url)

        async def waiting():
            return LocalWaitingUrls(store, frontier, pages, restart=None)

        yield SimpleNamespace(
            rules=rules,
            frontier=frontier,
            pages=pages,
            bodies=LocalBodies(4, pages.may_run_ahead),
            throttle=LocalThrottle(settings.rate),
            robots=store.run,
            take=take,
            waiting=waiting,
            flush=output.files.write_all,
        )


@asynccontextmanager
async def fleet_ports(fleet, settings, heard):
    with mock.patch.dict(os.environ, fleet.environment, clear=True):
        async with connect(ServiceConfig.from_variables(os.environ)) as services:
            crawl = FleetCrawl(services, 1, Plan(START_URLS, {}), settings)
            await crawl.quotas.rebuild([], {})
            pages = FleetPages(services.bucket, ConvertOptions(settings.content), heard.append)
            yield SimpleNamespace(
                rules=crawl.rules,
                frontier=crawl.frontier,
                pages=pages,
                bodies=FleetBodies(services.bucket),
                throttle=FleetThrottle(services.redis, settings.rate),
                robots=services.domains,
                take=crawl.frontier.get,
                waiting=lambda: TableScan.take(crawl),
                flush=lambda: asyncio.sleep(0),
            )


@pytest.fixture(params=["local", "fleet"])
def with_ports(request, tmp_path):
    """Runs `await work(ports)`. Beside the ports, these have `take(url)`, which is how a queue hands a URL out."""
    is_local = request.param == "local"
    open_ports, place = (local_ports, tmp_path) if is_local else (fleet_ports, request.getfixturevalue("fleet"))

    async def run(work, settings):
        async with open_ports(place, Settings(content="full", **settings), heard := []) as ports:
            ports.heard = heard
            await ports.frontier.add_scope_root(START_URLS[0], reached=True)
            await work(ports)

    return lambda work, **settings: asyncio.run(run(work, settings))
