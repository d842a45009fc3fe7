"""One run of the engine, with the user's hooks plugged in."""

import asyncio
import inspect
import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import partial
from typing import TypeVar

from msgspec import Struct

from sitefold.api.processing import Processing
from sitefold.events import Event, Failed
from sitefold.fetch.reply import Reply
from sitefold.library.feed import Feed
from sitefold.library.folder import Folder
from sitefold.library.results import CrawlResult
from sitefold.pipeline.crawl import Hooks
from sitefold.settings.kept import CrawlRequest

Argument = TypeVar("Argument")

_log = logging.getLogger("sitefold")


class ProgramHooks(Struct, frozen=True):
    processing: Processing
    url_filter: Callable[[str], object] | None
    on_event: Callable[[Event], object] | None


class _HookError(Exception):
    """Carries a hook's error through the engine, which would take an OSError for a fault of its own folder."""

    def __init__(self, error: Exception) -> None:
        self.error = error


def check_hook(name: str, hook: object) -> None:
    if hook is not None and (not callable(hook) or inspect.iscoroutinefunction(hook)):
        raise TypeError(f"{name}: expected a plain function, not {'an async one' if callable(hook) else repr(hook)}")


async def run_crawl(folder: Folder, request: CrawlRequest, given: ProgramHooks, feed: Feed | None) -> CrawlResult:
    debug = request.choices.settings().debug
    # One thread: processors need no locks, and a slow one cannot make the requests in flight time out.
    processor_thread = ThreadPoolExecutor(1, "sitefold-processors")

    async def process(reply: Reply) -> Failed | None:
        return await asyncio.wrap_future(processor_thread.submit(copy_context().run, given.processing.process, reply))

    def tell(event: Event) -> None:
        if debug:
            _log.debug("%r", event)
        if given.on_event is not None:
            _call_hook(given.on_event, event)
        if feed:
            feed.hear(event)

    hooks = Hooks(
        on_event=tell,
        url_filter=partial(_call_hook, given.url_filter) if given.url_filter is not None else None,
        processed_types=given.processing.types,
        process=process,
        ready=feed.ready if feed else None,
    )
    try:
        async with folder.crawl(request, hooks) as run:
            if run.kind != "resume":
                given.processing.forget()
            return await run.finish()
    except _HookError as carrier:
        raise carrier.error from carrier.error.__cause__
    finally:
        processor_thread.shutdown(cancel_futures=True)


def _call_hook(hook: Callable[[Argument], object], argument: Argument) -> object:
    try:
        return hook(argument)
    except Exception as error:
        raise _HookError(error) from None
