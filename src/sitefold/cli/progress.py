"""The live line on a terminal."""

import asyncio
import time
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from rich.console import Console
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from sitefold.library.runs import Pace, Run

_REDRAW_SECONDS = 0.25
_SPEED_SAMPLES = 20


@asynccontextmanager
async def live_progress(crawl: Run) -> AsyncIterator[None]:
    console = Console(stderr=True, markup=False, highlight=False, emoji=False)
    with Live(console=console, auto_refresh=False, transient=True, redirect_stdout=False) as live:
        drawing = asyncio.create_task(_draw(live, crawl))
        try:
            yield
        finally:
            drawing.cancel()


async def _draw(live: Live, crawl: Run) -> None:
    history: deque[tuple[float, int]] = deque(maxlen=_SPEED_SAMPLES)
    while True:
        start = time.monotonic()
        counts = crawl.progress()
        pages = counts.saved + counts.duplicates
        history.append((start, pages))
        speed = (pages - history[0][1]) / max(start - history[0][0], _REDRAW_SECONDS)
        text = Text.assemble(
            (f"{counts.saved:,} saved", "green"),
            f"  {counts.queued:,} queued  ",
            (f"{counts.failed:,} failed", "red" if counts.failed else ""),
            (f"  {speed:.1f} pages/s  {_rate(crawl.pace())}", "dim"),
            no_wrap=True,
        )
        done = pages + counts.failed
        line = Table.grid(padding=(0, 1))
        line.add_row(ProgressBar(max(done + counts.queued, 1), done, width=16), text)
        live.update(line, refresh=True)
        await asyncio.sleep(max(_REDRAW_SECONDS, 30 * (time.monotonic() - start)))  # counting a million rows takes time


def _rate(pace: Pace) -> str:
    if pace.pause:
        return f"paused {pace.pause:.0f} s (Retry-After)"
    if not pace.interval:
        return "pace unlimited"
    return f"pace {1 / pace.interval:.3g}/s" + " (Crawl-delay)" * pace.is_crawl_delay
