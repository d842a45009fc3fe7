"""Read an .xlsx file row by row. anydoc would take 2 KB of memory for each cell, so it only formats the values."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice, product
from xml.etree.ElementTree import Element
from xml.sax.saxutils import escape, quoteattr

import anydoc
from turbohtml import parse_fragment

from sitefold.documents.marks import END, LOWERED, RAISED, link
from sitefold.documents.office.package import Package, zipped
from sitefold.documents.office.workbook import MAX_COLUMNS, Room, Sheet, text_of

_BATCH = 10_000  # cells
_MAX_LINKED = 100  # rows or columns under one link
_HYPERLINK = re.compile(r'(?i)\s*HYPERLINK\(\s*"([^"#][^"]*)"\s*[,)]')
_ESCAPE = re.compile("_x([0-9A-F]{4})_")
_SCRIPTS = {"superscript": RAISED, "subscript": LOWERED}
_TRUE = ("1", "true")
_SCHEMAS = "http://schemas.openxmlformats.org"
_KINDS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_NAMES = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main" xmlns:r="{_KINDS}"'
_BOOK = f'<workbook {_NAMES}><workbookPr date1904="{{:d}}"/><sheets><sheet name="A" r:id="a"/></sheets></workbook>'
_SHEET = f"<worksheet {_NAMES}><sheetData><row><c><v>0</v></c>{{}}<c><v>0</v></c></row></sheetData></worksheet>"
_RELATIONS = f"""<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">
<Relationship Id="a" Type="{_KINDS}/worksheet" Target="a.xml"/></Relationships>"""

_Place = tuple[int, int]  # row and column


def read_xlsx(package: Package, room: Room) -> Iterator[Sheet]:
    main = package.main
    strings = [_string(each) for each in package.elements(package.only(main, "sharedStrings"), "si")]
    is_1904 = any(each.get("date1904") in _TRUE for each in package.elements(main, "workbookPr"))
    styles = package.read(package.only(main, "styles"))
    frame = {"xl/workbook.xml": _BOOK.format(is_1904).encode(), "xl/styles.xml": styles}
    parts = package.related(main)
    shown = (each for each in package.elements(main, "sheet") if each.get("state", "visible") == "visible")
    for part, name in {parts[each.attrib["id"]]: each.get("name", "") for each in shown}.items():
        sheet = Sheet(room, name)
        links: dict[_Place, str] = {}
        cells = _cells(package, part, strings, sheet, links)
        while batch := dict(islice(cells, _BATCH)):
            xml = _SHEET.format("".join(batch.values()))
            body = zipped({**frame, "xl/_rels/workbook.xml.rels": _RELATIONS, "xl/a.xml": xml})
            tables = [block.table for block in anydoc.to_document(body, "xlsx").blocks if block.table]
            for place, slot in zip(batch, tables[0].grid[0][1:-1], strict=True):  # zeros keep empty ends in place
                sheet.put(*place, text_of(slot.cell.blocks if slot.cell else []))
        for (row, column), address in links.items():
            if text := sheet.rows.get(row, {}).get(column):
                room.take(0, len(address))
                sheet.rows[row][column] = link(address, text)
        for row, column, text in _check_boxes(package.read(package.only(part, "vmlDrawing"))):
            sheet.put(row, column, text)
        yield sheet


def _cells(
    package: Package, part: str, strings: list[str], sheet: Sheet, links: dict[_Place, str]
) -> Iterator[tuple[_Place, str]]:
    """The place of each that is not hidden, and XML of its style and value. All else goes to `sheet` and `links`."""
    addresses = package.related(part, "hyperlink")
    row = 0
    for element in package.elements(part, "col", "row", "mergeCell", "hyperlink"):
        is_hidden = element.get("hidden") in _TRUE
        first, last = (_place(element.get("ref", "").split(":")[end]) for end in (0, -1))
        if element.tag == "row":
            row, column = int(element.get("r", row + 1)), 0
            sheet.hidden_rows.update([row] * is_hidden)
        elif element.tag == "mergeCell":
            sheet.merged[first] = last
        elif address := addresses.get(element.get("id", "")):
            address += f"#{element.get('location')}" if element.get("location") else ""
            rows, columns = (range(start, end + 1)[:_MAX_LINKED] for start, end in zip(first, last, strict=True))
            sheet.room.take(max(len(rows) * len(columns) - 1, 0))
            links.update(dict.fromkeys(product(rows, columns), address))
        elif is_hidden and len(sheet.hidden_columns) < MAX_COLUMNS:
            sheet.hidden_columns.update(range(int(element.get("min", 0)), int(element.get("max", 0)) + 1)[:MAX_COLUMNS])
        for cell in element.iter("c"):
            column = _column(cell.get("r", "").rstrip("0123456789")) or column + 1
            kind, value = cell.get("t", "n"), cell.findtext("v", "")
            if kind in ("s", "inlineStr"):
                kind, value = "str", strings[int(value)] if kind == "s" and value else _string(cell.find("is"))
            if formula := _HYPERLINK.match(cell.findtext("f", "")):
                links[row, column], value = formula[1], value or formula[1]
                kind = "str" if value == formula[1] else kind
            if value and sheet.shows(row, column):
                sheet.styles.setdefault(row, cell.get("s", "0"))
                yield (row, column), f"<c t={quoteattr(kind)} s='{int(cell.get('s', 0))}'><v>{escape(value)}</v></c>"


def _place(name: str) -> _Place:
    letters = name.rstrip("0123456789")
    return int(name[len(letters) :] or 0), _column(letters)


@lru_cache(1024)
def _column(letters: str) -> int:
    """A is 1."""
    return sum((ord(letter) - 64) * 26**power for power, letter in enumerate(letters[:3][::-1]))


def _string(item: Element | None) -> str:
    """With the marks of its superscripts and subscripts, and without its phonetic guide."""
    text = ""
    for run in () if item is None else [item, *item.findall("r")]:
        mark = next((_SCRIPTS.get(each.get("val", "")) for each in run.findall("rPr/vertAlign")), None)
        text += f"{mark}{run.findtext('t', '')}{END}" if mark else run.findtext("t", "")
    return _ESCAPE.sub(lambda code: char if (char := chr(int(code[1], 16))).isprintable() else " ", text)


def _check_boxes(drawing: bytes) -> Iterator[tuple[int, int, str]]:
    """They float over the cells, in VML that need not be well-formed."""
    for shape in re.split(r"<\w+:shape ", drawing.decode(errors="replace")):
        anchor = re.search(r'(?s)ObjectType="Checkbox".{0,500}?Anchor>\s*(\d+),\s*\d+,\s*(\d+)', shape)
        if anchor and not re.search(r"visibility: ?hidden", shape):
            caption = "".join(each.text for each in parse_fragment(shape).select("div"))
            yield int(anchor[2]) + 1, int(anchor[1]) + 1, f"{'☑' if 'Checked>1<' in shape else '☐'} {caption}"
