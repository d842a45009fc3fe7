"""The workers of a process that serves many callers, where a slow page must delay no other."""

import asyncio
import time

from sitefold.events import Failed
from sitefold.model.loops import on_loop
from sitefold.model.pages import LearnTemplate, LearntTemplate, ParsePage, ParseResult
from sitefold.workers.pool import WorkerConnection, WorkerPool

_SLOW_SECONDS = 2.0
_MAX_SLOW_WORKERS = 8


class SharedPool(WorkerPool):
    """It lives on `loop`, and serves any other. A worker holds one page, and another stands in while that is slow."""

    def __init__(self, max_workers: int, loop: asyncio.AbstractEventLoop) -> None:
        super().__init__(max_workers)
        self._loop = loop
        self._next_look: asyncio.TimerHandle | None = None

    def warm_up(self) -> None:
        while len(self._workers) < self._max_workers:
            self._add_worker()

    async def parse(self, task: ParsePage) -> ParseResult | Failed:
        return await on_loop(self._loop, super().parse(task))

    async def learn(self, task: LearnTemplate) -> LearntTemplate | Failed:
        return await on_loop(self._loop, super().learn(task))

    def dispatch(self) -> None:
        while self._waiting and not self._closed:
            if self._waiting[0].result.done():  # its caller has given up
                self._waiting.popleft()
            elif worker := self._free_worker():
                worker.assign([self._waiting.popleft()])
            else:
                break
        if not (self._next_look or self._closed) and any(worker.batches for worker in self._workers):
            self._next_look = self._loop.call_later(_SLOW_SECONDS / 2, self._look_at_workers)

    def _free_worker(self) -> WorkerConnection | None:
        if idle := self._idle_workers():
            return idle[0]
        slow = min(sum(map(_is_slow, self._workers)), _MAX_SLOW_WORKERS)
        return self._add_worker() if len(self._workers) < self._max_workers + slow else None

    def _idle_workers(self) -> list[WorkerConnection]:
        return [worker for worker in self._workers if not (worker.batches or worker.is_ending)]

    def _look_at_workers(self) -> None:
        """End those whose slow page nobody waits for, and the stand-ins that are no longer needed."""
        self._next_look = None
        abandoned = [worker for worker in self._workers if _is_slow(worker) and worker.batches[0][0].result.done()]
        for worker in (*abandoned, *self._idle_workers()[self._max_workers :]):
            worker.end()
        self.dispatch()


def _is_slow(worker: WorkerConnection) -> bool:
    return bool(worker.batches) and time.monotonic() - worker.assigned > _SLOW_SECONDS
