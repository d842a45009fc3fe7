"""Run jobs in worker processes, so that a page which crashes or hangs one fails alone."""

import asyncio
from collections import deque
from collections.abc import Sequence
from typing import cast

import msgspec
from msgspec import Struct

from sitefold.errors import CrawlError
from sitefold.events import Failed, Reason
from sitefold.local.worker import LENGTH_BYTES, Process, framed, spawn, worker_count
from sitefold.stages.jobs import Learnt, LearnTemplate, Reading, ReadPage

LONGEST_JOB = 60.0  # seconds
_CHECKS = 12  # in that time
_BUSY = 6  # jobs that each worker must have before another is started
_PIPELINE = 32  # jobs sent ahead, so that a worker never waits for us
_RUN = 8  # results that are worth waiting for, as each turn of the loop finds the CPU's caches cold
_RUN_SECONDS = 0.008
_TRIES = 3  # a worker may also be killed from outside, through no fault of its page
_KILLED = -9  # by someone else, or for want of memory: either may pass

Result = Reading | Learnt | Failed
_RESULT: msgspec.msgpack.Decoder[Result] = msgspec.msgpack.Decoder(Result)


class InProcess:
    """For `--workers 0`, and the library."""

    def __init__(self) -> None:
        self._one_document = asyncio.Lock()  # stopping has to wait for the one that is under way

    def warm_up(self) -> None:
        """The code loads with the first page."""

    async def read(self, job: ReadPage) -> Reading | Failed:
        from sitefold.stages.parse import read_page

        if job.mime_type != "text/html":  # a PDF can take seconds, in which the requests in flight would time out
            async with self._one_document:
                return await asyncio.to_thread(read_page, job)
        await asyncio.sleep(0)  # so that a long run of jobs can be cancelled
        return read_page(job)

    async def learn(self, job: LearnTemplate) -> Learnt | Failed:
        from sitefold.stages.parse import learn_template

        return learn_template(job)

    async def close(self) -> None:
        """There is nothing to stop."""


class _Order(Struct):
    job: ReadPage | LearnTemplate
    result: asyncio.Future[Result]
    tries: int = 0


class Workers:
    """Processes start as they are needed, up to `most`. Those that were `forked` in advance are used first."""

    def __init__(self, most: int, forked: Sequence[Process] = ()) -> None:
        self._most, self._spare = most, deque(forked)
        self._workers: list[_Worker] = []
        self._waiting: deque[_Order] = deque()
        self._closed = False

    def warm_up(self) -> None:
        """Let a worker load its code while the first page is fetched."""
        self._add_worker()

    async def read(self, job: ReadPage) -> Reading | Failed:
        return cast("Reading | Failed", await self._submit(job))

    async def learn(self, job: LearnTemplate) -> Learnt | Failed:
        return cast("Learnt | Failed", await self._submit(job))

    async def close(self) -> None:
        self._closed = True
        for process in (*self._spare, *(worker.process for worker in self._workers)):
            process.kill()
        for process in self._spare:
            process.channel.close()
            process.wait()
        await asyncio.gather(*[worker.stop() for worker in self._workers])

    def deal(self) -> None:
        while self._waiting and not self._closed:
            worker = min(self._workers, key=lambda each: len(each.orders), default=None)
            if worker is None or (len(worker.orders) >= _BUSY and len(self._workers) < self._most):
                worker = self._add_worker()
            if len(worker.orders) >= _PIPELINE:
                return
            worker.give(self._waiting.popleft())

    def replace(self, worker: "_Worker", failure: Reason, detail: str, *, passing: bool = False) -> None:
        """The oldest of a dead worker's orders is the one that it was working on."""
        if self._closed:
            return
        self._workers.remove(worker)
        if worker.orders:
            order = worker.orders[0]
            order.tries += 1
            if order.tries == _TRIES or failure == Reason.CONVERSION_TIMEOUT:
                _answer(worker.orders.popleft(), Failed(order.job.url, failure, detail, passing=passing))
        self._waiting.extendleft(reversed(worker.orders))
        try:
            self.deal()
        except CrawlError as error:
            for order in self._waiting:
                if not order.result.done():
                    order.result.set_exception(error)

    def _submit(self, job: ReadPage | LearnTemplate) -> asyncio.Future[Result]:
        self._waiting.append(order := _Order(job, asyncio.get_running_loop().create_future()))
        self.deal()
        return order.result

    def _add_worker(self) -> "_Worker":
        try:
            process = self._spare.popleft() if self._spare else spawn()
        except OSError as error:
            raise CrawlError(f"cannot start a worker process: {error.strerror}; --workers 0 needs none") from None
        self._workers.append(_Worker(self, process))
        return self._workers[-1]


