"""The routes under /v1 and /v2, which share their jobs."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from typing import Annotated, Any

import msgspec
from fastapi import APIRouter, Header, Query, Request, Response, WebSocket

from sitefold.events import Reason
from sitefold.library.addresses import refuse_private
from sitefold.library.answers import passage
from sitefold.model.errors import UsageError
from sitefold.service.job_work import JobOrder
from sitefold.service.jobs import MAX_DOCUMENTS
from sitefold.service.reach import Reach
from sitefold.service.scrapes import MapOrder, saved_document
from sitefold.service.webhooks import check_webhook
from sitefold.web.firecrawl import requests
from sitefold.web.firecrawl.requests import Body, parse, scrape_options, target_url, warning_for
from sitefold.web.replies import JsonBody, JsonReply, RequestError, TheService, body_schema

IdempotencyKey = Annotated[str | None, Header(alias="x-idempotency-key", max_length=200)]

_CRAWL_LIMIT, _MAP_LIMIT, _SEARCH_LIMIT = 10_000, 5000, 5
_CREDITS = 1_000_000_000
_DESCRIPTION_SIZE = 600  # characters
_ONLY_THE_LIBRARY = "Sitefold searches the crawls of its library, and not the web."

router = APIRouter(tags=["Firecrawl"])


def _takes(kind: type[Body]) -> dict[str, Any]:
    """The names of its fields. Firecrawl's own reference explains them."""
    fields = [field for field in msgspec.structs.fields(kind) if field.name != "ignored"]
    required = [field.encode_name for field in fields if field.required]
    return body_schema(
        {"type": "object", "properties": {each.encode_name: {} for each in fields}, "required": required}
    )


@router.post("/scrape", openapi_extra=_takes(requests.ScrapeBody))
async def scrape(given: JsonBody, service: TheService) -> Response:
    """One page or document."""
    body = parse(given, requests.ScrapeBody)
    options = scrape_options(body, service.library.settings, warning_for(body))
    async with _time_limit(body.timeout, "SCRAPE_TIMEOUT"):
        return _success(data=await service.scrape(target_url(body.url), options, body.url))


@router.post("/crawl", openapi_extra=_takes(requests.CrawlBody))
async def crawl(request: Request, given: JsonBody, service: TheService, key: IdempotencyKey = None) -> Response:
    """Start a job that crawls a site. It is no part of the library."""
    settings = service.library.settings
    body = parse(given, requests.CrawlBody)
    fields = parse(body.scrape_options, requests.ScrapeFields)
    reach = requests.reach_of(body)
    order = JobOrder(
        [target_url(body.url)],
        scrape_options(fields, settings),
        reach,
        requests.crawl_settings(body, reach, settings),
        body.limit or _CRAWL_LIMIT,
        await check_webhook(body.webhook, settings) if body.webhook else None,
    )
    await refuse_private(order.urls[0], settings)
    job = await asyncio.to_thread(service.jobs.add, order, key)
    return _success(warning_for(body, fields), id=job, url=_status_url(request, job))


@router.post("/batch/scrape", openapi_extra=_takes(requests.BatchBody))
async def batch_scrape(request: Request, given: JsonBody, service: TheService, key: IdempotencyKey = None) -> Response:
    """Start a job that scrapes a list of URLs."""
    settings = service.library.settings
    body = parse(given, requests.BatchBody)
    options = scrape_options(body, settings)
    may_be_invalid = not _is_v1(request) if body.ignore_invalid_urls is None else body.ignore_invalid_urls
    urls, invalid = await asyncio.to_thread(_sort_urls, body.urls, may_be_invalid=may_be_invalid)
    webhook = await check_webhook(body.webhook, settings) if body.webhook else None
    order = JobOrder(urls, options, settings=requests.concurrency_for(body.max_concurrency, settings), webhook=webhook)
    job = await asyncio.to_thread(service.jobs.add, order, key)
    return _success(warning_for(body), id=job, url=_status_url(request, job), invalidURLs=invalid)


@router.get("/crawl/active")
@router.get("/crawl/ongoing", include_in_schema=False)
def active_crawls(service: TheService) -> Response:
    """The crawl jobs that have not ended."""
    orders = [(job, order) for job, order in service.jobs.active().items() if order.reach]
    return _success(
        crawls=[
            {"id": job, "teamId": "local", "url": each.urls[0], "options": {"limit": each.limit}}
            for job, each in orders
        ]
    )


@router.get("/crawl/{job}")
@router.get("/batch/scrape/{job}")
def job_status(
    request: Request,
    job: str,
    service: TheService,
    skip: Annotated[int, Query(ge=0, le=10**9)] = 0,
    limit: Annotated[int, Query(ge=1)] = MAX_DOCUMENTS,
) -> Response:
    """A job's counts and documents. There is a `next` only if more are ready, since clients follow it with no pause."""
    report = service.jobs.report(job, skip, limit)
    after = skip + len(report.documents)
    fields: dict[str, Any] = {
        "status": report.status,
        "completed": report.completed,
        "total": report.total,
        "creditsUsed": report.completed,
        "expiresAt": _time(report.expires),
        "data": list(map(msgspec.Raw, report.documents)),
    }
    if after < report.completed:
        fields["next"] = str(request.url.replace(query=f"skip={after}&limit={limit}"))
    return _success(**fields, **({"error": report.error} if report.error else {}))


