"""JSON in and out, and the status of each of our errors."""

from typing import Annotated, Any

import msgspec
from fastapi import Depends, Request, Response

from sitefold.events import Reason
from sitefold.model.errors import (
    BusyError,
    ConflictError,
    CrawlError,
    NoCrawlError,
    NoPageError,
    UrlError,
    UsageError,
    hide_logins,
)
from sitefold.model.escapes import safe_json
from sitefold.service.service import Service

_STATUSES: dict[type[CrawlError], tuple[int, str | None]] = {
    UsageError: (400, "BAD_REQUEST"),
    NoCrawlError: (404, None),
    NoPageError: (404, None),
    ConflictError: (409, None),
    BusyError: (429, None),
}
# Never 502, after which Firecrawl's clients repeat a POST at once.
_URL_STATUSES: dict[str, tuple[int, str | None]] = {
    **dict.fromkeys([Reason.PRIVATE_ADDRESS, Reason.ROBOTS, Reason.ROBOTS_UNREACHABLE, Reason.LOG_OUT], (403, None)),
    **dict.fromkeys([Reason.NOT_A_PAGE, Reason.EXTENSION, Reason.TOO_LARGE], (422, "SCRAPE_UNSUPPORTED_FILE_ERROR")),
    Reason.DNS: (500, "SCRAPE_DNS_RESOLUTION_ERROR"),
    Reason.TLS: (500, "SCRAPE_SSL_ERROR"),
    Reason.TIMEOUT: (408, "SCRAPE_TIMEOUT"),
}


class JsonReply(Response):
    media_type = "application/json"

    def render(self, content: object) -> bytes:
        return safe_json(content)


class RequestError(CrawlError):
    """A refusal whose status a route has chosen."""

    def __init__(self, status: int, message: str, code: str | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.code = code


def status_of_error(error: CrawlError) -> tuple[int, str | None]:
    """And Firecrawl's code for it."""
    if isinstance(error, RequestError):
        return error.status, error.code
    if isinstance(error, UrlError):
        return _URL_STATUSES.get(error.ending.reason, (500, "SCRAPE_SITE_ERROR"))
    return next((found for kind, found in _STATUSES.items() if isinstance(error, kind)), (500, None))


def error_reply(status: int, message: str, code: str | None = None) -> JsonReply:
    headers = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}}.get(status)
    body = {"success": False, "error": hide_logins(message[:2000])} | ({"code": code} if code else {})
    return JsonReply(body, status, headers)


async def _json_object(request: Request) -> dict[str, Any]:
    """An empty body is an empty object."""
    try:
        return msgspec.json.decode(await request.body() or b"{}", type=dict[str, Any])
    except msgspec.ValidationError as error:
        raise UsageError(f"the body must be a JSON object: {error}") from None
    except (ValueError, RecursionError):
        raise RequestError(400, "the body is not valid JSON", "BAD_REQUEST_INVALID_JSON") from None


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


JsonBody = Annotated[dict[str, Any], Depends(_json_object)]
TheService = Annotated[Service, Depends(_service)]


def body_schema(schema: dict[str, Any]) -> dict[str, Any]:
    """For `openapi_extra`, since the routes read their bodies themselves."""
    return {"requestBody": {"content": {"application/json": {"schema": schema}}}}
