"""Our own routes for the library, under /api. Their fields are those of the commands' JSON."""

import uuid
from dataclasses import asdict
from itertools import islice
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.responses import FileResponse
from starlette.background import BackgroundTask

from sitefold.events import Outcome
from sitefold.library.exporting import Export
from sitefold.library.folder import DEFAULT_HITS, Folder
from sitefold.service.choices import KEPT_SETTINGS, OF_ONE_RUN
from sitefold.service.feed import atom_feed
from sitefold.service.service import Service
from sitefold.settings import BY_NAME
from sitefold.web.replies import JsonBody, JsonReply, TheService, body_schema

Limit = Annotated[int, Query(ge=1, le=1000)]
After = Annotated[str, Query(description="The last URL of the part before. Follow `next` to have it filled in")]
Moment = Annotated[str | None, Query(description="A run's number, a date such as 2026-12-23, or an age such as 7d")]

_PART = 100
_SCHEDULE = {
    "every": "refresh unasked this often, as in 30m, 6h or 1d",
    "webhook": "a URL, or an object with `url` and `headers`, that hears of each run which changed something or failed",
}

router = APIRouter(prefix="/api", tags=["Library"])


def _named_folder(name: str, service: TheService) -> Folder:
    return service.library.folder(name)


NamedFolder = Annotated[Folder, Depends(_named_folder)]


def _takes(settings: tuple[str, ...], **others: str) -> dict[str, Any]:
    described = others | {name: BY_NAME[name].help for name in settings if name in BY_NAME}
    properties = {name: {"description": text} for name, text in described.items()}
    return body_schema({"type": "object", "properties": properties, "additionalProperties": False})


@router.get("/crawls")
def list_crawls(request: Request, service: TheService) -> Response:
    """`crawls`: each as its own route gives it, with `broken_links` and `changed_pages` left empty."""
    return JsonReply({"crawls": [_crawl(request, service, folder) for folder in service.library.folders()]})


@router.post(
    "/crawls",
    status_code=201,
    openapi_extra=_takes(
        KEPT_SETTINGS, url="where to start", name="of its folder (default: from the URL)", **_SCHEDULE
    ),
)
async def add_crawl(request: Request, fields: JsonBody, service: TheService) -> Response:
    """Start a crawl in a new folder of the library. It goes on in the background."""
    folder = await service.crawls.add(fields)
    return JsonReply(_crawl(request, service, folder), 201, {"Location": f"/api/crawls/{folder.name}"})


@router.get("/crawls/{name}")
def show_crawl(request: Request, folder: NamedFolder, service: TheService) -> Response:
    """What `crawler status --json` gives, with `name`, `every`, `webhook`, `next_run`, `feed` and `error`."""
    return JsonReply(_crawl(request, service, folder, with_lists=True))


@router.patch("/crawls/{name}", openapi_extra=_takes(KEPT_SETTINGS, **_SCHEDULE))
async def change_crawl(request: Request, folder: NamedFolder, fields: JsonBody, service: TheService) -> Response:
    """Change its schedule or settings; null clears one. Settings that shape the files are applied by a rebuild."""
    await service.crawls.change(folder, fields)
    return JsonReply(_crawl(request, service, folder))


@router.delete("/crawls/{name}")
def delete_crawl(folder: NamedFolder, service: TheService) -> Response:
    """Stop it, and delete its files, state and history. A file that a person made or edited stays."""
    service.crawls.delete(folder)
    return JsonReply({"name": folder.name, "state": "deleted"})


@router.post("/crawls/{name}/refresh", openapi_extra=_takes(OF_ONE_RUN + KEPT_SETTINGS))
def refresh_crawl(request: Request, folder: NamedFolder, fields: JsonBody, service: TheService) -> Response:
    """Refresh it, or resume it if it was stopped. 409 if it is running."""
    service.crawls.refresh(folder, fields)
    return JsonReply(_crawl(request, service, folder))


@router.post("/crawls/{name}/stop")
def stop_crawl(request: Request, folder: NamedFolder, service: TheService) -> Response:
    """Stop its run. A refresh, or its schedule, resumes it."""
    service.library.stop(folder)
    return JsonReply(_crawl(request, service, folder))


