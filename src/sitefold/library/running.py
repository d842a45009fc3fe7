"""The runs of a library, in the background. Each folder keeps what was asked for, so that it can be resumed."""

import asyncio
import threading
import time
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Literal

import msgspec
from msgspec.structs import replace

from sitefold.library.background import Background
from sitefold.library.folder import Folder
from sitefold.library.results import CrawlResult
from sitefold.model.errors import BusyError, ConflictError, CrawlError
from sitefold.settings.choices import Values
from sitefold.settings.headers import is_secret
from sitefold.store import STATE_FOLDER

CrawlScope = Literal["path", "host"]
MAX_RUNNING = 4
_MAX_WAITING = 1000
_POLL_SECONDS = 0.2
_ORDER_FILE = f"{STATE_FOLDER}/order.json"


class CrawlOrder(msgspec.Struct, frozen=True, omit_defaults=True):
    urls: list[str]
    # These two are an assistant's.
    scope: CrawlScope | None = None
    max_pages: int | None = None
    settings: Values = {}  # by their keywords
    is_repeat: bool = False
    # Until its run has begun, the folder knows nothing of it. After that, it is resumed if the folder is unfinished.
    state: Literal["asked", "begun", "stopped"] = "begun"

    @property
    def all_settings(self) -> Values:
        return {"scope": self.scope, "max_pages": self.max_pages} | self.settings


def read_order(folder: Folder) -> CrawlOrder | None:
    with suppress(OSError, ValueError):
        return msgspec.json.decode((folder.path / _ORDER_FILE).read_bytes(), type=CrawlOrder)
    return None


def write_order(folder: Folder, order: CrawlOrder) -> None:
    """Credentials are never stored, so no later process can go on with a run that has some."""
    if any(map(is_secret, order.settings.get("header", ()))):
        order = replace(order, settings={}, state="stopped")
    file = folder.path / _ORDER_FILE
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        (draft := file.with_suffix(".new")).write_bytes(msgspec.json.encode(order))
        draft.replace(file)
    except OSError as error:
        raise CrawlError(f"cannot write to {folder.path}: {str(error.strerror).lower()}") from None


class BackgroundCrawl:
    """A run on a thread of its own. Once it has ended, it has a `result` or an `error`, unless it was stopped."""

    def __init__(
        self, folder: Folder, work: Callable[["BackgroundCrawl"], Coroutine[None, None, None]], *, is_rebuild: bool
    ) -> None:
        self.folder = folder
        self.is_rebuild = is_rebuild
        self.began = time.time()
        self.is_waiting = True  # for its turn
        self.result: CrawlResult | None = None
        self.error = ""  # why it could not go on
        self.thread = Background(lambda: work(self))


class RunningCrawls:
    """A few run at once, and the others wait. Any thread may call."""

    def __init__(self, on_end: Callable[[BackgroundCrawl], None]) -> None:
        """`on_end` hears of each run that ends, or that `stop` stops, before the folder's next run can start."""
        self.lock = threading.RLock()
        self._on_end = on_end
        self._turns = threading.Semaphore(MAX_RUNNING)
        self._runs: dict[str, BackgroundCrawl] = {}  # the latest of each crawl
        self._is_closed = False

    def latest(self, folder: Folder) -> BackgroundCrawl | None:
        return self._runs.get(folder.name)

    def count(self) -> int:
        return sum(not run.thread.ended.done() for run in list(self._runs.values()))

    def is_running(self, folder: Folder) -> bool:
        run = self.latest(folder)
        return bool(run and not run.thread.ended.done()) or folder.is_being_written

    def require_idle(self, folder: Folder) -> None:
        if self.is_running(folder):
            raise ConflictError(f"{folder.name} is being crawled; wait for that, or stop it")

    def start(
        self, folder: Folder, work: Callable[[], Coroutine[None, None, CrawlResult]], order: CrawlOrder | None = None
    ) -> BackgroundCrawl:
        """Work with no `order` is a rebuild."""
        with self.lock:
            self.require_idle(folder)
            if self._is_closed or self.count() >= MAX_RUNNING + _MAX_WAITING:
                raise BusyError("too many crawls are waiting already; ask again later")
            if order:
                write_order(folder, order)
            self.forget(folder)
            run = self._runs[folder.name] = BackgroundCrawl(
                folder, lambda run: self._run(run, work), is_rebuild=order is None
            )
            run.thread.start()
            return run

    def stop(self, folder: Folder) -> None:
        """And wait until it has. No later process resumes it unasked."""
        with self.lock:
            if (run := self.latest(folder)) and run.thread.is_at_work:
                run.thread.stop()
                if order := read_order(folder):
                    write_order(folder, replace(order, state="stopped"))
                if not (run.result or run.error):
                    self._on_end(run)
            elif folder.is_being_written:
                raise ConflictError(f"another process is crawling {folder.name}, and only that can stop it")

    def forget(self, folder: Folder) -> None:
        if run := self._runs.pop(folder.name, None):
            run.thread.stop()

    def close(self) -> None:
        with self.lock:
            self._is_closed = True
        for run in self._runs.values():
            run.thread.cancel()
        for run in self._runs.values():
            run.thread.stop()

    async def _run(self, run: BackgroundCrawl, work: Callable[[], Coroutine[None, None, CrawlResult]]) -> None:
        while not self._turns.acquire(blocking=False):
            await asyncio.sleep(_POLL_SECONDS)
        run.began, run.is_waiting = time.time(), False
        try:
            run.result = await work()
        except Exception as error:  # nobody may be waiting for this thread
            run.error = str(error) if isinstance(error, CrawlError) else repr(error)
        finally:
            self._turns.release()
        self._on_end(run)
