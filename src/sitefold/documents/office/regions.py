"""Make a tree of HTML from sheets, which hold titles, remarks, empty space and any number of tables."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise

from turbohtml import Element, Text

from sitefold.documents.marks import as_nodes
from sitefold.documents.office.workbook import Rows, Sheet

_FIGURE = re.compile(r"\W{0,4}\d[\d\W]*\w{0,4}\W?")  # a number, a day or a time, perhaps with its unit


def sheets_as_tree(sheets: list[Sheet]) -> Element:
    root = Element("div")
    for sheet in map(Sheet.closed_up, sheets):
        if sheet.rows and sheet.name and len(sheets) > 1:
            root.append(Element("h3", None, [Text(sheet.name)]))  # too low a level to be the title
        for band in _from_the_top(sheet.rows, sheet):
            parts = _from_the_left(band)
            for rows in parts if len(parts) == 1 else (each for part in parts for each in _from_the_top(part, sheet)):
                root.extend(list(_blocks(rows, sheet)))
    return root


def _from_the_top(rows: Rows, sheet: Sheet) -> Iterator[Rows]:
    """Empty rows also part the groups of one table, so a new one must start with what reads as a header."""
    numbers = sorted(rows)
    starts = [index for index, (above, number) in enumerate(pairwise([-2, *numbers])) if number > above + 1]
    band: Rows = {}
    full: list[int] = []  # its rows of several cells
    for start, end in pairwise([*starts, len(numbers)]):
        new = [number for number in numbers[start:end] if len(rows[number]) > 1]
        if full and new and (end - start > 1 or end < len(numbers)) and _is_header(new[0], full, rows, sheet):
            titles = _pop_lone_rows(band, full[-1])
            yield band
            band, full = titles, []
        band.update((number, rows[number]) for number in numbers[start:end])
        full += new
    remarks = _pop_lone_rows(band, full[-1]) if full else {}
    yield band
    yield from ({number: row} for number, row in remarks.items())


def _is_header(number: int, full: list[int], rows: Rows, sheet: Sheet) -> bool:
    """It is set as the last header was, has words under figures, is wider, or is words alone after a wide gap."""
    row, header, last = rows[number], rows[full[0]], rows[full[-1]]
    style = sheet.styles.get
    words = {column for column, text in row.items() if not _FIGURE.fullmatch(text)}
    figures = {column for column, text in last.items() if _FIGURE.fullmatch(text)}
    is_wider = len(row.keys() - header.keys() - last.keys()) > len(row) / 4
    if is_wider or style(number) == style(full[0]) != style(full[-1]):
        return True
    return len(words) == len(row) and bool(words & figures or not {number - 1, number - 2} & rows.keys())


def _pop_lone_rows(band: Rows, last_full: int) -> Rows:
    """Those that stand apart below a table, at its left edge, are no part of it."""
    below = [number for number in band if number > last_full]
    apart = next((number for number in below if number - 1 not in band), None)
    numbers = [number for number in below if apart is not None and number >= apart]
    is_left = all(min(band[number]) <= min(band[last_full]) for number in numbers)
    return {number: band.pop(number) for number in numbers if is_left}


def _from_the_left(rows: Rows) -> list[Rows]:
    """After an empty column, a new table starts with words. Figures there belong to the names on the left."""
    columns = sorted({column for row in rows.values() for column in row})
    worded = {column: 0 for before, column in pairwise(columns) if column > before + 1}
    for row in rows.values() if worded else ():
        for column in worded.keys() & row.keys():
            worded[column] += -1 if _FIGURE.fullmatch(row[column]) else 1
    present = set(columns)
    pairs = (after for last, after in pairwise(columns) if last - 1 in present and after + 1 in present)
    cuts = [column for column in pairs if worded.get(column, 0) > 1]
    if not cuts:
        return [rows]
    parts: list[Rows] = [{} for _ in range(len(cuts) + 1)]
    for number, row in rows.items():
        for column, text in row.items():
            parts[bisect_right(cuts, column)].setdefault(number, {})[column] = text
    return parts


def _blocks(rows: Rows, sheet: Sheet) -> Iterator[Element]:
    """A title or a remark has a row to itself, above the data. The first row after those is the header."""
    numbers = list(rows)
    start = next((index for index, number in enumerate(numbers) if len(rows[number]) > 1), len(rows))
    start = 0 if start + 1 >= len(rows) > 1 else start
    yield from (Element("p", None, as_nodes(text)) for number in numbers[:start] for text in rows[number].values())
    if numbers[start:]:
        yield _table(rows, numbers[start:], sheet)


def _table(rows: Rows, numbers: list[int], sheet: Sheet) -> Element:
    """Merged cells become spans, which the writer repeats in each row, or joins into one header."""
    columns = sorted({column for number in numbers for column in rows[number]})
    sheet.room.take(sum(len(columns) - len(rows[number]) for number in numbers))
    table = Element("table")
    covered: dict[int, int] = {}  # the last row that a merged cell covers in each column
    headers = 1
    for index, number in enumerate(numbers):
        cells = []
        for place, column in enumerate(columns):
            if covered.get(column, -1) >= number:
                continue
            spans = {}
            if last := sheet.merged.get((number, column)):
                height, width = bisect_right(numbers, last[0]) - index, bisect_right(columns, last[1]) - place
                covered.update(dict.fromkeys(columns[place : place + max(width, 1)], last[0]))
                spans = {"rowspan": str(max(height, 1)), "colspan": str(max(width, 1))}
                if index == 0 and width > 1 and len(numbers) > 2:  # a title over columns that have their own below it
                    headers = max(headers, 1 + ({*columns[place : place + 2]} <= rows[numbers[1]].keys()))
            cells.append(Element("th" if index < headers else "td", spans, as_nodes(rows[number].get(column, ""))))
        table.append(Element("tr", None, cells))
    return table
