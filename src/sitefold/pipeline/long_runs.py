"""Find out with a few requests whether a long run of pages is a trap. These requests get no record."""

from collections.abc import Sequence
from enum import Enum, auto

from sitefold.fetch.reply import FetchError
from sitefold.fetch.request import Request
from sitefold.model.pages import PAGE_TYPE, ConvertOptions
from sitefold.pipeline.crawl import Crawl
from sitefold.pipeline.job import ReadResult
from sitefold.pipeline.verdicts import read_again
from sitefold.policy import long_runs
from sitefold.policy.long_runs import Content, LongRun, content_of
from sitefold.urls.series import Course, course_of

_WHOLE_PAGE = ConvertOptions("full")
_LAST_STEPS = 6


class _NoPage(Enum):
    END = auto()  # the site has nothing there
    UNKNOWN = auto()  # it failed, or may not be asked


async def is_trap(crawl: Crawl, run: LongRun) -> bool:
    """A run is one if it has no end, and has ceased to show anything new."""
    courses = {course.direction: (course, path) for path in run.paths if (course := course_of(path[-_LAST_STEPS:]))}
    samples: list[Content] = []
    for course, path in courses.values():
        found = await _samples_ahead(crawl, course, path)
        if found is _NoPage.END:
            return False
        samples += [] if found is _NoPage.UNKNOWN else found

    contents = await _stored_contents(crawl, [page.url for page in run.tail])
    if not contents:
        return False
    if samples:
        return long_runs.are_like_samples(list(contents.values()), samples)
    novelty = long_runs.Novelty(run.tail, contents)
    for url in novelty.richest():
        again = await _fetch(crawl, url)
        if isinstance(again, _NoPage) or (again.page and novelty.lasts(url, content_of(again.page))):
            return False
    return True


async def _samples_ahead(crawl: Crawl, course: Course, path: Sequence[str]) -> list[Content] | _NoPage:
    for links in long_runs.LOOK_AHEAD:
        samples = []
        for url in long_runs.spread(path):
            sample = await _page_ahead(crawl, course, course.ahead(url, links))
            if sample is _NoPage.END:
                return sample
            if sample is _NoPage.UNKNOWN:
                break
            samples.append(sample)
        else:
            if course.is_date or not long_runs.may_be_records(samples):
                return samples
            farthest = await _page_ahead(crawl, course, course.ahead(path[-1], long_runs.BEYOND_ANY_RECORD))
            return _NoPage.UNKNOWN if farthest is _NoPage.END else samples
    return _NoPage.UNKNOWN


async def _page_ahead(crawl: Crawl, course: Course, url: str) -> Content | _NoPage:
    """A site that shows its last page or an apology there, with no link onward, has an end too."""
    result = await _fetch(crawl, url)
    if isinstance(result, _NoPage):
        return result
    goes_on = any(course.leads_on(url, link) for link in result.scan.links)
    return content_of(result.page) if result.page and goes_on else _NoPage.END


async def _fetch(crawl: Crawl, url: str) -> ReadResult | _NoPage:
    if crawl.rules.skip_reason(url, depth=0) or await crawl.robots.verdict(url):
        return _NoPage.UNKNOWN
    try:
        reply = await crawl.downloader.send_in_slot(Request(url, crawl.settings.max_size, filters_cookies=True))
    except FetchError:
        return _NoPage.UNKNOWN
    if reply.status in (400, 408, 422, 429) or reply.status >= 500:  # such as a date out of range
        return _NoPage.UNKNOWN
    if reply.status != 200 or reply.mime_type != PAGE_TYPE:
        return _NoPage.END
    return await crawl.reader.read(reply, _WHOLE_PAGE)


async def _stored_contents(crawl: Crawl, urls: Sequence[str]) -> dict[str, Content]:
    contents = {}
    for url in urls:
        record = await crawl.ports.frontier.get(url)
        if record and (result := await read_again(crawl, record, None, _WHOLE_PAGE)) and result.page:
            contents[url] = content_of(result.page)
    return contents
