"""A page for a person to read: a long one in parts, with its headings and the place that an anchor names."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from sitefold.library.explaining import Explanation, explain
from sitefold.library.history import PageVersion, versions_of
from sitefold.library.moments import run_at
from sitefold.library.showing import SavedPage, saved_page, url_with_history
from sitefold.model.blobs import DamagedError
from sitefold.model.errors import CrawlError, NoPageError
from sitefold.output.fragments import Slugs
from sitefold.searching.locating import offset_of
from sitefold.searching.sections import headings_of, sections_of
from sitefold.store import Store
from sitefold.urls.normalize import normalize

_PART_SIZE = 60_000  # characters
_MARK = "\x01"  # no Markdown of ours holds it


class PlacedHeading(NamedTuple):
    depth: int  # 1 if it stands under no other
    text: str
    name: str  # unique in its page
    part: int
    line: int  # of its part, from 0


@dataclass(frozen=True, slots=True)
class PagePart:
    markdown: str = field(repr=False)  # of this part
    part: int  # from 1
    parts: int
    headings: list[PlacedHeading]  # of all parts
    target_line: int | None  # where the anchor leads


class SavedFile(NamedTuple):
    crawl: str
    kind: str  # `page` or `picture`
    url: str


@dataclass(frozen=True, slots=True)
class KnownUrl:
    """All that a folder can tell of a URL, also of one that gave no page or is gone."""

    url: str
    explanation: Explanation | None  # None if nothing leads to it any more
    versions: list[PageVersion]  # the oldest first
    page: SavedPage | None  # its own, and not that of a URL which it repeats or redirects to
    run: int | None  # which left that page; None for the present one
    last_run: int | None  # that has a text of it, if it has none now


def look_up(store: Store, text: str, run: int | None) -> KnownUrl:
    """What is left of a URL that the crawl no longer knows is its last version."""
    explanation = None
    with suppress(CrawlError):
        explanation = explain(store, text)
    url = explanation.url if explanation else url_with_history(store, text)
    versions = versions_of(store, url)
    has_page = store.served.page_at(url) == url
    last_run = None if has_page else next((each.run for each in reversed(versions) if each.has_text), None)
    run = run_at(store, run) if run else None if explanation else last_run
    page = saved_page(store, url, run) if run or has_page or not explanation else None
    return KnownUrl(url, explanation, versions, page, run, last_run)


def saved_reading(store: Store, page: SavedPage, anchor: str, part: int) -> PagePart:
    body = None
    with suppress(DamagedError):  # then only a heading's text can be an anchor
        body = store.replies.parse_task(store.history.row_of(page.url), None) if anchor else None
    return reading_of(page.markdown, part, offset_of(anchor, page.markdown, body) if anchor else None)


def reading_of(markdown: str, part: int = 1, target: int | None = None) -> PagePart:
    """With the offset of a `target`, the part is the one that holds it."""
    if target is not None:  # parts are no plain slices, since each repeats the head of a table
        end = markdown.find("\n", target) % (len(markdown) + 1)
        markdown = f"{markdown[:end]}{_MARK}{markdown[end:]}"
    texts = list(_parts(markdown)) if len(markdown) > _PART_SIZE else [markdown]
    target_line = None
    for number, text in enumerate(texts):
        if target is not None and _MARK in text:
            part, target_line, texts[number] = (
                number + 1,
                text.count("\n", 0, text.index(_MARK)),
                text.replace(_MARK, ""),
            )
    part = min(part, len(texts))
    return PagePart(texts[part - 1], part, len(texts), list(_headings(texts)), target_line)


def _parts(markdown: str) -> Iterator[str]:
    """A page that is a little too long is cut in the middle, and not near its end."""
    even_size = len(markdown) / -(-len(markdown) // _PART_SIZE)
    sections: list[str] = []
    size = 0
    for section in sections_of(markdown, headings_of(markdown), _PART_SIZE):
        if sections and (size >= even_size or size + len(section.markdown) > 1.5 * _PART_SIZE):
            yield "\n\n".join(sections)
            sections, size = [], 0
        sections.append(section.markdown)
        size += len(section.markdown)
    yield "\n\n".join(sections)


def _headings(texts: list[str]) -> Iterator[PlacedHeading]:
    levels: list[int] = []
    slugs = Slugs()
    for part, text in enumerate(texts, 1):
        line = position = 0
        for heading in headings_of(text):
            line, position = line + text.count("\n", position, heading.start), heading.start
            levels = [*(level for level in levels if level < heading.level), heading.level]
            yield PlacedHeading(len(levels), heading.text, slugs.next(heading.text[:80]), part, line)


def files_for(store: Store, links: Iterable[str]) -> dict[str, SavedFile]:
    """For each link that leads to one, also by a redirect."""
    spellings = {link: _spellings(link) for link in links}
    kinds = store.reports.kinds_of([url for urls in spellings.values() for url in urls])
    found = {}
    for link, urls in spellings.items():
        for url in filter(kinds.__contains__, urls):
            if target := url if kinds[url] else store.served.page_at(url):
                found[link] = SavedFile(store.folder.name, kinds[url] or "page", target)
                break
    return found


def _spellings(link: str) -> list[str]:
    """A hash route comes first. Markdown escapes some characters that a URL may hold bare."""
    bare = link.replace("%28", "(").replace("%29", ")").replace("%7C", "|")
    route = [bare] if re.search("#[/!]", link) else []
    return [*route, link.partition("#")[0], normalize(bare) or bare]


def saved_picture(store: Store, url: str) -> tuple[str, bytes]:
    """Its MIME type, and its bytes."""
    if store.reports.kinds_of([url]).get(url) != "picture":
        raise NoPageError(f"the crawl has no picture {url}")
    reply = store.replies.reply(url)
    return reply.mime_type, reply.body
