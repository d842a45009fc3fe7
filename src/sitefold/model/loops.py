"""Use what belongs to the event loop of another thread."""

import asyncio
from collections.abc import Coroutine
from typing import TypeVar

Answer = TypeVar("Answer")


async def on_loop(loop: asyncio.AbstractEventLoop | None, work: Coroutine[None, None, Answer]) -> Answer:
    """None is the caller's own loop. Cancelling the caller cancels the work."""
    if loop is None or loop is asyncio.get_running_loop():
        return await work
    return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, loop))
