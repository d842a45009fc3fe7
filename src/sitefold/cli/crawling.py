"""A crawl as the command shows it: the first line, the progress, the summary, or how to go on."""

import sys
import time
from contextlib import suppress
from pathlib import Path

from sitefold.cli.arguments import output_of
from sitefold.cli.listener import listen
from sitefold.cli.log_progress import logged_progress
from sitefold.cli.loop import run_until_done
from sitefold.cli.main import INTERRUPTED
from sitefold.cli.summary import conclude
from sitefold.cli.terminal import counted, say
from sitefold.local.runs import RunKind
from sitefold.local.runtime import LocalRuntime, open_crawl
from sitefold.model.errors import CrawlError
from sitefold.output.index import write_index
from sitefold.pipeline.crawl import Hooks
from sitefold.settings import Settings
from sitefold.store import open_to_write
from sitefold.urls.scope import Scope, folder_of
from sitefold.workers.process import Process

_QUICK_INDEX = 50_000  # URLs
_VERBS = {RunKind.NEW: "Crawling", RunKind.RESUME: "Resuming", RunKind.REFRESH: "Refreshing"}


def crawl_and_report(urls: list[str], settings: Settings, events: str | None, forked: list[Process]) -> int:
    try:
        with listen(events, debug=settings.debug) as on_event:
            return run_until_done(_crawl(urls, settings, output_of(settings), Hooks(on_event=on_event), forked))
    except KeyboardInterrupt:
        _update_index(output_of(settings))
        again = "the same command without --fresh" if settings.fresh else "the same command again"
        say(f"Interrupted. Nothing is lost: run {again} to resume.")
        return INTERRUPTED


async def _crawl(urls: list[str], settings: Settings, output: Path, hooks: Hooks, forked: list[Process]) -> int:
    start = time.monotonic()
    async with open_crawl(urls, settings, output, hooks, forked) as crawl:
        say(_opening_line(crawl, settings, output))
        if sys.stderr.isatty():
            from sitefold.cli.progress import live_progress

            async with live_progress(crawl):
                await crawl.run()
        else:
            async with logged_progress(crawl):
                await crawl.run()
        return conclude(crawl.store, time.monotonic() - start)


def _update_index(output: Path) -> None:
    """Unless that would keep the user waiting: the index that stays also says that the crawl is unfinished."""
    with suppress(CrawlError), open_to_write(output, create=False) as store:
        if store.urls.size() <= _QUICK_INDEX:
            write_index(store)


def _opening_line(crawl: LocalRuntime, settings: Settings, output: Path) -> str:
    first, *others = crawl.start_urls
    line = f"{_VERBS[crawl.kind]} {first}" + (f" and {counted(len(others), 'other start URL')}" if others else "")
    line += f" into {output}. Scope: {Scope(settings.scope).describe(first)}"
    if others and settings.scope != "any":
        return f"{line}, and likewise for the others."
    if settings.scope in ("host", "domain") and folder_of(first) != "/":
        return f"{line}; --scope path would stay under {folder_of(first)}"
    return f"{line}."
