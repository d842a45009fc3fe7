"""The cells of a workbook, whatever its format."""

from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass, field

import anydoc

from sitefold.events import Reason
from sitefold.model.errors import DocumentError

MAX_CELLS = 1_000_000  # without empty rows and columns
MAX_CHARACTERS = 32_000_000
MAX_COLUMNS = 16_384  # as in Excel and LibreOffice

_SIGNS = {True: "☑", False: "☐", None: " "}  # of a check box

Rows = dict[int, dict[int, str]]  # the marked text of the cells that hold something, by row and column


class Room:
    """What the sheets of one workbook may still hold."""

    def __init__(self) -> None:
        self._cells, self._characters = MAX_CELLS, MAX_CHARACTERS

    def take(self, cells: int, characters: int = 0) -> None:
        self._cells -= cells
        self._characters -= characters
        if min(self._cells, self._characters) < 0:
            raise DocumentError(Reason.TOO_LARGE, f"more than {MAX_CELLS} cells or {MAX_CHARACTERS} characters")


@dataclass(slots=True)
class Sheet:
    room: Room
    name: str = ""
    rows: Rows = field(default_factory=dict)
    merged: dict[tuple[int, int], tuple[int, int]] = field(default_factory=dict)  # first row and column: the last
    styles: dict[int, str] = field(default_factory=dict)  # of the first cell of each row
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)

    def put(self, row: int, column: int, text: str) -> None:
        """After any text that the cell has."""
        self.room.take(bool(text), len(text))
        if text.strip() and self.shows(row, column):
            cells = self.rows.setdefault(row, {})
            cells[column] = f"{cells[column]} {text}" if column in cells else text

    def closed_up(self) -> "Sheet":
        """Without its hidden rows and columns, which part nothing."""
        if not (self.hidden_rows or self.hidden_columns):
            return self
        ys, xs = sorted(self.hidden_rows), sorted(self.hidden_columns)
        shown = Sheet(self.room, self.name)
        for y in self.rows:
            row = y - bisect(ys, y)
            shown.rows[row] = {x - bisect(xs, x): text for x, text in self.rows[y].items()}
            shown.styles[row] = self.styles.get(y, "")
        for (y, x), (bottom, right) in self.merged.items():
            if self.shows(y, x):
                shown.merged[y - bisect(ys, y), x - bisect(xs, x)] = (
                    bottom - bisect(ys, bottom),
                    right - bisect(xs, right),
                )
        return shown

    def shows(self, row: int, column: int) -> bool:
        return row not in self.hidden_rows and column not in self.hidden_columns


def read_binary(document: anydoc.Document, room: Room) -> Iterator[Sheet]:
    """An .xls or .xlsb file, as anydoc has read it: a table for each sheet, perhaps under its name."""
    name = ""
    for block in document.blocks:
        if block.table is None:
            name = text_of([block])
            continue
        sheet = Sheet(room, name)
        for row, slots in enumerate(block.table.grid):
            for column, cell in ((column, slot.cell) for column, slot in enumerate(slots) if slot.cell):
                sheet.put(row, column, text_of(cell.blocks))
                if cell.row_span > 1 or cell.col_span > 1:
                    sheet.merged[row, column] = row + cell.row_span - 1, column + cell.col_span - 1
        yield sheet


def text_of(blocks: list[anydoc.Block]) -> str:
    return "".join(each.text or _SIGNS[each.checked] for block in blocks for each in block.content or ())
