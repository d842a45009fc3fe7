"""The date and the author that a page's body shows: in microdata, microformats, `<time>` or a byline.

Listings, comments and sidebars show them too, so an element counts only if it belongs with the page's headline.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice

from turbohtml import Element, Text

from sitefold.extract.dom import ANY_HEADING, enclosing, letters, one_line, text_size
from sitefold.extract.facts import Facts
from sitefold.extract.metadata.dates import MAX_TEXT, read_day
from sitefold.extract.vocabulary import css, entries, listed, regex

MAX_CANDIDATES = 30
MAX_HEADINGS = 40
MAX_NEAR = 60  # elements
MAX_PARTS = 12  # nodes of a byline
MAX_ABOVE, MAX_BELOW = 80, 500  # characters between a byline and its headline
MAX_LABEL = 30  # characters: "Last updated on"
MAX_STATED_WORDS = 8
MAX_BARE_DATE = 32  # characters: "Published on 30 September 2024"
MIN_TEASER = 20  # characters of a link that reads as another page's title

_ENTRY = css("metadata.entry")
_SHOWN = entries("metadata.shown_dates") + entries("metadata.shown_authors")
_ANY_DATE_OR_AUTHOR = ", ".join([css("metadata.stated_dates"), css("metadata.stated_authors"), *_SHOWN])
_BEFORE_BY = r"(?:^|[\d|·•,—–] ?|(?:posted|published|submitted|written) )"
_LINE_TAGS = ("p", "div", "span", "li", "footer")
MAX_NAME = 60  # characters
MAX_NAME_WORDS = 5
_NOT_IN_A_NAME = r"(?i)[\d:|·•?©]|\b{}\b"


class Byline:
    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._is_article = facts.og_type == "article"

    def date(self) -> str:
        for candidates in self._date_candidates():
            if days := [(each, day) for each in candidates if (day := _day(each))]:
                first, day = days[0]
                is_list = any(_place(each) == _place(first) and other != day for each, other in days[2:])
                return "" if is_list else day
        return ""

    def author(self, is_dated: bool) -> str:
        """A page that is neither dated nor a post may be about an author, and must state its own."""
        shown = entries("metadata.shown_authors") if is_dated or self._is_post else ()
        for selector in (css("metadata.stated_authors"), *shown):
            is_stated = selector not in shown
            names = [(each, name) for each in self._own(selector, is_stated) if (name := _name(each, is_stated))]
            if names:
                first = names[0][0]
                return ", ".join(dict.fromkeys(name for each, name in names if each.parent == first.parent))
        return next(filter(None, map(_name_after_by, self._bylines)), "") if shown else ""

    def _date_candidates(self) -> Iterator[Iterable[Element]]:
        """Likeliest first. Last comes any line by an article's headline that is a date and no more."""
        yield self._own(css("metadata.stated_dates"), is_stated=True)
        for selector in entries("metadata.shown_dates"):
            yield filter(_is_dateline, self._own(selector, is_stated=False))
        yield filter(_is_dateline, self._bylines)
        yield self._stamps_of_a_record()
        if self._is_article:
            lines = (each for each in self._near if not each.select_one("*") and text_size(each) <= MAX_BARE_DATE)
            dates = (each for each in lines if _day(each) and not each.closest(f"{ANY_HEADING}, code, pre"))
            yield (each for each in dates if self._belongs(each) and _is_dateline(each))

    def _stamps_of_a_record(self) -> list[Element]:
        """A commit or a message has a small table of fields, with its author and a time of day."""
        table = (first := self._facts.body.select_one("th:first-child + td")) and first.closest("table")
        labels = table.select("th:first-child")[:MAX_PARTS] if table else []
        fields = {label: name for label in labels if (name := letters(label.text)) in listed("metadata.record_fields")}
        if listed("metadata.record_authors").isdisjoint(fields.values()):
            return []
        cells = (cell for label in fields for cell in label.next_siblings if isinstance(cell, Element))
        return [cell for cell in cells if re.search(r"\d:\d\d", cell.text)]

    @cached_property
    def _bylines(self) -> list[Element]:
        """Lines such as "By Ana Ruiz, 15 March 2024", whose parts have no markup of their own."""
        entry = self._headline and self._headline.closest(_ENTRY)
        footers = entry.select("footer, footer > *")[:MAX_CANDIDATES] if entry else []
        places = [*islice(self._near, MAX_NEAR), *footers]
        lines = (each for each in places if each.tag in _LINE_TAGS and len(each) <= MAX_PARTS and _is_byline(each))
        return [each for each in lines if self._belongs(each)]

    @cached_property
    def _is_post(self) -> bool:
        return self._headline is not None and (self._is_article or self._headline.closest(_ENTRY) is not None)

    @cached_property
    def _headline(self) -> Element | None:
        """The heading that has most of the title's words, or else the only h1."""
        headings, title = self._facts.in_order("h1", "h2", "h3")[:MAX_HEADINGS], letters(self._facts.title)
        named = [(len(text), each) for each in headings if (text := letters(each.text)) and text in title]
        named = [(size, each) for size, each in named if not each.select_one('a[rel~=home], a[href="/"]')]
        firsts = [each for each in headings if each.tag == "h1"]
        best = max(named, key=lambda pair: (pair[1].tag == "h1" and len(firsts) == 1, pair[0]), default=None)
        return best[1] if best else firsts[0] if len(firsts) == 1 else None

    @cached_property
    def _near(self) -> dict[Element, None]:
        """The elements just below the headline, and then those just above it."""
        near: dict[Element, None] = {}
        if headline := self._headline:
            for nodes, room in ((headline.following, MAX_BELOW), (headline.preceding, MAX_ABOVE)):
                for node in nodes:
                    if isinstance(node, Element):
                        near[node] = None
                    elif isinstance(node, Text) and not enclosing(node, "script, style"):
                        room -= len(node.data.strip())
                    if room < 0:
                        break
        return near

    @cached_property
    def _candidates(self) -> list[Element]:
        entry = self._headline and self._headline.closest(_ENTRY)
        return (entry or self._facts.document).select(_ANY_DATE_OR_AUTHOR)

    def _own(self, selector: str, is_stated: bool) -> Iterator[Element]:
        if (headline := self._headline) is None:
            return
        post = headline.closest(_ENTRY) or headline.closest(css("metadata.post"))
        for element in islice((each for each in self._candidates if each.matches(selector)), MAX_CANDIDATES):
            if (is_stated or element in self._near or _is_in_margin(element, post)) and self._belongs(element):
                yield element

    def _belongs(self, element: Element) -> bool:
        around = {self._headline, *self._headline.ancestors} if self._headline else set()
        boxes = [box for box in (element, *element.ancestors) if isinstance(box, Element) and box not in around]
        return bool(boxes) and not any(map(_is_of_another, boxes))


