"""Processors for HTML."""

from collections import Counter

from sitefold.documents.base import Document
from sitefold.extract.document import links_of
from sitefold.extract.limits import parse_within_limits


class LinkExtractor:
    """A page's links: absolute, distinct, in its order. The crawl follows them whether this is registered or not."""

    def process(self, document: Document) -> list[str]:
        return links_of(parse_within_limits(document.body, document.charset), document.url)


class TagCounter:
    """How often each element occurs in a page, as a browser parses it. `total` adds up all the pages so far."""

    def __init__(self) -> None:
        self.total = Counter[str]()

    def process(self, document: Document) -> Counter[str]:
        tree = parse_within_limits(document.body, document.charset)
        counts = Counter(element.tag for element in tree.iter_elements())
        self.total.update(counts)
        return counts
