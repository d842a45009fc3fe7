"""Judge the pages that may be junk. That waits until the crawl is idle, and the pages to compare with are known."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, partial

from msgspec.structs import replace

from sitefold.events import Failed
from sitefold.model.blobs import DamagedError
from sitefold.model.pages import PAGE_TYPE, ConvertOptions, Outline, ParseResult, ScanOptions
from sitefold.model.records import UrlRecord, Verdict
from sitefold.pipeline.crawl import Crawl
from sitefold.pipeline.ports import WaitingUrls
from sitefold.policy import junk, repeats
from sitefold.policy.junk import is_probe
from sitefold.policy.progress import judged
from sitefold.policy.repeats import Relation, Text
from sitefold.policy.versions import Versions
from sitefold.urls.parts import host_of

_MAX_BASES = 3
_MAX_RELATIVES = 6
_AT_ONCE = 16
_MAX_REMEMBERED = 100  # pages


async def judge_pages(crawl: Crawl, waiting: WaitingUrls) -> None:
    """No verdict rests on another, so their order does not matter."""
    judge_of = cache(lambda host: _Judge(crawl, waiting, host))
    for batch in waiting.doubtful():
        for start in range(0, len(batch), _AT_ONCE):
            records = batch[start : start + _AT_ONCE]
            verdicts = await asyncio.gather(*[judge_of(host_of(each.url)).verdict(each) for each in records])
            await _store(crawl, records, verdicts)


async def _store(crawl: Crawl, records: Sequence[UrlRecord], verdicts: Sequence[Verdict]) -> None:
    by_url = {record.url: verdict for record, verdict in zip(records, verdicts, strict=True)}
    await crawl.ports.frontier.update(records, lambda latest: judged(latest, by_url[latest.url]))


class _Judge:
    """Of one host's pages. It reads the stored pages that the policy wants to compare."""

    def __init__(self, crawl: Crawl, waiting: WaitingUrls, host: str) -> None:
        self._crawl = crawl
        self._noindex_is_default = junk.is_noindex_default(waiting.page_kinds(host))
        self._versions = Versions(partial(waiting.pages, host))
        self._urls_by_words: dict[bytes | None, list[str]] = defaultdict(list)
        for page in waiting.near_duplicates(host):
            self._urls_by_words[page.words].append(page.url)
        self._texts: dict[str, Text | None] = {}

    async def verdict(self, record: UrlRecord) -> Verdict:
        for rule in (self._as_view, self._by_signs, self._as_old_version, self._as_repeat):
            if (verdict := await rule(record)).reason:
                return verdict
        return junk.REAL

    async def _as_view(self, record: UrlRecord) -> Verdict:
        assert record.page is not None
        bases = await self._kept(junk.possible_bases(record, self._urls_by_words[record.page.words]), record)
        for base in bases[:_MAX_BASES]:
            page, other = await self._text(record), await self._text(base)
            if page and other and (found := junk.verdict_as_view(record, page.outline, base.url, other.outline)).reason:
                return found
        return junk.REAL

    async def _by_signs(self, record: UrlRecord) -> Verdict:
        if not (signs := record.page and record.page.signs):
            return junk.REAL
        is_default = self._noindex_is_default
        if signs.noindex and not is_default and not is_probe(record):
            is_default = self._versions.is_in_old_manual(record.url)
        referrer = await self._text_at(record.found.referrer) if signs.not_found and record.found.referrer else None
        is_article = referrer is not None and record.url in referrer.outline.about_errors
        return junk.verdict_on_signs(record, noindex_is_default=is_default, is_article=is_article)

    async def _as_old_version(self, record: UrlRecord) -> Verdict:
        url = self._versions.without_commit(record.url) if is_probe(record) else None
        for base in await self._kept([url] if url else [], record):
            if (page := await self._text(record)) and (latest := await self._text(base)):
                return repeats.verdict_as_old_version(record, page.outline, base.url, latest.outline)
        return junk.REAL

    async def _as_repeat(self, record: UrlRecord) -> Verdict:
        if not (junk.may_repeat(record) and (text := await self._text(record))):
            return junk.REAL
        page = text.outline
        relations = repeats.relatives(record, page)
        for relative in (await self._holders(relations, record))[:_MAX_RELATIVES]:
            url, other = relative.url, await self._text(relative)
            if not other or (allowed := repeats.allowance(record, page, relations[url], other.outline)) is None:
                continue
            if relations[url] is Relation.WHOLE and await self._is_listed(record.url, url):
                continue
            if not (verdict := repeats.verdict_as_repeat(record, page, url, [other], allowed)).reason:
                linked = await self._linked_texts(record, page, other.outline)
                verdict = repeats.verdict_as_repeat(record, page, url, [other, *linked], allowed)
            if verdict.reason:
                return verdict
        return junk.REAL

    async def _is_listed(self, url: str, whole: str) -> bool:
        folders = [await self._text_at(each) for each in repeats.folders_between(url, whole)]
        return any(url in folder.outline.links for folder in folders if folder)

    async def _linked_texts(self, record: UrlRecord, page: Outline, relative: Outline) -> list[Text]:
        urls = sorted(page.links, key=set(relative.links).__contains__)[: 4 * repeats.MAX_LINKED]
        linked = (await self._holders(urls, record))[: repeats.MAX_LINKED]
        return [text for each in linked if (text := await self._text(each))]

    async def _holders(self, urls: Iterable[str], record: UrlRecord) -> list[UrlRecord]:
        return [each for each in await self._kept(urls, record) if repeats.may_hold_text_of(each, record)]

    async def _kept(self, urls: Iterable[str], view: UrlRecord) -> list[UrlRecord]:
        known = filter(None, [await self._crawl.ports.frontier.get(url) for url in urls if url not in ("", view.url)])
        return [each for each in known if junk.can_be_base(each, view, noindex_is_default=self._noindex_is_default)]

    async def _text_at(self, url: str) -> Text | None:
        record = await self._crawl.ports.frontier.get(url)
        return await self._text(record) if record and record.page else None

    async def _text(self, record: UrlRecord) -> Text | None:
        if record.url not in self._texts:
            result = await read_again(self._crawl, record, ScanOptions(outline=True))
            if len(self._texts) >= _MAX_REMEMBERED:
                del self._texts[next(iter(self._texts))]
            self._texts[record.url] = Text(result.scan.outline) if result and result.scan.outline else None
        return self._texts[record.url]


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
