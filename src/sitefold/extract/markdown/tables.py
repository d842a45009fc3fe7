"""Tables: a pipe table where one can hold the data, else a list of rows, and no table where it was only layout."""

import re

from turbohtml import Element, Text

from sitefold.extract.dom import ANY_BLOCK, ANY_HEADING, children_of, enclosing, first_of, is_blank, texts_in
from sitefold.extract.markdown.characters import ALIGNMENTS
from sitefold.extract.markdown.grid import Grid, expand
from sitefold.extract.markdown.tree import PageTree, words_of
from sitefold.extract.vocabulary import listed

_TOO_BIG_FOR_A_CELL = "pre, table"
_PAGE_PARTS = f"blockquote, hr, form, {ANY_HEADING}"
_ALIGNMENT = re.compile(r"text-align:\s*(left|center|right)")
_MAX_DATA_CELL = 1500
_MAX_TITLE = 60
_MAX_HEADER_ROWS = 4

_DIV_TABLES = "div:is([role=table], [role=grid])"
_CELL_TAGS = {"cell": "td", "gridcell": "td", "columnheader": "th", "rowheader": "th"}


def rewrite(page: PageTree) -> None:
    tables = [table for table in page.tagged("table") if table.tag == "table"]
    # Judged first, as an inner table that is unwrapped still shows that the outer one is layout.
    crowded = {table for table in tables if table.select_one(_TOO_BIG_FOR_A_CELL)}
    for table in reversed(tables):
        _rewrite_table(table, is_crowded=table in crowded)


def _rewrite_table(table: Element, *, is_crowded: bool) -> None:
    for caption in table.select(":scope > caption") if len(table) > 1 else ():
        caption.tag = "p"
        if table.parent:
            table.insert_before(caption)
    rows = _rows(table)
    grid = [[cell for cell in children_of(row) if cell.tag in ("td", "th")] for row in rows]
    _mark_grouped_titles(grid)
    has_header = bool(grid) and _is_header(rows[0], grid[0])
    if not any(grid) or is_blank(table) or _is_layout(table, grid, has_header=has_header, is_crowded=is_crowded):
        _replace(table, [block for cells in grid for block in _unwrapped(cells)])
        return
    is_regular = len(set(map(len, grid))) == 1 and not table.select_one("[colspan], [rowspan]")
    header_rows = _count_header_rows(rows, grid) if has_header else 0
    expanded = grid if is_regular else expand(rows, grid, header_rows)
    if expanded and header_rows > 1:
        expanded = [_one_header(table, expanded[:header_rows]), *expanded[header_rows:]]
    if expanded is None or is_crowded or (len(expanded[0]) == 1 and table.select_one("td > p + p")):
        _replace(table, _as_list(expanded or grid, has_header=has_header and expanded is not None))
        return
    filled = [cells for cells in expanded if cells is expanded[0] or not all(map(is_blank, cells))]
    if not has_header and not _can_be_header(filled):
        filled.insert(0, [Element("th") for _ in filled[0]])
    if filled != grid or table.select_one("tfoot, tbody + thead"):
        _replace(table, [Element("tr", None, cells) for cells in filled], "table")
    _flatten_lists(table)
    _align(filled[0])


def _mark_grouped_titles(grid: Grid) -> None:
    """Editors have no header cells. Of two rows of titles, the first groups the second.

    They are bold, or else have no digits, and each title above either is a group's or spans both rows.
    """
    if len(grid) <= 2 or len(grid[0]) < 2 or all(cell.attr("colspan") in (None, "1") for cell in grid[0]):
        return
    cells = grid[0] + grid[1]
    alone = [cell for cell in grid[0] if cell.attr("colspan") in (None, "1")]
    is_shaped = {cell.attr("rowspan") for cell in alone} == {"2"} and all(map(_reads_as_title, cells))
    if len(grid[1]) > 1 and (is_shaped or all(map(_is_bold, cells))):
        for cell in cells:
            cell.tag = "th"
            cell.strip_tags("b, strong")


