"""From a parsed page to its title, Markdown and metadata."""

from collections.abc import Callable
from functools import lru_cache
from itertools import islice

import msgspec
from turbohtml import Document, Element, Text

from sitefold.extract import markdown
from sitefold.extract.comments import says_forum
from sitefold.extract.content import choose_content
from sitefold.extract.dom import one_line, outermost
from sitefold.extract.links import base_of
from sitefold.extract.markdown.fingerprint import fingerprint
from sitefold.extract.markdown.resolver import LinkResolver
from sitefold.extract.markdown.tree import PageTree
from sitefold.extract.metadata import MAX_LENGTH, read_metadata, read_title
from sitefold.extract.metadata.site import split_title
from sitefold.extract.schema_types import note_schema_types
from sitefold.extract.template.model import Template
from sitefold.model.blobs import digest
from sitefold.model.pages import NO_TEMPLATE, Converted, ConvertOptions

_MAX_FALLBACK_TEXTS = 100


class Conversion:
    """One page on its way through `PASSES`. It uses `document` up."""

    def __init__(self, document: Document, url: str, options: ConvertOptions) -> None:
        self._document = document
        self._url = url
        self._options = options
        self._fit: int | None = NO_TEMPLATE
        self._affixes: tuple[str, ...] = ()

    def prepare(self) -> None:
        self._base_url = base_of(self._document, self._url)
        self._title = read_title(self._document)
        self._metadata = read_metadata(self._document, self._base_url, self._title)
        self._is_forum = says_forum(self._document, self._url)
        note_schema_types(self._document)
        self._sheets = markdown.strip_invisible(self._document)
        self._remove_matched = remove_matches(self._document, self._options.remove)
        self._title = self._title or _first_heading(self._document)
        self._fallback_texts = list(islice(_body(self._document).stripped_strings, _MAX_FALLBACK_TEXTS))

    def choose_root(self) -> None:
        self._selected = self._document.select(self._options.select) if self._options.select else []
        if self._selected:
            self._root = _gather(self._selected)
        elif self._options.content == "main":
            templates = list(map(_template, self._options.templates))
            self._affixes = templates[0].affixes if templates else ()
            self._root, self._fit = choose_content(self._document, templates, self._is_forum)
        else:
            self._root = _body(self._document)

    def index(self) -> None:
        resolver = LinkResolver(self._base_url, self._url)
        self.tree = PageTree(self._root, self._root.text, self._title, resolver, self._sheets)
        self._fingerprint = fingerprint(self.tree)

    def result(self) -> Converted:
        text = self.tree.markdown
        if not text and not self._selected:  # all its text was in controls, or the choice of content took nothing
            text = markdown.to_markdown(Element("p", None, [Text(" ".join(self._fallback_texts))]), "")
            self._fingerprint = digest(self._fingerprint + text.encode(errors="replace"))
        title, site = split_title(self._title, self._affixes, self._metadata.get("site", ""), self._url)
        title = title or self._url
        return Converted(
            title=title,
            heading=markdown.escape_line(title),
            markdown=text.encode(errors="replace"),
            metadata=self._metadata | {"site": site} if site else self._metadata,
            fingerprint=self._fingerprint,
            fit=self._fit,
            select_matched=bool(self._selected),
            remove_matched=self._remove_matched,
        )


def _on_tree(run_pass: Callable[[PageTree], None]) -> Callable[[Conversion], None]:
    return lambda conversion: run_pass(conversion.tree)


PASSES: tuple[Callable[[Conversion], None], ...] = (
    Conversion.prepare,
    Conversion.choose_root,
    Conversion.index,
    *map(_on_tree, markdown.PASSES),
)


def convert(document: Document, url: str, options: ConvertOptions) -> Converted:
    """Convert one page. With an empty `url`, links stay as written unless the page has a base."""
    conversion = Conversion(document, url, options)
    for run_pass in PASSES:
        run_pass(conversion)
    return conversion.result()


def remove_matches(document: Document, selector: str) -> bool:
    """Return whether there were any. An empty `selector` matches nothing."""
    matches = document.select(selector) if selector else []
    for element in matches:
        element.extract()
    return bool(matches)


def selector_problem(selector: str) -> str | None:
    """Why `selector` is not valid CSS, in one line, or None."""
    try:
        Element("p", None, [Element("p")]).select(selector)
    except (ValueError, RecursionError) as error:
        return one_line(str(error))
    return None


@lru_cache(256)
def _template(text: bytes) -> Template:
    return msgspec.json.decode(text, type=Template)


def _body(document: Document) -> Element:
    return document.select_one("body, frameset") or Element("body")


def _first_heading(document: Document) -> str:
    heading = document.select_one("h1") or document.select_one("h2, h3, h4, h5, h6")
    return one_line(heading.text).strip("¶ ")[:MAX_LENGTH] if heading else ""


def _gather(selected: list[Element]) -> Element:
    """One root for all matches, in order. A match inside another comes once."""
    parts = outermost(selected)
    if len(parts) == 1:
        return parts[0]
    return Element("div", None, [Element("div", None, [element]) for element in parts])
