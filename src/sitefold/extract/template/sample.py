"""The pages that a template is learnt from."""

from collections import Counter
from collections.abc import Iterable
from itertools import islice

from msgspec import Struct
from turbohtml import Document, Element, Node

from sitefold.extract.dom import one_line
from sitefold.extract.facts import Facts
from sitefold.extract.markdown.invisible import strip_invisible

MAX_SAMPLE_TEXT = 800_000  # characters; the trees of the sample are all in memory at once
MIN_SAMPLE_PAGES = 12  # kept whatever their size
MAX_HEADINGS = 12
MAX_BOXES = 60


class SamplePage(Struct, eq=False):
    facts: Facts
    body: Element
    size: int
    title: str
    neighbours: frozenset[str]  # the previous and the next page, if its head names them
    site: str = ""  # the name that the titles share
    around_title: frozenset[Node] = frozenset()  # its title heading and that one's ancestors


def take_sample(documents: Iterable[Document]) -> list[SamplePage]:
    """Past the budget the largest page goes: it costs the most and shows the same layout."""
    pages: list[SamplePage] = []
    for document in documents:
        strip_invisible(facts := Facts(document))
        neighbours = frozenset(link.attr("href") or "" for link in facts.matching("link", "[rel=next], [rel^=prev]"))
        if body := document.find("body"):
            pages.append(SamplePage(facts, body, len(body.text), facts.title, neighbours))
        while len(pages) > MIN_SAMPLE_PAGES and sum(page.size for page in pages) > MAX_SAMPLE_TEXT:
            pages.remove(max(pages, key=lambda page: page.size))
    _find_title_headings(pages)
    return pages


def _find_title_headings(pages: list[SamplePage]) -> None:
    """The content starts at the heading that names this page, rather than the site or a box in the sidebar."""
    headings = [_headings(page) for page in pages]
    pages_with = Counter(text for found in headings for text in {text for _, text in found})
    titles_seen = [page.title for page in pages]
    for page, found in zip(pages, headings, strict=True):
        own = [(heading, text) for heading, text in found if text and pages_with[text] <= max(2, len(pages) / 4)]
        titles = [(heading, text) for heading, text in own if heading.tag == "h1" or text in page.title]
        if heading := _best_title(titles) if titles else _plain_title(page, titles_seen):
            page.around_title = frozenset((heading, *heading.ancestors))


def _best_title(titles: list[tuple[Element, str]]) -> Element:
    """The first of the highest rank, unless it is only a copy, in a bar for small screens, of an h1 further on."""
    first, words = min(titles, key=lambda title: title[0].tag)
    later = (heading for heading, text in titles if heading.tag == "h1" and heading != first and words in text)
    return next((heading for heading in later if heading.parent != first.parent), first)


def _plain_title(page: SamplePage, titles: list[str]) -> Element | None:
    """A box of text that serves as a heading. The last is taken, as a breadcrumb above may name the page too."""
    found = None
    for box in islice(page.body.iter_elements(("div", "p", "td")), MAX_BOXES):
        text = one_line(next(box.stripped_strings, ""))
        is_title = 3 * len(text) > len(page.title) and text in page.title and text == one_line(box.text)
        if is_title and box.select_one("a[href]") is None and 4 * sum(text in each for each in titles) <= len(titles):
            found = box
    return found


def _headings(page: SamplePage) -> list[tuple[Element, str]]:
    first = islice(page.body.iter_elements(("h1", "h2", "h3", "h4")), MAX_HEADINGS)
    return [(heading, one_line(heading.text).strip("¶§# ")) for heading in first]