class _Worker(asyncio.Protocol):
    def __init__(self, pool: Workers, process: Process) -> None:
        self.orders: deque[_Order] = deque()
        self._pool, self.process, self._loop = pool, process, asyncio.get_running_loop()
        self._transport: asyncio.Transport | None = None
        self._received, self._unsent = bytearray(), bytearray()
        self._checks_without_result = 0
        self._ended = asyncio.Event()
        self._watchdog = self._loop.call_later(LONGEST_JOB / _CHECKS, self._check)
        self._connecting = self._loop.create_task(self._loop.create_connection(lambda: self, sock=process.channel))

    def give(self, order: _Order) -> None:
        self.orders.append(order)
        if not self._unsent:
            self._loop.call_soon(self._send)
        self._unsent += framed(order.job)

    async def stop(self) -> None:
        await asyncio.wait([self._connecting])
        if self._transport:
            self._transport.abort()
            await self._ended.wait()
        else:
            self.process.channel.close()
            self.connection_lost(None)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._send()

    def data_received(self, data: bytes) -> None:
        self._received += data
        while len(self._received) >= (end := LENGTH_BYTES + int.from_bytes(self._received[:LENGTH_BYTES])):
            _answer(self.orders.popleft(), _RESULT.decode(self._received[LENGTH_BYTES:end]))
            del self._received[:end]
            self._checks_without_result = 0
        self._pool.deal()
        if len(self.orders) > 2 * _RUN and self._transport and not self._received:
            self._transport.pause_reading()
            self._loop.call_later(_RUN_SECONDS, self._read_on)

    def connection_lost(self, exc: Exception | None) -> None:
        self._watchdog.cancel()
        self._ended.set()
        self.process.kill()
        status = self.process.wait()
        if self._checks_without_result > _CHECKS:
            self._pool.replace(self, Reason.CONVERSION_TIMEOUT, f"not converted within {LONGEST_JOB:g} s")
        else:
            detail = f"its worker process ended with status {status}"
            self._pool.replace(self, Reason.CONVERSION_FAILED, detail, passing=status == _KILLED)

    def _send(self) -> None:
        if self._transport and not self._transport.is_closing():
            self._transport.write(self._unsent)
            self._unsent = bytearray()

    def _read_on(self) -> None:
        if self._transport and not self._transport.is_closing():
            self._transport.resume_reading()

    def _check(self) -> None:
        """Checks are counted, not seconds, so that a crawl which was suspended for an hour blames no page."""
        self._checks_without_result += bool(self.orders)
        if self._checks_without_result > _CHECKS and self._transport:
            self._transport.abort()
        else:
            self._watchdog = self._loop.call_later(LONGEST_JOB / _CHECKS, self._check)


def _answer(order: _Order, result: Result) -> None:
    if not order.result.done():  # else its crawl was cancelled
        order.result.set_result(result)


def make_reader(workers: int | None, forked: Sequence[Process] = ()) -> Workers | InProcess:
    count = worker_count(workers)
    return Workers(count, forked) if count else InProcess()