def _reads_as_title(cell: Element) -> bool:
    return len(text := words_of(cell)) <= _MAX_TITLE and not any(map(str.isdigit, text))


def _is_bold(cell: Element) -> bool:
    return all(enclosing(node, "b, strong, th") for node in texts_in(cell) if node.data.strip())


def _flatten_lists(table: Element) -> None:
    """A cell is one line, in which the writer's own bullets would be taken for emphasis."""
    for element in table.select("ul, ol, menu"):
        items = [item for item in children_of(element) if item.tag == "li"]
        for number, item in enumerate(items, 1):
            item.tag = "div"
            item.insert(0, Text(f"{number}. " if element.tag == "ol" else "• " if len(items) > 1 else ""))
        element.tag = "div"


def _unwrapped(cells: list[Element]) -> list[Element]:
    """A row of a layout table: one line if its cells are only words, else block after block."""
    if any(cell.select_one(ANY_BLOCK) for cell in cells):
        return [_as_block(cell) for cell in cells]
    for cell in cells:
        cell.tag = "span"
        cell.append(Text(" "))
    return [Element("div", None, cells)]


def _rows(table: Element) -> list[Element]:
    """The table's own rows, in the order in which they are drawn."""
    sections = sorted(children_of(table), key=lambda section: {"thead": 0, "tfoot": 2}.get(section.tag, 1))
    rows = [row for section in sections for row in ([section] if section.tag == "tr" else children_of(section))]
    return [row for row in rows if row.tag == "tr"]


def _is_header(row: Element, cells: list[Element]) -> bool:
    if row.matches("thead > tr"):
        return True
    return any(cell.tag == "th" for cell in cells) and all(cell.tag == "th" or is_blank(cell) for cell in cells)


def _count_header_rows(rows: list[Element], grid: Grid) -> int:
    """Outside `thead`, a further row of titles needs a span above it. One that is a single cell heads a section."""
    count = 1
    while count < len(grid) and grid[count] and _is_header(rows[count], grid[count]):
        is_grouped = len(grid[count]) > 1 and rows[count - 1].select_one("[colspan], [rowspan]")
        if not (is_grouped or rows[count].matches("thead > tr")):
            break
        count += 1
    return count if count < len(grid) and count <= _MAX_HEADER_ROWS and grid[0] else 1


def _one_header(table: Element, rows: Grid) -> list[Element]:
    """Each column's title is its groups' and its own. A title over all columns goes above the table."""
    if len(rows[0]) > 1 and {*map(words_of, rows[0][1:])} == {words_of(rows[0][0])} and table.parent:
        rows[0][0].tag = "p"
        table.insert_before(rows[0][0])
        rows = rows[1:]
    header = []
    for column in zip(*rows, strict=True):
        distinct: dict[str, Element] = {}
        for cell in column:
            if not is_blank(cell):
                distinct.setdefault(words_of(cell), cell)
        title = Element("th", {name: column[-1].attr(name) or "" for name in ("align", "style")})
        for cell in distinct.values():
            title.extend([*cell, Text(" ")])
        header.append(title)
    return header


def _can_be_header(grid: Grid) -> bool:
    """Without header cells, two columns are names and values. A wider table mostly starts with its titles."""
    first = grid[0]
    if len(grid) == 1 or any(cell.tag == "th" for cell in first):
        return False
    if any(len(cell.text.strip()) > _MAX_TITLE for cell in first) or is_blank(first[-1]):
        return False
    return len(first) > 2 or all(cell.select_one("b, strong") or is_blank(cell) for cell in first)


