"""One page of a crawl: its text, its source and fields, its past, and what became of a URL that gave none."""

import asyncio
import re
from collections.abc import Callable
from functools import partial
from typing import Any, Literal

from fastapi import APIRouter, Request, Response

from sitefold.library.folder import Folder
from sitefold.library.showing import SavedPage
from sitefold.library.viewing import PagePart, reading_of
from sitefold.model.errors import CrawlError, UrlError
from sitefold.service.service import Service
from sitefold.web.pages.crawl_routes import NamedFolder, as_attachment, in_order
from sitefold.web.pages.diffs import shown_diff
from sitefold.web.pages.forms import CONTENT, Form, Posted
from sitefold.web.pages.markdown import Article, article_of
from sitefold.web.pages.rendering import Number, Run, paging, render, see
from sitefold.web.pages.urls import address, crawl_href
from sitefold.web.pages.wording import reason_words, sentence
from sitefold.web.replies import TheService, status_of_error

View = Literal["text", "source", "fields", "versions", "left-out", "adjust"]

_ROWS = 100
_DIFF_LINES = 500
_TRIAL_LINES = 40
_MAX_SOURCE = 500_000  # characters
_MAX_CONTENTS = 300  # headings
_PICTURE_POLICY = "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'; sandbox"  # an SVG is a page

router = APIRouter(prefix="/crawls/{name}")


class PageViews:
    """Each method answers with one view of the page."""

    def __init__(self, request: Request, service: Service, folder: Folder, url: str, at: int | None = None) -> None:
        self._request, self._service, self._folder = request, service, folder
        self._found = folder.look_up(url, at)
        self.has_text = self._found.page is not None

    def text(self, section: str, part: int, *, with_pictures: bool) -> Response:
        reading = self._folder.reading(self._page, section, part)
        language = self._page.metadata.get("language", "")
        return self._render(
            "page_text.html",
            reading=reading,
            contents=[each for each in reading.headings if each.depth <= 2 and each.text][:_MAX_CONTENTS],
            article=self._article(reading, with_pictures=with_pictures),
            language=language if re.fullmatch(r"[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8})*", language) else None,
            with_pictures=with_pictures,
        )

    def source(self) -> Response:
        return self._render("page_source.html", page=self._page, most=_MAX_SOURCE)

    def fields(self) -> Response:
        page = self._page
        return self._render(
            "page_fields.html", fields=[("title", page.title), *page.fields.items(), *page.metadata.items()]
        )

    def versions(self, number: int) -> Response:
        versions = self._found.versions[::-1]
        part = paging(self._request, number, _ROWS, len(versions))
        return self._render("page_versions.html", versions=versions[(number - 1) * _ROWS :][:_ROWS], paging=part)

    def diff(self, since: int | None, until: int | None, number: int) -> Response:
        with self._folder.changes(*in_order(since, until), urls=[self._found.url], diff=True) as feed:
            change = next(feed.changes, None)
        shown = (
            change and change.hunks is not None and shown_diff(change.hunks, _DIFF_LINES, (number - 1) * _DIFF_LINES)
        )
        part = shown and paging(self._request, number, _DIFF_LINES, shown.total, "Lines ")
        runs = {"runs": self._folder.runs(), "since": feed.since, "until": feed.run}
        return self._render("page_diff.html", change=change, shown=shown, paging=part, **runs)

    def left_out(self, number: int) -> Response:
        pieces, problem = [], ""
        try:
            pieces = self._folder.removed(self._found.url)
        except CrawlError as error:
            problem = sentence(str(error))
        part = paging(self._request, number, _ROWS, len(pieces))
        pieces = pieces[(number - 1) * _ROWS :][:_ROWS]
        return self._render("page_left_out.html", pieces=pieces, problem=problem, paging=part)

    def adjust(self, typed: dict[str, str], refusal: CrawlError | None = None) -> Response:
        form = Form(CONTENT, self._service.crawls.fields_of(self._folder))
        form.take({name: typed[name] for name in CONTENT if name in typed})
        result: dict[str, Any] = {"trial": None}
        try:
            trial = self._folder.try_settings(self._found.url, form.typed)
            result = {
                "trial": trial,
                "article": self._article(trial.reading),
                "shown": shown_diff(trial.hunks, _TRIAL_LINES),
            }
        except CrawlError as error:
            refusal = error
        if refusal:
            form.refuse(refusal)
        status = status_of_error(refusal)[0] if refusal else 200
        return self._render("page_adjust.html", status, form=form, is_tried=bool(form.changes()), **result)

    async def now(self) -> Response:
        """Beside the text that is kept."""
        values: dict[str, Any] = {"problem": ""}
        try:
            page = (await self._service.crawls.fetch_held_back(self._folder, self._found.url)).stored
            values |= {"now_title": page.title, "now": await asyncio.to_thread(self._start_of, page.markdown)}
        except UrlError as error:
            values["problem"] = "{}. {}".format(*reason_words(error.ending.reason))
        return self._render(
            "page_now.html", kept=await asyncio.to_thread(self._start_of, self._page.markdown), **values
        )

    def address(self) -> Response:
        return self._render("address.html", last_run=self._found.last_run)

    @property
    def _page(self) -> SavedPage:
        assert self._found.page
        return self._found.page

    def _start_of(self, markdown: str) -> Article:
        return self._article(reading_of(markdown))

    def _article(self, reading: PagePart, *, with_pictures: bool = False) -> Article:
        locate = partial(self._service.library.locate, first=self._folder)
        return article_of(reading, self._found.url, locate, with_pictures=with_pictures)

    def _render(self, template: str, status: int = 200, /, **values: Any) -> Response:
        found = self._found
        title = (found.page and found.page.title) or address(found.url, found.url)
        about: dict[str, Any] = {"url": found.url, "title": title, "at": found.run, "is_removed": bool(found.last_run)}
        return render(
            self._request, template, status, name=self._folder.name, found=found.explanation, **about, **values
        )


@router.get("/page")
def page_view(
    request: Request,
    folder: NamedFolder,
    service: TheService,
    url: str,
    view: View = "text",
    at: Run = None,
    section: str = "",
    part: Number = 1,
    pictures: bool = False,
    p: Number = 1,
) -> Response:
    views = PageViews(request, service, folder, url, at)
    if not views.has_text:
        return views.address()
    by_name: dict[View, Callable[[], Response]] = {
        "text": lambda: views.text(section, part, with_pictures=pictures),
        "source": views.source,
        "fields": views.fields,
        "versions": lambda: views.versions(p),
        "left-out": lambda: views.left_out(p),
        "adjust": lambda: views.adjust(dict(request.query_params)),
    }
    return by_name[view]()


@router.get("/diff")
def diff_view(
    request: Request,
    folder: NamedFolder,
    service: TheService,
    url: str,
    since: Run = None,
    until: Run = None,
    p: Number = 1,
) -> Response:
    return PageViews(request, service, folder, url).diff(since, until, p)


@router.get("/compare")
async def compare_view(request: Request, folder: NamedFolder, service: TheService, url: str) -> Response:
    views = await asyncio.to_thread(PageViews, request, service, folder, url)
    return await views.now() if views.has_text else views.address()


@router.post("/apply")
async def apply_settings(request: Request, folder: NamedFolder, posted: Posted, service: TheService) -> Response:
    try:
        await service.crawls.change(folder, {name: posted[name] for name in CONTENT if name in posted})
    except CrawlError as error:
        views = await asyncio.to_thread(PageViews, request, service, folder, posted.get("url", ""))
        return await asyncio.to_thread(views.adjust, posted, error)
    return see(crawl_href(folder.name, done="applied"))


@router.get("/page.md")
def page_file(folder: NamedFolder, url: str, at: Run = None) -> Response:
    page = folder.show(url, at)
    stem = "-".join(re.findall(r"\w+", page.title))[:80] or "page"
    return Response(page.text, 200, as_attachment(f"{stem}.md"), "text/markdown")


@router.get("/picture")
def picture(folder: NamedFolder, url: str) -> Response:
    mime_type, body = folder.picture(url)
    return Response(body, 200, {"Content-Security-Policy": _PICTURE_POLICY}, mime_type)
