"""What follows when a request, or the reading of its reply, gives no page."""

from msgspec.structs import replace

from sitefold.events import Event, ExtractLinks
from sitefold.model.records import Ending, PageFacts, UrlRecord
from sitefold.pipeline.crawl import Crawl
from sitefold.pipeline.job import Job, ReadResult, job_for
from sitefold.policy.progress import retried
from sitefold.policy.redirects import within_limits
from sitefold.policy.retries import back_off, is_worth_retry
from sitefold.policy.sitemaps import as_sitemap


async def end_or_retry(
    crawl: Crawl, record: UrlRecord, ending: Ending, result: ReadResult | None = None
) -> list[Job[Event]]:
    frontier = crawl.ports.frontier
    if is_worth_retry(ending, record.tries, crawl.settings.retries, crawl.robots.known_failure(record.url)):
        changed = await frontier.update([record], lambda latest: retried(latest, record))
        return [job_for(each, delay=back_off(record.tries)) for each in changed]

    ending = as_sitemap(record, within_limits(record, ending, frontier.max_url_length))
    if not (result and result.scan.links):
        return [Job(ending, record, result)]
    # A page that is empty without scripts may still have a menu.
    await crawl.ports.pages.save(record, result)
    ended = replace(record, ending=ending, page=PageFacts())
    return [Job(ExtractLinks(record.url, result.scan.links), ended, result, silent=True), Job(ending, ended, result)]
