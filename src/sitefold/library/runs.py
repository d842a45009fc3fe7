"""Runs that write to a folder: a crawl as a face watches it, and a rebuild."""

import dataclasses
import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from sitefold.events import Event
from sitefold.library.results import CrawlResult, note_end, quick_notes, result_of_run, selector_warnings
from sitefold.local.folder_settings import read_kept, write_kept
from sitefold.local.rebuild import rebuild
from sitefold.local.runtime import LocalRuntime, open_crawl
from sitefold.local.sharing import Sharing
from sitefold.pipeline.crawl import Hooks
from sitefold.settings import FILE_SETTINGS, Choices
from sitefold.settings.choices import Values
from sitefold.settings.kept import CrawlRequest, kept_with, settings_taken
from sitefold.store import open_to_write
from sitefold.workers.process import Process


class Progress(NamedTuple):
    saved: int
    duplicates: int
    queued: int
    failed: int


class Pace(NamedTuple):
    """Of the host that was asked last."""

    interval: float  # seconds between requests
    is_crawl_delay: bool
    pause: float  # seconds left of one that the host asked for


class Run:
    """A crawl that holds its folder's lock. It makes no request before `finish`."""

    def __init__(self, runtime: LocalRuntime) -> None:
        self.kind: str = runtime.kind  # new, resume or refresh
        self.start_urls = runtime.start_urls
        self.settings = runtime.settings
        self.taken_settings = runtime.taken_settings
        self._runtime = runtime

    async def finish(self) -> CrawlResult:
        await self._runtime.run()
        result = note_end(store := self._runtime.store)
        if self.settings.quick and self.kind != "new" and result.ok:
            result.notes.extend(quick_notes(store))
        return result

    def restrict(self, file: Path) -> None:
        """Make a log of this run no more open than its folder."""
        with suppress(OSError):
            if file.is_file():
                file.chmod(file.stat().st_mode & self._runtime.store.file_mode)

    def progress(self) -> Progress:
        counts = self._runtime.store.reports.count_outcomes()
        return Progress(counts["saved"], counts["duplicate"], counts["pending"], counts["failed"])

    def pace(self) -> Pace:
        limiter = self._runtime.throttle.latest
        wait = limiter.wait(time.monotonic())
        return Pace(limiter.interval, limiter.interval == limiter.crawl_delay, wait * (wait > limiter.interval + 0.5))


class Rebuilt(NamedTuple):
    result: CrawlResult
    taken_settings: Values


@asynccontextmanager
async def open_run(
    folder: Path, request: CrawlRequest, hooks: Hooks, forked: Sequence[Process], sharing: Sharing | None
) -> AsyncIterator[Run]:
    async with open_crawl(request, folder, hooks, forked, sharing) as runtime:
        yield Run(runtime)


async def run_rebuild(folder: Path, choices: Choices, on_event: Callable[[Event], None]) -> Rebuilt:
    with open_to_write(folder, create=False) as store:
        kept = read_kept(folder, choices)
        write_kept(store, kept_with(kept, choices))
        await rebuild(store, choices.settings(kept.settings), on_event)
        result = dataclasses.replace(result_of_run(store), warnings=selector_warnings(store), notes=[])
    taken = settings_taken(kept.settings, choices)
    return Rebuilt(result, {name: value for name, value in taken.items() if name in FILE_SETTINGS})
