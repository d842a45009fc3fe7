"""Learn each host's templates as soon as their samples are certain, so that few pages are converted twice."""

import asyncio
import math
from collections import Counter
from collections.abc import Callable, Coroutine

from sitefold.output.folder import Folder
from sitefold.output.templates import SAMPLE_SIZE

_GROWTH = 1.1  # of the pages that a template is wanted for, between two looks for its sample


class Lessons:
    def __init__(
        self, folder: Folder, spawn: Callable[[Coroutine[None, None, None]], None], on_first: Callable[[str], None]
    ) -> None:
        """`on_first` hears of each host whose first template was learnt, or could not be."""
        self._folder, self._templates, self._spawn, self._on_first = folder, folder.templates, spawn, on_first
        self.under_way: dict[str, asyncio.Event] = {}  # by host
        self._wanted: Counter[str] = Counter()
        self._next_look: dict[str, float] = {}

    def want(self, host: str) -> None:
        """Another page of this host has found no template."""
        self._wanted[host] += 1
        if self._wanted[host] >= self._next_look.get(host, SAMPLE_SIZE):
            self._next_look[host] = math.inf
            if self._templates.is_open(host):
                self._spawn(self._look(host))

    async def _look(self, host: str) -> None:
        if position := len(self._templates.recipe_for(host).templates):
            await self._templates.retry_misfits(host, self._folder.checkpoint)
        sample = self._templates.sample(host, position, before=self._first_unfinished(host))
        if len(sample) < SAMPLE_SIZE:
            self._next_look[host] = self._wanted[host] * _GROWTH
            return
        self.under_way[host] = asyncio.Event()
        if await self._templates.learn(host, position, sample):
            del self._wanted[host], self._next_look[host]
        self.under_way.pop(host).set()
        if not position:
            self._on_first(host)

    def _first_unfinished(self, host: str) -> tuple[int, int] | None:
        """A sample is certain once no unfinished URL comes before its last page."""
        query = "SELECT depth, rank FROM urls WHERE state = '{}' AND host = ? ORDER BY depth, rank LIMIT 1"
        firsts = [self._folder.db.execute(query.format(state), (host,)).fetchone() for state in ("queued", "active")]
        return min(filter(None, firsts), default=None)
