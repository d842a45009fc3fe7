"""Line numbers beside code, which are known by their shape where that is certain, else by their class."""

import re
from itertools import pairwise

from turbohtml import Element, Text

from sitefold.extract.markdown.tree import PageTree, children_of, enclosing, is_blank

_GUTTER_CLASSES = frozenset(
    """lineno linenos linenodiv ln lnt line-number line-no line-numbers-rows line-numbers-wrapper linenumber gutter
    hljs-ln-numbers rouge-gutter blob-num crayon-nums CodeMirror-linenumber cm-gutters source-line-no
    react-syntax-highlighter-line-number urvanov-syntax-highlighter-nums""".split()  # noqa: SIM905
)
_NUMBERS = re.compile(r"[\d\s]*")
_MIN_LINES = 3


def drop_gutters(page: PageTree) -> None:
    for table in page.tagged("table"):
        if table.find("pre") and not table.find("table"):
            _unwrap_code(page, table)
    for element in page.classed(_GUTTER_CLASSES):
        if _NUMBERS.fullmatch(element.text) and _is_beside_code(element):
            element.extract()


def _unwrap_code(page: PageTree, table: Element) -> None:
    """Replace a table of numbers beside code with the code, under the title that its first row may hold."""
    rows = [children_of(row) for row in table.iter_elements("tr")]
    title = rows.pop(0)[0] if len(rows) > 1 and len(rows[0]) == 1 and not rows[0][0].find("pre") else None
    if not rows or not table.parent or not all(_is_numbered_code(cells) for cells in rows):
        return
    if not _count_up([number for numbers, _ in rows for number in _numbers_in(numbers)]):
        return
    code = list(rows[0][1])
    if len(rows) > 1:  # a row for each line
        if not all(_is_one_line_of_code(cell) for _, cell in rows):
            return
        block = Element("pre", None, [Text("\n".join(cell.text.strip("\n") for _, cell in rows))])
        page.rename(block, "pre")
        code = [block]
    titles = [each for each in (table.find("caption"), title) if each and not is_blank(each)]
    for each in titles:
        each.tag = "div"
    table.replace_with(*titles, *code)


def _is_numbered_code(cells: list[Element]) -> bool:
    return len(cells) == 2 and cells[1].find("pre") is not None and not enclosing(cells[0], "thead")


def _is_one_line_of_code(cell: Element) -> bool:
    code = cell.text.strip()
    return "\n" not in code and any(block.text.strip() == code for block in cell.select("pre"))


def _numbers_in(cell: Element) -> list[str]:
    return " ".join(cell.stripped_strings).split()


def _is_beside_code(element: Element) -> bool:
    if element.tag == "td" or element.closest("pre, code"):
        return True
    return "gutter" not in (element.attr("class") or "") and not element.has_class("ln")


def _count_up(words: list[str]) -> bool:
    if not words or not all(word.isascii() and word.isdigit() and len(word) < 9 for word in words):
        return False
    return all(int(second) == int(first) + 1 for first, second in pairwise(words))


def drop_inline(block: Element, code: str) -> bool:
    """Remove the numbers if each line starts with the next one in an element of its own. Say whether it did."""
    if not code.lstrip()[:1].isdigit():
        return False
    numbers = []
    touches_code = False
    at_line_start, after_number = True, False
    for node in block.descendants:
        if not isinstance(node, Text) or not (text := node.data):
            continue
        if at_line_start and text.strip().isdigit() and "\n" not in text and len(node.parent or ()) == 1:
            numbers.append(node)
            at_line_start, after_number = False, True
            continue
        # A column of data has space or punctuation after its numbers. Only a gutter runs straight into the code.
        touches_code = touches_code or (after_number and text[0] not in " \t\n,.:;)|-")
        at_line_start, after_number = text.endswith("\n"), False
    lines = code.strip().count("\n") + 1
    if not (touches_code and len(numbers) == lines >= _MIN_LINES and _count_up([n.data.strip() for n in numbers])):
        return False
    for number in numbers:
        number.extract()
    return True
