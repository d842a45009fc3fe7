"""A quick refresh: a page whose date in the sitemap has not moved is taken as stored, and a sample tests the dates."""

import asyncio
from datetime import UTC, datetime, time, timedelta
from math import isqrt

from sitefold.events import Event, Failed, Moved, Notice, Reason, Unchanged
from sitefold.model.records import EarlierReply, ReplyFacts, UrlRecord
from sitefold.output.templates import Templates
from sitefold.output.versions import has_changed
from sitefold.pipeline.crawl import Crawl
from sitefold.pipeline.dispatch import change_records
from sitefold.pipeline.job import Job, ReadResult
from sitefold.policy.admission import queued
from sitefold.policy.progress import fetched
from sitefold.store import Store
from sitefold.urls.extensions import type_matches

_LATEST_ZONE = timedelta(hours=12)  # behind UTC
_SAMPLE_SIZES = 10, 50


def is_settled(lastmod: str, checked: float) -> bool:
    """Was the page checked after the time that `lastmod` names? Until a day is over, an edit does not move its date."""
    try:
        moment = datetime.fromisoformat(lastmod)
        if moment.time() == time():  # many sites give a day as its midnight
            moment += timedelta(days=1)
        if moment.tzinfo is None:
            moment = moment.replace(tzinfo=UTC) + _LATEST_ZONE
        return moment.timestamp() <= checked
    except (ValueError, OverflowError):
        return False


def sample_size(pages: int) -> int:
    least, most = _SAMPLE_SIZES
    return min(max(isqrt(pages), least), most)


class QuickRefresh:
    def __init__(self, crawl: Crawl, store: Store, templates: Templates) -> None:
        self._crawl = crawl
        self._store = store
        self._dates = store.dates
        self._templates = templates
        self._unread_sitemaps = 0
        self._has_dates = False
        self._sitemaps_read = asyncio.Event()
        self._sitemaps_read.set()
        self._do_dates_hold: bool | None = None  # once the sample is judged

    def count_unread_sitemaps(self, change: int) -> None:
        self._unread_sitemaps += change
        self._has_dates = self._has_dates or self._dates.exist()
        (self._sitemaps_read.clear if self._unread_sitemaps else self._sitemaps_read.set)()

    async def reuse(self, record: UrlRecord) -> list[Job[Event]] | None:
        """The jobs that take a queued URL's stored reply for today's. None if it has to be asked for."""
        crawl, url = self._crawl, record.url
        if not crawl.settings.quick or record.found.is_start or self._do_dates_hold is False:
            return None
        await self._sitemaps_read.wait()
        if not (stored := self._current_reply(record)) or await crawl.robots.verdict(url):
            return None
        if not await crawl.ports.frontier.reserve_room(record):
            return []
        self._dates.mark_unasked(url)
        facts = ReplyFacts(200, stored.mime_type)
        changed = await crawl.ports.frontier.update([record], lambda latest: fetched(latest, facts))
        return [Job(Unchanged(url), each, ReadResult(stored.scan)) for each in changed]

    async def test_dates(self) -> bool:
        """Call when nothing else is left. Return whether it has queued pages: the sample, or all if the dates lie."""
        if self._do_dates_hold or not (unasked := self._dates.count_unasked()):
            return False
        crawl = self._crawl
        if crawl.settings.quick:  # else this is a full refresh, which resumes a quick one
            if not (sample := self._dates.sample()):
                self._dates.choose_sample(sample_size(unasked))
                records = list(self._store.urls.records(self._dates.sample()).values())
                await change_records(crawl, records, queued, silent=True)
                return bool(records)
            if not (url := await self._first_changed(sample)):
                self._do_dates_hold = True
                return False
            crawl.hooks.on_event(
                Notice(url, "it has changed, but its date in the sitemap has not; asking for every page")
            )
        self._do_dates_hold = False
        for batch in self._dates.doubt_unasked():
            await change_records(crawl, batch, queued, silent=True)
        return True

    def _current_reply(self, record: UrlRecord) -> EarlierReply | None:
        crawl, dates = self._crawl, self._dates.of(record.url)
        if dates.listed:
            is_unmoved = dates.listed == dates.confirmed and is_settled(dates.listed, dates.checked)
        else:  # sitemaps date no pictures, and a new picture mostly has a new address
            is_unmoved = record.found.embedded and self._has_dates
        stored = self._store.replies.earlier(record.url, or_rendered=True) if is_unmoved and not dates.is_due else None
        if not stored or stored.scan_key != crawl.reader.scan_key:
            return None
        is_wanted = type_matches(stored.mime_type, crawl.rules.wanted_types if dates.listed else ["image/*"])
        return stored if is_wanted and not type_matches(stored.mime_type, crawl.hooks.processed_types) else None

    async def _first_changed(self, urls: list[str]) -> str | None:
        for url in urls:
            ending = record.ending if (record := self._store.urls.record(url)) else None
            is_gone = isinstance(ending, Failed) and (not ending.passing or ending.reason == Reason.OUTAGE)
            if is_gone or isinstance(ending, Moved) or await has_changed(self._store, url, self._templates.preview):
                return url
        return None
