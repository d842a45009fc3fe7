"""Refresh crawls unasked, and tell their webhooks what a run changed, or why it failed."""

import logging
import time
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

import msgspec

from sitefold.library.folder import Folder
from sitefold.library.library import Library
from sitefold.library.moments import read_age
from sitefold.library.running import BackgroundCrawl
from sitefold.model.errors import CrawlError, NoCrawlError, UsageError
from sitefold.service.feed import MAX_DIFF
from sitefold.service.webhooks import Webhook, add_post
from sitefold.store.service import ScheduleRow, ServiceState

_MAX_POSTED = 100  # changes
_MAX_SECONDS = 10 * 366 * 86_400
_log = logging.getLogger("sitefold")


class Schedule(NamedTuple):
    every: str | None = None
    webhook: Webhook | None = None
    next_run: float | None = None


def check_every(text: str) -> str:
    if not (age := read_age(text.strip().lower())) or not 1 <= age.total_seconds() <= _MAX_SECONDS:
        raise UsageError(f"every: expected a time such as 30m, 6h or 1d, not {text[:100]!r}")
    return text.strip().lower()


class Schedules:
    """A run is due `every` after the last began. So a missed time is made up once, as is a run that was killed."""

    def __init__(self, state: ServiceState, library: Library) -> None:
        self._state = state
        self._library = library

    def of(self, name: str) -> Schedule:
        with self._state.transaction() as tables:
            row = tables.schedules.of(name)
        return Schedule(row.every, _webhook(row), _due(row)) if row else Schedule()

    def set(self, folder: Folder, every: str | None, webhook: Webhook | None) -> None:
        attempted, reported = time.time(), 1  # that a new crawl adds all its pages is no news
        with suppress(NoCrawlError):
            status = folder.status(with_lists=False)
            attempted, reported = status.ended.timestamp() if status.ended else attempted, max(status.run, 1)
        with self._state.transaction() as tables:
            if not (every or webhook):
                tables.schedules.delete(folder.name)
                return
            row = tables.schedules.of(folder.name) or ScheduleRow(folder.name, None, None, attempted, reported)
            tables.schedules.put(row._replace(every=every, webhook=msgspec.json.encode(webhook) if webhook else None))

    def start_due(self) -> None:
        for row in self._rows():
            # One whose folder is gone stays, since that may only be on a disk which is not mounted now.
            if (due := _due(row)) and due <= time.time() and self._library.has_folder(row.crawl):
                self._start(row.crawl)

    def report_missed(self) -> None:
        """The runs that ended just before a kill."""
        for row in self._rows():
            with suppress(CrawlError):
                status = (folder := self._library.folder(row.crawl)).status(with_lists=False)
                if status.run > row.reported:
                    self._report(folder, status.problem, row.attempted)

    def note_end(self, run: BackgroundCrawl) -> None:
        """Of any run of the service that ended or that a caller stopped."""
        problem = run.error or (run.result.problem if run.result else "")
        if run.result or problem:
            _log.info("%s: %s", run.folder.name, problem or "finished")
        if not run.is_rebuild:  # the next crawl reports what that changed, with its cause
            self._report(run.folder, problem, run.began)

    def _start(self, name: str) -> None:
        try:
            if not self._library.is_running(folder := self._library.folder(name)):
                self._library.refresh(folder, {})
        except CrawlError as error:
            _log.warning("%s: %s", name, error)
            self._report(Folder(self._library.path / name), str(error), time.time(), with_changes=False)

    def _report(self, folder: Folder, problem: str, began: float, *, with_changes: bool = True) -> None:
        with self._state.transaction() as tables:
            if not (row := tables.schedules.of(folder.name)):
                return
        news: dict[str, Any] = {"run": row.reported, "total": 0, "changes": []}
        with suppress(CrawlError):
            news = _changes_since(folder, row.reported, listed=bool(row.webhook)) if with_changes else news
        with self._state.transaction() as tables:
            if not (row := tables.schedules.of(folder.name)):
                return
            tables.schedules.put(row._replace(attempted=began, reported=max(news["run"], 1)))
            if problem or news["total"]:
                fields = {"success": not problem, "crawl": folder.name, **news} | (
                    {"error": problem} if problem else {}
                )
                add_post(tables, folder.name, _webhook(row), "crawl.failed" if problem else "crawl.changed", fields)

    def _rows(self) -> list[ScheduleRow]:
        with self._state.transaction() as tables:
            return tables.schedules.all()


def _changes_since(folder: Folder, reported: int, *, listed: bool) -> dict[str, Any]:
    runs = [each.run for each in folder.runs()]
    with folder.changes(reported if reported in runs else None) as feed:
        urls = (change.url for change in feed.changes) if listed else iter(())
        first = list(islice(urls, _MAX_POSTED))
        news: dict[str, Any] = {"since": feed.since, "run": feed.run, "total": len(first) + sum(1 for _ in urls)}
    changes = []
    if first:
        with folder.changes(feed.since, feed.run, urls=first, diff=True) as feed:
            changes = [change.as_json() | {"diff": change.diff and change.diff[:MAX_DIFF]} for change in feed.changes]
    return news | {"changes": changes}


def _webhook(row: ScheduleRow) -> Webhook | None:
    return msgspec.json.decode(row.webhook, type=Webhook) if row.webhook else None


def _due(row: ScheduleRow) -> float | None:
    age = row.every and read_age(row.every)
    return row.attempted + age.total_seconds() if age else None
