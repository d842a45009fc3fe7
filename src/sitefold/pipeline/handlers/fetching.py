"""From a queued URL to its reply."""

from sitefold.events import CrawlPage, Event, Fetched, QueueUrl, Unchanged
from sitefold.fetch.reply import Reply
from sitefold.model.blobs import digest
from sitefold.model.records import EarlierReply, Ending, ReplyFacts
from sitefold.pipeline.crawl import Crawl
from sitefold.pipeline.job import Job
from sitefold.pipeline.no_page import end_or_retry
from sitefold.pipeline.ports import ReplyCache
from sitefold.pipeline.requests import request_page
from sitefold.policy.progress import fetched
from sitefold.urls.extensions import type_matches
from sitefold.urls.parts import host_of


async def schedule_request(crawl: Crawl, job: Job[QueueUrl]) -> list[Job[Event]]:
    """Ask robots.txt, and wait for room under the page limit and for a slot, which `fetch_page` releases."""
    record = job.record
    host = host_of(record.url)
    if ending := await crawl.robots.verdict(record.url) or crawl.silent_hosts.verdict(host, record.url):
        return [Job(ending, record)]
    if not await crawl.ports.frontier.reserve_room(record):
        return []
    if crawl.hooks.ready:
        await crawl.hooks.ready()
    await crawl.downloader.acquire(host, crawl.downloader.max_wait)
    if ending := crawl.silent_hosts.verdict(host, record.url):  # it was given up during the wait
        crawl.downloader.release(host)
        return [Job(ending, record)]
    return [Job(_request_for(crawl, record.url), record)]


async def fetch_page(crawl: Crawl, job: Job[CrawlPage]) -> list[Job[Event]]:
    host = host_of(job.record.url)
    try:
        answer = await request_page(
            crawl.downloader,
            job.event,
            crawl.rules.wanted_types,
            crawl.settings.max_size,
            is_start=job.record.found.is_start,
        )
        crawl.silent_hosts.note(host, answer)
        if not isinstance(answer, Ending):
            # Still in the slot, so that replies which wait for room hold further requests back.
            event, facts, silent = await _keep(crawl, answer)
    finally:
        crawl.downloader.release(host)
    if isinstance(answer, Ending):
        return await end_or_retry(crawl, job.record, answer)
    changed = await crawl.ports.frontier.update([job.record], lambda latest: fetched(latest, facts))
    return [Job(event, record, silent=silent) for record in changed]


async def _keep(crawl: Crawl, answer: Reply | Unchanged) -> tuple[Fetched | Unchanged, ReplyFacts, bool]:
    """Hand the body on, if it has to be read. Return the next event, the reply's facts, and whether it is silent."""
    cache = crawl.ports.cache
    earlier = _earlier_reply(crawl, answer.url)
    if not (cache and earlier and _is_same(answer, earlier, cache)):
        assert isinstance(answer, Reply)
        return _fetched(answer), await crawl.ports.bodies.put(answer), False

    if isinstance(answer, Reply):
        cache.renew_validators(answer)
    if earlier.scan_key == crawl.reader.scan_key and not type_matches(earlier.mime_type, crawl.hooks.processed_types):
        return Unchanged(answer.url), ReplyFacts(200, earlier.mime_type), False
    # The body is the same, but the stored scan was made under other settings, or a processor wants to see it.
    crawl.hooks.on_event(Unchanged(answer.url))
    stored = cache.reply(answer.url)
    return _fetched(stored), await crawl.ports.bodies.put(stored), True


def _request_for(crawl: Crawl, url: str) -> CrawlPage:
    """Conditional only if the stored copy can stand in for the body."""
    cache = crawl.ports.cache
    earlier = _earlier_reply(crawl, url)
    if cache and earlier and (earlier.etag or earlier.last_modified) and cache.is_intact(url):
        return CrawlPage(url, earlier.etag, earlier.last_modified)
    return CrawlPage(url)


def _earlier_reply(crawl: Crawl, url: str) -> EarlierReply | None:
    earlier = crawl.ports.cache.earlier(url) if crawl.ports.cache else None
    return earlier if earlier and type_matches(earlier.mime_type, crawl.rules.wanted_types) else None


def _is_same(answer: Reply | Unchanged, earlier: EarlierReply, cache: ReplyCache) -> bool:
    if isinstance(answer, Unchanged):
        return True
    is_same_type = (answer.mime_type, answer.charset) == (earlier.mime_type, earlier.charset)
    return is_same_type and digest(answer.body) == earlier.body_digest and cache.is_intact(answer.url)


def _fetched(reply: Reply) -> Fetched:
    return Fetched(reply.url, reply.status, reply.mime_type, len(reply.body))
