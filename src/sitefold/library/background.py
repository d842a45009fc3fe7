"""A crawl's own thread and event loop, which leave the caller's loop and signals alone."""

import asyncio
import atexit
import concurrent.futures
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from contextlib import suppress
from contextvars import ContextVar, copy_context
from typing import Any, Generic, Self, TypeVar

from sitefold.model.errors import CrawlError

Result = TypeVar("Result")

_inside: ContextVar["Background[Any] | None"] = ContextVar("inside", default=None)


def new_signal() -> Future[None]:
    """A future that any thread or loop can wait for, and that no waiter can cancel for the others."""
    signal = Future[None]()
    signal.set_running_or_notify_cancel()
    return signal


def wait_for(signal: Future[None]) -> None:
    # In short waits, since Ctrl-C cannot break into a long one on Windows.
    while not concurrent.futures.wait([signal], 0.2).done:
        pass


def result_of(work: Callable[[], Coroutine[None, None, Result]]) -> Result:
    """Wait for it, also inside a running event loop."""
    with Background(work) as background:
        wait_for(background.ended)
    return background.result()


async def awaited_result_of(work: Callable[[], Coroutine[None, None, Result]]) -> Result:
    async with Background(work) as background:
        await asyncio.wrap_future(background.ended)
    return background.result()


class Background(Generic[Result]):
    """Entering starts the work. Leaving stops it if it still runs, and waits until its thread has ended."""

    def __init__(self, work: Callable[[], Coroutine[None, None, Result]]) -> None:
        self.ended = new_signal()
        self._cancellation = Future[None]()
        self._error: BaseException | None = None
        # A daemon, or a script that ends with an iterator half used would never exit.
        self._thread = threading.Thread(target=copy_context().run, args=(self._run, work), name="sitefold", daemon=True)

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    async def __aenter__(self) -> Self:
        return self.__enter__()

    async def __aexit__(self, *_: object) -> None:
        self.cancel()
        try:
            await asyncio.wrap_future(self.ended)
        finally:  # cancelled once more, as when the caller's loop shuts down, it can only wait by blocking
            self.stop()

    @property
    def is_at_work(self) -> bool:
        return not (self.ended.done() or self._cancellation.cancelled())

    @property
    def is_the_caller(self) -> bool:
        """Is it the work, or one of its hooks, that asks?"""
        return _inside.get() is self

    def start(self) -> None:
        atexit.register(self.stop)
        try:
            self._thread.start()
        except BaseException:  # such as Ctrl-C, with the thread already under way
            self.stop()
            raise

    def cancel(self) -> None:
        self._cancellation.cancel()

    def stop(self) -> None:
        self.cancel()
        if self._thread.ident and not self.is_the_caller:  # the garbage collector may close an iterator on any thread
            wait_for(self.ended)
            self._thread.join()
        atexit.unregister(self.stop)

    def result(self) -> Result:
        """Call once it has ended. Raises its error."""
        error, self._error = self._error, None
        if error:
            raise error
        return self._result

    def _run(self, work: Callable[[], Coroutine[None, None, Result]]) -> None:
        _inside.set(self)
        try:
            # Under -X dev, asyncio would report each long page.
            self._result: Result = asyncio.run(self._until_cancelled(work), debug=False)
        except asyncio.CancelledError:
            self._error = CrawlError("the crawl was stopped before its end")
        except BaseException as error:
            self._error = error
        finally:
            self.ended.set_result(None)

    async def _until_cancelled(self, work: Callable[[], Coroutine[None, None, Result]]) -> Result:
        task = asyncio.create_task(work())

        def cancel(_: object) -> None:
            with suppress(RuntimeError):  # the work has ended, and its loop is closed
                task.get_loop().call_soon_threadsafe(task.cancel)

        self._cancellation.add_done_callback(cancel)
        return await task