def _is_layout(table: Element, grid: Grid, *, has_header: bool, is_crowded: bool) -> bool:
    if has_header:
        return False
    if len(grid) == 1 or max(map(len, grid)) == 1 or table.attr("role") in ("presentation", "none"):
        return True
    if any(cell.tag == "th" for cells in grid for cell in cells):
        return False
    if is_crowded:
        return table.select_one("pre") is None or table.select_one(_PAGE_PARTS) is not None
    if any(len(cell.text) > _MAX_DATA_CELL and cell.select_one("p, br") for cells in grid for cell in cells):
        return True
    return table.select_one("blockquote, hr, h1, h2") is not None


def _as_list(grid: Grid, *, has_header: bool) -> list[Element]:
    """A row is an item. Past two columns, each value is labelled with the title of its column."""
    titles = [words_of(cell) for cell in grid[0]] if has_header and len(grid) > 1 else []
    is_labelled = len(titles) > 2 and all(len(title) <= _MAX_TITLE for title in titles)
    items = []
    for cells in grid[1:] if titles else grid:
        blocks = [
            _as_block(cell, label=titles[column] if is_labelled else "")
            for column, cell in enumerate(cells)
            if not is_blank(cell)
        ]
        if blocks:
            items.append(Element("li", None, blocks))
    above = [] if is_labelled or not titles else [_heading_row(grid[0])]
    return [*above, Element("ul", None, items)]


def _heading_row(cells: list[Element]) -> Element:
    line = Element("div")
    for cell in cells:
        if not is_blank(cell):
            line.extend([Text(" / " if len(line) else ""), cell])
            for paragraph in cell.select("p, div"):
                paragraph.tag = "span"
                paragraph.append(Text(" / " if first_of(paragraph.next_siblings) else ""))
            cell.tag = "span" if cell.select_one("pre, table, b, strong") else "strong"
    return line


def _as_block(cell: Element, label: str = "") -> Element:
    cell.tag = "div"
    if label:
        cell.insert(0, Text(" "))
        cell.insert(0, Element("strong", None, [Text(f"{label.rstrip(':')}:")]))
    return cell


def _replace(table: Element, blocks: list[Element], tag: str = "div") -> None:
    table.clear()
    table.tag = tag
    table.extend(blocks)


def _align(header: list[Element]) -> None:
    sides = [_ALIGNMENT.search(f"{cell.attr('style')};text-align:{cell.attr('align')}") for cell in header]
    if any(sides) and not header[-1].closest(f"a, code, {ANY_HEADING}"):
        header[-1].append(Text(ALIGNMENTS + "".join(side[1][0] if side else "n" for side in sides)))


def rewrite_divs(page: PageTree) -> None:
    """Tables that are drawn with `div` elements become real ones."""
    for table in page.with_role("table", "grid"):
        if table.tag != "div" or table.select_one(_DIV_TABLES):
            continue
        rows = [children_of(row) for row in table.select("[role=row]")]
        cells = [cell for row in rows for cell in row]
        if cells and all(cell.attr("role") in _CELL_TAGS for cell in cells) and _can_be_cells(table, cells):
            for cell in cells:
                cell.tag = _CELL_TAGS[cell.attr("role") or "cell"]
            _become_table(page, table, rows)
    for table in page.classed(listed("markup.grids")):
        cells = children_of(table)
        width = sum(cell.has_class("table-header") for cell in cells)
        if width and len(cells) % width == 0 and _can_be_cells(table, cells):
            for index, cell in enumerate(cells):
                cell.tag = "th" if index < width else "td"
            _become_table(page, table, [cells[start : start + width] for start in range(0, len(cells), width)])


def _can_be_cells(table: Element, cells: list[Element]) -> bool:
    """They must be plain boxes, and hold all of the table's text."""
    if table.tag != "div" or any(cell.tag not in ("div", "span") for cell in cells):
        return False
    return "".join(table.stripped_strings) == "".join(text for cell in cells for text in cell.stripped_strings)


def _become_table(page: PageTree, table: Element, grid: Grid) -> None:
    _replace(table, [Element("tr", None, cells) for cells in grid])
    page.rename(table, "table")
