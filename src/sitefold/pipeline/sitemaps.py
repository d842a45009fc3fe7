"""Read the sitemaps of a start URL, and those that they name."""

from collections.abc import AsyncIterator, Callable, Mapping
from typing import TYPE_CHECKING

from sitefold.events import Failed, Notice, Reason
from sitefold.model.blobs import DamagedError
from sitefold.model.records import Discovery, SitemapJob
from sitefold.pipeline.crawl import Crawl
from sitefold.pipeline.requests import request_file
from sitefold.policy.admission import by_sitemap
from sitefold.policy.sitemaps import guesses_for
from sitefold.urls.normalize import normalize
from sitefold.urls.parts import origin_of

if TYPE_CHECKING:
    from sitefold.fetch.sitemaps import Sitemap

MAX_SITEMAPS = 50_000
MAX_SITEMAP_LEVELS = 5


async def read_sitemaps(
    crawl: Crawl, job: SitemapJob, on_dates: Callable[[Mapping[str, str]], None] = lambda _: None
) -> AsyncIterator[tuple[list[str], Discovery]]:
    """The pages that each sitemap lists, for the runtime to admit in batches that suit it."""
    named, guessed = await _first_sitemaps(crawl, job)
    levels = dict.fromkeys([*named, *guessed], 1)
    queue = list(levels)
    for url in queue:
        if not (sitemap := await _read_sitemap(crawl, url, guessed=url in guessed)):
            continue
        new = [each for each in sitemap.sitemaps if each not in levels]
        if new and (levels[url] >= MAX_SITEMAP_LEVELS or len(levels) + len(new) > MAX_SITEMAPS):
            limits = f"{MAX_SITEMAP_LEVELS} levels or {MAX_SITEMAPS} sitemaps"
            crawl.hooks.on_event(Notice(url, f"the sitemaps that this one names are not read: the limit is {limits}"))
        else:
            levels |= dict.fromkeys(new, levels[url] + 1)
            queue += new
        on_dates(sitemap.dates)
        yield sitemap.pages, by_sitemap(url, job.scope_root)
        for page, entry in sitemap.entries.items():
            yield [page], by_sitemap(url, job.scope_root, entry)


async def _first_sitemaps(crawl: Crawl, job: SitemapJob) -> tuple[list[str], list[str]]:
    """Those that the site or the user names as sitemaps, and those that are only worth a try."""
    origin = origin_of(job.scope_root)
    robots = (await crawl.robots.entry(job.scope_root)).robots
    named = [url for text in robots.sitemaps if (url := normalize(text, origin))]
    usual = [] if named else [f"{origin}/sitemap.xml"]
    if job.subject == origin:
        return named, usual
    if job.is_itself or not (start := await crawl.ports.frontier.get(job.subject)):
        return [job.subject], []
    try:
        linked = (await crawl.ports.pages.scan(start)).sitemaps
    except DamagedError:
        linked = []
    return [], [url for url in dict.fromkeys([*linked, *guesses_for(job.scope_root)]) if url not in named + usual]


async def _read_sitemap(crawl: Crawl, url: str, *, guessed: bool) -> "Sitemap | None":
    from sitefold.fetch.sitemaps import SITEMAP_SIZE, parse_sitemap

    # A site that names a sitemap invites the request, whatever its rules say; a guess must obey them.
    if guessed and await crawl.robots.verdict(url):
        return None
    reply = await request_file(crawl.downloader, url, SITEMAP_SIZE, crawl.settings.retries)
    if isinstance(reply, Failed):
        if not guessed or reply.passing or reply.reason == Reason.TOO_LARGE:
            crawl.hooks.on_event(Notice(url, f"the sitemap is unreachable ({reply.detail})"))
        return None
    sitemap = parse_sitemap(reply.body, reply.url)
    if (problem := sitemap.problem) and not (
        guessed and reply.mime_type == "text/html"
    ):  # many sites answer any path with a page
        crawl.hooks.on_event(Notice(url, f"the sitemap was not read to its end: {problem}"))
    return sitemap