@router.delete("/crawl/{job}")
@router.delete("/batch/scrape/{job}")
def cancel_job(job: str, service: TheService) -> Response:
    """Stop a job. Its documents so far stay."""
    service.jobs.cancel(job)
    return _success(status="cancelled")


@router.get("/crawl/{job}/errors")
@router.get("/batch/scrape/{job}/errors")
def job_errors(job: str, service: TheService) -> Response:
    """The URLs of a job that failed, and those that robots.txt forbids."""
    failures = service.jobs.failures(job)
    errors = [
        {"id": f"{job}-{number}", "url": url, "error": message, "code": reason, "timestamp": _time(noted)}
        for number, (url, reason, message, noted) in enumerate(failures)
        if reason != Reason.ROBOTS
    ]
    return _success(errors=errors, robotsBlocked=[each.url for each in failures if each.reason == Reason.ROBOTS])


@router.websocket("/crawl/{job}")
@router.websocket("/batch/scrape/{job}")
async def watch_job(socket: WebSocket) -> None:
    """The clients poll once it is closed, but JavaScript's fails if it is refused."""
    await socket.accept(next(iter(socket.scope.get("subprotocols", ())), None))
    await socket.close()


@router.post("/map", openapi_extra=_takes(requests.MapBody))
async def map_site(request: Request, given: JsonBody, service: TheService) -> Response:
    """The links of a start page, and the URLs of its site's sitemaps."""
    body = parse(given, requests.MapBody)
    reach = Reach(subdomains=body.include_subdomains, ignores_queries=body.ignore_query_parameters)
    order = MapOrder(target_url(body.url), reach, body.sitemap_use, body.limit or _MAP_LIMIT, body.search)
    async with _time_limit(body.timeout, "MAP_TIMEOUT"):
        urls = await service.map(order)
    return _success(warning_for(body), links=urls if _is_v1(request) else [{"url": url} for url in urls])


@router.post("/search", openapi_extra=_takes(requests.SearchBody))
def search(request: Request, given: JsonBody, service: TheService) -> Response:
    """The pages of the library that best match. With `scrapeOptions`, each is a document, as it was saved."""
    library = service.library
    body = parse(given, requests.SearchBody)
    fields = parse(body.scrape_options, requests.ScrapeFields)
    options = scrape_options(fields, library.settings)
    limit = body.limit or _SEARCH_LIMIT
    hits, notes = library.search(body.query, library.folders(), 4 * limit)  # several may be sections of one page
    pages: dict[str, dict[str, Any]] = {}
    for hit in hits:
        if hit.url not in pages and len(pages) < limit:
            description = "".join(text for text, _ in passage(hit, body.query, _DESCRIPTION_SIZE))
            document = saved_document(library.folder(hit.crawl), hit.url, options) if fields.formats else {}
            pages[hit.url] = {"url": hit.url, "title": hit.title, "description": description, **document}
    warning = " ".join(filter(None, [_ONLY_THE_LIBRARY, *notes, warning_for(body, fields)]))
    return _success(warning, data=list(pages.values()) if _is_v1(request) else {"web": list(pages.values())})


@router.get("/team/credit-usage")
async def credit_usage() -> Response:
    """Some tools ask this to test a key. Nothing is counted."""
    return _success(data={"remainingCredits": _CREDITS, "remaining_credits": _CREDITS})


@router.api_route("/{route:path}", methods=["GET", "POST", "PUT", "PATCH", "DELETE"], include_in_schema=False)
async def any_other(request: Request, route: str) -> Response:
    cause = "it has scrape, crawl, batch/scrape, map and search, and no language model"
    raise RequestError(404, f"Sitefold has no {request.method} /{route:.100}; {cause}")


def _success(warning: str = "", **fields: object) -> Response:
    return JsonReply({"success": True, **fields} | ({"warning": warning} if warning else {}))


def _is_v1(request: Request) -> bool:
    return request.url.path.startswith("/v1/")


def _status_url(request: Request, job: str) -> str:
    return str(request.url.replace(path=f"{request.url.path}/{job}", query=""))


def _time(timestamp: float) -> str:
    return datetime.fromtimestamp(timestamp, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def _sort_urls(texts: list[str], *, may_be_invalid: bool) -> tuple[list[str], list[str]]:
    """The valid ones, each once and as it was spelt if it had a scheme, and the others."""
    urls: dict[str, None] = {}
    invalid = []
    for text in texts:
        try:
            url = target_url(text)
            urls[text if "://" in text else url] = None
        except UsageError:
            if not may_be_invalid:
                raise
            invalid.append(text)
    if not urls:
        raise UsageError("urls: none is a web address")
    return list(urls), invalid


@asynccontextmanager
async def _time_limit(milliseconds: float, code: str) -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(seconds := requests.seconds_for(milliseconds)):
            yield
    except TimeoutError:
        raise RequestError(408, f"there was no answer within the timeout of {seconds:g} s", code) from None
