"""Run tasks in worker processes, so that a page which crashes or hangs one fails alone."""

import asyncio
import time
from collections import deque
from collections.abc import Sequence
from itertools import islice
from operator import attrgetter
from typing import cast

import msgspec
from msgspec import Struct

from sitefold.events import Failed, Reason
from sitefold.model.blobs import unpacked_size
from sitefold.model.errors import CrawlError
from sitefold.model.pages import LearnTemplate, LearntTemplate, ParsePage, ParseResult
from sitefold.workers.load import OwnLoad
from sitefold.workers.process import LENGTH_BYTES, Process, framed, spawn, worker_count

MAX_TASK_SECONDS = 60.0
_CHECKS = 12  # in that time
_MAX_BATCHES = 2  # batches that a worker holds, so that it never waits for us
_MAX_BATCH_BYTES = 250_000  # of HTML
_MIN_PAGE_BYTES = 15_000  # what a smaller page counts as
_MIN_BACKLOG = 4  # tasks that must wait before another worker is started
_MAX_TRIES = 3  # a worker may also be killed from outside, through no fault of its page
_KILLED = -9  # by someone else, or for want of memory: either may be temporary

Result = ParseResult | LearntTemplate | Failed
_RESULTS = msgspec.msgpack.Decoder(list[Result])


class InProcess:
    """For `--workers 0`, and the library."""

    def __init__(self) -> None:
        self._one_document = asyncio.Lock()  # stopping has to wait for the one that is under way

    def warm_up(self) -> None:
        """The code loads with the first page."""

    async def parse(self, task: ParsePage) -> ParseResult | Failed:
        from sitefold.read import read

        if task.mime_type != "text/html":  # a PDF can take seconds, in which the requests in flight would time out
            async with self._one_document:
                return await asyncio.to_thread(read, task)
        await asyncio.sleep(0)  # so that a long run of tasks can be cancelled
        return read(task)

    async def learn(self, task: LearnTemplate) -> LearntTemplate | Failed:
        from sitefold.workers.tasks import learn_template

        return learn_template(task)

    def dismiss(self) -> None:
        """There is nothing to stop."""

    async def close(self) -> None:
        """There is nothing to wait for."""


class _PendingTask(Struct):
    task: ParsePage | LearnTemplate
    result: asyncio.Future[Result]
    size: int  # the room that it takes in a batch; with all of that, it goes alone
    tries: int = 0


