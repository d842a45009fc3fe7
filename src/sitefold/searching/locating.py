"""Where in a page's Markdown a URL's anchor leads."""

import re
from itertools import islice

from turbohtml import Document, Element

from sitefold.extract.anchors import anchors_of
from sitefold.model.pages import ParsePage
from sitefold.searching.chunks import document_of
from sitefold.searching.sections import Heading, headings_of
from sitefold.searching.words import visible_text

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_COMPARED = 40  # letters
_LEAST_COMPARED = 6


def offset_of(anchor: str, markdown: str, body: ParsePage | None) -> int | None:
    """The start of the line. An anchor that the page does not declare may be a heading's slug, as on GitHub."""
    headings = headings_of(markdown)
    if (document := document_of(body)) is not None:
        anchors = anchors_of(document, [(heading.level, heading.text) for heading in headings])
        if anchor in anchors:
            return headings[anchors.index(anchor)].start
        if (offset := _offset_of_element(anchor, document, markdown, headings)) is not None:
            return offset
    return next((heading.start for heading in headings if _letters(heading.text) == _letters(anchor) != ""), None)


def _offset_of_element(anchor: str, document: Document, markdown: str, headings: list[Heading]) -> int | None:
    """Such as a defined term: the first line below its heading that begins as it does, or else that heading."""
    above = []
    for element in document.select(", ".join([*_HEADINGS, "[id]", "a[name]"])):
        if anchor in (element.attr("id"), element.attr("name")):
            break
        if element.tag in _HEADINGS:
            above.append(_letters(element.text))
    else:
        return None
    same = [heading.start for heading in headings if above and _letters(heading.text) == above[-1]]
    start = same[min(above.count(above[-1]), len(same)) - 1] if same else None
    wanted = _first_letters(element)
    for line in re.compile(r".+").finditer(markdown, start or 0) if wanted else ():
        letters = _letters(visible_text(line[0][:2000]))
        if letters.startswith(wanted) or (len(letters) >= _LEAST_COMPARED and wanted.startswith(letters)):
            return line.start()
    return start


def _first_letters(element: Element) -> str:
    """An empty element marks what follows it."""
    texts = (_letters(node.text[:1000]) for node in [element, *islice(element.following, 10)])
    return next(filter(None, texts), "")[:_COMPARED]


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text).casefold()
