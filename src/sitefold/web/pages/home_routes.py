"""The library as a whole: its crawls, adding one, searching them, and connecting a tool."""

import json
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from sitefold.library.answers import passage
from sitefold.library.searching import SearchResult
from sitefold.model.errors import CrawlError, UsageError
from sitefold.web.pages.forms import GROUPS, SETTINGS, Form, Posted
from sitefold.web.pages.rendering import Number, link, paging, render, see
from sitefold.web.pages.urls import crawl_href, page_href
from sitefold.web.pages.wording import sentence
from sitefold.web.replies import TheService, status_of_error

_CRAWLS = 20
_HITS = 10
_MAX_HIT_PAGES = 10
_PASSAGE = 260  # characters
_NEW_CRAWL = ("url", "name", *SETTINGS)

router = APIRouter()


@router.get("/")
def library_page(request: Request, service: TheService, p: Number = 1) -> Response:
    folders = service.library.folders()
    if p > 1 and (p - 1) * _CRAWLS >= len(folders):
        return see("/")
    crawls = [(service.crawls.summary(each), each.last_change()) for each in folders[(p - 1) * _CRAWLS :][:_CRAWLS]]
    return render(request, "library.html", crawls=crawls, paging=paging(request, p, _CRAWLS, len(folders)))


@router.get("/add")
def add_page(request: Request, url: str = "") -> Response:
    form = Form(_NEW_CRAWL)
    form.take({"url": url})
    return render(request, "add.html", form=form, groups=GROUPS)


@router.post("/add")
async def add_crawl(request: Request, posted: Posted, service: TheService) -> Response:
    form = Form(_NEW_CRAWL)
    form.take(posted)
    try:
        folder = await service.crawls.add(form.changes())
    except CrawlError as error:
        form.refuse(error)
        return render(request, "add.html", status_of_error(error)[0], form=form, groups=GROUPS)
    return see(crawl_href(folder.name))


@router.get("/search")
def search_page(
    request: Request,
    service: TheService,
    q: str = "",
    crawl: str = "",
    p: Annotated[int, Query(ge=1, le=_MAX_HIT_PAGES)] = 1,
) -> Response:
    library, first, problem = service.library, (p - 1) * _HITS, ""
    folders = library.folders()
    hits, notes = SearchResult([], [])
    try:
        if q.strip():
            hits, notes = library.search(q, [library.folder(crawl)] if crawl else folders, first + _HITS + 1)
    except UsageError as error:
        problem = sentence(str(error))
    shown = [
        (hit, page_href(hit.crawl, hit.url, hit.anchor or "".join(hit.headings[-1:])), passage(hit, q, _PASSAGE))
        for hit in hits[first:][:_HITS]
    ]
    return render(
        request,
        "search.html",
        400 if problem else 200,
        q=q,
        crawl=crawl,
        names=[folder.name for folder in folders],
        problem=problem,
        notes=notes,
        hits=shown,
        first=first,
        back=p > 1 and link(request, p=p - 1),
        onward=len(hits) > first + _HITS and p < _MAX_HIT_PAGES and link(request, p=p + 1),
    )


@router.get("/connect")
def connect_page(request: Request) -> Response:
    origin = str(request.base_url).removesuffix("/")
    headers = {"headers": {"Authorization": "Bearer TOKEN"}} if request.app.state.access.has_token else {}
    mcp_file = {"mcpServers": {"sitefold": {"type": "http", "url": f"{origin}/mcp", **headers}}}
    return render(request, "connect.html", origin=origin, mcp_file=json.dumps(mcp_file, indent=2))