def _is_byline(line: Element) -> bool:
    if not 0 < text_size(line) <= MAX_TEXT or line.select_one("code"):
        return False
    is_marked = line.matches("[class*=meta i], [class*=byline i], :has(> time)")
    return is_marked or regex("metadata.byline", r"(?i){}\b").match(line.text.lstrip()) is not None


def _name_after_by(line: Element) -> str:
    text = one_line(" | ".join(line.stripped_strings)).replace("| and |", "and")
    by, end = regex("metadata.name_after").pattern, regex("metadata.name_before", "(?:{}|-)").pattern
    found = re.search(rf"(?i){_BEFORE_BY}{by}:? (?:\| )?([^\d|·•,(—–]+?)(?: {end}(?: |$)|[\d|·•,(—–]|$)", text)
    name = found[1].strip(" .") if found else ""
    return name if " " in name and _reads_as_name(name) else ""


def _is_in_margin(element: Element, post: Element | None) -> bool:
    return post is not None and post in element.ancestors and element.closest(css("metadata.margins")) is not None


def _is_of_another(box: Element) -> bool:
    """Is this box, which does not hold the headline, a teaser, a comment or a sidebar?"""
    if box.matches(css("metadata.elsewhere")) or (box.tag == "footer" and not box.closest(_ENTRY)):
        return True
    if box.tag == "a":
        return box.select_one(ANY_HEADING) is not None
    if box.tag == "li":
        return any(_is_teaser(link) for link in box.select("a[href]"))
    titles = box.select(":is(h1, h2, h3, h4) a[href], a[href]:has(h2, h3, h4)")
    if box.matches(_ENTRY):  # here even a short title is another post's
        return any(not (link.attr("href") or "").startswith("#") for link in titles)
    return any(map(_is_teaser, titles))


def _is_teaser(link: Element) -> bool:
    href = link.attr("href") or ""
    is_elsewhere = not href.startswith("#") and "author" not in href
    return is_elsewhere and text_size(link) >= MIN_TEASER and not read_day(link.text)


def _is_dateline(element: Element) -> bool:
    """Neither a day that a sentence mentions, nor that of the last change."""
    line = element.closest("p, li, div, dd, header, footer") or element
    if text_size(element) > MAX_TEXT or (line.tag in ("p", "li") and text_size(line) > 2 * MAX_TEXT):
        return False
    text = element.text.strip()
    before = line.text.partition(text)[0][-MAX_LABEL:] if text else ""
    label = re.split(r"\d", before)[-1] + re.split(r"\d", text)[0]  # back to the date before it, if any
    words = f"{element.attr('class')} {element.attr('itemprop')} {label}"
    return not regex("metadata.changed", "(?i){}").search(words)


def _day(element: Element) -> str:
    holder = element.select_one(".value-title") or element  # of microformats
    stated = (holder.attr(name) for name in ("datetime", "content", "title"))
    return next(filter(None, map(read_day, filter(None, (*stated, element.text)))), "")


def _place(element: Element) -> tuple[str, str | None, str | None]:
    parent = element.parent
    return element.tag, element.attr("class"), parent.attr("class") if isinstance(parent, Element) else None


def _name(element: Element, is_stated: bool) -> str:
    """What is only classed or linked as an author must also read as a name."""
    named = element.select_one(css("metadata.author_name")) or (is_stated and element.select_one("a")) or element
    name = without_by(one_line(named.attr("content") or named.text))
    if is_stated:
        return name if len(name) <= MAX_NAME and name.count(" ") < MAX_STATED_WORDS and "©" not in name else ""
    if element.matches("[class*=author i][class*=name i]") and name.isalnum() and len(name) <= MAX_NAME:  # a user name
        return name
    return name if _reads_as_name(name) and (" " in name or element.tag == "a") else ""


def without_by(name: str) -> str:
    return regex("metadata.by", "^{}").sub("", name).strip(" ,|-–—·•")


def _reads_as_name(text: str) -> bool:
    words = text.split()
    is_short = 0 < len(words) <= MAX_NAME_WORDS and len(text) <= MAX_NAME
    if not is_short or regex("metadata.not_a_name", _NOT_IN_A_NAME).search(text):
        return False
    return len(words) == 1 or all(not word[0].islower() or word in listed("metadata.particles") for word in words)
