"""The page's own id for each heading of its Markdown, so that a URL can open at that section."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice
from urllib.parse import unquote

from turbohtml import Document, Element, Node

from sitefold.extract.dom import ANY_HEADING, letters
from sitefold.extract.facts import LANDMARKS

Heading = tuple[int, str]  # its level, and its plain text

_MAX_NEIGHBOURS = 4  # wrappers around a heading, or empty targets beside it
_LOOK_AHEAD = 5  # headings


def anchors_of(document: Document, headings: list[Heading]) -> list[str | None]:
    return [None if element is None else _anchor(element) for element in elements_of(document, headings)]


def elements_of(document: Document, headings: list[Heading]) -> list[Element | None]:
    """`headings` are those of the Markdown, in order. The page has others too, in its menus for example."""
    elements = document.select(ANY_HEADING)
    keys = [(int(element.tag[1]), letters(element.text)) for element in elements]
    wanted = [(level, letters(text)) for level, text in headings]
    places = defaultdict(list)
    for place, key in enumerate(keys):
        places[key].append(place)
    for key, count in Counter(wanted).items():
        if len(places[key]) > count:
            places[key] = _likeliest(places[key], elements, count)

    matches = []
    last = -1
    for key in wanted:
        later = bisect_right(places[key], last)
        found = places[key][later] if later < len(places[key]) else _similar(key, keys, last)
        matches.append(None if found is None else elements[found])
        last = last if found is None else found
    return matches


def _likeliest(places: list[int], elements: list[Element], count: int) -> list[int]:
    """Of more headings with one text than the Markdown has."""
    for is_likely in (lambda element: not element.closest(f"dialog, {LANDMARKS}"), _anchor):
        if len(kept := [place for place in places if is_likely(elements[place])]) >= count:
            places = kept
    return places


def _similar(key: Heading, keys: list[Heading], last: int) -> int | None:
    """Markdown leaves words such as "permalink" and "edit" out of a heading, and adds those of its pictures."""
    level, text = key
    for place, (other_level, other) in enumerate(keys[last + 1 : last + 1 + _LOOK_AHEAD], last + 1):
        if level == other_level and text and other and (text in other or other in text):
            return place
    return None


def _anchor(heading: Element) -> str | None:
    """Of several ids, the one that the heading's permalink names, since the others are older or made by a tool."""
    found = filter(None, map(name_of, targets_of(heading)))
    links = [*heading.select("a[href]"), *_empty_neighbours(heading.next_siblings)]
    names = list(found if links else islice(found, 1))
    for link in links:
        name = unquote((link.attr("href") or "").partition("#")[2])
        if name in names or f"user-content-{name}" in names:  # GitHub's scripts add that prefix to a fragment
            return name
    return names[0] if names else None


def targets_of(heading: Element) -> Iterator[Element]:
    """The elements whose id would lead to the heading, the best first."""
    yield heading
    yield from (element for element in heading.select("[id], a[name]") if not element.closest("sup"))  # no footnote
    if isinstance(parent := heading.parent, Element) and parent.tag == "section" and _comes_first(heading):
        yield parent
    yield from _empty_neighbours(heading.previous_siblings)
    yield from (link for link in _empty_neighbours(heading.next_siblings) if link.tag == "a" and link.attr("href"))
    inner = heading
    for _ in range(_MAX_NEIGHBOURS):
        outer = inner.parent
        if not isinstance(outer, Element) or outer.tag in ("body", "main") or not _comes_first(inner):
            return
        if name_of(outer) and _is_one_of_several(inner, heading.tag):
            return
        yield outer
        yield from _empty_neighbours(outer.previous_siblings)
        inner = outer


def name_of(element: Element) -> str | None:
    return element.attr("id") or (element.attr("name") if element.tag == "a" else None)


def _empty_neighbours(siblings: Iterator[Node]) -> Iterator[Element]:
    for node in islice(siblings, 2 * _MAX_NEIGHBOURS):
        if (isinstance(node, Element) and node.tag not in ("a", "span", "p")) or node.text.strip("\n\r\t #¶§🔗"):
            return
        if isinstance(node, Element):
            yield from (node.select("a") if node.tag == "p" else [node])


def _comes_first(element: Element) -> bool:
    return not any(node.text.strip() for node in element.previous_siblings)


def _is_one_of_several(element: Element, tag: str) -> bool:
    """Do further sections follow it, built the same way? Then its parent is more than this section."""
    return any(
        isinstance(node, Element)
        and (node.tag, node.attr("class")) == (element.tag, element.attr("class"))
        and (node.tag == tag or node.select_one(tag) is not None)
        for node in element.next_siblings
    )
