"""What holds for every route: the check of its caller, the limit on its body, its headers, and its line of the log."""

import asyncio
import logging
import time

from starlette.requests import HTTPConnection
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sitefold.web.access import Access
from sitefold.web.pages.session_routes import refusal_page, wants_page
from sitefold.web.replies import RequestError, error_reply

_MAX_BODY = 10_000_000  # bytes
_BODY_SECONDS = 60
_HEADERS = {
    b"x-content-type-options": b"nosniff",
    b"referrer-policy": b"same-origin",
    b"cache-control": b"no-store",
    b"content-security-policy": b"default-src 'none'; frame-ancestors 'none'",
}
_log = logging.getLogger("sitefold")


class Gate:
    """ASGI middleware. A route may set one of the headers otherwise."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app = app
        self._access = access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            await self._serve(scope, receive, send)
        elif scope["type"] == "websocket" and self._access.refusal(HTTPConnection(scope)):
            await send({"type": "websocket.close"})
        else:
            await self._app(scope, receive, send)

    async def _serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        start, status = time.monotonic(), 0

        async def send_with_headers(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status, own = message["status"], dict(message.get("headers", ()))
                message["headers"] = [*message.get("headers", ()), *(h for h in _HEADERS.items() if h[0] not in own)]
            await send(message)

        scope["path"] = "/" + scope["path"].lstrip("/")  # a tool may join a base URL that ends in a slash to a route
        request = HTTPConnection(scope)
        try:
            if refusal := self._access.refusal(request):
                await self._refuse(request, *refusal)(scope, receive, send_with_headers)
            else:
                await self._app(scope, await _with_whole_body(request, receive), send_with_headers)
        except RequestError as error:
            reply = error_reply(error.status, str(error))
            reply.headers["Connection"] = "close"
            await reply(scope, receive, send_with_headers)
        finally:
            # Not the query, which may hold a feed's key, a search, or a URL with a secret of its own.
            caller = scope["client"][0] if scope.get("client") else "-"
            path, milliseconds = scope["path"][:200], (time.monotonic() - start) * 1000
            _log.info("%s %s %s %s %.0f ms", caller, scope["method"], path, status or "-", milliseconds)

    def _refuse(self, request: HTTPConnection, status: int, message: str) -> Response:
        return refusal_page(request, status, message) if wants_page(request) else error_reply(status, message)


async def _with_whole_body(request: HTTPConnection, receive: Receive) -> Receive:
    """Read it first, so that no route begins on a body that is too large."""
    too_large = RequestError(413, f"a body may have at most {_MAX_BODY:,} bytes")
    if int(request.headers.get("content-length", 0)) > _MAX_BODY:
        raise too_large
    body = bytearray()
    try:
        async with asyncio.timeout(_BODY_SECONDS):
            while (message := await receive())["type"] == "http.request":
                body += message.get("body", b"")
                if len(body) > _MAX_BODY:
                    raise too_large
                if not message.get("more_body"):
                    break
    except TimeoutError:
        raise RequestError(408, "the body did not arrive in time") from None
    if message["type"] != "http.request":
        raise RequestError(400, "the body was cut short")
    unread: list[Message] = [{"type": "http.request", "body": bytes(body)}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay
