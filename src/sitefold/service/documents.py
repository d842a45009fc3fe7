"""A page as a document of Firecrawl's API, in the formats that were asked for."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from io import BytesIO
from typing import TYPE_CHECKING, Any, NamedTuple

from msgspec import Struct

from sitefold.documents.base import Document
from sitefold.events import Failed
from sitefold.fetch.reply import Reply
from sitefold.model.pages import PAGE_TYPE
from sitefold.settings.choices import Values
from sitefold.store.pages import StoredPage

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

FORMATS = ("markdown", "html", "rawHtml", "links", "images", "changeTracking")
_HEAD = re.compile(r"(?is).{0,200000}?(?=</head|<body|\Z)")
_SOCIAL = re.compile(r"og:(title|description|url|image|audio|video|determiner|locale|site_name|type)")


class ScrapeOptions(Struct, frozen=True):
    formats: tuple[str, ...] = ("markdown",)
    settings: Values = {}  # by their keywords
    tag: str = ""  # keeps one caller's change tracking apart from another's
    wants_diff: bool = False
    warning: str = ""  # for each document


class ScrapedPage(NamedTuple):
    asked: str  # the URL before any redirect
    stored: StoredPage
    links: list[str]
    reply: Reply


def document_of(scraped: ScrapedPage, options: ScrapeOptions, warnings: tuple[str, ...] = ()) -> dict[str, Any]:
    asked, page, links, reply = scraped
    markdown = page.markdown
    # A file's header has the title, and here nothing else would.
    markdown = markdown if markdown.startswith("# ") else f"# {page.heading}\n\n{markdown}"
    sent = Document(page.url, reply.mime_type, BytesIO(reply.body), reply.charset).text if _is_html(reply) else ""
    makers: dict[str, Callable[[], object]] = {
        "markdown": lambda: markdown,
        "html": lambda: _markdown_parser().render(markdown),
        "rawHtml": lambda: sent,
        "links": lambda: links,
        "images": lambda: list(dict.fromkeys(_pictures(markdown))),
    }
    renamed = {"date": "publishedTime", "site": "ogSiteName"}
    metadata = {renamed.get(name, name): value for name, value in page.metadata.items()} | dict(_declared(sent))
    facts = {"title": page.title, "sourceURL": asked, "url": page.url, "statusCode": 200}
    content_type = reply.mime_type + (f"; charset={reply.charset}" if reply.charset else "")
    document = {name: makers[name]() for name in options.formats if name in makers}
    return _with_warning(document | {"metadata": metadata | facts | {"contentType": content_type}}, options, *warnings)


def error_document(asked: str, failure: Failed, options: ScrapeOptions) -> dict[str, Any]:
    """For a site's answer that is an error. Its text is left out, so that no tool takes that for the page."""
    empty = {name: [] if name in ("links", "images") else "" for name in options.formats if name != "changeTracking"}
    facts = {"sourceURL": asked, "url": failure.url, "statusCode": failure.status, "error": failure.message}
    return _with_warning(empty | {"metadata": facts}, options)


def _with_warning(document: dict[str, Any], options: ScrapeOptions, *warnings: str) -> dict[str, Any]:
    warning = " ".join(filter(None, [options.warning, *warnings]))
    return document | {"warning": warning} if warning else document


def _is_html(reply: Reply) -> bool:
    return reply.mime_type == PAGE_TYPE and bool(reply.body)


def _declared(html: str) -> Iterator[tuple[str, str]]:
    """Open Graph and its kin, under Firecrawl's names."""
    from turbohtml import parse

    head = _HEAD.match(html)
    for meta in parse(head[0]).select("meta[content]") if head else ():
        name = (meta.attr("property") or meta.attr("name") or "").strip().lower()
        if _SOCIAL.fullmatch(name) or name in ("keywords", "robots"):
            yield re.sub(r"[:_](.)", lambda part: part[1].upper(), name), (meta.attr("content") or "").strip()


def _pictures(markdown: str) -> Iterator[str]:
    for block in _markdown_parser().parse(markdown) if "![" in markdown else ():
        yield from (str(token.attrs["src"]) for token in block.children or () if token.type == "image")


@cache
def _markdown_parser() -> "MarkdownIt":
    """Raw HTML stays text."""
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
