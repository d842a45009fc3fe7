"""The application: its routes, and the answer to each kind of error."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from mcp.server.transport_security import TransportSecuritySettings
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp

from sitefold.mcp.server import make_server
from sitefold.model.errors import CrawlError
from sitefold.service.service import Service
from sitefold.version import VERSION
from sitefold.web import library_routes
from sitefold.web.access import Access
from sitefold.web.firecrawl import routes as firecrawl_routes
from sitefold.web.gate import Gate
from sitefold.web.pages import crawl_routes, home_routes, page_routes, session_routes
from sitefold.web.replies import JsonReply, error_reply, status_of_error

_DESCRIPTION = """A library of crawled sites, and Firecrawl's API, whose routes are also under `/v1`. MCP is at `/mcp`.

Send any token as `Authorization: Bearer TOKEN`. An error is `{"success": false, "error": "..."}`."""


def make_app(service: Service, access: Access) -> ASGIApp:
    tools = make_server(service.library)
    # The gate checks Host and Origin. With no sessions, a restart costs an assistant nothing.
    unchecked = TransportSecuritySettings(enable_dns_rebinding_protection=False)
    mcp_app = tools.streamable_http_app(stateless_http=True, json_response=True, transport_security=unchecked)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with tools.session_manager.run():
            yield

    # FastAPI's own pages of documentation would load scripts from another host.
    app = FastAPI(
        title="Sitefold", version=VERSION, description=_DESCRIPTION, docs_url=None, redoc_url=None, lifespan=lifespan
    )
    app.state.service, app.state.access = service, access
    app.add_api_route("/health", health)
    app.add_api_route("/health", health, methods=["HEAD"], include_in_schema=False)
    app.include_router(firecrawl_routes.router, prefix="/v2")
    app.include_router(firecrawl_routes.router, prefix="/v1", include_in_schema=False)
    app.include_router(library_routes.router)
    for pages in (home_routes, crawl_routes, page_routes, session_routes):
        app.include_router(pages.router, include_in_schema=False)
    app.router.routes += mcp_app.routes
    for kind in (CrawlError, HTTPException, RequestValidationError, Exception):
        app.add_exception_handler(kind, _explain)
    return Gate(app, access)


async def health() -> Response:
    """That it is up. It needs no token."""
    return JsonReply({"status": "ok"})


async def _explain(request: Request, error: Exception) -> Response:
    status, message, code = 500, "the service met a fault of its own; its log has the details", None
    if isinstance(error, CrawlError):
        (status, code), message = status_of_error(error), str(error)
    elif isinstance(error, HTTPException):
        status, message = error.status_code, f"{error.detail}: {request.method} {request.url.path:.100}"
    elif isinstance(error, RequestValidationError):
        first = error.errors()[0]
        status, message, code = 400, f"{first['loc'][-1]}: {first['msg']}", "BAD_REQUEST"
    if session_routes.wants_page(request):
        return session_routes.error_page(request, status, message)
    return error_reply(status, message, code)
