"""The larger parts of a page, each with a selector, for someone who has to choose a `select` or a `remove`."""

from typing import NamedTuple

from turbohtml import Document, Element

from sitefold.extract.dom import enclosing, one_line, selector_of, texts_in

_NAMED = "main, article, nav, aside, header, footer, form, table, :is(div, section, ul, ol, dl, p):is([id], [class])"
_MAX_SEEN = 1000  # elements
_MAX_REGIONS = 25


class Region(NamedTuple):
    selector: str
    words: int  # of the first element that it matches
    start: str  # of that one's text


def regions_of(document: Document) -> list[Region]:
    """Those with the most text, in the page's order. Of elements with the same text, the outermost counts."""
    selectors: dict[str, Element] = {}
    for element in document.select(_NAMED)[:_MAX_SEEN]:
        if enclosing(element, "nav, header, footer"):  # their parts are not worth a choice
            continue
        if (selector := selector_of(element)) != element.tag or not element.matches("div, section, ul, ol, dl, p"):
            selectors.setdefault(selector, element)
    by_text: dict[str, Region] = {}
    for selector, element in selectors.items():
        pieces = (node.data for node in texts_in(element) if not enclosing(node, "script, style, select"))
        if text := one_line(" ".join(pieces)):
            by_text.setdefault(text, Region(selector, text.count(" ") + 1, text[:80]))
    largest = set(sorted(by_text.values(), key=lambda region: -region.words)[:_MAX_REGIONS])
    return [region for region in by_text.values() if region in largest]
