"""What a page is read into: lines of text, with where and how each is set, and tables of such lines."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from sitefold.documents.pdf.bidi import is_right_to_left

BROKEN_WORD = "\x02"  # PDFium's mark for a hyphen at the end of a line
WIDE_GAP = 0.75  # of the font's size: more than a space, and less than what parts columns or cells

BULLET = re.compile(r"[•◦▪▫■□●○‣⁃∙·➢❖◆\uf0a7\uf0b7]\s*(?=\S)|[-–*]\s+(?=\S)")
NUMBERING = re.compile(r"(\d{1,3})[.)]\s+(?=\S)", re.ASCII)
LEADER = re.compile(r"(?<![. ])(?: ?\.){5,}+ ?")  # the dots of a table of contents
END_OF_SENTENCE = re.compile(r"[.!?:;。！？][\"'”’)\]]?$")
UNSPACED = re.compile("[\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef]")  # Chinese and Japanese


class Line(NamedTuple):
    """Lengths are in points. `left` and `right` run along the text, and `baseline` rises across it."""

    text: str
    linked: str  # the text, with the marks of `documents.marks`
    page: int
    angle: int = 0  # in degrees
    left: float = 0
    right: float = 0
    baseline: float = 0
    size: float = 1
    bold: bool = False
    pitch: float = 0  # the width of each character if all of it is in a fixed-width font, else 0
    split: tuple["Line", ...] = ()

    @property
    def parts(self) -> tuple["Line", ...]:
        """What wide gaps and rules divide it into. They may be cells, or belong to different columns."""
        return self.split or (self,)

    @property
    def first_word_width(self) -> float:
        """An estimate."""
        return self.size * (1 if UNSPACED.match(self.text) else 0.55 * len(self.text.split()[0]))


Row = list[list[Line]]  # the lines of each cell
Flow = list[Line | list[Row]]  # lines and tables


def join_parts(parts: list[Line]) -> Line:
    if len(parts) == 1:
        return parts[0]
    longest = max(parts, key=lambda part: len(part.text))
    ordered = parts[::-1] if is_right_to_left(longest.text) else parts
    return longest._replace(
        text=" ".join(part.text for part in ordered),
        linked=" ".join(part.linked for part in ordered),
        left=min(part.left for part in parts),
        right=max(part.right for part in parts),
        bold=all(part.bold for part in parts),
        pitch=min(part.pitch for part in parts),
        split=tuple(parts),
    )


def cell_lines(parts: list[Line]) -> list[Line]:
    """The lines that `parts` make up, from the top."""
    lines: list[list[Line]] = []
    for part in sorted(parts, key=lambda part: -part.baseline):
        if lines and lines[-1][0].baseline - part.baseline < 0.6 * max(part.size, lines[-1][0].size):
            lines[-1].append(part)
        else:
            lines.append([part])
    return [join_parts(sorted(line, key=lambda part: part.left)) for line in lines]


def lines_in(flow: Flow) -> Iterator[Line]:
    for item in flow:
        yield from [item] if isinstance(item, Line) else (line for row in item for cell in row for line in cell)


def usual_size(lines: list[Line]) -> float:
    """The size that most of the prose is set in."""
    characters = Counter[float]()
    for line in [line for line in lines if not line.pitch] or lines:
        characters[line.size] += len(line.text)
    return characters.most_common(1)[0][0]


def turned(x: float, y: float, angle: int) -> tuple[float, float]:
    """A point of the page, along text that is set at `angle` and across it."""
    if not angle:
        return x, y
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    return x * cos + y * sin, y * cos - x * sin
