"""What is there before any crawl: the static files, logging in and out, and the page for an error."""

import os
import re

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection

from sitefold.model.errors import hide_logins
from sitefold.web.access import SESSION_COOKIE, SESSION_SECONDS
from sitefold.web.pages.forms import Posted
from sitefold.web.pages.rendering import STATIC, render, see
from sitefold.web.pages.urls import href
from sitefold.web.pages.wording import sentence

_FOR_PROGRAMS = re.compile(r"/(?:api|v1|v2|mcp|health)(?:/.*)?")
_OWN_PATH = re.compile(r"/(?![/\\])[!-~]*")
_TYPES = {"css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
_HEADINGS = {
    400: "This address does not work",
    404: "Nothing is here",
    405: "Nothing is here",
    409: "Not right now",
    429: "The server is busy",
}

router = APIRouter()


@router.get("/static/{file}")
async def static_file(file: str) -> Response:
    if file not in STATIC:
        raise HTTPException(404)
    # Its address changes with its content.
    return Response(STATIC[file], 200, {"Cache-Control": "max-age=31536000"}, _TYPES[file.rpartition(".")[2]])


@router.get("/login")
def log_in_page(request: Request, next: str = "/") -> Response:
    return render(request, "login.html", next=next, is_wrong=False) if request.app.state.access.has_token else see("/")


@router.post("/login")
def log_in(request: Request, posted: Posted) -> Response:
    access, target = request.app.state.access, posted.get("next", "")
    if not access.has_token:
        return see("/")
    if not access.is_token(posted.get("token", "")):
        return render(request, "login.html", 403, next=target, is_wrong=True)
    reply = see(target if _OWN_PATH.fullmatch(target) else "/")
    is_secure = request.url.scheme == "https"
    reply.set_cookie(SESSION_COOKIE, access.new_session(), SESSION_SECONDS, httponly=True, secure=is_secure)
    return reply


@router.post("/logout")
def log_out() -> Response:
    reply = see("/login")
    reply.delete_cookie(SESSION_COOKIE)
    return reply


def wants_page(request: HTTPConnection) -> bool:
    return "text/html" in request.headers.get("accept", "") and not _FOR_PROGRAMS.fullmatch(request.scope["path"])


def refusal_page(request: HTTPConnection, status: int, message: str) -> Response:
    """Without a session, that is the log-in page, which then leads back. Any other refusal bars our style sheet too."""
    if status != 401:
        return PlainTextResponse(sentence(message), status)
    path, query = (request.scope[part].decode("latin-1") for part in ("raw_path", "query_string"))
    target = f"{path}?{query}" if query else path
    return see(href("/login", next=target if request.scope["method"] == "GET" and target != "/" else None))


def error_page(request: Request, status: int, message: str) -> Response:
    heading = _HEADINGS.get(status, "Something went wrong")
    message = hide_logins(message[:2000]).replace(f"{request.app.state.service.library.path}{os.sep}", "the crawl ")
    crawl = {"name": request.state.crawl} if hasattr(request.state, "crawl") else {}
    return render(request, "error.html", status, heading=heading, text=sentence(message), **crawl)
