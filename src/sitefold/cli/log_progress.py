"""A line of progress now and then, where stderr is a log and not a terminal."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from sitefold.cli.terminal import say
from sitefold.local.runtime import LocalRuntime

_FIRST_PAUSE = 10.0  # seconds; each is twice as long as the one before
_MAX_PAUSE = 60.0


@asynccontextmanager
async def logged_progress(crawl: LocalRuntime) -> AsyncIterator[None]:
    logging = asyncio.create_task(_log(crawl))
    try:
        yield
    finally:
        logging.cancel()


async def _log(crawl: LocalRuntime) -> None:
    start = time.monotonic()
    pause = _FIRST_PAUSE
    while True:
        await asyncio.sleep(pause)
        pause = min(2 * pause, _MAX_PAUSE)
        counts = crawl.store.reports.count_outcomes()
        so_far = f"{counts['saved']:,} saved, {counts['pending']:,} queued, {counts['failed']:,} failed"
        say(f"After {time.monotonic() - start:,.0f} s: {so_far}.")
