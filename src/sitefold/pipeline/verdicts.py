"""Judge the pages that may be junk. That waits until the crawl is idle, and the pages to compare with are known."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from functools import cache

from msgspec.structs import replace

from sitefold.events import Failed
from sitefold.model.blobs import DamagedError
from sitefold.model.pages import PAGE_TYPE, ConvertOptions, Outline, ParseResult, ScanOptions
from sitefold.model.records import UrlRecord, Verdict
from sitefold.pipeline.crawl import Crawl
from sitefold.pipeline.ports import WaitingUrls
from sitefold.policy import junk
from sitefold.policy.progress import judged
from sitefold.urls.parts import host_of

_MAX_BASES = 3
_AT_ONCE = 16


class _HostFacts:
    def __init__(self, waiting: WaitingUrls, host: str) -> None:
        self.noindex_is_default = junk.is_noindex_default(waiting.page_kinds(host))
        self.urls_by_words: dict[bytes | None, list[str]] = defaultdict(list)
        for page in waiting.near_duplicates(host):
            self.urls_by_words[page.words].append(page.url)


async def judge_pages(crawl: Crawl, waiting: WaitingUrls) -> None:
    """No verdict rests on another, so their order does not matter."""
    facts_of = cache(lambda host: _HostFacts(waiting, host))
    for batch in waiting.doubtful():
        for start in range(0, len(batch), _AT_ONCE):
            records = batch[start : start + _AT_ONCE]
            verdicts = await asyncio.gather(*[_verdict(crawl, each, facts_of(host_of(each.url))) for each in records])
            await _store(crawl, records, verdicts)


async def _store(crawl: Crawl, records: Sequence[UrlRecord], verdicts: Sequence[Verdict]) -> None:
    by_url = {record.url: verdict for record, verdict in zip(records, verdicts, strict=True)}
    await crawl.ports.frontier.update(records, lambda latest: judged(latest, by_url[latest.url]))


async def _verdict(crawl: Crawl, record: UrlRecord, facts: _HostFacts) -> Verdict:
    assert record.page is not None
    noindex_is_default = facts.noindex_is_default
    possible = junk.possible_bases(record, facts.urls_by_words[record.page.words])
    known = [await crawl.ports.frontier.get(url) for url in possible]
    bases = [each for each in known if each and junk.can_be_base(each, record, noindex_is_default=noindex_is_default)]
    outline = await _outline(crawl, record) if bases else None
    for base in bases[:_MAX_BASES]:
        of_base = outline and await _outline(crawl, base)
        if outline and of_base and (verdict := junk.verdict_as_view(record, outline, base.url, of_base)).reason:
            return verdict
    is_article = bool(record.page.signs and record.page.signs.not_found) and await _is_about_an_error(crawl, record)
    return junk.verdict_on_signs(record, noindex_is_default=noindex_is_default, is_article=is_article)


async def _is_about_an_error(crawl: Crawl, record: UrlRecord) -> bool:
    referrer = await crawl.ports.frontier.get(record.found.referrer) if record.found.referrer else None
    outline = await _outline(crawl, referrer) if referrer and referrer.page else None
    return outline is not None and record.url in outline.about_errors


async def _outline(crawl: Crawl, record: UrlRecord) -> Outline | None:
    result = await read_again(crawl, record, ScanOptions(outline=True))
    return result.scan.outline if result else None


async def read_again(
    crawl: Crawl, record: UrlRecord, scan: ScanOptions | None, convert: ConvertOptions | None = None
) -> ParseResult | None:
    """A stored page. None for any other file."""
    try:
        task = await crawl.ports.pages.parse_task(record)
    except DamagedError:
        return None
    if task.mime_type != PAGE_TYPE:
        return None
    result = await crawl.parser.parse(replace(task, scan_options=scan, convert_options=convert))
    return None if isinstance(result, Failed) else result
