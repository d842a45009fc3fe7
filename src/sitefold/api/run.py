"""One run of the engine, with the user's hooks plugged in."""

import asyncio
import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import partial
from pathlib import Path
from typing import TypeVar

from msgspec import Struct

from sitefold.api.feed import Feed
from sitefold.api.processing import Processing
from sitefold.events import Event, Failed
from sitefold.fetch.reply import Reply
from sitefold.local.lasting_options import with_lasting_options
from sitefold.local.runs import RunKind
from sitefold.local.runtime import open_crawl
from sitefold.pipeline.crawl import Hooks
from sitefold.settings import Settings

Argument = TypeVar("Argument")

_log = logging.getLogger("sitefold")


class CrawlRequest(Struct, frozen=True):
    """All that the user has asked for."""

    urls: list[str]
    settings: Settings
    given: frozenset[str]  # see `given_names`
    processing: Processing
    url_filter: Callable[[str], object] | None
    on_event: Callable[[Event], object] | None


class _HookError(Exception):
    """Carries a hook's error through the engine, which would take an OSError for a fault of its own folder."""

    def __init__(self, error: Exception) -> None:
        self.error = error


async def run_crawl(request: CrawlRequest, folder: Path, feed: Feed | None) -> None:
    # One thread: processors need no locks, and a slow one cannot make the requests in flight time out.
    processor_thread = ThreadPoolExecutor(1, "sitefold-processors")

    async def process(reply: Reply) -> Failed | None:
        return await asyncio.wrap_future(processor_thread.submit(copy_context().run, request.processing.process, reply))

    def tell(event: Event) -> None:
        if request.settings.debug:
            _log.debug("%r", event)
        if request.on_event is not None:
            _call_hook(request.on_event, event)
        if feed:
            feed.hear(event)

    hooks = Hooks(
        on_event=tell,
        url_filter=partial(_call_hook, request.url_filter) if request.url_filter is not None else None,
        processed_types=request.processing.types,
        process=process,
        ready=feed.ready if feed else None,
    )
    try:
        settings = with_lasting_options(folder, request.settings, request.given)
        async with open_crawl(request.urls, settings, folder, hooks) as crawl:
            if crawl.kind != RunKind.RESUME:
                request.processing.forget()
            await crawl.run()
    except _HookError as carrier:
        raise carrier.error from carrier.error.__cause__
    finally:
        processor_thread.shutdown(cancel_futures=True)


def _call_hook(hook: Callable[[Argument], object], argument: Argument) -> object:
    try:
        return hook(argument)
    except Exception as error:
        raise _HookError(error) from None
