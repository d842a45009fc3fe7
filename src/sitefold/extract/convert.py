"""From a parsed page to its title, Markdown and metadata."""

from collections.abc import Sequence
from itertools import islice
from typing import Literal

import msgspec
from turbohtml import Document, Element, Text

from sitefold.extract.content import choose_content
from sitefold.extract.links import base_of
from sitefold.extract.markdown import markdown_steps, strip_invisible, to_markdown
from sitefold.extract.markdown.addresses import Addresses
from sitefold.extract.markdown.characters import one_line
from sitefold.extract.markdown.fingerprint import fingerprint
from sitefold.extract.markdown.survey import outermost
from sitefold.extract.metadata import MAX_LENGTH, read_metadata, read_title
from sitefold.extract.template import Template
from sitefold.steps import Steps

_TEXTS_OF_LAST_RESORT = 100


class ContentOptions(msgspec.Struct, frozen=True):
    content: Literal["main", "full"] = "main"
    select: str = ""
    remove: str = ""


class Conversion(msgspec.Struct):
    title: str
    markdown: str  # the body, without the file's header
    metadata: dict[str, str]
    fingerprint: bytes  # equal for two URLs that hold the same page
    fit: int | None  # the index of the template that fitted
    select_matched: bool
    remove_matched: bool


def convert(
    document: Document, url: str, options: ContentOptions, templates: Sequence[Template] = ()
) -> Steps[Conversion]:
    """Convert a page, using `document` up. With an empty `url`, links stay as written unless the page has a base."""
    base_url = base_of(document, url)
    title = read_title(document)
    metadata = read_metadata(document, base_url)
    strip_invisible(document)

    removed = remove_matches(document, options.remove)
    title = title or _first_heading(document)
    first_texts = list(islice(_body(document).stripped_strings, _TEXTS_OF_LAST_RESORT))

    yield
    fit = None
    selected = document.select(options.select) if options.select else []
    if selected:
        root = _gather(selected)
    elif options.content == "main":
        root, fit = choose_content(document, templates)
    else:
        root = _body(document)

    yield
    text = root.text
    digest = fingerprint(title, root, text)
    markdown = yield from markdown_steps(root, text, title, Addresses(base_url, url))
    if not markdown and not selected:  # all its text was in controls, or the choice of content took nothing
        last_resort = Element("p", None, [Text(" ".join(first_texts))])
        digest = fingerprint(f"{title} {digest.hex()}", last_resort, last_resort.text)
        markdown = to_markdown(last_resort, "")
    return Conversion(title or url, markdown, metadata, digest, fit, bool(selected), removed)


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
