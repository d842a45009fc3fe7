"""The Frontier port on DynamoDB. Each write is conditional on the revision that was read."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import TypeVar

from msgspec.structs import replace

from sitefold.events import Reason
from sitefold.fleet import telemetry
from sitefold.fleet.backends.batching import Locks, chunks
from sitefold.fleet.backends.table import READ_BATCH, Table
from sitefold.fleet.formats import MAX_URL_LENGTH
from sitefold.fleet.quotas import Quotas
from sitefold.fleet.rows import sitemaps_record
from sitefold.model.records import Discovery, SitemapJob, State, UrlRecord
from sitefold.pipeline.ports import Change, Merge
from sitefold.policy.rules import Rules

Item = TypeVar("Item")
Result = TypeVar("Result")


class FleetFrontier:
    max_url_length: float = MAX_URL_LENGTH

    def __init__(
        self,
        table: Table,
        quotas: Quotas,
        rules: Rules,
        send: Callable[[list[UrlRecord]], Awaitable[None]],
        *,
        keeps_outsiders: bool,
    ) -> None:
        """`keeps_outsiders` gives a record, at the cost of a write, to each link that is out of scope."""
        self._table = table
        self._quotas = quotas
        self._rules = rules
        self._send = send
        self._keeps_outsiders = keeps_outsiders
        self._locks = Locks()  # or pages that share a new link would each pay for a write

    async def get(self, url: str) -> UrlRecord | None:
        if record := await self._table.get(url):
            self.learn_from(record)
        return record

    def learn_from(self, record: UrlRecord) -> None:
        """A record carries what its links' rules need, and what this worker may not have seen for itself."""
        self._rules.logged_in |= record.logged_in
        if record.found.scope_root:
            self._rules.scope.add(record.found.scope_root)

    async def add(
        self, urls: Sequence[str], found: Discovery, merge: Merge
    ) -> list[tuple[UrlRecord | None, UrlRecord]]:
        return await _in_batches(partial(self._add, merge), [url for url in urls if self._keeps(url, found)])

    async def update(self, records: Sequence[UrlRecord], change: Change) -> list[UrlRecord]:
        return list(filter(None, await _in_batches(partial(self._update, change), records)))

    async def reserve_room(self, record: UrlRecord) -> bool:
        return True  # it was given its room as it was queued, which spares parked URLs a message

    async def note_text(self, record: UrlRecord, exact: bytes, words: bytes) -> bool:
        return await self._quotas.note_text(record, exact, words)

    async def add_scope_root(self, url: str, *, reached: bool) -> None:
        self._rules.scope.add(url)

    async def queue_sitemaps(self, job: SitemapJob) -> None:
        """Under a page limit, they are read only if the links leave room."""
        state = State.PARKED if self._rules.settings.max_pages else State.QUEUED
        if stored := await self._table.put(sitemaps_record(job, state)):  # unless it is there already
            await self._send([stored])

    def _keeps(self, url: str, found: Discovery) -> bool:
        is_picture = found.embedded and self._rules.settings.images
        if not (self._keeps_outsiders or found.is_start or found.via or is_picture or url in self._rules.scope):
            telemetry.debug("skipped", url=url[:MAX_URL_LENGTH], reason=Reason.OUT_OF_SCOPE)
            return False
        if len(url) > MAX_URL_LENGTH:
            telemetry.warn("skipped", url=url[:200], reason=Reason.TOO_LONG, referrer=found.referrer)
            return False
        return True

    async def _add(self, merge: Merge, url: str) -> tuple[UrlRecord | None, UrlRecord]:
        async with self._locks[url]:
            while True:
                old = await self.get(url)
                if (new := merge(url, old)) is old:
                    return old, new
                if stored := await self._put(old, new):
                    return old, stored

    async def _update(self, change: Change, record: UrlRecord | None) -> UrlRecord | None:
        """The caller's record is tried first, which saves a read."""
        while record and (new := change(record)) is not record:
            if stored := await self._put(record, new):
                return stored
            record = await self.get(record.url)
        return None

    async def _put(self, old: UrlRecord | None, new: UrlRecord) -> UrlRecord | None:
        new = await self._quotas.apply(old, new)
        return await self._table.put(replace(new, logged_in=new.logged_in or self._rules.logged_in))


async def _in_batches(work: Callable[[Item], Awaitable[Result]], items: Sequence[Item]) -> list[Result]:
    """Each batch at once, so that its reads share a call."""
    return [result for batch in chunks(items, READ_BATCH) for result in await asyncio.gather(*map(work, batch))]
