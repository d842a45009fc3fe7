"""Make a tree of HTML from blocks and tables, for the writer that makes the Markdown of pages."""

import re
from itertools import groupby, pairwise

from turbohtml import Element, Text

from sitefold.documents.pdf.blocks import SECTION_NUMBER, PdfBlock, PdfBlockType, running_text
from sitefold.documents.pdf.hyphens import Hyphens
from sitefold.documents.pdf.line import (
    BROKEN_WORD,
    BULLET,
    LEADER,
    LINK_END,
    LINK_START,
    LINK_TEXT,
    NUMBERING,
    Line,
    PdfTable,
    lines_in,
)

_LINK = re.compile(f"{LINK_START}([^{LINK_TEXT}]*){LINK_TEXT}([^{LINK_END}]*){LINK_END}")
_MAX_INDENT = 80
_MAX_LIST_DEPTH = 6


def as_tree(blocks: list[PdfBlock | PdfTable]) -> Element:
    writer = _Writer(blocks)
    root = Element("div")
    for are_items, run in groupby(
        blocks, lambda block: isinstance(block, PdfBlock) and block.kind is PdfBlockType.ITEM
    ):
        if are_items:
            writer.append_lists(root, [block for block in run if isinstance(block, PdfBlock)])
        else:
            root.extend([writer.element(block) for block in run])
    return root


class _Writer:
    def __init__(self, blocks: list[PdfBlock | PdfTable]) -> None:
        texts = [block for block in blocks if isinstance(block, PdfBlock)]
        self._levels = _heading_levels([block.lines[0] for block in texts if block.kind is PdfBlockType.HEADING])
        in_tables = lines_in([block for block in blocks if isinstance(block, PdfTable)])
        self._hyphens = Hyphens(" ".join([*(block.text for block in texts), *(line.text for line in in_tables)]))

    def element(self, block: PdfBlock | PdfTable) -> Element:
        if isinstance(block, PdfTable):
            return Element("table", None, [self._row(row, _is_header(row, block)) for row in block.rows])
        if block.kind is PdfBlockType.CODE:
            return Element("pre", None, [Text(_code(block))])
        tag = f"h{self._levels[block.lines[0]]}" if block.kind is PdfBlockType.HEADING else "p"
        return Element(tag, None, self._prose(block.lines))

    def append_lists(self, root: Element, items: list[PdfBlock]) -> None:
        """An item that stands further right than the one before belongs to it."""
        open_lists: list[tuple[float, Element, Element]] = []  # left edge, list, last item
        for block in items:
            first = block.lines[0]
            text = block.text
            number = NUMBERING.match(text)
            mark = number or BULLET.match(text)
            item = Element("li", None, self._prose(block.lines, skip=mark.end() if mark else 0))
            tag = "ol" if number else "ul"
            sibling = None
            while open_lists and (first.left < open_lists[-1][0] + first.size or len(open_lists) >= _MAX_LIST_DEPTH):
                sibling = open_lists.pop()[1]
            if sibling is None or sibling.tag != tag or (number and int(number[1]) != _next_number(sibling)):
                sibling = Element(tag, {"start": number[1]} if number else None)
                (open_lists[-1][2] if open_lists else root).append(sibling)
            sibling.append(item)
            open_lists.append((first.left, sibling, item))

    def _row(self, cells: list[list[Line]], is_header: bool) -> Element:
        return Element("tr", None, [Element("th" if is_header else "td", None, self._prose(cell)) for cell in cells])

    def _prose(self, lines: list[Line], skip: int = 0) -> list[Element | Text]:
        """Without its first `skip` characters."""
        nodes: list[Element | Text] = []
        for address, text in _pieces(running_text(lines, linked=True)):
            text, skip = text[skip:], max(skip - len(text), 0)
            if address and _spells(text, address):
                text = re.sub(r"\s", "", text) if BROKEN_WORD not in text else address
            words = Text(LEADER.sub(" … ", self._hyphens.mend(text)))
            nodes.append(Element("a", {"href": address}, [words]) if address and text else words)
        return nodes


def _pieces(linked: str) -> list[tuple[str, str]]:
    """Addresses and their texts; plain text has none. A link that goes on in the next line becomes one."""
    before, *rest = _LINK.split(linked)
    pieces = [("", before)]
    for address, text, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        if len(pieces) > 1 and pieces[-2][0] == address and not pieces[-1][1].strip():
            text = pieces[-2][1] + pieces[-1][1] + text
            del pieces[-2:]
        pieces += [(address, text), ("", after)]
    return [piece for piece in pieces if piece[1]]


def _spells(text: str, address: str) -> bool:
    return re.sub(f"[-\\s{BROKEN_WORD}]", "", text) == address.replace("-", "")


def _is_header(row: list[list[Line]], table: PdfTable) -> bool:
    """The first row is, if it alone is bold, or has no digit above a column of figures. Else the writer judges."""
    if row is not table.rows[0]:
        return False
    second = table.rows[1]
    if all(line.bold for cell in row for line in cell) and not all(line.bold for cell in second for line in cell):
        return True
    return any(
        not _has_digit(title) and title and all(_has_digit(each[column]) for each in table.rows[1:])
        for column, title in enumerate(row)
    )


def _has_digit(cell: list[Line]) -> bool:
    return any(char.isdigit() for line in cell for char in line.text)


def _rank(heading: Line) -> tuple[int, int]:
    """Larger ones come first, and of one size, "2" comes before "2.1"."""
    number = SECTION_NUMBER.match(heading.text)
    return -round(heading.size), number[1].count(".") if number else 0


def _heading_levels(headings: list[Line]) -> dict[Line, int]:
    """Each is one level below the last larger one. Sizes that only the cover has take no level from the chapters."""
    inside = {_rank(line) for line in headings if line.page} or set(map(_rank, headings))
    levels = {}
    open_ranks: list[tuple[int, int]] = []
    for line in headings:
        rank = _rank(line)
        open_ranks = [other for other in open_ranks if other < rank]
        levels[line] = min(1 + len(open_ranks), 6)
        open_ranks += [rank] if rank in inside else []
    return levels


def _next_number(numbered: Element) -> int:
    return int(numbered.attr("start") or 1) + len(numbered.children)


def _code(block: PdfBlock) -> str:
    """Indents and blank lines are only distances in a PDF."""
    margin = min(line.left for line in block.lines)
    parts = []
    for above, line in pairwise([block.lines[0], *block.lines]):
        is_apart = above.page == line.page and above.baseline - line.baseline > 1.9 * line.size
        text, edge = "", margin
        for part in line.parts:
            text += " " * max(min(round((part.left - edge) / line.pitch), _MAX_INDENT), bool(text)) + part.text
            edge = part.right
        parts.append("\n" * is_apart + text.replace(BROKEN_WORD, "-"))
    return "\n".join(parts)
