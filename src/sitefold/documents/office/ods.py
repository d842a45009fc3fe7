"""Read an .ods file row by row. anydoc would take 2 KB of memory for each cell, and keep what is hidden."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from sitefold.documents.marks import link
from sitefold.documents.office.package import Package
from sitefold.documents.office.workbook import MAX_COLUMNS, Room, Sheet

_MAX_HIDDEN = 1000  # rows in one run
_SPACES = ("p", "h", "s", "tab", "line-break")
_VALUES = ("value", "date-value", "time-value", "boolean-value", "string-value")


def read_ods(package: Package, room: Room) -> Iterator[Sheet]:
    hidden_styles = set()
    sheet, row, column = Sheet(room), 0, 0
    for element in package.elements("content.xml", "style", "table-column", "table-row", "table"):
        is_visible = element.get("visibility", "visible") == "visible"
        if element.tag == "style" and element.find("table-properties[@display='false']") is not None:
            hidden_styles.add(element.get("name"))
        elif element.tag == "table-column":
            columns = range(column, column := min(column + _count(element, "columns-repeated"), MAX_COLUMNS))
            sheet.hidden_columns.update(() if is_visible else columns)
        elif element.tag == "table-row":
            rows = range(row, row := row + _count(element, "rows-repeated"))
            if is_visible:
                _put_cells(element, rows, sheet)
            elif rows.stop - rows.start <= _MAX_HIDDEN:  # more are the unused end of the sheet
                room.take(len(rows) - 1)
                sheet.hidden_rows.update(rows)
        elif element.tag == "table":
            sheet.name = element.get("name", "")
            if element.get("style-name", "") not in hidden_styles:
                yield sheet
            sheet, row, column = Sheet(room), 0, 0


def _put_cells(cells: Element, rows: range, sheet: Sheet) -> None:
    end = 0
    for cell in cells:
        columns = range(end, end := min(end + _count(cell, "columns-repeated"), MAX_COLUMNS))
        text = _text(cell).strip() or next(filter(None, map(cell.get, _VALUES)), "")
        if cell.tag != "table-cell" or not text.strip():
            continue
        sheet.styles.setdefault(rows.start, cell.get("style-name", ""))
        height, width = _count(cell, "rows-spanned"), _count(cell, "columns-spanned")
        for column, row in ((x, y) for x in columns for y in rows):
            sheet.put(row, column, text)
            if height > 1 or width > 1:
                sheet.merged[row, column] = row + height - 1, column + width - 1


def _count(element: Element, name: str) -> int:
    return max(int(element.get(f"number-{name}", 1)), 1)


def _text(element: Element) -> str:
    """Without comments."""
    inner = (_text(each) * (each.tag != "annotation") + (each.tail or "") for each in element)
    text = " " * (element.tag in _SPACES) + (element.text or "") + "".join(inner)
    return link(element.get("href", ""), text) if element.tag == "a" else text