@router.get("/crawls/{name}/pages")
def list_pages(
    request: Request, folder: NamedFolder, outcome: Outcome | None = None, after: After = "", limit: Limit = _PART
) -> Response:
    """`pages`: lines of the index, by URL. Without `outcome`, those of the pages that have a file."""
    entries = folder.entries(outcome, after, limit + 1)
    return JsonReply({"pages": entries[:limit], "next": _next(request, entries, limit)})


@router.get("/crawls/{name}/page")
def show_page(folder: NamedFolder, url: str, at: Moment = None) -> Response:
    """A page, or the section that its anchor names, as its line of a `jsonl` export."""
    return JsonReply(folder.show(url, at or None).as_json())


@router.get("/crawls/{name}/changes")
def list_changes(
    request: Request,
    folder: NamedFolder,
    since: Moment = None,
    until: Moment = None,
    url: Annotated[list[str], Query(description="Only these pages")] = [],  # noqa: B006, FastAPI copies it
    field: Annotated[list[str], Query(description="Only pages where one of these changed")] = [],  # noqa: B006
    diff: bool = False,
    after: After = "",
    limit: Limit = _PART,
) -> Response:
    """`changes`: as `crawler changes --json` gives them, from run `since` to run `run`."""
    with folder.changes(since or None, until or None, urls=url, diff=diff, fields=field, after=after) as feed:
        changes = [change.as_json(with_diff=diff) for change in islice(feed.changes, limit + 1)]
    onward = _next(request, changes, limit, since=feed.since, until=feed.run)
    return JsonReply({"since": feed.since, "run": feed.run, "changes": changes[:limit], "next": onward})


@router.get("/crawls/{name}/changes.atom")
def change_feed(request: Request, folder: NamedFolder) -> Response:
    """The latest changes as an Atom feed, each with its diff. The crawl's `feed` opens it without the token."""
    return Response(atom_feed(folder, _feed_url(request, folder)), media_type="application/atom+xml")


@router.get("/crawls/{name}/export")
def export_crawl(
    folder: NamedFolder,
    service: TheService,
    format: str = "jsonl",
    at: Moment = None,
    chunk_size: int | None = None,
    chunk_min: int | None = None,
) -> Response:
    """The crawl as one file, as `crawler export` writes it."""
    return export_reply(service, folder, Export(format, at=at or None, chunk_size=chunk_size, chunk_min=chunk_min))


def export_reply(service: Service, folder: Folder, export: Export) -> Response:
    file = service.scratch / f"{uuid.uuid4()}{export.suffix}"
    folder.export(export, file)
    name = folder.name + export.suffix
    return FileResponse(
        file, filename=name, media_type="application/octet-stream", background=BackgroundTask(file.unlink)
    )


@router.get("/search")
def search_library(
    service: TheService, q: str, crawl: str = "", limit: Annotated[int, Query(ge=1, le=100)] = DEFAULT_HITS
) -> Response:
    """`hits`: the best sections of all crawls, or of one, as `crawler search --json` gives them. And any `notes`."""
    library = service.library
    hits, notes = library.search(q, [library.folder(crawl)] if crawl else library.folders(), limit)
    return JsonReply({"hits": hits, "notes": notes})


def _crawl(request: Request, service: Service, folder: Folder, *, with_lists: bool = False) -> dict[str, Any]:
    fields = asdict(service.crawls.summary(folder, with_lists=with_lists))
    status = fields.pop("status") or {"run": 0}
    return status | fields | {"finished": fields["state"] == "finished", "feed": _feed_url(request, folder)}


def _feed_url(request: Request, folder: Folder) -> str:
    return f"{str(request.base_url).removesuffix('/')}{request.app.state.access.feed_path(folder.name)}"


def _next(request: Request, items: list[dict[str, Any]], limit: int, **fixed: object) -> str | None:
    """`items` has one more than the limit, if there are more."""
    return str(request.url.include_query_params(after=items[limit - 1]["url"], **fixed)) if len(items) > limit else None
