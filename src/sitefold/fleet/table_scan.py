"""The WaitingUrls port: what one scan of the table says."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Self

from msgspec.structs import replace

from sitefold.events import Reason, Skipped
from sitefold.fleet.crawl import FleetCrawl
from sitefold.fleet.formats import UrlMessage
from sitefold.fleet.rows import is_sitemaps_record
from sitefold.model.blobs import url_hash
from sitefold.model.records import PageFacts, State, UrlRecord
from sitefold.policy.ending import PageCount, Waiting, counts_as_page
from sitefold.policy.junk import PageKind, is_doubtful, may_repeat
from sitefold.policy.traps import FetchedPage
from sitefold.urls.parts import host_of


class TableScan:
    """It keeps the records that wait, and little more than the URLs of the others."""

    def __init__(self, crawl: FleetCrawl) -> None:
        self.writes = 0  # equal in two scans only if nothing was written between them
        self.queued: defaultdict[str, list[UrlMessage]] = defaultdict(list)  # by host
        self.fetched: list[UrlMessage] = []
        self.distinct: dict[bytes | str, str] = {}  # the hash of one URL for each distinct page
        self.runs = defaultdict[str, list[str]](list)  # by host: hashes of suspects that are near-duplicates
        self._crawl = crawl
        self._in_scope: list[UrlRecord] = []  # skipped by a worker that did not know the whole scope
        self._page_count = 0
        self._doubtful: list[UrlRecord] = []
        self._kinds = defaultdict[str, Counter[PageKind]](Counter)  # by host
        self._probes: defaultdict[str, list[UrlRecord]] = defaultdict(list)  # by host
        self._productive: set[str] = set()
        self._by_words: defaultdict[str, dict[bytes, list[FetchedPage]]] = defaultdict(dict)  # by host
        self._parked: list[UrlRecord] = []
        self._held: defaultdict[str, list[UrlRecord]] = defaultdict(list)  # by host
        self._groups = defaultdict[str, list[UrlRecord]](list)

    @classmethod
    async def take(cls, crawl: FleetCrawl) -> Self:
        """The first one also completes the scope, which the next one needs."""
        scan = cls(crawl)
        async for records in crawl.table.scan():
            for record in records:
                crawl.frontier.learn_from(record)
                scan._add(record)
        return scan

    def kinds(self) -> set[Waiting]:
        found = {
            Waiting.NEWLY_IN_SCOPE: self._in_scope,
            Waiting.DOUBTFUL: self._doubtful,
            Waiting.HELD: self._held,
            Waiting.PARKED: self._parked,
        }
        return {kind for kind, records in found.items() if records}

    def newly_in_scope(self) -> list[list[UrlRecord]]:
        return [self._in_scope]

    def dormant(self) -> list[list[UrlRecord]]:
        return []  # each crawl begins with no record

    def doubtful(self) -> list[list[UrlRecord]]:
        return [self._doubtful]

    def page_kinds(self, host: str) -> Counter[PageKind]:
        return self._kinds[host]

    def held_hosts(self) -> list[str]:
        return list(self._held)

    def held(self, host: str, *, suspects: bool) -> list[UrlRecord]:
        return _in_order(record for record in self._held[host] if record.found.suspect == suspects)

    def pages(self, host: str) -> list[FetchedPage]:
        return [page for pages in self._by_words[host].values() for page in pages]

    def near_duplicates(self, host: str) -> list[FetchedPage]:
        return [page for pages in self._by_words[host].values() if len(pages) > 1 for page in pages]

    def probes(self, host: str) -> list[UrlRecord]:
        return _in_order(self._probes[host])

    def productive(self) -> set[str]:
        return self._productive

    def group_members(self, group: str) -> list[UrlRecord]:
        return self._groups[group]

    async def count_pages(self) -> PageCount:
        return PageCount(len(self.distinct), self._page_count - len(self.distinct))

    async def unpark(self, room: int) -> bool:
        first = _in_order(self._parked)[:room]
        await self._crawl.prompt(await self._crawl.frontier.update(first, _unparked))
        return True

    def _add(self, record: UrlRecord) -> None:
        host = host_of(record.url)
        self.writes += record.revision
        if record.found.suspect:  # even a host with no run may have shares of its budget to take back
            self.runs.setdefault(host, [])
        if may_repeat(record) and record.state is not State.HELD:
            self._probes[host].append(record)
        if record.session_group:
            self._groups[record.session_group].append(record)
        match record.state:
            case State.QUEUED:
                self.queued[host].append(self._crawl.message_for(record))
            case State.FETCHED:
                self.fetched.append(self._crawl.message_for(record))
            case State.HELD:
                self._held[host].append(record)
            case State.PARKED:
                self._parked.append(record)
            case State.DONE if not is_sitemaps_record(record):
                self._add_done(record, host)

    def _add_done(self, record: UrlRecord, host: str) -> None:
        page = record.page
        reason = record.ending.reason if isinstance(record.ending, Skipped) else None
        if reason is Reason.OUT_OF_SCOPE and record.url in self._crawl.rules.scope:
            self._in_scope.append(record)
        if page and not record.ending:
            self._add_page(record, page, host)
        if self._crawl.settings.max_pages and counts_as_page(record):
            self.distinct[(page and page.fingerprint) or record.url] = url_hash(record.url)
            self._page_count += 1

    def _add_page(self, record: UrlRecord, page: PageFacts, host: str) -> None:
        found = record.found
        if is_doubtful(record):
            self._doubtful.append(record)
        if found.indirect and not (page.verdict and page.verdict.reason):
            self._productive.add(found.referrer)
        if found.suspect and page.is_near_duplicate:
            self.runs[host].append(url_hash(record.url))
        if page.words:
            says_noindex = bool(page.signs and page.signs.noindex)
            as_link = FetchedPage(found.position, record.url, found.referrer, page.words, says_noindex)
            self._by_words[host].setdefault(page.words, []).append(as_link)
            self._kinds[host][PageKind(says_noindex, found.is_start, record.shape is not None)] += 1


def _in_order(records: Iterable[UrlRecord]) -> list[UrlRecord]:
    return sorted(records, key=lambda record: record.found.position)


def _unparked(record: UrlRecord) -> UrlRecord:
    return replace(record, state=State.QUEUED) if record.state is State.PARKED else record
