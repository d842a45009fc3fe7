"""From a reply to its page."""

from msgspec.structs import replace

from sitefold.events import Event, ExtractLinks, Fetched, Notice, Reason, SavePage, Skipped, Unchanged
from sitefold.model.blobs import DamagedError, content_hash, unpack
from sitefold.model.pages import PageScan
from sitefold.model.records import PageFacts, UrlRecord
from sitefold.pipeline.crawl import Crawl
from sitefold.pipeline.job import Job, ReadResult
from sitefold.pipeline.no_page import end_or_retry
from sitefold.policy.content_types import is_saved_picture, is_wanted_data, markdown_types
from sitefold.urls.extensions import type_matches


async def read_page(crawl: Crawl, job: Job[Fetched]) -> list[Job[Event]]:
    record = job.record
    reply = await crawl.ports.bodies.get(record)
    is_only_picture = record.found.embedded and not (record.found.is_start or crawl.rules.may_be_page(record.url))
    if is_only_picture and not is_saved_picture(reply.mime_type, crawl.settings):
        return [Job(Skipped(record.url, Reason.NOT_A_PAGE, reply.mime_type), record, ReadResult(PageScan()))]
    failure = None
    if crawl.hooks.process and type_matches(reply.mime_type, crawl.hooks.processed_types):
        failure = await crawl.hooks.process(reply)
    is_data = is_wanted_data(reply.mime_type, crawl.settings, is_start=record.found.is_start)
    is_page = is_data or reply.mime_type in markdown_types(crawl.settings)
    if not (is_page or is_saved_picture(reply.mime_type, crawl.settings)):
        return [Job(failure or Skipped(record.url, Reason.PROCESSED, reply.mime_type), record, ReadResult(PageScan()))]
    if failure:  # the file is still saved
        crawl.hooks.on_event(Notice(record.url, failure.message))
    if not is_page:
        return _save_and_follow(record, crawl.reader.read_picture(reply))

    result = await crawl.reader.read(reply, await crawl.ports.pages.convert_options(reply))
    if not result.ending:
        return _save_and_follow(await _with_page(crawl, record, result), result)
    return await end_or_retry(crawl, record, result.ending, result)


async def reuse_page(crawl: Crawl, job: Job[Unchanged]) -> list[Job[Event]]:
    """The stored scan still holds, so the body need not be read."""
    record = job.record
    try:
        result = job.result or ReadResult(await crawl.ports.pages.scan(record))
    except DamagedError as error:
        return [Job(error.as_event(), record)]
    if record.page is None and record.reply and record.reply.mime_type in markdown_types(crawl.settings):
        record = await _with_page(crawl, record, result)
    return [Job(ExtractLinks(record.url, result.scan.links), record, result, silent=job.silent or not record.page)]


async def save_page(crawl: Crawl, job: Job[SavePage]) -> list[Job[Event]]:
    assert job.result is not None
    await crawl.ports.pages.save(job.record, job.result)
    return []


def _save_and_follow(record: UrlRecord, result: ReadResult) -> list[Job[Event]]:
    """Saving comes first, since following the links marks the record as done."""
    save = SavePage(record.url, result.page.title if result.page else "", file="")
    return [
        Job(save, record, result, silent=True),  # until the Pages port has named the file and written it
        Job(ExtractLinks(record.url, result.scan.links), record, result, silent=not record.page),
    ]


async def _with_page(crawl: Crawl, record: UrlRecord, result: ReadResult) -> UrlRecord:
    scan = result.scan
    is_near_duplicate = False
    if scan.exact and scan.words:
        is_near_duplicate = await crawl.ports.frontier.note_text(record, scan.exact, scan.words)
    fingerprint = result.page.fingerprint if result.page else None
    rendering_hash = content_hash(unpack(result.packed_rendering)) if result.packed_rendering else ""
    facts = PageFacts(
        *(scan.exact, scan.words, is_near_duplicate, scan.wall, fingerprint, rendering_hash),
        signs=None if crawl.settings.all_pages else scan.signs,
        is_for_links=not crawl.rules.saves(record.url),
    )
    return replace(record, page=facts)
