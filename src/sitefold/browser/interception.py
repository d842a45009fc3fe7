"""Hold every request of a tab, and hand it the reply that its router gives.

This speaks the DevTools protocol, since Playwright's own routes do not see the hops of a redirect.
"""

import asyncio
from base64 import b64decode, b64encode
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager, suppress
from typing import Any, Self

from playwright.async_api import CDPSession, Error

from sitefold.browser.requests import PausedRequest
from sitefold.fetch.reply import Reply, escape_octets

_WIRE_HEADERS = ("content-encoding", "content-length", "transfer-encoding")  # untrue of a decoded body
_URL_HEADERS = ("location", "refresh")

Answer = Callable[[PausedRequest], Coroutine[None, None, Reply | None]]  # None refuses the request


class Interception:
    def __init__(self, session: CDPSession, main_frame: str) -> None:
        self._session = session
        self._main_frame = main_frame
        self._answer: Answer | None = None
        self._answering: set[asyncio.Task[Reply | None]] = set()
        self._tasks: list[asyncio.Task[None]] = []

    @classmethod
    async def start(cls, session: CDPSession) -> Self:
        frames = await session.send("Page.getFrameTree")
        interception = cls(session, frames["frameTree"]["frame"]["id"])
        session.on("Fetch.requestPaused", interception._on_paused)
        await session.send("Fetch.enable")
        return interception

    @asynccontextmanager
    async def answering(self, answer: Answer) -> AsyncIterator[None]:
        """At other times, requests are held for good. Raises what `answer` raised."""
        self._answer = answer
        try:
            yield
        finally:
            self._answer = None
            tasks, self._tasks = self._tasks, []
            for task in [*tasks, *self._answering]:
                task.cancel()
            for outcome in await asyncio.gather(*tasks, return_exceptions=True):
                if isinstance(outcome, Exception):
                    raise outcome

    async def wait_for_replies(self) -> None:
        """Wait for the replies that are under way now, but not for later ones."""
        if self._answering:
            await asyncio.wait(self._answering)

    def _on_paused(self, event: dict[str, Any]) -> None:
        if self._answer:
            answer = asyncio.create_task(self._answer(self._read(event)))
            self._answering.add(answer)
            answer.add_done_callback(self._answering.discard)
            self._tasks.append(asyncio.create_task(self._deliver(event["requestId"], answer)))

    def _read(self, event: dict[str, Any]) -> PausedRequest:
        request = event["request"]
        kind = event["resourceType"]
        if kind == "Document" and event["frameId"] != self._main_frame:
            kind = "Frame"
        body = b"".join(b64decode(entry.get("bytes", "")) for entry in request.get("postDataEntries", ()))
        headers = {name.title(): value for name, value in request["headers"].items()}
        return PausedRequest(request["url"], kind, request["method"], headers, body)

    async def _deliver(self, request_id: str, answer: asyncio.Task[Reply | None]) -> None:
        if reply := await answer:
            with suppress(Error):  # the page has dropped the request, or Chromium will not take these headers
                await self._session.send("Fetch.fulfillRequest", {"requestId": request_id, **_fulfillment(reply)})
                return
        with suppress(Error):
            # "Aborted" alone leaves the page in place when it is a navigation that is refused.
            await self._session.send("Fetch.failRequest", {"requestId": request_id, "errorReason": "Aborted"})


def _fulfillment(reply: Reply) -> dict[str, Any]:
    # Chromium sends a header's characters on as UTF-8, and ours are octets.
    headers = [(name, escape_octets(text) if name in _URL_HEADERS else text) for name, text in reply.headers]
    return {
        "responseCode": reply.status,
        "responsePhrase": str(reply.status),  # Chromium wants one for a status that it does not know
        "responseHeaders": [{"name": name, "value": text} for name, text in headers if name not in _WIRE_HEADERS],
        "body": b64encode(reply.body).decode(),
    }
