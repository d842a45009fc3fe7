"""Headings that hold only their own words."""

import re
import unicodedata

from turbohtml import Element

from sitefold.extract.dom import ANY_BLOCK, ANY_HEADING, HEADINGS, enclosing, is_blank, one_line
from sitefold.extract.markdown.characters import restore
from sitefold.extract.markdown.tree import PageTree
from sitefold.extract.vocabulary import regex

# What stands between a page's name and its site's, in a title.
_SEPARATOR = r"(?:\s[-–—|·•»«:/~]+\s|:\s|\s?[|｜]\s?)"
_BEFORE_SEPARATOR = re.compile(rf"(?:^|{_SEPARATOR})$")
_AFTER_SEPARATOR = re.compile(rf"$|{_SEPARATOR}| \(.*\)$")
_SAME_TYPOGRAPHY = str.maketrans("‘’“”–—", "''\"\"--")
_MAX_TEXT_ABOVE_TITLE = 200


def rewrite(page: PageTree) -> None:
    for heading in page.with_role("heading"):
        level = heading.attr("aria-level") or "2"
        is_line = not heading.select_one(ANY_BLOCK) and not heading.closest(f"a, li, td, th, summary, {ANY_HEADING}")
        if heading.tag in ("div", "p") and is_line and f"h{level}" in HEADINGS:
            page.rename(heading, f"h{level}")
            page.headings.append(heading)
    for heading in page.headings:
        if heading.select_one("a, b, strong") and not enclosing(heading, ANY_HEADING):
            words = heading.text.strip()
            for link in heading.select("a[href]"):
                if page.resolver.fragment_here(link.attr("href") or "") is not None:
                    _drop_self_link(link, words)
            if (bold := heading.select_one("b, strong")) and bold.text.strip() == heading.text.strip():
                heading.strip_tags("b, strong")


def drop_empty(page: PageTree) -> None:
    for heading in page.headings:
        if is_blank(heading):
            heading.extract()


def _drop_self_link(link: Element, words: str) -> None:
    text = link.text.strip()
    if text == words or (
        any(map(str.isalnum, text)) and not regex("markup.permalink", r"(?i)\W*{}\W*").fullmatch(text)
    ):
        link.unwrap()
    else:
        link.extract()


def drop_title(page: PageTree) -> None:
    """Remove a heading at the top that says the same as the title, unless it is all there is."""
    if not page.title:
        return
    above = 0
    for node in page.root.descendants:
        if not isinstance(node, Element):
            above += len(node.text.strip())
            if above > _MAX_TEXT_ABOVE_TITLE:
                return
        elif node.tag in HEADINGS and _is_part_of(page.title, restore(text := node.text)):
            if len(page.text.strip()) > len(text.strip()):
                node.extract()
            return


def _comparable(text: str) -> str:
    return unicodedata.normalize("NFC", one_line(text)).casefold().translate(_SAME_TYPOGRAPHY)


def _is_part_of(title: str, heading: str) -> bool:
    if title == heading:
        return True
    if len(heading) > len(title) + _MAX_TEXT_ABOVE_TITLE:
        return False
    title, heading = _comparable(title), _comparable(heading)
    before, found, after = title.partition(heading) if heading else ("", "", "")
    return bool(found and _BEFORE_SEPARATOR.search(before[-8:]) and _AFTER_SEPARATOR.match(after))
