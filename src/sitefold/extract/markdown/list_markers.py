"""What stands before an item, where Markdown's own bullets and numbers cannot say it: letters and task boxes."""

import re
from itertools import islice

from turbohtml import Element, Node, Text

from sitefold.extract.dom import children_of, enclosing, parent_of, texts_in
from sitefold.extract.markdown.characters import verbatim
from sitefold.extract.markdown.icons import CROSS, TICK
from sitefold.extract.markdown.tree import PageTree, become_text
from sitefold.extract.vocabulary import css, listed

_TYPES = {"a": "lower-alpha", "A": "upper-alpha", "i": "lower-roman", "I": "upper-roman"}
_NUMBERING = re.compile(r"(lower|upper)-(alpha|latin|roman)")
_NAMED_NUMBERING = r"(?<![a-z])(?:(lower|upper)[-_]?)?(alpha|latin|roman)(?![a-z])"  # as in `list-[upper-roman]`
_OWN_LABEL = r"\(?(?:[a-z]|[ivx]{1,5}|\d\d?)\)(?:\s|$)"
_INTEGER = re.compile(r"\s*([-+]?\d{1,8})(?!\d)", re.ASCII)
_ROMAN = (
    (1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l"), (40, "xl"),
    (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i"),
)  # fmt: skip
_MAX_ROMAN = 3999

_MAX_NODES_BEFORE_BOX = 20


def rewrite_numbers(page: PageTree) -> None:
    """Markdown counts only upwards and in digits. Any other list becomes bullets that begin with their label."""
    for holder in dict.fromkeys(page.tagged("ol")):
        items = [item for item in children_of(holder) if item.tag == "li"]
        if holder.tag != "ol" or not items:
            continue
        numbers = _numbers(holder, items)
        numbering = _numbering(page, holder, items[0])
        if all(map(_has_own_label, items)):  # a style sheet hides the numbers
            holder.tag = "ul"
        elif numbering or numbers[0] < 0 or numbers != list(range(numbers[0], numbers[0] + len(items))):
            holder.tag = "ul"
            for item, number in zip(items, numbers, strict=True):
                put_before(item, f"{_spelled(number, numbering)}.")
        else:
            holder.attrs.pop("reversed", None)


def _has_own_label(item: Element) -> bool:
    start = next(item.stripped_strings, "")
    return ")" in start[:7] and bool(re.match(_OWN_LABEL, start))


def _numbers(holder: Element, items: list[Element]) -> list[int]:
    step = -1 if "reversed" in holder.attrs else 1
    number = _integer(holder, "start", len(items) if step < 0 else 1)
    numbers = []
    for item in items:
        numbers.append(_integer(item, "value", number))
        number = numbers[-1] + step
    return numbers


def _integer(element: Element, name: str, default: int) -> int:
    found = _INTEGER.match(element.attr(name) or "")
    return int(found[1]) if found else default


def _numbering(page: PageTree, holder: Element, first: Element) -> str:
    """Such as "lower-alpha". Empty for digits."""
    styles = (page.styles.get(each, {}).get("list-style-type", "") for each in (first, holder))
    # With "none", a style sheet draws the markers itself, and the type is the best guess at them.
    stated = next((style for style in styles if style not in ("", "none")), first.attr("type") or holder.attr("type"))
    if not stated and (names := holder.attr("class")) and (named := re.search(_NAMED_NUMBERING, names)):
        return f"{named[1] or 'lower'}-{named[2]}"
    found = _NUMBERING.search(_TYPES.get(stated or "", stated or ""))
    return found[0] if found else ""


def _spelled(number: int, numbering: str) -> str:
    label = ""
    if not numbering or not 0 < number <= _MAX_ROMAN:
        return str(number)
    if numbering.endswith("roman"):
        for value, letters in _ROMAN:
            count, number = divmod(number, value)
            label += letters * count
    while number:
        number, letter = divmod(number - 1, 26)
        label = chr(ord("a") + letter) + label
    return label.upper() if numbering.startswith("upper") else label


def rewrite_tasks(page: PageTree) -> None:
    """`[x]` or `[ ]` for each item that begins with a box, or says itself whether it is done."""
    if not page.tagged("li", "input"):
        return
    done: dict[Element, bool] = {}
    drawn = page.classed(listed("markup.task_boxes"))
    if drawn or page.marked("[role=checkbox], [data-checked], [data-list]"):
        for item in page.root.select(css("markup.tasks")):
            done[item] = item.matches(css("markup.done")) or item.matches("[data-checked=true] > *")
    boxes = [each for each in page.tagged("input") if each.matches("[type=checkbox i]")]
    boxes += [each for each in page.with_role("checkbox") if each.tag != "li"]
    for box in boxes + [each for each in drawn if each.tag != "ul"]:
        if (holder := enclosing(box, "li")) and _is_task_box(box, holder):
            done.setdefault(holder, box.matches(css("markup.done")))
        elif box.matches("td > input[disabled]:only-child"):
            become_text(box, TICK if box.matches(css("markup.done")) else CROSS)
        elif box.matches("p > input[disabled], .chcklst-box"):
            become_text(box, "☑ " if box.matches(css("markup.done")) else "☐ ")
    for item, is_done in done.items():
        if item.text.strip():
            put_before(item, verbatim("[x]" if is_done else "[ ]"))


def _is_task_box(box: Element, item: Element) -> bool:
    """A box that works, and has an id or a name, is a menu's switch or a form's field."""
    if not (box.matches("[disabled], :not([id], [name])") or item.matches("[class*=task], [class*=task] > *")):
        return False
    for node in islice(item.descendants, _MAX_NODES_BEFORE_BOX):
        if node == box or (isinstance(node, Text) and node.data.strip()):
            return node == box
    return False


def put_before(item: Element, marker: str) -> None:
    """Put `marker` on the item's first line, outside any emphasis or link there."""
    start: Node | None = next((node for node in texts_in(item) if node.data.strip()), None)
    first = start
    while start and (parent := parent_of(start)) and parent != item:
        start = parent
        if parent.tag not in ("p", "div", "section", "label"):
            first = parent
    if first is None or (isinstance(first, Element) and first.tag in ("pre", "table", "ul", "ol", "dl", "blockquote")):
        item.insert(0, Text(f"{marker} "))
    else:
        first.insert_before(Text(f"{marker} "))
