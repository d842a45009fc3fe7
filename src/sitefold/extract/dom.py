"""Helpers for turbohtml's trees, and for the text in them."""

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import cast

from turbohtml import Element, Node, NodeIterator, Text

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
ANY_HEADING = ", ".join(HEADINGS)
ANY_BLOCK = f"blockquote, br, div, dl, hr, ol, p, pre, table, ul, {ANY_HEADING}"
MAIN = "main, [role=main]"

_OVERRIDES = range(0x202A, 0x202F)  # of the direction of text, which can make "fdp.exe" read as "exe.pdf"
CONTROLS = "".join(chr(code) for code in (*range(0x20), *range(0x7F, 0xA0), *_OVERRIDES) if chr(code) not in "\t\n")
BREAK_HINTS = "\xad\u200b\ufeff"
_UNPRINTED = str.maketrans("", "", CONTROLS + BREAK_HINTS)
_NO_LETTER = re.compile(r"[\W_]+")
_SHOW_TEXT = 4  # the DOM's NodeFilter.SHOW_TEXT


def parent_of(node: Node) -> Element | None:
    parent = node.parent
    return parent if isinstance(parent, Element) else None


def enclosing(node: Node, selector: str) -> Element | None:
    parent = node.parent
    return parent.closest(selector) if isinstance(parent, Element) else None


def outermost(elements: list[Element]) -> list[Element]:
    """Those that are not inside another."""
    if len(elements) < 2:
        return elements
    members = set(elements)
    return [element for element in elements if members.isdisjoint(element.ancestors)]


def children_of(node: Node) -> list[Element]:
    return [child for child in node.children if isinstance(child, Element)]


def first_of(nodes: Iterable[Node]) -> Node | None:
    """The first node that is more than white space."""
    for node in nodes:
        if isinstance(node, Element) or (isinstance(node, Text) and node.data.strip()):
            return node
    return None


def is_blank(node: Node) -> bool:
    return next(node.stripped_strings, None) is None and node.find("img") is None


def text_size(node: Node) -> int:
    """Characters, without the white space around each run of text."""
    return sum(map(len, node.stripped_strings))


def is_longer(box: Element, limit: int) -> bool:
    """It stops at the limit: each of a thousand parts may ask this of one box."""
    return any(size > limit for size in accumulate(map(len, box.stripped_strings)))


def texts_in(node: Node) -> Iterator[Text]:
    return cast("Iterator[Text]", NodeIterator(node, _SHOW_TEXT))


def fits(node: Node | None, selector: str) -> bool:
    return isinstance(node, Element) and node.matches(selector)


def is_or_holds(node: Node, selector: str) -> bool:
    return fits(node, selector) or node.select_one(selector) is not None


def names_of(element: Element) -> str:
    """Its classes and its id."""
    return f"{element.attr('class') or ''} {element.attr('id') or ''}"


def one_line(text: str) -> str:
    """Web text as one line, without control characters."""
    line = " ".join(text.split())
    return line if line.isprintable() else " ".join(line.translate(_UNPRINTED).split())


def letters(text: str) -> str:
    """What is left to compare once case, spaces and signs are gone."""
    return _NO_LETTER.sub("", text).casefold()


def selector_of(element: Element) -> str:
    """Short, and so not always unique: "div#side.menu"."""
    names = [("#", element.attr("id") or ""), *((".", name) for name in (element.attr("class") or "").split()[:2])]
    plain = (sign + name for sign, name in names if name[:1] != "-" and name.replace("-", "_").isidentifier())
    return element.tag + "".join(plain)


def selector_problem(selector: str) -> str | None:
    """Why `selector` is not valid CSS, in one line, or None."""
    try:
        Element("p", None, [Element("p")]).select(selector)
    except (ValueError, RecursionError) as error:
        return one_line(str(error))
    return None
