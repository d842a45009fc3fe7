"""Read an .xlsx file row by row. anydoc would take 2 KB of memory for each cell, so it only formats the values."""

import re
from collections.abc import Iterator
from itertools import islice
from xml.etree.ElementTree import Element
from xml.sax.saxutils import escape, quoteattr

import anydoc
from turbohtml import parse_fragment

from sitefold.documents.office.package import Package, zipped
from sitefold.documents.office.workbook import Workbook, text_of

_BATCH = 10_000  # cells
_TRUE = ("1", "true")
_SCHEMAS = "http://schemas.openxmlformats.org"
_KINDS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_NAMES = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main" xmlns:r="{_KINDS}"'
_BOOK = f'<workbook {_NAMES}><workbookPr date1904="{{:d}}"/><sheets><sheet name="A" r:id="a"/></sheets></workbook>'
_SHEET = f"<worksheet {_NAMES}><sheetData><row><c><v>0</v></c>{{}}<c><v>0</v></c></row></sheetData></worksheet>"
_RELATIONS = f"""<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">
<Relationship Id="a" Type="{_KINDS}/worksheet" Target="a.xml"/></Relationships>"""


def read_xlsx(package: Package) -> Workbook:
    book, main = Workbook(), package.main
    strings = [_string(each) for each in package.elements(package.only(main, "sharedStrings"), "si")]
    is_1904 = any(each.get("date1904") in _TRUE for each in package.elements(main, "workbookPr"))
    styles = package.read(package.only(main, "styles"))
    frame = {"xl/workbook.xml": _BOOK.format(is_1904).encode(), "xl/styles.xml": styles}
    parts = package.related(main)
    shown = (each for each in package.elements(main, "sheet") if each.get("state", "visible") == "visible")
    for part, name in {parts[each.attrib["id"]]: each.get("name", "") for each in shown}.items():
        book.add_sheet(name)
        cells = _cells(package, part, strings)
        while batch := dict(islice(cells, _BATCH)):
            sheet = _SHEET.format("".join(batch.values()))
            body = zipped({**frame, "xl/_rels/workbook.xml.rels": _RELATIONS, "xl/a.xml": sheet})
            tables = [block.table for block in anydoc.to_document(body, "xlsx").blocks if block.table]
            for place, slot in zip(batch, tables[0].grid[0][1:-1], strict=True):  # zeros keep empty ends in place
                book.put(*place, text_of(slot))
        for row, column, text in _check_boxes(package.read(package.only(part, "vmlDrawing"))):
            book.put(row, column, text)
    return book


def _cells(package: Package, part: str, strings: list[str]) -> Iterator[tuple[tuple[int, int], str]]:
    """The place of each that is not hidden, and its XML with nothing but its style and value."""
    hidden: set[int] = set()
    row = 0
    for element in package.elements(part, "col", "row"):
        if element.tag == "row":
            row, column = int(element.get("r", row + 1)), 0
        elif element.get("hidden") in _TRUE and len(hidden) < _BATCH:
            hidden.update(range(int(element.get("min", 0)), int(element.get("max", 0)) + 1)[:16_384])
        for cell in element.iter("c") if element.get("hidden") not in _TRUE else ():
            column = _column(cell.get("r", "")) or column + 1
            kind, value = cell.get("t", "n"), cell.findtext("v", "")
            if kind in ("s", "inlineStr"):
                kind, value = "str", strings[int(value)] if kind == "s" and value else _string(cell.find("is"))
            if value and column not in hidden:
                yield (row, column), f"<c t={quoteattr(kind)} s='{int(cell.get('s', 0))}'><v>{escape(value)}</v></c>"


def _column(place: str) -> int:
    """A is 1."""
    return sum((ord(letter) - 64) * 26**power for power, letter in enumerate(place[:10].rstrip("0123456789")[::-1]))


def _string(item: Element | None) -> str:
    """Without its phonetic guide."""
    return "" if item is None else "".join(run.findtext("t", "") for run in [item, *item.findall("r")])


def _check_boxes(drawing: bytes) -> Iterator[tuple[int, int, str]]:
    """They float over the cells, in VML that need not be well-formed."""
    for shape in re.split(r"<\w+:shape ", drawing.decode(errors="replace")):
        anchor = re.search(r'(?s)ObjectType="Checkbox".{0,500}?Anchor>\s*(\d+),\s*\d+,\s*(\d+)', shape)
        if anchor and not re.search(r"visibility: ?hidden", shape):
            caption = "".join(each.text for each in parse_fragment(shape).select("div"))
            yield int(anchor[2]) + 1, int(anchor[1]) + 1, f"{'☑' if 'Checked>1<' in shape else '☐'} {caption}"
