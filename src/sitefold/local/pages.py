"""The Pages port in an output folder. A page that comes before its host's template waits a moment for that."""

import time
from collections.abc import Callable
from typing import NamedTuple

from sitefold.fetch.reply import Reply
from sitefold.local.tasks import Spawn
from sitefold.local.template_learner import TemplateLearner
from sitefold.model.pages import PAGE_TYPE, Converted, ConvertOptions, PageScan, ParsePage
from sitefold.model.records import UrlRecord
from sitefold.output.final_pass import FinalPass
from sitefold.pipeline.job import ReadResult
from sitefold.policy.ending import PageCount
from sitefold.policy.junk import is_likely_junk
from sitefold.store import Store
from sitefold.urls.parts import host_of

_MAX_WAIT = 2.0  # seconds; then a page is converted alone, and again in the final pass
_CONVERSIONS_AT_ONCE = 8


class _WaitingPage(NamedTuple):
    url: str
    host: str
    since: float


class LocalPages:
    def __init__(self, store: Store, output: FinalPass, spawn: Spawn, row_of: Callable[[str], int]) -> None:
        self._row_of = row_of
        self._store = store
        self._output = output
        self._templates = output.templates
        self._spawn = spawn
        self._learner = TemplateLearner(store, output.templates, spawn, self._release_host)
        self._waiting: dict[int, _WaitingPage] = {}  # by row, oldest first
        self._due: dict[int, _WaitingPage] = {}
        self._converting = 0
        self._has_rendered = False
        self._is_replacing = self._is_refreshing = False
        self._unreviewed: set[int] = set()  # rows whose file has to wait for the final pass
        self._noindex_hosts: set[str] = set()  # whose start page says so

    def begin(self) -> None:
        self._is_replacing = self._store.earlier.hold_whole_crawl()
        self._is_refreshing = self._store.earlier.exist() and not self._is_replacing

    async def convert_options(self, reply: Reply) -> ConvertOptions | None:
        if reply.mime_type != PAGE_TYPE:
            return self._templates.plain_options
        if learnt := self._learner.under_way.get(host := host_of(reply.url)):
            await learnt.wait()  # to save a parse
        return self._templates.options_for(host) if self._templates.is_ready(host) else None

    async def save(self, record: UrlRecord, result: ReadResult) -> None:
        if result.ending or not result.reply:  # the last good reply stays
            return
        row = self._row_of(url := record.url)
        if self._is_refreshing and self._store.earlier.keep_reply(row, result):
            self._unreviewed.add(row)
        if record.found.is_start and result.scan.signs and result.scan.signs.noindex:
            self._noindex_hosts.add(host_of(url))
        if is_likely_junk(record, start_says_noindex=host_of(url) in self._noindex_hosts):
            self._unreviewed.add(row)
        if record.page and record.page.is_for_links:
            self._unreviewed.add(row)
        self._store.replies.put(row, result, time.time())
        self._has_rendered |= result.packed_rendering is not None
        if record.page is None:
            if self._may_write(row):
                self._output.files.add_picture(row, url, result.reply.mime_type, result.reply.body)
        elif result.page and result.options:
            self._add_file(row, url, result.page, self._store.pages.put(row, result.page, result.options))
        else:
            self._waiting[row] = _WaitingPage(url, host := host_of(url), time.monotonic())
            if self._templates.is_ready(host):  # it became so while this page was being read
                self._release_host(host)
            else:
                self._learner.note_unmatched(host)

    def pictures(self, result: ReadResult) -> None:
        """See pictures.py."""

    async def scan(self, record: UrlRecord) -> PageScan:
        return PageScan() if record.ending else self._store.replies.scan(record.url)

    async def parse_task(self, record: UrlRecord) -> ParsePage:
        return self._store.replies.parse_task(self._row_of(record.url), None)

    def may_run_ahead(self, reply: Reply) -> bool:
        """Not before its template, or it would be parsed twice; and not if it would only wait for a browser tab."""
        is_ready = reply.mime_type != PAGE_TYPE or self._templates.is_ready(host_of(reply.url))
        return is_ready and not self._has_rendered

    def release_overdue(self) -> None:
        deadline = time.monotonic() - _MAX_WAIT
        self._release(lambda page: page.since <= deadline and page.host not in self._learner.under_way)

    async def convert_all(self) -> None:
        """Call while nothing is under way."""
        self._waiting.clear()
        await self._templates.finalize()

    async def count_distinct(self) -> PageCount:
        """Call while nothing is under way. It takes the final pass to tell duplicates and removals."""
        self._waiting.clear()
        await self._output.decide_pages()
        count = PageCount(self._store.pages.count_for_limit(), self._store.pages.count_duplicates())
        self._store.pages.unmark_not_saved()  # the crawl may go on from them
        return count

    def _may_write(self, row: int) -> bool:
        return not self._is_replacing and row not in self._unreviewed

    def _add_file(self, row: int, url: str, page: Converted, content: bytes) -> None:
        if self._may_write(row):
            self._output.files.add_page(row, url, page, content)
        if page.fit is None and self._templates.is_ready(host := host_of(url)):
            self._learner.note_unmatched(host)  # enough of those give the host another template

    def _release_host(self, host: str) -> None:
        self._release(lambda page: page.host == host)

    def _release(self, is_due: Callable[[_WaitingPage], bool]) -> None:
        for row in [row for row, page in self._waiting.items() if is_due(page)]:
            self._due[row] = self._waiting.pop(row)
        while self._converting < min(len(self._due), _CONVERSIONS_AT_ONCE):
            self._converting += 1
            self._spawn(self._convert_due())

    async def _convert_due(self) -> None:
        while self._due:
            page = self._due.pop(row := next(iter(self._due)))
            if converted := await self._templates.convert(row, page.host):
                self._add_file(row, page.url, *converted)
                self._output.files.checkpoint()
        self._converting -= 1
