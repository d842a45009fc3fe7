"""Cut a page into blocks of text, and note the boxes that hold them."""

import re

from msgspec import Struct
from turbohtml import Element, Node, Text

from sitefold.extract.dom import HEADINGS, MAIN, children_of
from sitefold.extract.vocabulary import css, listed

# Anything deeper is one block. This bounds the recursion, and how often the same text is read.
_MAX_DEPTH = 64
_NOT_IDEOGRAPHIC = bytes([*range(0x34), *range(0xD8, 0x100)])  # leaves U+3400 to U+D7FF: Han and Hangul
_WORD = re.compile(r"[^\W\d]+|[©@]")

_LISTS = frozenset({"ul", "ol", "dl", "menu"})
_BLOCK_LEVEL = listed("model.block_tags")
_LAYOUT = css("model.layout_tags")
_ALWAYS_WHOLE = frozenset({*HEADINGS, "code", "math", "p", "pre"})
_ANY_BLOCK = ",".join(sorted(_BLOCK_LEVEL))
_MAIN_CONTENT = f"h1, {MAIN}"
_MAIN_SHARE = 0.2
_GRID_CELLS = 4
_MAX_CELL = 2000


class Box(Struct, gc=False):
    """An element with text. It holds `blocks[start:end]`; `parent` is an index, and the body is its own parent."""

    element: Element
    tag: str
    parent: int
    start: int
    end: int


class TextBlock(Struct, gc=False):
    """What is kept or dropped as one: a paragraph, a run of inline nodes, a code block, a simple list, a table."""

    nodes: list[Node]
    box: int
    text: str
    size: int
    link_size: int


class Blank(Struct, gc=False):
    """An element without text, such as a picture. It lies in `box`, before `blocks[position]`."""

    element: Element
    box: int
    position: int


def text_size(text: str) -> int:
    """Length in Latin letters, or as many as would say the same: an ideograph counts for three.

    Words are not counted, because Chinese, Japanese and Thai put no blanks between them.
    """
    if text.isascii():
        return len(text)
    high_bytes = text.encode("utf-16-be", "replace")[::2]
    return len(text) + 2 * len(high_bytes.translate(None, _NOT_IDEOGRAPHIC))


def words_in(text: str) -> list[str]:
    return _WORD.findall(text.lower())


class Segmenter:
    """The lists are in document order, so a box comes before everything in it."""

    def __init__(self, body: Element, main: Element | None) -> None:
        self.boxes = [Box(body, body.tag, 0, 0, 0)]
        self.blocks: list[TextBlock] = []
        self.blanks: list[Blank] = []
        self._units = _Units(body, main)
        self._read_children(body, 0, 0, in_link=False)
        self.boxes[0].end = len(self.blocks)

    def _read_children(self, element: Element, box: int, depth: int, in_link: bool) -> None:
        run: list[Node] = []
        for node in element:
            if type(node) is Element:
                if node.tag in _BLOCK_LEVEL or (len(node) and node.select_one(_ANY_BLOCK) is not None):
                    if run:
                        self._read_run(run, box, in_link)
                        run = []
                    self._read_element(node, box, depth + 1, in_link)
                else:
                    run.append(node)
            elif type(node) is Text and (run or node.data.strip()):
                run.append(node)
        if run:
            self._read_run(run, box, in_link)

    def _read_element(self, element: Element, parent: int, depth: int, in_link: bool) -> None:
        start = len(self.blocks)
        if next(element.stripped_strings, None) is None:
            self.blanks.append(Blank(element, parent, start))
            return
        tag = element.tag
        index = len(self.boxes)
        blanks_before = len(self.blanks)
        box = Box(element, tag, parent, start, start)
        self.boxes.append(box)
        if depth >= _MAX_DEPTH or self._units.is_unit(element, tag):
            self._add_block([element], element.text, index, in_link)
        else:
            self._read_children(element, index, depth, in_link or tag == "a")
        box.end = len(self.blocks)
        if box.end == start:  # its only text was no-break spaces or the like
            del self.boxes[index:], self.blanks[blanks_before:]
            self.blanks.append(Blank(element, parent, start))

    def _read_run(self, run: list[Node], box: int, in_link: bool) -> None:
        last = run[-1]
        if type(last) is Text and last.data.isspace():
            run.pop()
        if len(run) == 1 and type(run[0]) is Element:  # a lone element, such as a byline's span, has a telling name
            self._read_element(run[0], box, _MAX_DEPTH, in_link)
        elif (text := "".join([node.text for node in run])).strip():
            self._add_block(run, text, box, in_link)
        else:
            self.blanks += [Blank(node, box, len(self.blocks)) for node in run if type(node) is Element]

    def _add_block(self, nodes: list[Node], text: str, box: int, in_link: bool) -> None:
        text = " ".join(text.split())
        if size := text_size(text):
            self.blocks.append(TextBlock(nodes, box, text, size, size if in_link else min(size, _link_size(nodes))))


def _link_size(nodes: list[Node]) -> int:
    labels: list[str] = []
    for node in nodes:
        if type(node) is Element:
            if node.tag == "a":
                labels.append(node.text)
            elif links := node.select("a[href]"):
                if node.select_one("a a") is not None:  # only the innermost, so that no text is read twice
                    links = [link for link in links if link.select_one("a") is None]
                labels += [link.text for link in links]
    return text_size(" ".join(" ".join(labels).split())) if labels else 0


class _Units:
    """Tells the elements that are kept or dropped whole, and so need not be looked into."""

    def __init__(self, body: Element, main: Element | None) -> None:
        self._page_length = len(body.text)
        self._beside_main: set[Element] = set()
        self._main_length = len(main.text) if main is not None else 0
        if main is not None and self._main_length > _MAIN_SHARE * self._page_length:
            line = {main, *main.ancestors}
            self._beside_main = {child for box in main.ancestors for child in children_of(box) if child not in line}

    def is_unit(self, element: Element, tag: str) -> bool:
        if tag in _ALWAYS_WHOLE:
            return True
        if self._is_side_part(element, tag) and element.select_one(_MAIN_CONTENT) is None:
            return True
        if tag in _LISTS:
            return "menu" in (element.attr("class") or "") or element.select_one(_LAYOUT) is None
        return tag == "table" and _holds_data(element)

    def _is_side_part(self, element: Element, tag: str) -> bool:
        """Size counts, because a tag left open, or a form around everything, may hold the content too."""
        if tag == "nav" or (element in self._beside_main and len(element.text) < self._main_length):
            return True
        is_landmark = tag in listed("model.side_tags") or element.attr("role") in listed("model.side_roles")
        return is_landmark and 3 * len(element.text) < self._page_length


def _holds_data(table: Element) -> bool:
    """As against a table that lays the page out, which has the content in one large cell, or in further tables."""
    cells = [cell for group in children_of(table) for row in children_of(group) for cell in children_of(row)]
    largest = max([len(cell.text) for cell in cells], default=0)
    is_even = 2 * largest < len(table.text)
    if any(cell.tag == "th" for cell in cells) or table.select_one(_LAYOUT) is None:
        return is_even or largest < _MAX_CELL or table.select_one(":scope > thead, :scope > caption") is not None
    return is_even and len(cells) >= _GRID_CELLS and table.select_one("table, h1") is None
