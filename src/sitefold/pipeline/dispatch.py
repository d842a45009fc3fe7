"""The one table from event to handler. A handler returns the jobs that follow, and never calls another."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import Any

from sitefold.events import (
    CrawlPage,
    Event,
    ExtractLinks,
    Failed,
    Fetched,
    Moved,
    QueueUrl,
    SavePage,
    Skipped,
    Unchanged,
)
from sitefold.model.records import UrlRecord
from sitefold.pipeline.crawl import Crawl
from sitefold.pipeline.handlers.fetching import fetch_page, schedule_request
from sitefold.pipeline.handlers.following import end_url, follow_links, follow_redirect
from sitefold.pipeline.handlers.reading import read_page, reuse_page, save_page
from sitefold.pipeline.job import Job, job_for
from sitefold.pipeline.ports import Change
from sitefold.policy.admission import rechecked

HANDLERS: dict[type[Event], Callable[[Crawl, Job[Any]], Awaitable[list[Job[Event]]]]] = {
    QueueUrl: schedule_request,
    CrawlPage: fetch_page,
    Fetched: read_page,
    Unchanged: reuse_page,
    SavePage: save_page,
    ExtractLinks: follow_links,
    Moved: follow_redirect,
    Skipped: end_url,
    Failed: end_url,
}


def handle(crawl: Crawl, job: Job[Event]) -> Awaitable[list[Job[Event]]]:
    """For a job that comes out of a queue. Pass what it returns to `dispatch`."""
    return HANDLERS[type(job.event)](crawl, job)


async def dispatch(crawl: Crawl, jobs: Sequence[Job[Event]]) -> None:
    """Announce new jobs, let the runtime queue some, and handle the others in order; then the same for what follows."""
    while jobs:
        for job in jobs:
            if not job.silent:
                crawl.hooks.on_event(job.event)
        following = []
        for job in await crawl.ports.route(jobs):
            following += await handle(crawl, job)
        jobs = following


async def change_records(crawl: Crawl, records: Sequence[UrlRecord], change: Change, *, silent: bool = False) -> None:
    """Store a change, and dispatch the jobs that it calls for."""
    changed = await crawl.ports.frontier.update(records, change)
    await dispatch(crawl, [job_for(record, silent=silent) for record in changed])


async def recheck(crawl: Crawl, batches: Iterable[Sequence[UrlRecord]]) -> None:
    """Put records to today's rules and scope."""
    for records in batches:
        await change_records(crawl, records, lambda record: rechecked(record, crawl.rules))
