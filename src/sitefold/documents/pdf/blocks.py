"""Group lines into headings, paragraphs, list items and code."""

import re
from collections import Counter
from dataclasses import dataclass
from enum import Enum, auto
from itertools import pairwise
from typing import cast

from sitefold.documents.pdf.line import (
    BROKEN_WORD,
    BULLET,
    END_OF_SENTENCE,
    LEADER,
    NUMBERING,
    UNSPACED,
    Flow,
    Line,
    PdfTable,
    lines_in,
    usual_size,
)

_MAX_HEADING = 200
_MAX_BOLD_HEADING = 80
_MAX_FOOTNOTES = 20  # on a page
SECTION_NUMBER = re.compile(r"(\d+(?:\.\d+)+)\.?\s+\w")
_ANY_NUMBER = re.compile(r"(?:\d[\d.]*|[IVX]+\.|[A-Z]\.)\s")
_CAPTION = re.compile(r"(?i)(?:table|fig(?:ure|\.)|listing|example) ?\d")


class PdfBlockType(Enum):
    HEADING = auto()
    PARAGRAPH = auto()
    ITEM = auto()
    CODE = auto()


@dataclass(slots=True)
class PdfBlock:
    kind: PdfBlockType
    lines: list[Line]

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


def find_blocks(flow: Flow) -> list[PdfBlock | PdfTable]:
    typography = _Typography(list(lines_in(flow)), [item for item in flow if isinstance(item, Line)])
    blocks: list[PdfBlock | PdfTable] = []
    notes: list[PdfBlock | PdfTable] = []  # they wait for the end of the paragraph that they interrupted
    for item, below in zip(flow, [*flow[1:], None], strict=True):
        last = blocks[-1] if blocks else None
        if isinstance(item, PdfTable):
            if isinstance(last, PdfTable) and _goes_on(last, item):
                last.rows.extend(item.rows[_texts(item.rows[0]) == _texts(last.rows[0]) :])
            else:
                blocks += [*notes, item]
                notes = []
        elif isinstance(last, PdfBlock) and typography.continues(
            last, item, below if isinstance(below, Line) else None
        ):
            last.lines.append(item)
        elif count := _count_footnotes(blocks, item):
            notes += blocks[-count:]
            del blocks[-count:]
            cast("PdfBlock", blocks[-1]).lines.append(item)
        else:
            blocks += [*notes, PdfBlock(typography.kind_of(item), [item])]
            notes = []
    blocks += notes
    for block, following in zip(blocks, [*blocks[1:], None], strict=True):
        if isinstance(block, PdfBlock):
            block.kind = typography.final_kind(block, following)
    return blocks


def _count_footnotes(blocks: list[PdfBlock | PdfTable], line: Line) -> int:
    """The blocks of small print between the first line of a page and the paragraph that it goes on with."""
    for count, block in enumerate(reversed(blocks[-_MAX_FOOTNOTES:])):
        if not isinstance(block, PdfBlock) or (above := block.lines[-1]).page != line.page - 1:
            break
        if above.size > 0.92 * line.size:
            is_prose = block.kind in (PdfBlockType.PARAGRAPH, PdfBlockType.ITEM) and not line.pitch
            return count if is_prose and above.size == line.size and _runs_on(block, line) else 0
    return 0


def _goes_on(above: PdfTable, table: PdfTable) -> bool:
    """On the next page, perhaps under the same titles again."""
    page = next(lines_in([table])).page
    return len(above.rows[0]) == len(table.rows[0]) and all(
        line.page < page for cell in above.rows[-1] for line in cell
    )


def _texts(row: list[list[Line]]) -> list[str]:
    return [running_text(cell) for cell in row]


