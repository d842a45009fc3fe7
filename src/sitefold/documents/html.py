"""Processors for HTML."""

from collections import Counter

import turbohtml

from sitefold.documents.base import Document
from sitefold.extract.document import parse_html
from sitefold.extract.links import base_of, hrefs_of
from sitefold.urls.normalize import normalize_all


class LinkExtractor:
    """A page's links: absolute, distinct, in its order. The crawl follows them whether this is registered or not."""

    def process(self, document: Document) -> list[str]:
        return links_of(parse_html(document.body, document.charset), document.url)


class TagCounter:
    """How often each element occurs in a page, as a browser parses it. `total` adds up all the pages so far."""

    def __init__(self) -> None:
        self.total = Counter[str]()

    def process(self, document: Document) -> Counter[str]:
        counts = Counter(element.tag for element in parse_html(document.body, document.charset).iter_elements())
        self.total.update(counts)
        return counts


def links_of(tree: turbohtml.Document, url: str) -> list[str]:
    return normalize_all(hrefs_of(tree), base_of(tree, url))
