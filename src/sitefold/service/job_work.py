"""What a job does: crawl a site, or scrape a list of URLs. After a kill, each goes on from what it had stored."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from sitefold.events import Event, Reason
from sitefold.library.addresses import web_url
from sitefold.library.folder import Folder
from sitefold.library.library import Library
from sitefold.library.results import describe_failure
from sitefold.model.errors import NoCrawlError, UrlError
from sitefold.model.escapes import safe_json
from sitefold.pipeline.crawl import Hooks
from sitefold.service.documents import ScrapeOptions, document_of
from sitefold.service.reach import Reach, ReachFilter
from sitefold.service.scrapes import scrape, stored_page
from sitefold.service.tracking import track
from sitefold.service.webhooks import Webhook, add_post
from sitefold.settings.choices import Values
from sitefold.settings.kept import CrawlRequest
from sitefold.store import Store, open_to_read
from sitefold.store.jobs import JobFailure
from sitefold.store.service import ServiceState

_COLLECT_SECONDS = 0.5
_BATCH_CONCURRENCY = 8
_MAX_LISTED = 10_000  # URLs that robots.txt forbids


class JobOrder(Struct, frozen=True):
    """A batch has no `reach`. A crawl's `urls` are its start URL, and then the targets of that one's redirects."""

    urls: list[str]
    options: ScrapeOptions
    reach: Reach | None = None
    settings: Values = {}  # of the job as a whole, by their keywords
    limit: int = 0  # documents of a crawl
    webhook: Webhook | None = None
    has_secrets: bool = False  # headers, which are not stored

    @property
    def kind(self) -> str:
        return "batch_scrape" if self.reach is None else "crawl"


class JobWork:
    def __init__(self, job: str, order: JobOrder, state: ServiceState, library: Library, folder: Path) -> None:
        """`folder` is for the state of a crawl."""
        self._job = job
        self._order = order
        self._state = state
        self._library = library
        self._folder = Folder(folder)
        with state.transaction() as tables:
            self._versions = tables.jobs.versions(job)  # of its documents, by URL

    async def run(self) -> None:
        order = self._order
        await (self._scrape_all() if order.reach is None else self._crawl(ReachFilter(order.reach, order.urls)))

    async def _scrape_all(self) -> None:
        with self._state.transaction() as tables:
            done = self._versions.keys() | {failure.url for failure in tables.jobs.failures(self._job)}
        waiting = (url for url in self._order.urls if url not in done)

        async def take_urls() -> None:
            for url in waiting:
                try:
                    self._store(url, "", await scrape(self._library, web_url(url), self._order.options, url))
                except UrlError as error:
                    with self._state.transaction() as tables:
                        tables.jobs.add_failures(
                            self._job, [JobFailure(url, error.ending.reason, str(error), time.time())]
                        )

        count = min(self._order.settings.get("concurrency", _BATCH_CONCURRENCY), _BATCH_CONCURRENCY)
        await asyncio.gather(*(take_urls() for _ in range(count)))

    async def _crawl(self, reach: ReachFilter) -> None:
        if not self._has_finished():
            order = self._order
            # A start that fails the patterns is read for its links, and is no document.
            given = (
                order.options.settings
                | order.settings
                | {"max_pages": order.limit + (not reach.matches(order.urls[0]))}
            )
            request = CrawlRequest(order.urls[:1], self._library.choices_with(given), is_trusted=False)
            hooks = Hooks(on_event=lambda event: self._note(event, reach), url_filter=reach.allows)
            async with self._folder.crawl(request, hooks, sharing=self._library.sharing) as run:
                crawling = asyncio.create_task(run.finish())
                try:
                    while not (await asyncio.wait([crawling], timeout=_COLLECT_SECONDS))[0]:
                        await asyncio.to_thread(self._collect, reach, is_final=False)
                finally:
                    crawling.cancel()
                    await crawling
        self._collect(reach, is_final=True)

    def _has_finished(self) -> bool:
        with suppress(NoCrawlError):
            return self._folder.status(with_lists=False).finished
        return False

    def _note(self, event: Event, reach: ReachFilter) -> None:
        known = len(reach.starts)
        reach.on_event(event)
        if len(reach.starts) > known:  # a resumed crawl does not hear of that redirect again
            with self._state.transaction() as tables:
                stored = msgspec.json.decode(tables.jobs.order(self._job), type=JobOrder)
                tables.jobs.set_order(
                    self._job, msgspec.json.encode(msgspec.structs.replace(stored, urls=reach.starts))
                )

    def _collect(self, reach: ReachFilter, *, is_final: bool) -> None:
        """Make documents of the new pages. The final pass may improve some, and find that others are duplicates."""
        order = self._order
        with open_to_read(self._folder.path) as store:
            saved = {url: version for url, _, version in store.served.versions() if reach.matches(url)}
            pending = store.reports.count_outcomes()["pending"]
            gone = self._versions.keys() - saved.keys() if is_final else set()
            with self._state.transaction() as tables:
                tables.jobs.set_total(self._job, min(len(saved) + pending, order.limit))
                tables.jobs.delete_documents(self._job, gone)
                if is_final:
                    tables.jobs.delete_failures(self._job)
                tables.jobs.add_failures(self._job, _failures(store))
            for url in gone:
                del self._versions[url]
            if not is_final and "changeTracking" in order.options.formats:  # a page is compared once, as it ends up
                return
            for url, version in saved.items():
                is_new = url not in self._versions and len(self._versions) < order.limit
                if is_new or (is_final and self._versions.get(url, version) != version):
                    self._store(url, version, document_of(stored_page(store, url), order.options))

    def _store(self, url: str, version: str, document: dict[str, Any]) -> None:
        order = self._order
        with self._state.transaction() as tables:
            track(document, order.options, tables, self._state.secret)
            tables.jobs.put_document(self._job, url, version, safe_json(document))
            if url not in self._versions:
                fields = {"success": True, "id": self._job, "data": [document]}
                add_post(tables, self._job, order.webhook, f"{order.kind}.page", fields)
        self._versions[url] = version


def _failures(store: Store) -> Iterator[JobFailure]:
    now = time.time()
    for entry in (*store.reports.failures(), *store.reports.failed_starts()):
        yield JobFailure(entry["url"], entry["reason"], describe_failure(entry), now)
    for reason in (Reason.ROBOTS, Reason.PRIVATE_ADDRESS, Reason.NEEDS_BROWSER):
        for url in store.reports.urls_with(reason, _MAX_LISTED):
            yield JobFailure(url, reason, describe_failure({"url": url, "reason": reason}), now)
