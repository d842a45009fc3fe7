"""The cells of a workbook, and their tree of HTML. A sheet holds titles and empty space as well as data."""

from collections import defaultdict

import anydoc
from turbohtml import Element, Text

from sitefold.documents.marks import as_nodes, link
from sitefold.events import Reason
from sitefold.model.errors import DocumentError

MAX_CELLS = 1_000_000  # without empty rows and columns
MAX_CHARACTERS = 32_000_000

_SIGNS = {True: "☑", False: "☐", None: " "}  # of a check box
_Row = dict[int, str]  # the marked text of the cells that hold something, by column


class Workbook:
    def __init__(self) -> None:
        self._sheets: list[tuple[str, defaultdict[int, _Row]]] = []
        self._cells = self._characters = 0

    def add_sheet(self, name: str) -> None:
        self._sheets.append((name, defaultdict(dict)))

    def put(self, row: int, column: int, text: str) -> None:
        """Into the last sheet, after any text that the cell has."""
        if text.strip():
            self._count(1, len(text))
            cells = self._sheets[-1][1][row]
            cells[column] = f"{cells[column]} {text}" if column in cells else text

    def as_tree(self) -> Element:
        root = Element("div")
        for name, rows in self._sheets:
            if rows and name and len(self._sheets) > 1:
                root.append(Element("h3", None, [Text(name)]))  # too low a level to be the title
            self._append(root, [rows[number] for number in sorted(rows)])
        return root

    def _append(self, root: Element, rows: list[_Row]) -> None:
        """A title or a remark has a row to itself, above the data. The first row after those is the header."""
        start = next((number for number, row in enumerate(rows) if len(row) > 1), len(rows))
        start = 0 if start + 1 >= len(rows) > 1 else start
        root.extend([Element("p", None, as_nodes(text)) for row in rows[:start] for text in row.values()])
        columns = sorted({column for row in rows[start:] for column in row})
        self._count(sum(len(columns) - len(row) for row in rows[start:]), 0)
        root.append(table := Element("table"))
        for row in rows[start:]:
            tag = "th" if row is rows[start] else "td"
            table.append(Element("tr", None, [Element(tag, None, as_nodes(row.get(each, ""))) for each in columns]))

    def _count(self, cells: int, characters: int) -> None:
        self._cells += cells
        self._characters += characters
        if self._cells > MAX_CELLS or self._characters > MAX_CHARACTERS:
            raise DocumentError(Reason.TOO_LARGE, f"more than {MAX_CELLS} cells or {MAX_CHARACTERS} characters")


def read_tables(document: anydoc.Document) -> Workbook:
    """A workbook that anydoc has read: a table for each sheet, perhaps under its name."""
    book, name = Workbook(), ""
    for block in document.blocks:
        if block.table is None:
            name = _marked(block.content)
            continue
        book.add_sheet(name)
        for row, slots in enumerate(block.table.grid):
            for column, slot in enumerate(slots):
                book.put(row, column, text_of(slot))
    return book


def text_of(slot: anydoc.CellSlot) -> str:
    return " ".join(_marked(block.content) for block in slot.cell.blocks) if slot.cell else ""


def _marked(inlines: list[anydoc.Inline] | None) -> str:
    return "".join(
        link(each.target.value, _marked(each.content)) if each.target else each.text or _SIGNS[each.checked]
        for each in inlines or ()
    )
