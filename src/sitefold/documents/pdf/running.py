"""Find what stands in the margins of pages: running heads and feet, and the numbers of lines."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice, pairwise

from sitefold.documents.pdf.columns import is_prose
from sitefold.documents.pdf.line import Flow, Line, Row, join_parts, lines_in, usual_size

_MIN_PAGES = 3
_MAX_MARGIN = 100  # points between a line and its number
_MAX_ROWS = 3  # of one head or foot
_NUMBER = re.compile(r"\d{1,6}", re.ASCII)


def without_running_lines(pages: list[Flow]) -> list[Flow]:
    """Running heads, feet and page numbers would break into the text at every page.

    Such a line stands apart at the top or the foot, at a height where most such lines repeat another.
    """
    by_height: defaultdict[int, list[Line]] = defaultdict(list)
    for page in pages:
        for line in _outermost(page):
            by_height[round(line.baseline)].append(line)
    size = usual_size([line for page in pages for line in lines_in(page)])
    rows = [row for row in by_height.values() if _are_running(row, len(pages), size)]
    running = {line for row in rows for line in row if line.size <= 1.1 * size}  # a large "Chapter 2" is a heading
    running |= {line for row in rows for line in _repeating(row, _MIN_PAGES) if line.size < 1.4 * size}
    kept = [[item for item in page if not (isinstance(item, Line) and item in running)] for page in pages]
    return kept if any(kept) else pages


def _outermost(page: Flow) -> list[Line]:
    sizes = {round(line.baseline): line.size for line in lines_in(page)}
    heights = sorted(sizes)
    apart = {*_set_apart(heights, sizes), *_set_apart(heights[::-1], sizes)}
    return [line for line in page if isinstance(line, Line) and round(line.baseline) in apart]


def _set_apart(heights: list[int], sizes: dict[int, float]) -> list[int]:
    """The first heights, if a gap follows them. Even steps are the rows of a table, and set nothing apart."""
    steps = [abs(one - other) for one, other in pairwise(heights[: _MAX_ROWS + 2])]
    for count, step in enumerate(steps[:_MAX_ROWS], 1):
        is_even = count < len(steps) and math.isclose(step, steps[count], abs_tol=1)
        if step > (1.6 if count == 1 else 2.5) * sizes[heights[count - 1]]:
            return [] if is_even else heights[:count]
    return []


def _are_running(lines: list[Line], page_count: int, usual: float) -> bool:
    """Two pages are little to go by: there, the line must also be small, or hold the page's number."""
    if len(_repeating(lines, 2)) <= len(lines) / 2:
        return False
    pages = len({line.page for line in lines})
    if pages == page_count == 2:
        return all(line.size < usual or str(line.page + 1) in _NUMBER.findall(line.text) for line in lines)
    return pages >= _MIN_PAGES


def _repeating(lines: list[Line], times: int) -> list[Line]:
    wordings = [_wordings(line) for line in lines]
    counts = Counter(wording for each in wordings for wording in each)
    return [line for line, each in zip(lines, wordings, strict=True) if any(counts[one] >= times for one in each)]


def _wordings(line: Line) -> set[object]:
    """Two lines share one if they are equal, or hold numbers that rise with the page: "Total 17" need not repeat."""
    shape = _NUMBER.sub("#", line.text)
    return {line.text, *((shape, int(number[0]) - line.page) for number in islice(_NUMBER.finditer(line.text), 8))}


def without_line_numbers(pages: list[Flow]) -> list[Flow]:
    """Drafts and bills have them. A table or a listing may count its rows too, but has no prose beside the numbers."""
    counts = [count for page in pages for count in _counts([line for line in page if isinstance(line, Line)])]
    places = {round(numbers[0].right / 20) for numbers, beside in counts if beside and is_prose(beside)}
    gone = {part for numbers, _ in counts if round(numbers[0].right / 20) in places for part in numbers}
    return [list(_without(page, gone)) for page in pages]


def _counts(lines: list[Line]) -> Iterator[tuple[list[Line], list[Line]]]:
    """Numbers that rise by even steps down a strip which is otherwise empty, and the lines beside them."""
    parts = [part for line in lines for part in line.parts]
    strips: list[list[Line]] = []
    for part in sorted((part for part in parts if _NUMBER.fullmatch(part.text)), key=lambda part: part.left):
        if not strips or part.left > strips[-1][-1].right:
            strips.append([])
        strips[-1].append(part)
    for strip in strips:
        numbers = sorted(strip, key=lambda part: -part.baseline)
        steps = {int(below.text) - int(above.text) for above, below in pairwise(numbers)}
        if len(numbers) < 3 or steps not in ({1}, {2}, {5}, {10}):
            continue
        left, right = strip[0].left, max(part.right for part in strip)
        level = [part for part in parts if numbers[-1].baseline - 3 < part.baseline < numbers[0].baseline + 3]
        gaps = {part: max(part.left - right, left - part.right) for part in level if not _NUMBER.fullmatch(part.text)}
        if min(gaps.values(), default=1) > 0:
            yield numbers, [part for part, gap in gaps.items() if gap < _MAX_MARGIN and not part.pitch]


def _without(page: Flow, gone: set[Line]) -> Iterator[Line | list[Row]]:
    for item in page:
        if not isinstance(item, Line):
            yield item
        elif parts := [part for part in item.parts if part not in gone]:
            yield join_parts(parts)
