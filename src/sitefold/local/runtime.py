"""A crawl on one machine: a task for each host takes jobs from its queue, until nothing is left to decide."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

from sitefold.events import CrawlPage, Event, QueueUrl
from sitefold.fetch.credentials import Credentials
from sitefold.fetch.guard import AddressGuard
from sitefold.fetch.http import Http
from sitefold.local.bodies import LocalBodies
from sitefold.local.folder_settings import read_kept, require_log_in, write_kept
from sitefold.local.frontier import LocalFrontier
from sitefold.local.pages import LocalPages
from sitefold.local.quick import QuickRefresh
from sitefold.local.replacing import open_folder
from sitefold.local.runs import RunKind, begin_run, check_start_urls, has_new_rules, have_settings_changed
from sitefold.local.sharing import FolderRobots, Sharing
from sitefold.local.tasks import Tasks
from sitefold.local.throttle import LocalThrottle
from sitefold.local.waiting import LocalWaitingUrls
from sitefold.model.pages import PageParser
from sitefold.model.records import Discovery, SitemapJob
from sitefold.output.final_pass import FinalPass
from sitefold.output.index import write_index
from sitefold.pipeline.crawl import Crawl, Hooks, Ports
from sitefold.pipeline.dispatch import dispatch, handle, recheck
from sitefold.pipeline.idle import decide_next
from sitefold.pipeline.job import Job, job_for
from sitefold.pipeline.sitemaps import read_sitemaps
from sitefold.policy.admission import REASONS_TO_ASK_AGAIN
from sitefold.policy.ending import PageCount, room_left
from sitefold.policy.junk import JUNK_REASONS
from sitefold.policy.rules import Rules
from sitefold.policy.sitemaps import with_listed_files
from sitefold.settings.choices import Values
from sitefold.settings.kept import CrawlRequest, kept_after, offered, settings_taken, trusts_start
from sitefold.store import Store
from sitefold.urls.parts import host_of, hostname_of
from sitefold.urls.start_urls import urls_to_request
from sitefold.workers.pool import make_page_parser
from sitefold.workers.process import Process

_TICK = 0.1  # seconds
_SITEMAP_BATCH = 2000


@asynccontextmanager
async def open_crawl(
    request: CrawlRequest,
    output: Path,
    hooks: Hooks,
    forked: Sequence[Process] = (),
    sharing: Sharing | None = None,
) -> AsyncIterator["LocalRuntime"]:
    """Lock the folder and begin a run, under the settings that the request and the folder come to."""
    kept = read_kept(output, request.choices)
    start_urls = urls_to_request(request.urls)
    settings = with_listed_files(request.choices.settings(offered(kept, request)), start_urls)
    credentials = Credentials(settings, request.urls)
    require_log_in(output, kept, has_credentials=bool(credentials))
    async with AsyncExitStack() as stack:
        parser = sharing.parser if sharing else make_page_parser(settings.workers, forked)
        if not sharing:
            stack.push_async_callback(parser.close)

        guard = AddressGuard(allow_private=settings.allow_private)
        http = Http(settings, guard, credentials)
        stack.push_async_callback(http.close)
        start_urls = list(map(http.redactor.hide_in_text, start_urls))  # one copied from a browser may hold its session
        store = stack.enter_context(open_folder(output, replace=settings.fresh))
        if not sharing:
            stack.callback(parser.dismiss)  # the workers end while the state is being closed
            if store.replies.is_empty():  # a refresh may have nothing to convert
                parser.warm_up()
        check_start_urls(store, start_urls)
        write_kept(store, kept_after(kept, request, logged_in=bool(credentials), has_filter=bool(hooks.url_filter)))
        if trusts_start(kept, request):  # a person chose these URLs, so they may be private addresses
            await guard.trust(map(hostname_of, start_urls))

        rules = Rules(
            settings,
            start_urls=len(start_urls),
            logged_in=bool(credentials),
            processed_types=hooks.processed_types,
            url_filter=hooks.url_filter,
        )
        runtime = LocalRuntime(start_urls, store, rules, http, parser, hooks, sharing)
        runtime.taken_settings = settings_taken(offered(kept, request), request.choices)
        stack.push_async_callback(runtime.stop)
        with store.abandoned_on_error():
            await runtime.begin()
            yield runtime


class LocalRuntime:
    def __init__(
        self,
        start_urls: list[str],
        store: Store,
        rules: Rules,
        http: Http,
        parser: PageParser,
        hooks: Hooks,
        sharing: Sharing | None,
    ) -> None:
        self.settings = settings = rules.settings
        self.taken_settings: Values = {}  # from the folder
        self.start_urls = start_urls
        self.store = store
        self.kind = RunKind.NEW
        self.throttle = LocalThrottle(settings.rate, sharing.robots if sharing else None)
        self._shared_robots = FolderRobots(store.run, sharing.robots) if sharing else None
        self._tasks = Tasks(around=store.abandoned_on_error)
        self._busy_hosts: set[str] = set()
        self._output = FinalPass(store, settings, parser, hooks.on_event)
        self._frontier = LocalFrontier(store, rules, self._wake, self._queue_sitemaps)
        self._pages = LocalPages(store, self._output, self._tasks.spawn, self._frontier.row_of)
        self._bodies = LocalBodies(settings.concurrency, self._pages.may_run_ahead)
        self._waiting = LocalWaitingUrls(store, self._frontier, self._pages, self._restart)
        ports = Ports(
            frontier=self._frontier,
            bodies=self._bodies,
            pages=self._pages,
            throttle=self.throttle,
            robots=self._shared_robots or store.run,
            cache=None if store.replies.is_empty() else store.replies,
            route=self._route,
        )
        self._crawl = Crawl(rules, ports, http, parser, hooks, sharing.tabs if sharing else None)
        self._quick = QuickRefresh(self._crawl, store, self._output.templates)

    async def begin(self) -> None:
        """Nothing here suspends, so no queue is served before `run`."""
        crawl = self._crawl
        self.kind = begin_run(self.store, self.start_urls, self._output.review, logged_in=crawl.rules.logged_in)
        self._pages.begin()
        crawl.robots.run_started = self.store.run.started
        if self._shared_robots and self.kind is RunKind.NEW:  # a refresh is asked for to see the site as it is now
            crawl.robots.run_started = self._shared_robots.fresh_since
        await self._frontier.restore_scope_roots()
        has_other_settings = have_settings_changed(self.store, crawl.rules, crawl.hooks)
        if has_other_settings and self.kind is RunKind.RESUME:
            self.store.urls.requeue_with_reasons(REASONS_TO_ASK_AGAIN)
            if crawl.settings.all_pages:
                self.store.urls.forget_doubts()
                self.store.urls.requeue_with_reasons(JUNK_REASONS)
        if (has_new_rules(self.store) or has_other_settings) and self.kind is RunKind.RESUME:
            await recheck(crawl, self.store.urls.not_dormant())
        await dispatch(crawl, await crawl.admission.admit(self.start_urls, Discovery()))
        if self.kind is not RunKind.RESUME:
            write_index(self.store)  # the last run's would look finished
        self.store.commit()
        if crawl.settings.max_pages:
            self._frontier.limit.room = room_left(
                crawl.settings.max_pages, PageCount(self.store.pages.count_for_limit())
            )

    async def run(self) -> None:
        """To the end, final pass included."""
        self._wake_all()
        await self._work_through()
        if self.settings.images:
            from sitefold.local.pictures import queue_pictures

            await self._pages.convert_all()
            await queue_pictures(self._crawl, self.store)
            await self._work_through()
        await self._output.run()
        if not self.store.run.not_replaced:
            self.store.dates.finish_run(self.store.run.started)
            self.store.commit()

    async def stop(self) -> None:
        await self._tasks.cancel()
        await self._crawl.close()
        self.throttle.close()

    async def _work_through(self) -> None:
        """Until nothing is queued, under way or left to decide."""
        while True:
            while not await self._tasks.wait(_TICK):
                self._pages.release_overdue()
                self._output.files.checkpoint()
            if not (await decide_next(self._crawl, self._waiting) or await self._quick.test_dates()):
                return

    async def _route(self, jobs: Sequence[Job[Event]]) -> list[Job[Event]]:
        """A QueueUrl waits as its row in the frontier, or, for a retry, in a task."""
        others = []
        for job in jobs:
            if type(job.event) is not QueueUrl:
                others.append(job)
            elif job.delay:
                self._tasks.spawn(self._retry(job))
        return others

    def _wake(self, host: str) -> None:
        if host not in self._busy_hosts:
            self._busy_hosts.add(host)
            self._tasks.spawn(self._serve_queue(host))

    def _wake_all(self) -> None:
        for host in self.store.urls.queued_hosts():
            self._wake(host)

    async def _restart(self) -> bool:
        self._wake_all()
        if not self._tasks:  # the sitemaps that the page limit cut short come behind all that is linked
            await self._frontier.restore_scope_roots()
        return bool(self._tasks)

    async def _serve_queue(self, host: str) -> None:
        """One URL at a time waits for its slot, so memory does not grow with the queue."""
        while record := self._frontier.take(host):
            if (jobs := await self._quick.reuse(record)) is None:
                jobs = await handle(self._crawl, job_for(record))
            if jobs and type(jobs[0].event) is CrawlPage:
                self._tasks.spawn(self._see_through(record.url, jobs))
            else:
                await self._see_through(record.url, jobs)
                await asyncio.sleep(0)
        self._busy_hosts.remove(host)

    async def _retry(self, job: Job[Event]) -> None:
        await asyncio.sleep(job.delay)
        await self._see_through(job.record.url, await handle(self._crawl, job))

    async def _see_through(self, url: str, jobs: list[Job[Event]]) -> None:
        with self._crawl.downloader.busy(host_of(url)):  # its links may be the host's next requests
            await dispatch(self._crawl, jobs)
        self._bodies.discard(url)
        self._output.files.checkpoint()

    def _queue_sitemaps(self, job: SitemapJob) -> None:
        self._quick.count_unread_sitemaps(+1)
        self._tasks.spawn(self._read_sitemaps(job))

    async def _read_sitemaps(self, job: SitemapJob) -> None:
        async for pages, found in read_sitemaps(self._crawl, job, lambda dates: self.store.dates.add(dates.items())):
            if pages:
                self.store.run.mark_sitemap_listing(found.referrer)
            for start in range(0, len(pages), _SITEMAP_BATCH):  # a long list must not stall the requests in flight
                await dispatch(
                    self._crawl, await self._crawl.admission.admit(pages[start : start + _SITEMAP_BATCH], found)
                )
                await asyncio.sleep(0)
            if self._frontier.limit.is_holding_back:
                break
        else:
            self.store.run.mark_sitemaps_read(job.subject)
        self._quick.count_unread_sitemaps(-1)
