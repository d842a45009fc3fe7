"""Make a tree of HTML from blocks and tables, for the writer that makes the Markdown of pages."""

import re
from itertools import groupby, pairwise

from turbohtml import Element, Text

from sitefold.documents.marks import LINK, SEAM, as_nodes, link
from sitefold.documents.pdf.blocks import SECTION_NUMBER, PdfBlock, running_text
from sitefold.documents.pdf.line import BROKEN_WORD, BULLET, LEADER, NUMBERING, Line, Row

_MAX_INDENT = 80
_MAX_LIST_DEPTH = 6
_BROKEN = re.compile(rf"\b(\w*+){BROKEN_WORD}(\w*)|{BROKEN_WORD}")
_COMPOUND = re.compile(r"\b(?=(\w++-\w+))")
_WORD = re.compile(rf"[\w{BROKEN_WORD}]+")


class PdfWriter:
    def __init__(self, blocks: list[PdfBlock]) -> None:
        self._levels = _heading_levels([block.lines[0] for block in blocks if block.kind == "heading"])
        texts = (text for block in blocks for text in ([x.text for x in block.lines] if block.rows else [block.text]))
        self._hyphens = _Hyphens(" ".join(texts))
        self.root = Element("div")
        for are_items, run in groupby(blocks, lambda block: block.kind == "item"):
            if are_items:
                self._append_lists(list(run))
            else:
                self.root.extend([self._element(block) for block in run])

    def _element(self, block: PdfBlock) -> Element:
        if block.rows:
            header = block.rows[0] if _has_header(block.rows) else None
            return Element("table", None, [self._row(row, "th" if row is header else "td") for row in block.rows])
        if block.kind == "code":
            return Element("pre", None, [Text(_code(block))])
        tag = f"h{self._levels[block.lines[0]]}" if block.kind == "heading" else "p"
        return Element(tag, None, self._prose(block.lines))

    def _append_lists(self, items: list[PdfBlock]) -> None:
        """An item that stands further right than the one before belongs to it."""
        open_lists: list[tuple[float, Element, Element]] = []  # left edge, list, last item
        for block in items:
            first = block.lines[0]
            number = NUMBERING.match(block.text)
            mark = number or BULLET.match(block.text)
            item = Element("li", None, self._prose(block.lines, mark[0] if mark else ""))
            tag = "ol" if number else "ul"
            sibling = None
            while open_lists and (first.left < open_lists[-1][0] + first.size or len(open_lists) >= _MAX_LIST_DEPTH):
                sibling = open_lists.pop()[1]
            is_next = not number or (sibling and int(number[1]) == int(sibling.attr("start") or 1) + len(sibling))
            if sibling is None or sibling.tag != tag or not is_next:
                sibling = Element(tag, {"start": number[1]} if number else None)
                (open_lists[-1][2] if open_lists else self.root).append(sibling)
            sibling.append(item)
            open_lists.append((first.left, sibling, item))

    def _row(self, cells: Row, tag: str) -> Element:
        return Element("tr", None, [Element(tag, None, self._prose(cell)) for cell in cells])

    def _prose(self, lines: list[Line], bullet: str = "") -> list[Element | Text]:
        """A link that goes on in the next line becomes one."""
        text = SEAM.sub(r"\2", running_text(lines, linked=True).replace(bullet, "", 1))
        return as_nodes(LEADER.sub(" … ", self._hyphens.mend(LINK.sub(_spelt_whole, text))))


class _Hyphens:
    """Joins the words that were broken at the end of a line. The document's spelling tells which keep a hyphen."""

    def __init__(self, text: str) -> None:
        spaced = set(text.lower().split()) if BROKEN_WORD in text else set()
        self._words = {word for each in spaced for word in _WORD.findall(each)}
        self._compounds = {compound for each in spaced if "-" in each for compound in _COMPOUND.findall(each)}
        broken = [word for word in self._words if BROKEN_WORD in word]
        joined = sum(word.replace(BROKEN_WORD, "") in self._words for word in broken)
        # Browsers and word processors break a line only at a hyphen that is there already.
        self._hyphenates = joined > len(broken) / 10

    def mend(self, text: str) -> str:
        return _BROKEN.sub(self._mended, text) if BROKEN_WORD in text else text

    def _mended(self, broken: re.Match[str]) -> str:
        start, end = broken.groups("")
        compound = f"{start}-{end}"
        if compound.lower() in self._compounds or not start[-1:].isalpha():
            return compound
        if (start + end).lower() in self._words and end:
            return start + end
        are_words = min(len(start), len(end)) > 2 and {start.lower(), end.lower()} <= self._words
        return compound if not end.islower() or (are_words and not self._hyphenates) else start + end


def _spelt_whole(found: re.Match[str]) -> str:
    """A link that shows its own address, broken over lines."""
    address, text = bytes.fromhex(found[1]).decode(), found[2]
    if re.sub(f"[-\\s{BROKEN_WORD}]", "", text) != address.replace("-", ""):
        return found[0]
    return link(address, address if BROKEN_WORD in text else re.sub(r"\s", "", text))


def _has_header(rows: list[Row]) -> bool:
    """The first row alone is bold, or has no digit above a column of figures. Else the writer judges."""
    is_bold = [all(line.bold for cell in row for line in cell) for row in rows[:2]]
    return is_bold == [True, False] or any(
        title and not _has_digit(title) and all(map(_has_digit, cells)) for title, *cells in zip(*rows, strict=True)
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
