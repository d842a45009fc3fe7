"""Jobs: take them, run a few at a time, report on them, and let them expire."""

import logging
import shutil
import threading
import time
import uuid
from functools import partial
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from sitefold.library.background import Background
from sitefold.library.library import Library
from sitefold.model.errors import BusyError, ConflictError, CrawlError, NoCrawlError
from sitefold.service.choices import secret_headers
from sitefold.service.job_work import JobOrder, JobWork
from sitefold.service.webhooks import add_post
from sitefold.store.jobs import JobFailure, JobRow, JobStatus
from sitefold.store.service import ServiceState, ServiceTables

KEPT_SECONDS = 24 * 3600  # after a job's end
MAX_DOCUMENTS = 100  # in one report
_MAX_BYTES = 10 * 2**20
_MAX_RUNNING = 8
_MAX_UNFINISHED = 1000
_LOST_SECRETS = "the service was restarted, and it does not store a job's secret headers; start the job again"
_log = logging.getLogger("sitefold")


class JobReport(NamedTuple):
    status: JobStatus
    error: str
    completed: int
    total: int
    expires: float
    documents: list[bytes]  # as JSON


class Jobs:
    def __init__(self, state: ServiceState, library: Library) -> None:
        self._state = state
        self._library = library
        self._folder = state.folder / "jobs"
        self._lock = threading.RLock()
        self._running: dict[str, Background[None]] = {}
        self._with_secrets: dict[str, JobOrder] = {}
        self._is_closed = False

    def add(self, order: JobOrder, idempotency_key: str | None = None) -> str:
        job = str(uuid.uuid4())
        stored = order
        if secrets := secret_headers(settings := order.options.settings):
            others = [header for header in settings["header"] if header not in secrets]
            stored = replace(
                order, options=replace(order.options, settings=settings | {"header": others}), has_secrets=True
            )
        with self._lock:
            with self._state.transaction() as tables:
                if len(tables.jobs.unfinished()) >= _MAX_UNFINISHED:
                    raise BusyError(f"{_MAX_UNFINISHED} jobs are waiting already; ask again later")
                if not tables.jobs.add(job, msgspec.json.encode(stored), len(order.urls), idempotency_key):
                    raise ConflictError("this idempotency key has been used before")
                add_post(tables, job, order.webhook, f"{order.kind}.started", {"success": True, "id": job, "data": []})
            if secrets:
                self._with_secrets[job] = order
            self.start_waiting()
        return job

    def report(self, job: str, skip: int, limit: int) -> JobReport:
        documents: list[bytes] = []
        size = 0
        with self._state.transaction() as tables:
            row = _row(tables, job)
            for document in tables.jobs.documents(job, skip, min(limit, MAX_DOCUMENTS)):
                if documents and (size + len(document)) > _MAX_BYTES:
                    break
                documents.append(document)
                size += len(document)
            completed = tables.jobs.count_documents(job)
        total = completed if row.status == "completed" else max(row.total, completed)
        return JobReport(row.status, row.error, completed, total, (row.ended or time.time()) + KEPT_SECONDS, documents)

    def failures(self, job: str) -> list[JobFailure]:
        with self._state.transaction() as tables:
            _row(tables, job)
            return tables.jobs.failures(job)

    def active(self) -> dict[str, JobOrder]:
        """Not those with secret headers, whose ids only their callers should know."""
        with self._state.transaction() as tables:
            orders = {job: _order(tables, job) for job in tables.jobs.unfinished()}
        return {job: order for job, order in orders.items() if not order.has_secrets}

    def cancel(self, job: str) -> None:
        """Its documents so far stay."""
        with self._lock:
            with self._state.transaction() as tables:
                if _row(tables, job).status != "cancelled" and not tables.jobs.end(job, "cancelled", "", time.time()):
                    raise ConflictError("the job has already finished")
            self._with_secrets.pop(job, None)
            thread = self._running.get(job)
        if thread:
            thread.stop()
        shutil.rmtree(self._folder / job, ignore_errors=True)

    def start_waiting(self) -> None:
        with self._lock:
            for job in [job for job, thread in self._running.items() if thread.ended.done()]:
                self._running.pop(job).stop()
            with self._state.transaction() as tables:
                waiting = [job for job in tables.jobs.unfinished() if job not in self._running]
            for job in [] if self._is_closed else waiting[: _MAX_RUNNING - len(self._running)]:
                self._running[job] = Background(partial(self._run, job))
                self._running[job].start()

    def expire(self) -> None:
        """Also the files that a kill left between a job's end and their removal."""
        while True:
            with self._state.transaction() as tables:
                if not tables.jobs.delete_one_ended_before(time.time() - KEPT_SECONDS):
                    break
        folders = list(self._folder.glob("*"))
        with self._lock, self._state.transaction() as tables:
            in_use = {*tables.jobs.unfinished(), *self._running}
        for folder in folders:
            if folder.name not in in_use:
                shutil.rmtree(folder, ignore_errors=True)

    def close(self) -> None:
        """The next process goes on with them."""
        with self._lock:
            self._is_closed = True
        for thread in self._running.values():
            thread.cancel()
        for thread in self._running.values():
            thread.stop()

    async def _run(self, job: str) -> None:
        with self._state.transaction() as tables:
            order = self._with_secrets.pop(job, None) or _order(tables, job)
        problem = ""
        try:
            if order.has_secrets:
                raise CrawlError(_LOST_SECRETS)
            await JobWork(job, order, self._state, self._library, self._folder / job).run()
        except CrawlError as error:
            problem = str(error)
        except Exception:  # nobody waits for this thread, and the job must not run again and again
            _log.exception("job %s failed", job)
            problem = "the service met a fault of its own; its log has the details"
        status: JobStatus = "failed" if problem else "completed"
        with self._state.transaction() as tables:
            if tables.jobs.end(job, status, problem, time.time()):
                fields = {"success": not problem, "id": job, "data": []} | ({"error": problem} if problem else {})
                add_post(tables, job, order.webhook, f"{order.kind}.{status}", fields)
        shutil.rmtree(self._folder / job, ignore_errors=True)


def _row(tables: ServiceTables, job: str) -> JobRow:
    if not (row := tables.jobs.row(job)):
        raise NoCrawlError("there is no such job; a job is kept for 24 hours after its end")
    return row


def _order(tables: ServiceTables, job: str) -> JobOrder:
    return msgspec.json.decode(tables.jobs.order(job), type=JobOrder)
