"""One crawl: how it stands, what can be done to it, its URLs, its changes and its downloads."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import StreamingResponse

from sitefold.events import Outcome, Reason
from sitefold.library.answers import UrlChoice
from sitefold.library.exporting import FORMATS, Export
from sitefold.library.folder import Folder
from sitefold.model.errors import CrawlError, NoCrawlError
from sitefold.service.service import Service
from sitefold.web.library_routes import export_reply
from sitefold.web.pages.diffs import shown_diff
from sitefold.web.pages.forms import GROUPS, SETTINGS, Form, Posted
from sitefold.web.pages.rendering import Number, Run, link, paging, render, see
from sitefold.web.pages.urls import crawl_href, href
from sitefold.web.pages.wording import DOWNLOADS, Words, sentence
from sitefold.web.replies import TheService, status_of_error

_URLS = 50
_CHANGES = 20
_LINES_OF_A_CHANGE = 12

router = APIRouter(prefix="/crawls/{name}")


def _named_folder(request: Request, name: str, service: TheService) -> Folder:
    folder = service.library.folder(name)
    request.state.crawl = name  # for the way back from an error
    return folder


NamedFolder = Annotated[Folder, Depends(_named_folder)]


@router.get("")
def overview_page(request: Request, folder: NamedFolder, service: TheService) -> Response:
    return _overview(request, folder, service)


def _overview(request: Request, folder: Folder, service: Service, status: int = 200, problem: str = "") -> Response:
    crawl = service.crawls.summary(folder)
    overview, runs = (folder.overview(), folder.runs()) if crawl.status else (None, [])
    progress = service.crawls.progress(folder, crawl.status) if crawl.state == "running" else None
    return render(
        request,
        "overview.html",
        status,
        name=folder.name,
        crawl=crawl,
        overview=overview,
        runs=runs,
        progress=progress,
        problem=problem,
    )


@router.post("/refresh")
def refresh_crawl(request: Request, folder: NamedFolder, posted: Posted, service: TheService) -> Response:
    settings = {name: True for name in ("accept_changes", "fresh") if posted.get(name)}
    return _attempt(request, folder, service, lambda: service.crawls.refresh(folder, settings))


@router.post("/stop")
def stop_crawl(request: Request, folder: NamedFolder, service: TheService) -> Response:
    return _attempt(request, folder, service, lambda: service.library.stop(folder))


def _attempt(request: Request, folder: Folder, service: Service, action: Callable[[], None]) -> Response:
    try:
        action()
    except CrawlError as error:
        return _overview(request, folder, service, status_of_error(error)[0], sentence(str(error)))
    return see(crawl_href(folder.name))


@router.get("/settings")
def settings_page(request: Request, folder: NamedFolder, service: TheService) -> Response:
    form = Form(SETTINGS, service.crawls.fields_of(folder))
    return render(request, "settings.html", name=folder.name, form=form, groups=GROUPS)


@router.post("/settings")
async def change_settings(request: Request, folder: NamedFolder, posted: Posted, service: TheService) -> Response:
    form = Form(SETTINGS, await asyncio.to_thread(service.crawls.fields_of, folder))
    form.take(posted)
    try:
        await service.crawls.change(folder, form.changes())
    except CrawlError as error:
        form.refuse(error)
        return render(request, "settings.html", status_of_error(error)[0], name=folder.name, form=form, groups=GROUPS)
    return see(crawl_href(folder.name, done="saved"))


@router.get("/delete")
def delete_page(request: Request, folder: NamedFolder, service: TheService) -> Response:
    return render(request, "delete.html", name=folder.name, crawl=service.crawls.summary(folder))


@router.post("/delete")
def delete_crawl(folder: NamedFolder, service: TheService) -> Response:
    service.crawls.delete(folder)
    return see(href("/", done="deleted"))


@router.get("/pages")
def list_page(
    request: Request,
    folder: NamedFolder,
    path: str = "",
    outcome: Outcome | None = None,
    reason: str = "",
    q: str = "",
    p: Number = 1,
) -> Response:
    wanted = UrlChoice(path, outcome or "", reason if outcome else "", q.strip())
    listing = folder.browse(wanted, (p - 1) * _URLS, _URLS)
    if p > 1 and not listing.entries:
        return see(link(request, p=None))
    part = paging(request, p, _URLS, listing.total)
    return render(request, "pages.html", name=folder.name, wanted=wanted, listing=listing, paging=part)


@router.get("/held-back")
def held_back_page(request: Request, folder: NamedFolder, p: Number = 1) -> Response:
    listing = folder.browse(UrlChoice(outcome=Outcome.FAILED, reason=Reason.OUTAGE), (p - 1) * _URLS, _URLS)
    part, outage = paging(request, p, _URLS, listing.total), folder.overview().outage
    return render(request, "held_back.html", name=folder.name, listing=listing, outage=outage, paging=part)


@router.get("/changes")
def changes_page(
    request: Request, folder: NamedFolder, since: Run = None, until: Run = None, after: str = ""
) -> Response:
    runs, changes = [], []
    with suppress(NoCrawlError):  # its first run has yet to begin
        runs = folder.runs()
    if runs:
        with folder.changes(*in_order(since, until), diff=True, after=after) as feed:
            since, until, changes = feed.since, feed.run, list(islice(feed.changes, _CHANGES + 1))
    shown = [
        (change, shown_diff(change.hunks, _LINES_OF_A_CHANGE) if change.hunks and change.change == "changed" else None)
        for change in changes[:_CHANGES]
    ]
    return render(
        request,
        "changes.html",
        name=folder.name,
        runs=runs,
        since=since,
        until=until,
        changes=shown,
        feed=request.app.state.access.feed_path(folder.name),
        back=after and link(request, after=None),
        onward=changes[_CHANGES:] and link(request, since=since, until=until, after=changes[_CHANGES - 1].url),
    )


def in_order(since: int | None, until: int | None) -> tuple[int | None, int | None]:
    """Two runs may be picked either way round."""
    return (until, since) if since is not None and until is not None and since > until else (since, until)


@router.get("/download")
def download_page(request: Request, folder: NamedFolder, service: TheService) -> Response:
    words = {name: Words(name, sentence(text)) for name, text in FORMATS.items()} | DOWNLOADS
    names = [name for name in DOWNLOADS | words if name in FORMATS]
    offers = [("zip", words["zip"], ".zip"), *((name, words[name], Export(name).suffix) for name in names)]
    status = service.crawls.summary(folder).status
    return render(request, "download.html", name=folder.name, status=status, offers=offers)


@router.get("/download/{format}")
def download(folder: NamedFolder, format: str, service: TheService) -> Response:
    if format != "zip":
        return export_reply(service, folder, Export(format))
    return StreamingResponse(folder.zipped(), 200, as_attachment(f"{folder.name}.zip"), "application/zip")


def as_attachment(name: str) -> dict[str, str]:
    return {"Content-Disposition": f"attachment; filename*=utf-8''{quote(name, safe='', errors='replace')}"}
