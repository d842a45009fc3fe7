"""Group lines into strips: what is drawn next to each other, such as the cells of one row."""

from bisect import bisect_right
from collections.abc import Iterable
from itertools import pairwise

from sitefold.documents.pdf.line import WIDE_GAP, Line

_MAX_ROW_HEIGHT = 20  # in font sizes: a longer way up leads to the next column of the page

Extent = tuple[float, float]  # from left to right


class Strip:
    def __init__(self, lines: list[Line]) -> None:
        self.lines = lines
        self.top = max(line.baseline for line in lines)
        self.bottom = min(line.baseline for line in lines)
        self.size = min(line.size for line in lines)
        self.is_code = all(line.pitch for line in lines)
        self.extents = merged([(part.left, part.right) for line in lines for part in line.parts], self.size)


def find_strips(lines: list[Line]) -> list[Strip]:
    """A line that goes back up, and to the right, starts the next cell: all the lines that it passes are one strip."""
    starts: list[int] = []  # of each strip, among the lines
    bottoms: list[float] = []
    for index, line in enumerate(lines):
        bottom = line.baseline
        if index and _is_beside(lines[index - 1], line):
            bottom = min(bottom, bottoms.pop())
            while bottoms and bottom <= bottoms[-1] < line.baseline + 0.7 * line.size:
                starts.pop()
                bottoms.pop()
        elif index and bottoms[-1] - 0.5 * line.size < line.baseline < lines[index - 1].baseline:
            bottom = min(bottom, bottoms.pop())  # a further line of a cell, beside a taller one
        else:
            starts.append(index)
        bottoms.append(bottom)
    return [Strip(lines[start:end]) for start, end in pairwise([*starts, len(lines)])]


def _is_beside(last: Line, line: Line) -> bool:
    rise = (line.baseline - last.baseline) / line.size
    return line.angle == last.angle and line.left > last.right and -1.1 < rise < _MAX_ROW_HEIGHT


def merged(extents: Iterable[Extent], size: float) -> list[Extent]:
    """Those that no wide gap divides become one."""
    found: list[Extent] = []
    for left, right in sorted(extents):
        if found and left - found[-1][1] < WIDE_GAP * size:
            found[-1] = (found[-1][0], max(right, found[-1][1]))
        else:
            found.append((left, right))
    return found


def in_columns(strips: list[Strip], extents: list[Extent]) -> list[list[Line]]:
    """Their parts. One that spans several columns goes to the first."""
    gutters = [(one[1] + other[0]) / 2 for one, other in pairwise(extents)]
    columns: list[list[Line]] = [[] for _ in extents]
    for part in (part for strip in strips for line in strip.lines for part in line.parts):
        column = bisect_right(gutters, part.left)
        is_early = column < len(gutters) and part.left > extents[column][1] and part.right > extents[column + 1][0]
        columns[column + is_early].append(part)
    return columns
