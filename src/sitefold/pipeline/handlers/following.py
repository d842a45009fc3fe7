"""Follow what a URL leads to, and mark its record as done. That comes last, so a killed worker loses no link."""

from msgspec.structs import replace

from sitefold.events import Event, ExtractLinks, Failed, Moved, Notice, Reason, Skipped
from sitefold.model.records import State, UrlRecord
from sitefold.pipeline.crawl import Crawl
from sitefold.pipeline.job import Job, ReadResult, job_for
from sitefold.policy.admission import by_embedding, links_by_discovery, own_root_of, with_folder_noted
from sitefold.policy.content_types import wants_pictures
from sitefold.policy.progress import finished, with_result
from sitefold.policy.redirects import by_redirect, leads_back, revisited
from sitefold.policy.sitemaps import sitemap_jobs

_NOFOLLOW = "it says nofollow, so its links are not followed; if the site is yours, --ignore-robots overrides that"


async def follow_links(crawl: Crawl, job: Job[ExtractLinks]) -> list[Job[Event]]:
    assert job.result is not None
    scan = job.result.scan
    settings = crawl.settings
    if not (record := await _latest(crawl, job.record)):
        return []
    if record.found.is_start:
        record = with_folder_noted(record, scan.links)
        await crawl.ports.frontier.add_scope_root(own_root_of(record), reached=True)

    pictures = _pictures(crawl, record, job.result) if scan.pictures else []
    jobs = await crawl.admission.admit(pictures, by_embedding(record)) if pictures else []
    if settings.ignore_robots or not scan.nofollow:
        for urls, found in links_by_discovery(record, scan, crawl.rules):
            jobs += await crawl.admission.admit(urls, found)
    elif record.found.is_start and scan.links and crawl.rules.has_few_starts and settings.max_depth != 0:
        crawl.hooks.on_event(Notice(record.url, _NOFOLLOW))
    if record.found.is_start:
        await _queue_sitemaps(crawl, record)
    return jobs + await _finish(crawl, record)


async def follow_redirect(crawl: Crawl, job: Job[Moved]) -> list[Job[Event]]:
    frontier = crawl.ports.frontier
    if not (record := await _latest(crawl, replace(job.record, ending=job.event))):
        return []
    found = by_redirect(record, logged_in=crawl.rules.logged_in)
    target = job.event.to
    if found.is_start and found.scope_root and crawl.settings.scope == "path":
        await frontier.add_scope_root(found.scope_root, reached=True)
    jobs = await crawl.admission.admit([target], found) if target != record.url else []
    jobs += await _finish(crawl, record)

    is_new_reply = job.record.ending is None
    if is_new_reply and leads_back(target, found) and (known := await frontier.get(target)):
        jobs += map(job_for, await frontier.update([known], lambda latest: revisited(latest, found)))
    return jobs


async def end_url(crawl: Crawl, job: Job[Skipped | Failed]) -> list[Job[Event]]:
    if job.record.state is State.DONE:  # a rule or a wave skipped it, in the write that took the decision
        return []
    record = replace(job.record, ending=job.event)
    if record.found.is_start:
        await crawl.ports.frontier.add_scope_root(record.url, reached=job.event.reason == Reason.SITEMAP)
        await _queue_sitemaps(crawl, record)
    return await _finish(crawl, record)


def _pictures(crawl: Crawl, record: UrlRecord, result: ReadResult) -> list[str]:
    """A processor gets all that the rules allow. So does the fleet, whose export may keep more of the page."""
    if not crawl.settings.images:
        return result.scan.pictures
    shown = crawl.ports.pages.pictures(result) if crawl.rules.saves(record.url) else None
    if shown is None and not wants_pictures(crawl.hooks.processed_types):
        return []
    return list(dict.fromkeys([*(shown or ()), *filter(crawl.rules.may_be_page, result.scan.pictures)]))


async def _queue_sitemaps(crawl: Crawl, start: UrlRecord) -> None:
    for each in sitemap_jobs(start, own_root_of(start), crawl.rules):
        await crawl.ports.frontier.queue_sitemaps(each)


async def _latest(crawl: Crawl, result: UrlRecord) -> UrlRecord | None:
    """A better way to the URL may have been found while it was being fetched and read."""
    latest = await crawl.ports.frontier.get(result.url)
    return with_result(latest, result) if latest else None


async def _finish(crawl: Crawl, result: UrlRecord) -> list[Job[Event]]:
    changed = await crawl.ports.frontier.update([result], lambda latest: finished(latest, result))
    return [job_for(record) for record in changed if record.state is not State.DONE]
