"""The work that is too heavy for the event loop, and its results, as they travel to a worker and back."""

from dataclasses import dataclass
from typing import Literal, Protocol

import msgspec
from msgspec import Struct

from sitefold.events import Failed, Moved
from sitefold.model.blobs import digest
from sitefold.version import VERSION

PAGE_TYPE = "text/html"
NO_TEMPLATE = -1  # the `fit` of a page that no template could change, such as a PDF


class ConvertOptions(Struct, frozen=True):
    """All that a conversion depends on, beside the body. Templates are JSON that only `extract` reads."""

    content: Literal["main", "full"] = "main"
    select: str = ""
    remove: str = ""
    templates: tuple[bytes, ...] = ()
    fields: tuple[str, ...] = ()  # each as NAME=CSS

    def cache_key(self, fit: int | None) -> bytes:
        """Equal for two sets of options that give the same Markdown for a page with this `fit`."""
        tried = self.templates if fit is None else self.templates[: fit + 1]
        return digest(msgspec.msgpack.encode([VERSION, self.content, self.select, self.remove, tried, self.fields]))


class ScanOptions(Struct, frozen=True):
    """What a scan looks for beside links."""

    product: str = ""  # our name in a robots meta element
    pictures: bool = False
    documents: bool = False
    actions: bool = False  # the links that would log out or change the site
    outline: bool = False  # and nothing else

    def cache_key(self, render: str) -> bytes:
        """Equal as long as a stored scan can stand in for a new one."""
        return digest(msgspec.msgpack.encode([VERSION, self, render]))


class ParsePage(Struct, frozen=True, tag=True):
    """Parse a body once: scan it if there are `scan_options`, and convert it if there are `convert_options`."""

    url: str
    mime_type: str
    charset: str | None
    packed_body: bytes
    scan_options: ScanOptions | None
    convert_options: ConvertOptions | None
    rendered: bool = False  # the body is what a browser made of the page
    is_file: bool = False  # no crawl goes on from it, so its links are all the scan that it needs
    styles: str = ""  # as in PageScan


class LearnTemplate(Struct, frozen=True, tag=True):
    url: str
    sample: list[ParsePage]
    remove: str  # pages lose these elements before a template is tried, so the sample must too
    titles_only: bool = False  # the sample is too small to show a layout


class Signs(Struct, frozen=True, gc=False, omit_defaults=True):
    """What a page shows that may make it junk."""

    noindex: bool = False
    form: bool = False  # and next to nothing else
    not_found: bool = False
    amp: bool = False
    canonical: str = ""  # if that is another URL of its host
    tab: str = ""  # the folder of the view that it is in, such as /log/, if it links to other views of its record


class Outline(Struct, frozen=True):
    """As much of a page's content as it takes to tell whether it is a view of another page."""

    title: str
    texts: frozenset[str]  # outside links, controls, and the entries of a list of pages
    pictures: frozenset[str]  # likewise
    entry_kinds: tuple[str, ...]  # the tag and class of those entries, by their share of the text
    is_list: bool  # they are most of it
    fields: int  # that a reader can type in
    digest: bytes  # of all its text and links
    lines: tuple[str, ...] = ()  # its texts, also in entries, but not the words of links within its site
    all_text: str = ""
    links: tuple[str, ...] = ()  # within its site; those of the content come first
    about_errors: frozenset[str] = frozenset()  # the links whose own words say "not found"


class StyleQuestions(Struct, frozen=True):
    """What a page's linked style sheets have to tell about its code."""

    sheets: list[str]
    of_parts: frozenset[str]  # the classes of what may be hidden
    of_lines: frozenset[str]  # and of what may keep its white space


class PageScan(Struct, omit_defaults=True):
    """What the crawl needs of a page in order to go on. It never depends on ConvertOptions."""

    links: list[str] = []
    pictures: list[str] = []
    sitemaps: list[str] = []  # and the feed, as its head names them
    log_out: list[str] = []
    changing: list[str] = []
    controls: list[str] = []  # these four are as in `LinkKinds`
    shown: list[str] = []
    unendorsed: list[str] = []  # those of `links` that are marked rel=nofollow wherever they stand
    in_prose: list[str] = []  # those that have a shape, and stand in a sentence of the content
    frames: list[str] = []  # if it leaves its content to them
    nofollow: bool = False
    signs: Signs | None = None
    outline: Outline | None = None
    refresh: Moved | None = None
    needs_browser: bool = False
    may_need_browser: bool = False  # it has a little text, and a place where a script may draw more
    wall: str | None = None
    exact: bytes | None = None  # see `text_digests`
    words: bytes | None = None
    failed_request: str = ""  # for data or a script, while the page was rendered: "https://x/text.html answered 503"
    style_questions: StyleQuestions | None = None  # until they are answered by...
    styles: str = ""  # ...the rules of its linked sheets that bear on its text


class Rendering(Struct, frozen=True):
    """What a browser made of a page."""

    html: bytes  # UTF-8
    failed_request: str = ""  # as in PageScan


class Converted(Struct):
    title: str  # plain text
    heading: str  # the title as Markdown
    markdown: bytes  # UTF-8, without the file's header; links are absolute
    metadata: dict[str, str]
    fingerprint: bytes
    fit: int | None = NO_TEMPLATE  # which template fitted; None if none did
    select_matched: bool = False
    remove_matched: bool = False
    fields: dict[str, str] = {}


@dataclass(frozen=True, slots=True)
class RemovedText:
    """A piece of a page's text that its Markdown lacks."""

    text: str  # as one line
    removed_by: str  # the name of a pass
    element: str  # the one that held it, as a CSS selector: "div#side.menu"


def content_digest(heading: str, markdown: bytes) -> bytes:
    """As it is stored beside a page's Markdown."""
    return digest(heading.encode() + b"\n" + markdown)


class ParseResult(Struct, tag=True, tag_field="event"):
    scan: PageScan
    page: Converted | None = None


class LearntTemplate(Struct, tag=True, tag_field="event"):
    template: bytes


class PageParser(Protocol):
    """Parses pages, here or in other processes."""

    async def parse(self, task: ParsePage) -> ParseResult | Failed: ...
    async def learn(self, task: LearnTemplate) -> LearntTemplate | Failed: ...
