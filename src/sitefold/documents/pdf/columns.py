"""Find text that stands side by side with no rules: columns of prose, and tables.

Most programs draw a page in reading order, so that order is kept, unless a gutter runs down through several lines.
"""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise

from sitefold.documents.pdf.line import END_OF_SENTENCE, Flow, Line, Row, cell_lines, lines_in
from sitefold.documents.pdf.strips import Extent, Strip, find_strips, in_columns, merged
from sitefold.documents.pdf.unruled import as_table

# In font sizes.
_MAX_STEP = 3.5
_MIN_PROSE_WIDTH = 9

_NEXT_SENTENCE = re.compile(r"\w\w[.!?] [^\W\da-z]|。.")


def in_reading_order(page: Flow) -> Iterator[Line | list[Row]]:
    for are_lines, items in groupby(page, lambda item: isinstance(item, Line)):
        run = list(items)
        yield from _arranged(list(lines_in(run))) if are_lines else run


def _arranged(lines: list[Line]) -> Iterator[Line | list[Row]]:
    for run, extents in _runs(find_strips(lines)):
        columns = [cell_lines(parts) for parts in in_columns(run, extents)] if len(run) > 1 else []
        # Prose is drawn line by line across the page, where a table with long cells is drawn cell by cell.
        if len(columns) > 1 and len(run) > 0.7 * max(map(len, columns)) and _are_prose(columns):
            yield from (item for column in columns for item in _arranged(column))
            continue
        table, rest = as_table(run) if len(columns) > 1 else ([], run)
        if table:
            yield table
        yield from (line for strip in rest for line in strip.lines)


def _runs(strips: list[Strip]) -> list[tuple[list[Strip], list[Extent]]]:
    """Strips that share gutters, and the extents of the text between those. Any other strip comes alone."""
    runs: list[tuple[list[Strip], list[Extent]]] = []
    for strip in strips:
        run, extents = runs[-1] if runs else ([], [])
        if len(extents) > 1 and _follows(run, strip):
            shared = merged([*extents, *strip.extents], strip.size)
            # Spaces of the first lines may line up by chance, so one of their gutters is enough.
            keeps_gutters = len(shared) >= (len(extents) if len(run) > 2 else 2)
            is_elsewhere = len(run) > 2 and len(strip.extents) == 1 and len(shared) > len(extents)
            if keeps_gutters and not is_elsewhere:
                run.append(strip)
                runs[-1] = run, shared
                continue
        runs.append(([strip], strip.extents))
    return runs


def _follows(run: list[Strip], strip: Strip) -> bool:
    leaves_code = len(run) > 1 and run[0].is_code and run[-1].is_code and not strip.is_code
    is_below = 0 < run[-1].bottom - strip.top < _MAX_STEP * strip.size
    return is_below and run[-1].lines[0].angle == strip.lines[0].angle and not leaves_code


def _are_prose(columns: list[list[Line]]) -> bool:
    """Beside one that plainly is, another may hold a list, or a line or two. Cells would leave gaps in it."""
    prose = [column for column in columns if is_prose(column)]
    if len(prose) == len(columns):
        return True
    is_plain = any(sum(bool(_NEXT_SENTENCE.search(line.text)) for line in each) > 2 + len(each) / 10 for each in prose)
    return is_plain and all(_is_wide(column) and _is_unbroken(column) for column in columns)


def is_prose(column: list[Line]) -> bool:
    """Most lines are full, and end in the middle of a sentence. Those of a table's column do not."""
    right = max(line.right for line in column)
    full = running_on = 0
    for above, line in pairwise(column):
        full += right - above.right < line.first_word_width + 3 * line.size and not above.split
        running_on += not END_OF_SENTENCE.search(above.text) and line.text[0].isalpha() and not line.text[0].isupper()
    steps = len(column) - 1
    return steps > 0 and _is_wide(column) and full >= 0.55 * steps and running_on >= 0.3 * steps


def _is_wide(column: list[Line]) -> bool:
    return any(line.right - line.left > _MIN_PROSE_WIDTH * line.size for line in column)


def _is_unbroken(column: list[Line]) -> bool:
    return column[0].baseline - column[-1].baseline < 1.7 * column[0].size * len(column)
