"""Text whose meaning is in its style gets the element that says the same."""

import re
from itertools import takewhile

from turbohtml import Element, Node, Text

from sitefold.extract.dom import ANY_HEADING, enclosing, outermost, texts_in
from sitefold.extract.markdown.css import KEEPS_LINES
from sitefold.extract.markdown.prices import old_prices
from sitefold.extract.markdown.tree import PageTree
from sitefold.extract.vocabulary import listed

_CODE = "pre, code, kbd, samp, tt"
_BLOCKS = listed("styles.block_tags")
_BOLD = dict.fromkeys(("bold", "bolder", "600", "700", "800", "900"), True) | dict.fromkeys(
    ("normal", "lighter", "100", "200", "300", "400"), False
)
_ITALIC = {"italic": True, "oblique": True, "normal": False}
_SCRIPTS = {"super": "sup", "sub": "sub"}
_SETS_CHILDREN_APART = ("flex", "inline-flex", "grid", "inline-grid")
_GOES_ON = re.compile(r".[\s.,:;!?%)\]’”]|[\s$€£¥₹(\[‘“@#].", re.DOTALL)  # the two characters at a seam


def rewrite(page: PageTree) -> None:
    _keep_lines(page)
    declared = {price: {"text-decoration": "line-through"} | page.styles.get(price, {}) for price in old_prices(page)}
    styles = {element: style for element, style in (page.styles | declared).items() if not element.closest(_CODE)}
    if not styles:
        return
    boxes: set[Node | None] = {each for each, style in styles.items() if style.get("display") == "inline-block"}
    for element, style in styles.items():
        display = style.get("display")
        if display in _SETS_CHILDREN_APART:
            for child in list(element):
                _set_apart(child.previous_sibling, child)
        elif element in boxes and element.previous_sibling in boxes:
            _set_apart(element.previous_sibling, element)
        elif (display in ("block", "table-cell") or element in declared) and element.tag not in _BLOCKS:
            _set_apart(element.previous_sibling, element)
            _set_apart(element, element.next_sibling)
        if element.tag == "span" and (tag := _SCRIPTS.get(style.get("vertical-align", ""))):
            page.rename(element, tag)
    struck = {element: True for element, style in styles.items() if "line-through" in style.get("text-decoration", "")}
    _mark(page, struck, ("s", "del", "strike"), "")
    for name, values, tags, already in (
        ("font-weight", _BOLD, ("strong", "b"), f"th, summary, dt, {ANY_HEADING}"),
        ("font-style", _ITALIC, ("em", "i"), ANY_HEADING),
    ):
        settings = {element: values[style[name]] for element, style in styles.items() if style.get(name) in values}
        _mark(page, {each: is_on for each, is_on in settings.items() if _counts(each, tags)}, tags, already)


def _keep_lines(page: PageTree) -> None:
    """Prose whose line ends are shown gets line breaks. With that style on it, the writer would take it for code."""
    holders = [each for each, style in page.styles.items() if style.get("white-space", "").startswith(KEEPS_LINES)]
    for element in holders:
        if style := element.attr("style"):
            element.attrs["style"] = style.lower().replace("white-space", "")
    for element in outermost(holders):
        has_blocks = _holds_blocks(element)
        for node in [node for node in texts_in(element) if "\n" in node.data and not enclosing(node, _CODE)]:
            if node.data.strip() or not has_blocks:
                first, *lines = node.data.split("\n")
                node.insert_before(Text(first))
                for line in lines:
                    node.insert_before(line_break := Element("br"), Text(line))
                    page.rename(line_break, "br")
                node.extract()


def _counts(element: Element, tags: tuple[str, ...]) -> bool:
    """The font of a link, a button or a whole box is the site's look. So is a paragraph's, if a style sheet sets it."""
    if element.tag in tags:
        return True
    is_text = element.tag in ("span", "font") or element.matches(":is(p, div, li, td)[style*=font]")
    return is_text and not _holds_blocks(element)


def _set_apart(before: Node | None, after: Node | None) -> None:
    """With a space, unless they are one price or one word, such as `$` and `12`."""
    if before is None or after is None or _is_a_line(before) or _is_a_line(after):
        return
    if isinstance(before, Text) and isinstance(after, Text):
        return
    left, right = before.text, after.text
    are_letters = len(left) == len(right) == 1 and (left + right).isalpha()
    if not are_letters and not _GOES_ON.fullmatch(left[-1:] + right[:1]):
        after.insert_before(Text(" "))


def _is_a_line(node: Node) -> bool:
    return isinstance(node, Element) and node.tag in _BLOCKS


def _mark(page: PageTree, settings: dict[Element, bool], tags: tuple[str, ...], already: str) -> None:
    """Wrap the text for which the nearest setting is on in the first of `tags`. `already` needs no such mark."""
    any_tag = ", ".join(tags)
    mixed: set[Node] = set()  # these hold a setting that is off, so they cannot be wrapped whole
    for element in [each for each, is_on in settings.items() if not is_on]:
        mixed.update(takewhile(lambda ancestor: ancestor not in mixed, element.ancestors))
        if holder := enclosing(element, any_tag):
            settings.setdefault(holder, True)
    for element, is_on in settings.items():
        if element.tag in tags and (not is_on or element in mixed):
            element.tag = "span"
    marked = ", ".join(filter(None, (any_tag, already)))
    for element in outermost([each for each, is_on in settings.items() if is_on and not each.closest(marked)]):
        if element in mixed or _holds_blocks(element):
            nodes = [node for node in texts_in(element) if node.data.strip() and _is_on(node, settings)]
            wrappers = [node.wrap(Element("span")) for node in nodes if not enclosing(node, f"{_CODE}, {marked}")]
        else:
            element.strip_tags(any_tag)
            wrappers = [element.wrap_children(Element("span"))] if element.text.strip() else []
        for wrapper in wrappers:
            page.rename(wrapper, tags[0])


def _is_on(node: Node, settings: dict[Element, bool]) -> bool:
    return next(settings[each] for each in node.ancestors if isinstance(each, Element) and each in settings)


def _holds_blocks(element: Element) -> bool:
    return next(element.iter_elements(_BLOCKS), None) is not None
