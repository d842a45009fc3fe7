"""What stands beside lines of code: their numbers go, and the signs of a diff that a style sheet draws are written.

Line numbers are known by their shape where that is certain, else by their class.
"""

import re
from functools import lru_cache
from itertools import pairwise, takewhile

from turbohtml import Element, Text

from sitefold.extract.dom import (
    children_of,
    enclosing,
    first_of,
    fits,
    is_blank,
    is_longer,
    outermost,
    parent_of,
    text_size,
    texts_in,
)
from sitefold.extract.markdown.characters import ADDED, REMOVED
from sitefold.extract.markdown.tree import PageTree
from sitefold.extract.vocabulary import listed

_NUMBERS = re.compile(r"[\d\s]*")
_HUNK = re.compile(r"\s*@@ -\d+(?:,\d+)? \+\d+(?:,\d+)? @@")
_DIFF_LINE = re.compile(r"[-+ \\]|@@ |$|diff ")
_MAX_NUMBERS = 20  # characters beside a line of a diff
_MIN_LINES = 3
_MARKS = dict.fromkeys(listed("code.added"), ADDED) | dict.fromkeys(listed("code.removed"), REMOVED)
_SIGNS = {ADDED: "+", REMOVED: "-"}


def unwrap_tables(page: PageTree) -> None:
    for table in page.tagged("table") if page.tagged("pre") else ():
        if table.find("pre") and not table.find("table"):
            _unwrap_code(page, table)


def drop_numbers(page: PageTree) -> None:
    for element in page.classed(listed("code.gutters")):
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
    return not element.matches(".gutter, .ln")


def _count_up(words: list[str]) -> bool:
    if not words or not all(word.isascii() and word.isdigit() and len(word) < 9 for word in words):
        return False
    return all(int(second) == int(first) + 1 for first, second in pairwise(words))


def drop_inline_numbers(block: Element, code: str) -> bool:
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


def join_diff_lines(page: PageTree) -> None:
    """A diff that has a box or a row for each line is known by the heads of its hunks."""
    if "@@ -" not in page.text:
        return
    heads = [node for node in texts_in(page.root) if _HUNK.match(node.data) and not enclosing(node, "code, pre")]
    rows = list(map(_with_numbers, dict.fromkeys(filter(None, (enclosing(head, "div, tr, li") for head in heads)))))
    for box, first in {parent_of(line): line for line in reversed(rows)}.items():
        lines = [first, *(each for each in first.next_siblings if isinstance(each, Element))]
        texts = list(takewhile(_DIFF_LINE.match, map(_line_of_diff, lines)))
        if box is None or not _HUNK.match(_line_of_diff(first)) or not re.search("\n[-+]", "\n".join(texts)):
            continue
        if isinstance(names := first_of(first.previous_siblings), Element) and "+++ " in names.text:
            texts.insert(0, _line_of_diff(names.extract()))
            lines.insert(0, names)
        block = Element("pre", {"class": "language-diff"}, [Text("\n".join(texts))])
        page.rename(block, "pre")
        table = first.closest("table") if first.tag == "tr" else None
        (table or first).insert_before(block)
        for line in lines[: len(texts)]:
            line.extract()
        if table and is_blank(table):
            table.extract()


def _with_numbers(line: Element) -> Element:
    row = enclosing(line, "tr")
    return line if row is None or is_longer(row, text_size(line) + _MAX_NUMBERS) else row


def _line_of_diff(line: Element) -> str:
    """Without the cells that hold its numbers."""
    if line.find("br"):
        parts = (
            each.data.replace("\n", "") if isinstance(each, Text) else "\n" * fits(each, "br")
            for each in line.descendants
        )
        return "".join(parts).strip("\n")
    cells = children_of(line) if line.tag == "tr" else [line]
    while len(cells) > 1 and _NUMBERS.fullmatch(cells[0].text):
        del cells[0]
    return "".join(cell.text for cell in cells).strip("\n")


def mark_diffs(page: PageTree) -> None:
    """Put a mark where each added or removed part of a code block begins."""
    if not page.tagged("pre"):
        return
    named = page.classed(frozenset(filter(_mark_named, page.classes)))
    parts = [each for each in named + page.tagged("ins", "del") if enclosing(each, "pre")]
    for part in outermost(list(dict.fromkeys(parts))):
        if part.tag in ("div", "td") or _ends_its_line(part):
            _mark(part, next(filter(None, map(_mark_named, [part.tag, *(part.attr("class") or "").split()]))))


@lru_cache(4096)
def _mark_named(name: str) -> str:
    words = [word for word in name.replace("_", "-").split("-") if word and word not in listed("code.diff_fillers")]
    return _MARKS.get(words[0], "") if len(words) == 1 and name[0] != "-" else ""


def _ends_its_line(part: Element) -> bool:
    after = part.next_sibling
    return not isinstance(after, Text) or after.data.startswith("\n") or part.text.endswith("\n")


def _mark(part: Element, mark: str) -> None:
    *lines, last = part.text.split("\n")
    part.set_text("".join(f"{mark}{line}\n" for line in lines) + (f"{mark}{last}" if last or not lines else ""))


def with_signs(code: str, language: str) -> tuple[str, str]:
    """Turn the marks into a column of signs, unless the code has its own. A mark inside a line is dropped."""
    lines = code.split("\n")
    changed = [line for line in lines if line[:1] in _SIGNS]
    if not all(line[1:].startswith(_SIGNS[line[0]]) for line in changed):
        code = "\n".join(_SIGNS.get(line[:1], " ") + line if line else "" for line in lines)
        language = "diff"
    return code.replace(ADDED, "").replace(REMOVED, ""), language
