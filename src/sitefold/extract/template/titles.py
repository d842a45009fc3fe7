"""What a site's titles share: its name at one end, or all of the title."""

from collections import Counter
from collections.abc import Sequence

from turbohtml import Document, Element

from sitefold.extract.dom import one_line
from sitefold.extract.facts import Facts
from sitefold.extract.metadata.site import MIN_SHARE, MIN_TITLES
from sitefold.extract.vocabulary import entries

MIN_SHARING = 1 / 3  # of the sampled pages
MAX_NAME = 200  # characters


def learn_shared_titles(pages: Sequence[Facts]) -> dict[str, str]:
    """Each title that many pages have, with the selector of the element in which they name themselves."""
    shared = {}
    for title, count in sorted(Counter(page.title for page in pages).items()):
        if title and count >= max(MIN_TITLES, MIN_SHARING * len(pages)):
            for selector in entries("layout.own_titles"):
                names = {own_title(page.document, selector)[0] for page in pages if page.title == title} - {""}
                if len(names) >= MIN_SHARE * count:
                    shared[title] = selector
                    break
    return shared


def own_title(document: Document, selector: str) -> tuple[str, Element | None]:
    """A heading that leads to another page is that page's name, as in a list of posts."""
    element = document.select_one(selector)
    if element is None or element.closest("a[href]"):
        return "", None
    is_foreign = "div, a[href]:not([href^='#'])"
    parts = (part.text for part in element if not (isinstance(part, Element) and part.matches(is_foreign)))
    name = one_line(element.attr("content") or "".join(parts)).strip("¶§# ")
    return (name, element) if len(name) <= MAX_NAME else ("", None)