class _Typography:
    """How one document is set: the size of its prose, and how far apart its lines are."""

    def __init__(self, every: list[Line], lines: list[Line]) -> None:
        """`lines` are those outside tables."""
        is_mostly_tables = sum(len(line.text) for line in lines) < 1000
        self._size = usual_size(every if is_mostly_tables else lines)
        prose = [line for line in lines if line.size == self._size]
        steps = Counter(round((above.baseline - line.baseline) / line.size, 1) for above, line in pairwise(prose))
        usual = [step for step, count in steps.items() if 0.9 <= step <= 2.5 and count >= steps.total() / 5]
        self._leading = min(usual, default=1.2)

    def kind_of(self, line: Line) -> PdfBlockType:
        if line.size >= 1.12 * self._size and not (LEADER.search(line.text) or BULLET.match(line.text)):
            return PdfBlockType.HEADING
        if line.pitch:
            return PdfBlockType.CODE
        if line.bold and line.size >= self._size and SECTION_NUMBER.match(line.text) and not LEADER.search(line.text):
            return PdfBlockType.HEADING
        return PdfBlockType.ITEM if BULLET.match(line.text) or NUMBERING.match(line.text) else PdfBlockType.PARAGRAPH

    def final_kind(self, block: PdfBlock, following: PdfBlock | PdfTable | None) -> PdfBlockType:
        """Large text may be no heading, and a short bold line above plain text is one."""
        if block.kind is PdfBlockType.HEADING:
            return block.kind if _reads_as_heading(block.text) else PdfBlockType.PARAGRAPH
        line = block.lines[0]
        is_bold = all(each.bold and not each.pitch and each.size >= 0.85 * self._size for each in block.lines)
        if not is_bold or not isinstance(following, PdfBlock) or len(text := block.text) > _MAX_BOLD_HEADING:
            return block.kind
        is_label = (
            text[0].islower()
            or END_OF_SENTENCE.search(text)
            or LEADER.search(text)
            or BULLET.match(text)
            or _CAPTION.match(text)
        )
        is_entry = len(line.parts) > 1 and line.parts[-1].text.isdecimal()  # of a table of contents
        is_above = not following.lines[0].bold or _ANY_NUMBER.match(following.lines[0].text)
        return (
            PdfBlockType.HEADING if is_above and _reads_as_heading(text) and not (is_label or is_entry) else block.kind
        )

    def continues(self, block: PdfBlock, line: Line, below: Line | None) -> bool:
        above = block.lines[-1]
        kind = self.kind_of(line)
        step = (above.baseline - line.baseline) / line.size if above.page == line.page else None
        if block.kind is PdfBlockType.CODE:
            return kind is PdfBlockType.CODE and (step is None or -0.5 < step < 4)
        if abs(above.size - line.size) > 0.15 * line.size or LEADER.search(above.text):
            return False
        if (
            block.kind is PdfBlockType.ITEM
            and kind is PdfBlockType.HEADING
            and above.size == line.size
            and not line.bold
        ):
            kind = PdfBlockType.PARAGRAPH  # a large item, as on a slide, wraps too
        if block.kind is PdfBlockType.HEADING or kind is PdfBlockType.HEADING:
            is_next = step is not None and 0 <= step < 1.6 and not SECTION_NUMBER.match(line.text)
            return kind is block.kind and above.size == line.size and is_next
        if step is None or step < -2:  # the next page or column
            return kind is PdfBlockType.PARAGRAPH and _runs_on(block, line)
        return step <= self._leading + 0.15 and _wraps(block, line, kind, below)


def _wraps(block: PdfBlock, line: Line, kind: PdfBlockType, below: Line | None) -> bool:
    """No space sets `line` apart. Is it there only because the line above was full?"""
    above = block.lines[-1]
    if above.text.endswith(BROKEN_WORD):
        return True
    ends_sentence = bool(END_OF_SENTENCE.search(above.text))
    is_sure_item = block.kind is PdfBlockType.ITEM or ends_sentence or line.text[:1] not in "-–*0123456789"
    if kind is PdfBlockType.ITEM and is_sure_item:
        return False
    if (kind is PdfBlockType.CODE and ends_sentence) or (above.bold and not line.bold and len(block.lines) == 1):
        return kind is not PdfBlockType.CODE and line.text[0].islower()
    if line.bold and not above.bold and ends_sentence:
        return False
    is_indented = line.left - above.left > 0.8 * line.size
    if is_indented and ends_sentence and block.kind is PdfBlockType.PARAGRAPH:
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
