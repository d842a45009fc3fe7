"""Group lines into headings, paragraphs, list items and code."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal

from sitefold.documents.pdf.line import (
    BROKEN_WORD,
    BULLET,
    END_OF_SENTENCE,
    LEADER,
    NUMBERING,
    UNSPACED,
    Flow,
    Line,
    Row,
    lines_in,
    usual_size,
)

_MAX_HEADING = 200
_MAX_BOLD_HEADING = 80
_MAX_FOOTNOTES = 20  # on a page
SECTION_NUMBER = re.compile(r"(\d+(?:\.\d+)+)\.?\s+\w")
_ANY_NUMBER = re.compile(r"(?:\d[\d.]*|[IVX]+\.|[A-Z]\.)\s")
_CAPTION = re.compile(r"(?i)(?:table|fig(?:ure|\.)|listing|example) ?\d")

_Kind = Literal["heading", "paragraph", "item", "code", "table"]


@dataclass(slots=True)
class PdfBlock:
    kind: _Kind
    lines: list[Line]
    rows: list[Row] = field(default_factory=list)  # of a table

    @property
    def text(self) -> str:
        return running_text(self.lines)


def running_text(lines: list[Line], *, linked: bool = False) -> str:
    """As one line. A word that was broken at the end of a line still has its mark."""
    texts = []
    for line, below in zip(lines, [*lines[1:], None], strict=False):
        text = line.linked if linked else line.text
        if below is None or line.text.endswith(BROKEN_WORD):
            texts.append(text)
        elif line.text[-1] == "-" and line.text[-2:-1].isalnum():
            texts.append(BROKEN_WORD.join(text.rsplit("-", 1)))
        else:
            texts.append(text if UNSPACED.match(line.text[-1]) and UNSPACED.match(below.text) else f"{text} ")
    return "".join(texts)


def find_blocks(flow: Flow) -> list[PdfBlock]:
    typography = _Typography(flow)
    blocks: list[PdfBlock] = []
    notes: list[PdfBlock] = []  # they wait for the end of the paragraph that they interrupted
    for item, below in zip(flow, [*flow[1:], None], strict=True):
        if not isinstance(item, Line):
            blocks += notes
            notes = []
            _add_table(blocks, PdfBlock("table", list(lines_in([item])), item))
        elif blocks and typography.continues(blocks[-1], item, below if isinstance(below, Line) else None):
            blocks[-1].lines.append(item)
        elif count := _count_footnotes(blocks, item):
            notes += blocks[-count:]
            del blocks[-count:]
            blocks[-1].lines.append(item)
        else:
            blocks += [*notes, PdfBlock(typography.kind_of(item), [item])]
            notes = []
    blocks += notes
    for block, following in zip(blocks, [*blocks[1:], None], strict=True):
        block.kind = typography.final_kind(block, following)
    return blocks


def _add_table(blocks: list[PdfBlock], table: PdfBlock) -> None:
    """It may go on from the page before, perhaps under the same titles again."""
    rows = blocks[-1].rows if blocks else []
    if rows and len(rows[0]) == len(table.rows[0]) and blocks[-1].lines[-1].page < table.lines[0].page:
        rows += table.rows[list(map(running_text, table.rows[0])) == list(map(running_text, rows[0])) :]
        blocks[-1].lines += table.lines
    else:
        blocks.append(table)


def _count_footnotes(blocks: list[PdfBlock], line: Line) -> int:
    """The blocks of small print between the first line of a page and the paragraph that it goes on with."""
    for count, block in enumerate(reversed(blocks[-_MAX_FOOTNOTES:])):
        if block.rows or (above := block.lines[-1]).page != line.page - 1:
            break
        if above.size > 0.92 * line.size:
            is_prose = block.kind in ("paragraph", "item") and not line.pitch
            return count if is_prose and above.size == line.size and _runs_on(block, line) else 0
    return 0


class _Typography:
    """How one document is set: the size of its prose, and how far apart its lines are."""

    def __init__(self, flow: Flow) -> None:
        lines = [item for item in flow if isinstance(item, Line)]
        is_mostly_tables = sum(len(line.text) for line in lines) < 1000
        self._size = usual_size(list(lines_in(flow)) if is_mostly_tables else lines)
        prose = [line for line in lines if line.size == self._size]
        steps = Counter(round((above.baseline - line.baseline) / line.size, 1) for above, line in pairwise(prose))
        usual = [step for step, count in steps.items() if 0.9 <= step <= 2.5 and count >= steps.total() / 5]
        self._leading = min(usual, default=1.2)

    def kind_of(self, line: Line) -> _Kind:
        if line.size >= 1.12 * self._size and not (LEADER.search(line.text) or BULLET.match(line.text)):
            return "heading"
        if line.pitch:
            return "code"
        if line.bold and line.size >= self._size and SECTION_NUMBER.match(line.text) and not LEADER.search(line.text):
            return "heading"
        return "item" if BULLET.match(line.text) or NUMBERING.match(line.text) else "paragraph"

    def final_kind(self, block: PdfBlock, following: PdfBlock | None) -> _Kind:
        """Large text may be no heading, and a short bold line above plain text is one."""
        if block.kind == "heading":
            return block.kind if _reads_as_heading(block.text) else "paragraph"
        line = block.lines[0]
        is_bold = all(each.bold and not each.pitch and each.size >= 0.85 * self._size for each in block.lines)
        if not is_bold or not following or block.rows or following.rows or len(text := block.text) > _MAX_BOLD_HEADING:
            return block.kind
        is_sentence = text[0].islower() or END_OF_SENTENCE.search(text)
        is_label = is_sentence or LEADER.search(text) or BULLET.match(text) or _CAPTION.match(text)
        is_entry = len(line.parts) > 1 and line.parts[-1].text.isdecimal()  # of a table of contents
        is_above = not following.lines[0].bold or _ANY_NUMBER.match(following.lines[0].text)
        return "heading" if is_above and _reads_as_heading(text) and not (is_label or is_entry) else block.kind

    def continues(self, block: PdfBlock, line: Line, below: Line | None) -> bool:
        above = block.lines[-1]
        if block.rows or line.page > above.page + 1:
            return False
        kind = self.kind_of(line)
        step = (above.baseline - line.baseline) / line.size if above.page == line.page else None
        if block.kind == "code":
            return kind == "code" and (step is None or -0.5 < step < 4)
        if abs(above.size - line.size) > 0.15 * line.size or LEADER.search(above.text):
            return False
        if block.kind == "item" and kind == "heading" and above.size == line.size and not line.bold:
            kind = "paragraph"  # a large item, as on a slide, wraps too
        if block.kind == "heading" or kind == "heading":
            is_next = step is not None and 0 <= step < 1.6 and not SECTION_NUMBER.match(line.text)
            return kind == block.kind and above.size == line.size and is_next
        if step is None or step < -2:  # the next page or column
            return kind == "paragraph" and _runs_on(block, line)
        return step <= self._leading + 0.15 and _wraps(block, line, kind, below)


def _wraps(block: PdfBlock, line: Line, kind: _Kind, below: Line | None) -> bool:
    """No space sets `line` apart. Is it there only because the line above was full?"""
    above = block.lines[-1]
    if above.text.endswith(BROKEN_WORD):
        return True
    ends_sentence = bool(END_OF_SENTENCE.search(above.text))
    is_sure_item = block.kind == "item" or ends_sentence or line.text[:1] not in "-–*0123456789"
    if kind == "item" and is_sure_item:
        return False
    if (kind == "code" and ends_sentence) or (above.bold and not line.bold and len(block.lines) == 1):
        return kind != "code" and line.text[0].islower()
    if line.bold and not above.bold and ends_sentence:
        return False
    is_indented = line.left - above.left > 0.8 * line.size
    if is_indented and ends_sentence and block.kind == "paragraph":
        return False
    if _stops_midway(block) and not line.bold:
        return True
    neighbours = [*block.lines[-3:], line, *([below] if below and abs(below.left - line.left) < 3 * line.size else [])]
    room = max(each.right for each in neighbours) - above.right
    is_short = above.right - above.left < 10 * above.size and not line.text[0].islower()
    return not is_short and room < line.first_word_width + (3 if ends_sentence else 8) * 0.55 * line.size


def _stops_midway(block: PdfBlock) -> bool:
    """It is prose of several lines, and the last is nearly as long as the one before, and ends in a small word."""
    if len(block.lines) < 2:
        return False
    before, last = block.lines[-2:]
    word = last.text.rpartition(" ")[2].removesuffix(",")
    return word.isalpha() and word.islower() and last.right - last.left > 0.7 * (before.right - before.left)


def _runs_on(block: PdfBlock, line: Line) -> bool:
    above = block.lines[-1]
    is_alike = above.size == line.size and above.bold == line.bold and not _CAPTION.match(line.text)
    goes_on = line.text[0].islower() or UNSPACED.match(line.text) or (is_alike and _stops_midway(block))
    return above.text.endswith(BROKEN_WORD) or bool(goes_on and not END_OF_SENTENCE.search(above.text))


def _reads_as_heading(text: str) -> bool:
    return len(text) <= _MAX_HEADING and any(map(str.isalpha, text))
