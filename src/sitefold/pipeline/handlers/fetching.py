"""From a queued URL to its reply."""

from sitefold.events import CrawlPage, Event, Fetched, QueueUrl, Unchanged
from sitefold.fetch.reply import Reply
from sitefold.model.blobs import digest
from sitefold.model.pages import PAGE_TYPE
from sitefold.model.records import EarlierReply, Ending, ReplyFacts
from sitefold.pipeline.crawl import Crawl
from sitefold.pipeline.job import Job, ReadResult
from sitefold.pipeline.no_page import end_or_retry
from sitefold.policy.progress import fetched
from sitefold.policy.robots import header_directives
from sitefold.urls.extensions import type_matches
from sitefold.urls.parts import host_of

Headers = list[tuple[str, str]]

_OF_THE_BODY = ("content-length", "content-type", "content-encoding", "transfer-encoding")
_NEW_EACH_TIME = ("date", "age", "expires", "connection", "keep-alive", "set-cookie", "set-cookie2")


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
    earlier = _earlier_reply(crawl, record.url)
    return [Job(_request_for(crawl, record.url, earlier), record, earlier=earlier)]


async def fetch_page(crawl: Crawl, job: Job[CrawlPage]) -> list[Job[Event]]:
    host = host_of(job.record.url)
    try:
        answer = await crawl.request_page(job.event, is_start=job.record.found.is_start)
        crawl.silent_hosts.note(host, answer)
        if not isinstance(answer, Ending):
            # Still in the slot, so that replies which wait for room hold further requests back.
            event, facts, silent = await _keep(crawl, answer, job.earlier)
    finally:
        crawl.downloader.release(host)
    if isinstance(answer, Ending):
        return await end_or_retry(crawl, job.record, answer)
    changed = await crawl.ports.frontier.update([job.record], lambda latest: fetched(latest, facts))
    result = ReadResult(job.earlier.scan) if job.earlier and type(event) is Unchanged else None
    return [Job(event, record, result, silent) for record in changed]


async def _keep(
    crawl: Crawl, answer: Reply, earlier: EarlierReply | None
) -> tuple[Fetched | Unchanged, ReplyFacts, bool]:
    """Hand the body on, if it has to be read. Return the next event, the reply's facts, and whether it is silent."""
    cache = crawl.ports.cache
    if not (cache and earlier and _is_same(answer, earlier)):
        return _fetched(answer), await crawl.ports.bodies.put(answer), False

    headers = _after_304(earlier.headers, answer.headers) if answer.status == 304 else answer.headers
    has_other_directives = False
    if _lasting(headers) != _lasting(earlier.headers):  # a write copies the stored body too
        has_other_directives = _directives(crawl, headers) != _directives(crawl, earlier.headers)
        cache.renew_headers(answer.url, headers, rescan=has_other_directives)
    is_scan_valid = earlier.scan_key == crawl.reader.scan_key and not has_other_directives
    if is_scan_valid and not type_matches(earlier.mime_type, crawl.hooks.processed_types):
        return Unchanged(answer.url), ReplyFacts(200, earlier.mime_type), False
    # The body is the same, but its scan was made under other settings or headers, or a processor wants to see it.
    crawl.hooks.on_event(Unchanged(answer.url))
    stored = cache.reply(answer.url)
    return _fetched(stored), await crawl.ports.bodies.put(stored), True


def _request_for(crawl: Crawl, url: str, earlier: EarlierReply | None) -> CrawlPage:
    """Conditional only if the stored copy can stand in for the reply."""
    if not (earlier and (earlier.etag or earlier.last_modified)):
        return CrawlPage(url)
    # A 304 cannot say that a header has gone, and these would keep pages out of the crawl for good.
    if earlier.mime_type == PAGE_TYPE and _directives(crawl, earlier.headers):
        return CrawlPage(url)
    return CrawlPage(url, earlier.etag, earlier.last_modified)


def _after_304(stored: Headers, sent: Headers) -> Headers:
    """RFC 9111 §3.2: each header that is sent replaces its stored values, unless it describes the body."""
    new = [header for header in sent if header[0] not in _OF_THE_BODY]
    names = {name for name, _ in new}
    return [header for header in stored if header[0] not in names] + new


def _lasting(headers: Headers) -> set[tuple[str, str]]:
    return {header for header in headers if header[0] not in _NEW_EACH_TIME}


def _directives(crawl: Crawl, headers: Headers) -> set[str]:
    """Those of X-Robots-Tag that a scan takes up."""
    tags = [value for name, value in headers if name == "x-robots-tag"]
    return header_directives(tags, crawl.settings.user_agent) & {"nofollow", "noindex"}


def _earlier_reply(crawl: Crawl, url: str) -> EarlierReply | None:
    earlier = crawl.ports.cache.earlier(url) if crawl.ports.cache else None
    return earlier if earlier and type_matches(earlier.mime_type, crawl.rules.wanted_types) else None


def _is_same(answer: Reply, earlier: EarlierReply) -> bool:
    if answer.status == 304:
        return True
    is_same_type = (answer.mime_type, answer.charset) == (earlier.mime_type, earlier.charset)
    return is_same_type and digest(answer.body) == earlier.body_digest


def _fetched(reply: Reply) -> Fetched:
    return Fetched(reply.url, reply.status, reply.mime_type, len(reply.body))
