"""A crawl as the command shows it: the first line, the progress, the summary, or how to go on."""

import asyncio
import sys
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext
from pathlib import Path

from sitefold.cli.listener import listen
from sitefold.cli.loop import run_until_done
from sitefold.cli.main import INTERRUPTED
from sitefold.cli.summary import conclude, say_taken_settings
from sitefold.cli.terminal import say
from sitefold.library.folder import Folder
from sitefold.library.runs import Run
from sitefold.model.wording import counted
from sitefold.pipeline.crawl import Hooks
from sitefold.settings.kept import CrawlRequest
from sitefold.urls.scope import Scope, folder_of
from sitefold.workers.process import Process

_VERBS = {"new": "Crawling", "resume": "Resuming", "refresh": "Refreshing"}
_FIRST_PAUSE = 10.0  # seconds between lines of progress in a log; each is twice as long as the one before
_MAX_PAUSE = 60.0


def crawl_and_report(
    folder: Folder, request: CrawlRequest, events: str | None, forked: Sequence[Process] = (), *, quiet: bool
) -> int:
    settings = request.choices.settings()

    async def crawl(hooks: Hooks) -> int:
        start = time.monotonic()
        async with folder.crawl(request, hooks, forked) as run:
            if events and events != "-":
                run.restrict(Path(events))
            if not quiet:
                say(_opening_line(run, folder))
                say_taken_settings(run.taken_settings)
            async with nullcontext() if quiet else _progress(run):
                result = await run.finish()
        return conclude(result, folder.path, time.monotonic() - start, quiet=quiet)

    try:
        with listen(events, folder, debug=settings.debug) as on_event:
            return run_until_done(crawl(Hooks(on_event=on_event)))
    except KeyboardInterrupt:
        folder.note_interruption()
        again = "the same command without --fresh" if settings.fresh else "the same command again"
        say(f"Interrupted. Nothing is lost: run {again} to resume.")
        return INTERRUPTED


def _opening_line(run: Run, folder: Folder) -> str:
    first, *others = run.start_urls
    scope = run.settings.scope
    line = f"{_VERBS[run.kind]} {first}" + (f" and {counted(len(others), 'other start URL')}" if others else "")
    line += f" into {folder.path}. Scope: {Scope(scope).describe(first)}"
    if others and scope != "any":
        return f"{line}, and likewise for the others."
    if scope in ("host", "domain") and folder_of(first) != "/":
        return f"{line}; --scope path would stay under {folder_of(first)}"
    return f"{line}."


def _progress(run: Run) -> AbstractAsyncContextManager[None]:
    if not sys.stderr.isatty():
        return _logged_progress(run)
    from sitefold.cli.progress import live_progress

    return live_progress(run)


@asynccontextmanager
async def _logged_progress(run: Run) -> AsyncIterator[None]:
    async def log() -> None:
        start, pause = time.monotonic(), _FIRST_PAUSE
        while True:
            await asyncio.sleep(pause)
            pause = min(2 * pause, _MAX_PAUSE)
            now = run.progress()
            so_far = f"{now.saved:,} saved, {now.queued:,} queued, {now.failed:,} failed"
            say(f"After {time.monotonic() - start:,.0f} s: {so_far}.")

    logging = asyncio.create_task(log())
    try:
        yield
    finally:
        logging.cancel()
