"""Lay a table's cells out on a rectangle, with their spans expanded."""

import re

from turbohtml import Element, Text

from sitefold.extract.markdown.tree import words_of

Grid = list[list[Element]]

MAX_COLUMN_SPAN = 100
MAX_GROWTH = 8  # slots for each cell that the page really has
_FREE_SLOTS = 200
_MAX_REPEATED = 80
_NUMBER = re.compile(r"\s*\+?(\d{1,9})", re.ASCII)


def expand(rows: list[Element], grid: Grid, header_rows: int) -> Grid | None:
    """Rows of equal length, or None if they would be mostly padding.

    A cell that spans rows is repeated in each if it is short, so that every row can be read alone. Where there are
    several `header_rows`, a group's title is repeated over each of its columns.
    """
    budget = MAX_GROWTH * sum(map(len, grid)) + _FREE_SLOTS
    slots: list[dict[int, Element | str]] = [{} for _ in rows]
    section_ends = {row.parent: index + 1 for index, row in enumerate(rows)}
    for top, cells in enumerate(grid):
        left = 0
        for cell in cells:
            while left in slots[top]:
                left += 1
            width = min(_span(cell, "colspan") or 1, MAX_COLUMN_SPAN)
            bottom = min(top + (_span(cell, "rowspan") or len(rows)), section_ends[rows[top].parent])
            budget -= width * (bottom - top)
            if budget < 0:
                return None
            repeated = words_of(cell) if bottom > top + 1 and len(cell.text.strip()) <= _MAX_REPEATED else ""
            for row in slots[top:bottom]:
                row.update(dict.fromkeys(range(left, left + width), ""))
                row[left] = repeated
            if top < header_rows - 1 and width > 1 and len(cell.text.strip()) <= _MAX_REPEATED:
                slots[top].update(dict.fromkeys(range(left, left + width), words_of(cell)))
            slots[top][left] = cell
            left += width
    return _fill(slots, budget)


def _span(cell: Element, name: str) -> int:
    number = _NUMBER.match(cell.attrs.pop(name, None) or "")  # type: ignore[arg-type]
    return int(number[1]) if number else 1


def _fill(slots: list[dict[int, Element | str]], budget: int) -> Grid | None:
    """A row or a column in which no cell starts is left out."""
    starts = [[column for column, slot in row.items() if isinstance(slot, Element)] for row in slots]
    columns = sorted({column for row in starts for column in row})
    rows = [row for row, started in zip(slots, starts, strict=True) if started]
    if len(rows) * len(columns) > budget + sum(map(len, slots)):
        return None
    return [[_as_cell(row.get(column, "")) for column in columns] for row in rows]


def _as_cell(slot: Element | str) -> Element:
    return slot if isinstance(slot, Element) else Element("td", None, [Text(slot)])
