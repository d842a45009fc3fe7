"""What a PDF or Office file says of itself, and the page that it makes together with the file's content."""

import re
from typing import NamedTuple

from turbohtml import Element

from sitefold.documents.base import Document, Page, make_page
from sitefold.extract.convert import to_markdown
from sitefold.extract.dom import one_line
from sitefold.extract.metadata import MAX_LENGTH, title_or_name

# What programs put in the field when the author did not.
_NOT_A_TITLE = re.compile(
    r"(?i)\(?(untitled|anonymous|unknown)\b.*|Microsoft \w+ - .*|.*\.(docx?|dvi|html?|indd|od[pst]|pdf|pptx?|tex|xlsx?)"
    r"|(Word|PowerPoint)[ -](Document|Presentation|Präsentation)|(Slide|Presentation|Document) ?1?|about:blank"
)
_DAY = re.compile(r"(?:D:)?([12]\d{3})-?(0[1-9]|1[0-2])-?(0[1-9]|[12]\d|3[01])", re.ASCII)


class Properties(NamedTuple):
    title: str = ""
    author: str = ""
    description: str = ""
    created: str = ""


def document_page(document: Document, root: Element, stated: Properties, heading: str) -> Page:
    """`root` goes through the writer for pages, so its text stays text. `heading` is the title if none is stated."""
    title = one_line(stated.title)
    title = title_or_name(heading if not title or _NOT_A_TITLE.fullmatch(title) else title, document.url)
    first = next(iter(root), None)
    is_heading = isinstance(first, Element) and re.fullmatch("h[1-6]", first.tag)
    if first is not None and is_heading and one_line(first.text).casefold() == title.casefold():
        first.extract()
    _rank_headings(root)
    day = _DAY.match(stated.created.strip())
    found = {"description": stated.description, "author": stated.author, "date": "-".join(day.groups()) if day else ""}
    metadata = {name: line for name, value in found.items() if (line := one_line(value)[:MAX_LENGTH])}
    return make_page(document.url, title, to_markdown(root, document.url), [], metadata)


def _rank_headings(root: Element) -> None:
    """From level 2, as the title is 1, and with no level left out."""
    headings = root.select("h1, h2, h3, h4, h5, h6")
    tags = sorted({heading.tag for heading in headings})
    for heading in headings:
        heading.tag = f"h{min(2 + tags.index(heading.tag), 6)}"
