"""Tell a table without rules from other text that lines up, such as a list, a listing or a table of contents."""

import re
from itertools import pairwise

from sitefold.documents.pdf.line import BROKEN_WORD, LEADER, Line, Row, cell_lines
from sitefold.documents.pdf.strips import Extent, Strip, in_columns, merged

_MIN_ROWS = 3
_MIN_FILLED = 0.4  # of the cells
_MARKER = re.compile(r"[^\w\s]{1,2}|o|\[\w+\]|\(?(?:\d{1,3}|[a-zA-Z]|[ivx]+)[.)]|[\dA-Z]{1,2}(?:\.\d{1,2}){1,5}\.?")
_LABEL = re.compile(r"\[[^\]]+\]|\([A-Z]?\d[\w.]{0,4}\)")  # at the right margin, of a definition or an equation


def as_table(run: list[Strip]) -> tuple[list[Row], list[Strip]]:
    """The table that strips with a gutter start with, if any, and the strips that are left."""
    full = [index for index, strip in enumerate(run) if len(strip.extents) > 1]
    if len(full) < _MIN_ROWS:
        return [], run
    extents = _extents([run[index] for index in full])
    lines = [[cell_lines(parts) for parts in in_columns([strip], extents)] for strip in run]
    is_close = [False, *(above.bottom - strip.top < 1.45 * strip.size for above, strip in pairwise(run))]
    is_spaced = _space_parts_rows(lines, is_close)
    rows: list[Row] = []
    used = 0
    for row, close in zip(lines, is_close, strict=True):
        if close and (is_spaced or _continues(rows[-1], row, extents)):
            for above, cell in zip(rows[-1], row, strict=True):
                above.extend(cell)
        elif used > full[-1]:
            break
        else:
            rows.append(row)
        used += 1
    return (rows, run[used:]) if _is_table(rows) else ([], run)


def _space_parts_rows(lines: list[Row], is_close: list[bool]) -> bool:
    """Not groups of rows: a line that follows closely then has fewer cells than the row's first."""
    first = 0
    for row, close in zip(lines, is_close, strict=True):
        filled = sum(map(bool, row))
        if close and filled >= first:
            return False
        first = first if close else filled
    return is_close.count(False) >= _MIN_ROWS


def _extents(strips: list[Strip]) -> list[Extent]:
    """Of the columns. A title in the first row may span several."""
    size = min(strip.size for strip in strips)
    every = merged((extent for strip in strips for extent in strip.extents), size)
    below = merged((extent for strip in strips[1:] for extent in strip.extents), size)
    return below if len(below) > len(every) else every


def _continues(above: Row, row: Row, extents: list[Extent]) -> bool:
    """Whether `row` holds only the further lines of cells that were full."""
    pairs = [(upper, cell, extent) for upper, cell, extent in zip(above, row, extents, strict=True) if cell]
    if not all(upper and _wraps(upper[-1], cell[0], extent) for upper, cell, extent in pairs):
        return False
    if not row[0]:
        return True
    is_name = above[0][-1].text[0].isupper() and row[0][0].text[0].islower()
    return above[0][-1].text.endswith(BROKEN_WORD) or (is_name and len(pairs) < sum(map(bool, above)))


def _wraps(above: Line, line: Line, extent: Extent) -> bool:
    is_full = above.right - above.left + line.first_word_width + 2 * line.size > extent[1] - extent[0]
    return is_full and any(map(str.isalpha, above.text)) and extent[1] - extent[0] > 5 * line.size


def _is_table(rows: list[Row]) -> bool:
    cells = [cell for row in rows for cell in row if cell]
    full = sum(sum(map(bool, row)) > 1 for row in rows)
    if full < max(_MIN_ROWS, 0.6 * len(rows)) or len(cells) < _MIN_FILLED * len(rows) * len(rows[0]):
        return False
    if sum(bool(LEADER.search(f"x{cell[-1].text}")) for cell in cells) > len(rows) / 3:
        return False
    firsts = [row[0][0].text for row in rows if row[0]]
    if all(map(_MARKER.fullmatch, firsts)) and (len(rows[0]) == 2 or not any(map(str.isalnum, "".join(firsts)))):
        return False
    if len(rows[0]) == 2 and all(_LABEL.fullmatch(row[1][0].text) for row in rows if row[1]):
        return False
    is_numbered = all(map(str.isdecimal, firsts))  # as the lines of a listing are, or footnotes
    lines = [line for row in rows for cell in row[is_numbered:] for line in cell]
    if is_numbered and len(rows[0]) == 2 and any(len(line.text) > 40 for line in lines):
        return False
    return sum(bool(line.pitch) for line in lines) < 0.9 * len(lines)