class WorkerPool:
    """Processes start as they are needed, up to `max_workers`. Those that were `forked` in advance are used first."""

    def __init__(self, max_workers: int, forked: Sequence[Process] = (), *, shares_cores: bool = False) -> None:
        """`shares_cores` means that there is a worker for each core, and so none left for this process."""
        self._max_workers = max_workers
        self._own_load = OwnLoad() if shares_cores else None
        self._spare = deque(forked)
        self._workers: list[WorkerConnection] = []
        self._waiting: deque[_PendingTask] = deque()
        self._closed = False

    def warm_up(self) -> None:
        """Let a worker load its code while the first page is fetched."""
        self._add_worker()

    async def parse(self, task: ParsePage) -> ParseResult | Failed:
        is_html = task.mime_type == "text/html"
        size = max(unpacked_size(task.packed_body), _MIN_PAGE_BYTES) if is_html else _MAX_BATCH_BYTES
        return cast("ParseResult | Failed", await self._submit(task, size))

    async def learn(self, task: LearnTemplate) -> LearntTemplate | Failed:
        result = await self._submit(task, _MAX_BATCH_BYTES)
        self._own_load = self._own_load and OwnLoad()  # this process was idle meanwhile, but will not stay so
        return cast("LearntTemplate | Failed", result)

    def dismiss(self) -> None:
        """Let the processes end, without waiting for that."""
        if not self._closed:
            self._closed = True
            for process in (*self._spare, *(worker.process for worker in self._workers)):
                process.kill()

    async def close(self) -> None:
        self.dismiss()
        for process in self._spare:
            process.channel.close()
            process.wait()
        await asyncio.gather(*[worker.stop() for worker in self._workers])

    def dispatch(self) -> None:
        while self._waiting and not self._closed:
            worker = min(self._workers, key=lambda each: len(each.batches), default=None)
            if worker is None or (worker.batches and self._may_grow()):
                worker = self._add_worker()
            elif len(worker.batches) >= _MAX_BATCHES or (worker.batches and not self._has_full_batch()):
                return  # a busy worker can wait for more, since a full batch costs less CPU a page
            worker.assign(self._next_batch())

    def replace(self, worker: "WorkerConnection", failure: Reason, detail: str, *, temporary: bool = False) -> None:
        """A dead worker was working on its oldest batch. A page is blamed only if it was alone in that."""
        if self._closed:
            return
        self._workers.remove(worker)
        suspects = worker.batches[0] if worker.batches else []
        for pending in suspects:
            pending.size = _MAX_BATCH_BYTES
            pending.tries += 1
        if len(suspects) == 1 and (suspects[0].tries == _MAX_TRIES or failure == Reason.CONVERSION_TIMEOUT):
            pending = suspects.pop()
            _resolve(pending, Failed(pending.task.url, failure, detail, passing=temporary))
        self._waiting.extendleft(reversed([pending for batch in worker.batches for pending in batch]))
        try:
            self.dispatch()
        except CrawlError as error:
            for pending in self._waiting:
                if not pending.result.done():
                    pending.result.set_exception(error)

    def _submit(self, task: ParsePage | LearnTemplate, size: int) -> asyncio.Future[Result]:
        self._waiting.append(pending := _PendingTask(task, asyncio.get_running_loop().create_future(), size))
        self.dispatch()
        return pending.result

    def _may_grow(self) -> bool:
        """The last core is left to this process while it keeps one busy. Another worker would only add CPU time."""
        if len(self._waiting) < _MIN_BACKLOG or len(self._workers) >= self._max_workers:
            return False
        is_last = len(self._workers) == self._max_workers - 1
        return not (is_last and self._own_load) or self._own_load.is_light(time.monotonic())

    def _has_full_batch(self) -> bool:
        first = islice(self._waiting, _MAX_BATCH_BYTES // _MIN_PAGE_BYTES + 1)
        return sum(map(attrgetter("size"), first)) >= _MAX_BATCH_BYTES

    def _next_batch(self) -> list[_PendingTask]:
        """As many small pages as fit, but few enough that every worker can have its share."""
        unanswered = len(self._waiting) + sum(len(batch) for worker in self._workers for batch in worker.batches)
        share = unanswered / (_MAX_BATCHES * len(self._workers))
        batch = [self._waiting.popleft()]
        room = _MAX_BATCH_BYTES - batch[0].size
        while self._waiting and len(batch) < share and (room := room - self._waiting[0].size) >= 0:
            batch.append(self._waiting.popleft())
        return batch

    def _add_worker(self) -> "WorkerConnection":
        try:
            process = self._spare.popleft() if self._spare else spawn()
        except OSError as error:
            raise CrawlError(f"cannot start a worker process: {error.strerror}; --workers 0 needs none") from None
        self._workers.append(WorkerConnection(self, process))
        return self._workers[-1]


class WorkerConnection(asyncio.Protocol):
    def __init__(self, pool: WorkerPool, process: Process) -> None:
        self.batches: deque[list[_PendingTask]] = deque()
        self.assigned = 0.0  # when it got its last batch
        self.is_ending = False
        self._pool = pool
        self.process = process
        self._loop = asyncio.get_running_loop()
        self._transport: asyncio.Transport | None = None
        self._received = bytearray()
        self._checks_without_result = 0
        self._ended = asyncio.Event()
        self._watchdog = self._loop.call_later(MAX_TASK_SECONDS / _CHECKS, self._check)
        self._connecting = self._loop.create_task(self._loop.create_connection(lambda: self, sock=process.channel))

    def assign(self, batch: list[_PendingTask]) -> None:
        self.batches.append(batch)
        self.assigned = time.monotonic()
        self._send(batch)

    def end(self) -> None:
        """The pool hears of it when the connection is lost."""
        self.is_ending = True
        self.process.kill()

    async def stop(self) -> None:
        await asyncio.wait([self._connecting])
        if self._transport and not self._connecting.cancelled():  # Ctrl-C may cancel it half way
            self._transport.abort()
            await self._ended.wait()
        else:
            self.process.channel.close()
            self.connection_lost(None)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        for batch in self.batches:
            self._send(batch)

    def data_received(self, data: bytes) -> None:
        self._received += data
        while len(self._received) >= (end := LENGTH_BYTES + int.from_bytes(self._received[:LENGTH_BYTES])):
            results = _RESULTS.decode(self._received[LENGTH_BYTES:end])
            for pending, result in zip(self.batches.popleft(), results, strict=True):
                _resolve(pending, result)
            del self._received[:end]
            self._checks_without_result = 0
        self._pool.dispatch()

    def connection_lost(self, exc: Exception | None) -> None:
        self._watchdog.cancel()
        self._ended.set()
        self.process.kill()
        status = self.process.wait()
        if self._checks_without_result > _CHECKS:
            self._pool.replace(self, Reason.CONVERSION_TIMEOUT, f"not converted within {MAX_TASK_SECONDS:g} s")
        else:
            detail = f"its worker process ended with status {status}"
            self._pool.replace(self, Reason.CONVERSION_FAILED, detail, temporary=status == _KILLED)

    def _send(self, batch: list[_PendingTask]) -> None:
        if self._transport and not self._transport.is_closing():
            tasks = [pending.task for pending in batch]
            self._transport.write(framed(tasks[0] if isinstance(tasks[0], LearnTemplate) else tasks))

    def _check(self) -> None:
        """Checks are counted, not seconds, so that a crawl which was suspended for an hour blames no page."""
        self._checks_without_result += bool(self.batches)
        if self._checks_without_result > _CHECKS and self._transport:
            self._transport.abort()
        else:
            self._watchdog = self._loop.call_later(MAX_TASK_SECONDS / _CHECKS, self._check)


def _resolve(pending: _PendingTask, result: Result) -> None:
    if not pending.result.done():  # else its crawl was cancelled
        pending.result.set_result(result)


def make_page_parser(workers: int | None, forked: Sequence[Process] = ()) -> WorkerPool | InProcess:
    count = worker_count(workers)
    return WorkerPool(count, forked, shares_cores=workers is None) if count else InProcess()
