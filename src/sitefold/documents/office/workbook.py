"""Make a tree of HTML from a workbook, whose sheets hold titles and empty space as well as data."""

import anydoc
from turbohtml import Element

from sitefold.documents.office.tree import TreeBuilder
from sitefold.events import Reason
from sitefold.model.errors import DocumentError

MAX_CELLS = 1_000_000  # without empty rows and columns

_Row = dict[int, anydoc.Cell]  # the cells that hold something, by column


def workbook_as_tree(document: anydoc.Document) -> Element:
    builder = TreeBuilder(document)
    root = Element("div")
    room = MAX_CELLS
    for block in document.blocks:
        if block.table is None:
            root.append(builder.block(block))
            continue
        rows = [row for row in map(_filled, block.table.grid) if row]
        # A title or a remark has a row to itself, above the data.
        start = next((number for number, row in enumerate(rows) if len(row) > 1), len(rows))
        start = 0 if start + 1 >= len(rows) > 1 else start
        columns = sorted({column for row in rows[start:] for column in row})
        if (room := room - start - len(columns) * (len(rows) - start)) < 0:
            raise DocumentError(Reason.TOO_LARGE, f"more than {MAX_CELLS} cells")
        root.extend([each for row in rows[:start] for cell in row.values() for each in builder.blocks(cell.blocks)])
        if columns:
            root.append(_table(rows[start:], columns, builder))
    return root


def _filled(slots: list[anydoc.CellSlot]) -> _Row:
    return {column: cell for column, slot in enumerate(slots) if (cell := slot.cell) and cell.blocks}


def _table(rows: list[_Row], columns: list[int], builder: TreeBuilder) -> Element:
    """The first row is the header, as people lay sheets out."""
    table = Element("table")
    for row in rows:
        tag = "th" if row is rows[0] else "td"
        cells = [Element(tag, None, builder.content(row[column].blocks) if column in row else []) for column in columns]
        table.append(Element("tr", None, cells))
    return table
