"""Learn each host's templates, and convert the stored pages that they change.

What a crawl learns on its way only saves work: the final pass takes each sample again, and keeps a template only if
its sample is the same.
"""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache

from msgspec.structs import replace

from sitefold.events import Event, Failed, Notice
from sitefold.model.blobs import DamagedError, digest
from sitefold.model.pages import Converted, ConvertOptions, LearnTemplate, PageParser, ParsePage
from sitefold.policy.templates import MAX_TEMPLATES, MIN_FOR_TITLES, MIN_SAMPLE_SIZE, choose_sample
from sitefold.store import Store
from sitefold.store.templates import SMALL_SAMPLE
from sitefold.urls.parts import host_of

_PAGES_AT_ONCE = 32


class Templates:
    def __init__(
        self,
        store: Store,
        options: ConvertOptions,
        parser: PageParser,
        emit: Callable[[Event], None],
        checkpoint: Callable[[], None],
    ) -> None:
        self._store = store
        self._parser = parser
        self._emit = emit
        self._checkpoint = checkpoint
        self.plain_options = options
        self.options_for = lru_cache(1024)(self._load_options)

    def is_ready(self, host: str) -> bool:
        """Is there nothing to wait for before this host's pages are converted?"""
        return self.plain_options.content == "full" or bool(self.options_for(host).templates)

    def may_learn_more(self, host: str) -> bool:
        digests = self._store.templates.sample_digests(host)
        return len(digests) < MAX_TEMPLATES and None not in digests

    def sample(self, host: str, position: int, *, before: tuple[int, ...] | None = None) -> list[int]:
        return choose_sample(self._store.templates.candidates(host, position), before)

    async def learn(self, host: str, position: int, sample: list[int]) -> bool:
        """Return whether there is now a template at this position, learnt from this sample."""
        tasks = []
        for row in sample:
            with suppress(DamagedError):  # it must not cost the other pages their template
                tasks.append(self._store.replies.parse_task(row, None))
        if not tasks:
            return False
        is_small = len(sample) < MIN_SAMPLE_SIZE
        sample_digest = SMALL_SAMPLE * is_small + digest(b"".join(digest(task.packed_body) for task in tasks))
        digests = self._store.templates.sample_digests(host)
        if sample_digest in digests[: position + 1]:  # at an earlier position, it fitted none of its own pages
            return digests.index(sample_digest) == position
        learnt = await self._parser.learn(LearnTemplate(tasks[0].url, tasks, self.plain_options.remove, is_small))
        if isinstance(learnt, Failed):
            self._emit(Notice(learnt.url, f"no template could be learnt ({learnt.detail}); pages are converted alone"))
            return False
        self._store.templates.put(host, position, sample_digest, learnt.template)
        self.options_for.cache_clear()
        return True

    async def convert(self, row: int, host: str) -> tuple[Converted, bytes] | None:
        """Convert a stored body and store the page. Return it with its digest, or None if it failed."""
        options = self.options_for(host)
        try:
            result = await self._parser.parse(self._store.replies.parse_task(row, options))
        except DamagedError as error:
            self._emit(Notice(error.url, "its stored copy is damaged; the next crawl fetches it again"))
            result = error.as_event()
        if isinstance(result, Failed):
            self._store.urls.end(result)
            self._emit(result)
            return None
        assert result.page is not None
        return result.page, self._store.pages.put(row, result.page, options)

    async def preview(self, task: ParsePage) -> Converted | None:
        """What today's options and templates make of a body. Nothing is stored."""
        result = await self._parser.parse(replace(task, convert_options=self.options_for(host_of(task.url))))
        return None if isinstance(result, Failed) else result.page

    async def convert_unmatched(self, host: str) -> None:
        """Try today's templates on the pages that fitted none of fewer."""
        rows = self._store.templates.unmatched_pages(host, self.options_for(host).cache_key(None))
        await self._convert_all((row, host) for row in rows)

    async def finalize(self) -> None:
        """Learn what a crawl without interruptions would, and bring every page up to date with it."""
        hosts = self._store.templates.hosts_to_learn(MIN_FOR_TITLES) if self.plain_options.content == "main" else []
        for position in range(MAX_TEMPLATES):
            samples = ((host, self.sample(host, position)) for host in hosts)
            least = MIN_SAMPLE_SIZE if position else MIN_FOR_TITLES
            hosts = [host for host, rows in samples if len(rows) >= least and await self.learn(host, position, rows)]
            some_were_wrong = self._store.templates.delete_provisional(position, but_for=hosts)
            self.options_for.cache_clear()
            if some_were_wrong or hosts or not position:
                await self._convert_all(self._stale_pages())
            if not hosts:
                break

    def _load_options(self, host: str) -> ConvertOptions:
        return replace(self.plain_options, templates=tuple(self._store.templates.of_host(host)))

    async def _convert_all(self, pages: Iterator[tuple[int, str]]) -> None:
        async def work() -> None:
            with self._store.abandoned_on_error():
                for row, host in pages:
                    await self.convert(row, host)
                    self._checkpoint()

        tasks = [asyncio.create_task(work()) for _ in range(_PAGES_AT_ONCE)]
        try:
            await asyncio.gather(*tasks)
        finally:
            for task in tasks:
                task.cancel()

    def _stale_pages(self) -> Iterator[tuple[int, str]]:
        current = lru_cache(1024)(lambda host, fit: self.options_for(host).cache_key(fit))
        return ((row, host) for row, host, key, fit in self._store.pages.cache_keys() if key != current(host, fit))
