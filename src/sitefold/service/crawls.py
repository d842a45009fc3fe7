"""The library's crawls as callers manage them: each with its settings, its schedule and its webhook."""

import asyncio
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Literal, NamedTuple

import msgspec

from sitefold.events import Outcome, Reason
from sitefold.library.addresses import refuse_private, web_url
from sitefold.library.folder import Folder
from sitefold.library.library import Library
from sitefold.library.one_page import OnePage
from sitefold.library.running import CrawlOrder, read_order
from sitefold.library.status import CrawlState, Status
from sitefold.model.errors import CrawlError, NoCrawlError, NoPageError, UsageError
from sitefold.service.choices import check_settings, secret_headers
from sitefold.service.schedules import Schedule, Schedules, check_every
from sitefold.service.webhooks import Webhook, check_webhook
from sitefold.settings.choices import Values

Fields = dict[str, Any]  # as a caller gave them; a UsageError's message begins with the name of the wrong one

_OF_ONE_PAGE = ("content", "select", "remove", "render", "user_agent", "header", "timeout")
_NO_SCHEDULE = "every: credentials are never stored, so a crawl that needs them cannot be refreshed unasked"


@dataclass(frozen=True, slots=True)
class CrawlSummary:
    name: str
    state: CrawlState  # `running` too while it waits for its turn
    start_urls: list[str]
    every: str | None
    webhook: str | None
    next_run: datetime | None
    error: str  # why its last run could not go on, or why it cannot be read
    status: Status | None  # None until its first run has begun


class RunProgress(NamedTuple):
    stage: Literal["waiting", "starting", "crawling", "writing", "rebuilding"]
    done: int = 0  # URLs
    waiting: int = 0  # of those that are known so far
    share: float | None = None  # from 0 to 1


class Crawls:
    def __init__(self, library: Library, schedules: Schedules) -> None:
        self._library = library
        self._schedules = schedules

    def summary(self, folder: Folder, *, with_lists: bool = False) -> CrawlSummary:
        is_running = self._library.is_running(folder)  # first: one that ends meanwhile must not pass for stopped
        error = run.error if (run := self._library.latest_run(folder)) else ""
        status = None
        try:
            status = folder.status(with_lists=with_lists)
        except NoCrawlError:
            pass
        except CrawlError as fault:
            error = str(fault)
        every, webhook, next_run = self._schedules.of(folder.name)
        return CrawlSummary(
            name=folder.name,
            state="running" if is_running else "finished" if status and status.finished else "unfinished",
            start_urls=(status and status.start_urls) or (order.urls if (order := read_order(folder)) else []),
            every=every,
            webhook=webhook.url if webhook else None,
            next_run=datetime.fromtimestamp(int(next_run), UTC) if next_run else None,
            error=error,
            status=status,
        )

    def progress(self, folder: Folder, status: Status | None) -> RunProgress:
        """Of a crawl that is running."""
        if (run := self._library.latest_run(folder)) and run.is_waiting and run.thread.is_at_work:
            return RunProgress("waiting")
        if folder.ask(lambda store: store.run.rebuilding):
            return RunProgress("rebuilding")
        if not status or status.finished or not any(status.outcomes.values()):
            return RunProgress("starting")
        done = sum(status.outcomes.values()) - status.outcomes[Outcome.PENDING]
        waiting = status.reasons.get(Outcome.PENDING, {}).get(Reason.UNFINISHED, 0)
        if limit := folder.kept().last_crawl.get("max_pages"):
            waiting = min(waiting, max(limit - status.outcomes[Outcome.SAVED], 0))
        return RunProgress("crawling", done, waiting, done / (done + waiting)) if waiting else RunProgress("writing")

    def fields_of(self, folder: Folder) -> Fields:
        """Those that `change` takes, as they are now. One that has its default may be missing."""
        kept, order, schedule = folder.kept(), read_order(folder), self._schedules.of(folder.name)
        ordered = {name: value for name, value in order.all_settings.items() if value is not None} if order else {}
        webhook = schedule.webhook and schedule.webhook.url
        return kept.settings | kept.last_crawl | ordered | {"every": schedule.every, "webhook": webhook}

    async def fetch_held_back(self, folder: Folder, url: str) -> OnePage:
        """The page as its site has it now. The reply that was held back is not kept."""
        if (await asyncio.to_thread(folder.explain, url)).reason != Reason.OUTAGE:
            raise NoPageError("this page is not held back any more")
        kept = folder.kept().settings
        return await self._library.fetch(url, {name: kept[name] for name in _OF_ONE_PAGE if name in kept})

    async def add(self, fields: Fields) -> Folder:
        """It takes `url`, and perhaps `name`, `every`, `webhook` and settings. The crawl begins in the background."""
        fields = dict(fields)
        typed_url, name = _take(fields, "url", str | None), _take(fields, "name", str | None)
        try:
            url = web_url(typed_url or "")
        except UsageError as error:
            raise UsageError(f"url: {error if typed_url else 'give the address of a site'}") from None
        schedule = await self._take_schedule(fields, Schedule())
        settings = self._check(fields)
        if schedule.every and secret_headers(settings):
            raise UsageError(_NO_SCHEDULE)
        await refuse_private(url, self._library.settings)

        def start() -> Folder:
            folder = self._library.new_folder(url, name)
            self._schedules.set(folder, None, None)  # that of a folder which was deleted by hand
            self._schedules.set(folder, schedule.every, schedule.webhook)
            self._library.start(folder, CrawlOrder([url], settings=settings))
            return folder

        return await asyncio.to_thread(start)

    async def change(self, folder: Folder, fields: Fields) -> None:
        """It takes `every`, `webhook` and the settings that a folder keeps. Null clears one."""
        fields = dict(fields)
        schedule = await self._take_schedule(fields, self._schedules.of(folder.name))
        settings = check_settings(fields, self._library.settings, of_a_run=False)
        if secret_headers(settings):
            raise UsageError("header: credentials are never stored; give them with each refresh")
        if schedule.every and folder.has_log_in:
            raise UsageError(_NO_SCHEDULE)
        if settings:
            await asyncio.to_thread(self._library.change_settings, folder, settings)
        await asyncio.to_thread(self._schedules.set, folder, schedule.every, schedule.webhook)

    def refresh(self, folder: Folder, fields: Fields) -> None:
        """Or resume. It takes settings, such as `accept_changes`."""
        self._library.refresh(folder, self._check(fields))

    def delete(self, folder: Folder) -> None:
        self._library.delete(folder)
        self._schedules.set(folder, None, None)

    def _check(self, fields: Fields) -> Values:
        settings = check_settings(fields, self._library.settings)
        if secret_headers(settings) and self._library.hides_log_ins:
            raise UsageError("header: a service without a token does not serve what was crawled with credentials")
        return settings

    async def _take_schedule(self, fields: Fields, schedule: Schedule) -> Schedule:
        if "every" in fields:
            every = _take(fields, "every", str | None)
            schedule = schedule._replace(every=check_every(every) if every else None)
        if "webhook" in fields:
            webhook = _take(fields, "webhook", str | Webhook | None)
            schedule = schedule._replace(
                webhook=await check_webhook(webhook, self._library.settings) if webhook else None
            )
        return schedule


def _take(fields: Fields, name: str, kind: Any) -> Any:
    try:
        return msgspec.convert(fields.pop(name, None), kind)
    except msgspec.ValidationError as error:
        raise UsageError(f"{name}: {error}") from None
