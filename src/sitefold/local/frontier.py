"""The Frontier port on SQLite. A URL that is under way lives in memory, so a kill sends it back to its queue."""

from collections import Counter, deque
from collections.abc import Callable, Sequence
from math import inf

from msgspec.structs import replace

from sitefold.local.limit import PageLimit
from sitefold.model.records import Discovery, SitemapJob, Source, State, UrlRecord
from sitefold.pipeline.ports import Change, Merge
from sitefold.policy.ending import counts_as_page
from sitefold.policy.rules import Rules
from sitefold.policy.sitemaps import sitemap_jobs
from sitefold.store import Store
from sitefold.store.urls import Taken
from sitefold.urls.parts import host_of

_MAX_BATCH = 32  # URLs that leave the queues in one statement; the busy hosts share this number


class LocalFrontier:
    """Only `reserve_room` ever suspends, so no commit can fall between the writes that one page causes."""

    max_url_length = inf

    def __init__(
        self, store: Store, rules: Rules, wake: Callable[[str], None], read_sitemaps: Callable[[SitemapJob], None]
    ) -> None:
        """`wake` hears of each host whose queue may have something to give."""
        self.limit = PageLimit()
        self.has_scope_grown = False  # until whoever asks sets it back
        self._urls = store.urls
        self._run = store.run
        self._rules = rules
        self._wake = wake
        self._read_sitemaps = read_sitemaps
        self._sitemap_subjects: set[str] = set()
        self._in_memory: dict[str, UrlRecord] = {}
        self._taken: dict[str, Taken] = {}
        self._batches: dict[str, deque[str]] = {}  # by host: those taken URLs that `take` has yet to give
        self._linked_under_way: Counter[str] = Counter()  # by host

    def take(self, host: str) -> UrlRecord | None:
        batch = self._batches.setdefault(host, deque())
        while batch or self._take_batch(host, batch):
            record = self._in_memory.get(batch.popleft())
            if record and record.state is State.QUEUED:  # else a later link has shown that it must be skipped
                return record
        del self._batches[host]
        return None

    def row_of(self, url: str) -> int:
        taken = self._taken.get(url)
        return taken.row if taken else self._urls.row_of(url)

    async def get(self, url: str) -> UrlRecord | None:
        return self._get(url)

    async def add(
        self, urls: Sequence[str], found: Discovery, merge: Merge
    ) -> list[tuple[UrlRecord | None, UrlRecord]]:
        stored = self._urls.records(urls)
        known = {url: self._in_memory.get(url) or stored.get(url) for url in urls}
        changes = [(old, merge(url, old)) for url, old in known.items()]
        added = [new for old, new in changes if old is None]
        self._urls.insert(added)
        for host in dict.fromkeys(host_of(record.url) for record in added if record.state is State.QUEUED):
            self._wake(host)
        for old, new in changes:
            if old and new is not old:
                self._write(old, new)
        return changes

    async def update(self, records: Sequence[UrlRecord], change: Change) -> list[UrlRecord]:
        changed = []
        for record in records:
            if (old := self._get(record.url)) and (new := change(old)) is not old:
                self._write(old, new)
                changed.append(new)
        return changed

    async def reserve_room(self, record: UrlRecord) -> bool:
        is_only_entrance = record.found.is_start and not self._rules.saves(record.url)
        if is_only_entrance or not self._taken[record.url].needs_room or await self.limit.reserve(record.url):
            return True
        await self.update([record], lambda latest: replace(latest, state=State.PARKED))
        self._urls.park_host(host_of(record.url))
        return False

    async def note_text(self, record: UrlRecord, exact: bytes, words: bytes) -> bool:
        return self._urls.has_same_words(record.url, words)

    async def add_scope_root(self, url: str, *, reached: bool) -> None:
        """A start URL that fails cannot say where it leads, so the last run's answer holds."""
        for root in ([] if reached else self._run.earlier_scope_roots()) or [url]:
            self._run.add_scope_root(root)
            self._rules.scope.add(root)
            self.has_scope_grown = True

    async def queue_sitemaps(self, job: SitemapJob) -> None:
        if job.subject not in self._sitemap_subjects and not self._run.are_sitemaps_read(job.subject):
            self._sitemap_subjects.add(job.subject)
            self._read_sitemaps(job)

    async def restore_scope_roots(self) -> None:
        """Go on with the stored ones, and with the sitemaps that were not read to their end."""
        self._sitemap_subjects.clear()
        for root in self._run.scope_roots():
            await self.add_scope_root(root, reached=True)
            for start in self._urls.records([root, root.removesuffix("/")]).values():
                for job in sitemap_jobs(start, root, self._rules) if start.found.is_start else []:
                    await self.queue_sitemaps(job)

    def _take_batch(self, host: str, batch: deque[str]) -> bool:
        # A page under way may yet link to more, and those come before the URLs that only a sitemap lists.
        last_source = Source.START_URL if host in self._linked_under_way else Source.EARLIER_RUN
        for taken in self._urls.take_next(host, last_source, max(_MAX_BATCH // len(self._batches), 1)):
            record = taken.record
            batch.append(record.url)
            self._in_memory[record.url] = record
            self._taken[record.url] = taken
            if record.found.source is Source.START_URL:
                self._linked_under_way[host] += 1
        return bool(batch)

    def _get(self, url: str) -> UrlRecord | None:
        return self._in_memory.get(url) or self._urls.record(url)

    def _write(self, old: UrlRecord, new: UrlRecord) -> None:
        url = new.url
        if new.found != old.found:
            is_other_referrer = new.found == replace(old.found, referrer=new.found.referrer)
            (self._urls.set_referrer if is_other_referrer else self._urls.set_discovery)(new)

        if new.state is State.FETCHED or (new.state is State.QUEUED and url in self._taken):
            self._in_memory[url] = new
            return
        if (new.state, new.ending, new.page, new.shape) != (old.state, old.ending, old.page, old.shape):
            self._urls.set_state(new)
            self._let_go(new)
        if new.state is State.QUEUED:
            self._wake(host_of(url))

    def _let_go(self, record: UrlRecord) -> None:
        self._in_memory.pop(record.url, None)
        self.limit.release(record.url, used=counts_as_page(record))
        taken = self._taken.pop(record.url, None)
        if taken and taken.record.found.source is Source.START_URL:
            self._linked_under_way[host := host_of(record.url)] -= 1
            if not self._linked_under_way[host]:
                del self._linked_under_way[host]
                self._wake(host)
