"""Definition lists as bullet lists, no lists that are only layout, and nothing empty."""

from turbohtml import Element, Node, Text

from sitefold.extract.dom import ANY_HEADING, children_of, enclosing, first_of, is_blank, parent_of
from sitefold.extract.markdown.characters import SPACER
from sitefold.extract.markdown.emphasis import ANY_EMPHASIS
from sitefold.extract.markdown.tree import PageTree

MAX_NESTING = 8

_NESTS = "ul, ol, menu, blockquote, :not(ul, ol, menu) > li"
# A list with a class is styled, and its paragraphs say nothing about its spacing.
_SPACED_ITEMS = "li:is(:is(ul, ol):not([class]) > :has(> p), :has(> p + :is(pre, blockquote), > pre + p))"
_ONE_LINE_HOSTS = f"a, td, th, code, kbd, samp, {ANY_EMPHASIS}, {ANY_HEADING}"


def rewrite(page: PageTree) -> None:
    for element in page.tagged("li", "blockquote"):
        # A bare empty item is a bullet that the author meant. Any other held an icon or a control.
        if is_blank(element) and (element.attrs or children_of(element)) and not element.select_one("pre, hr, ul, ol"):
            element.extract()
        elif element.tag == "li" and element.attrs:
            _join_wrapper(element)
    if page.tagged("li"):
        _unwrap_sections(page)
        for holder in dict.fromkeys([item.parent for item in page.root.select(_SPACED_ITEMS)]):
            if isinstance(holder, Element) and not holder.closest(_ONE_LINE_HOSTS):
                _loosen(holder)
    for definitions in page.tagged("dl"):
        if definitions.tag == "dl":
            _rewrite_definitions(definitions)


def flatten_deep(root: Element) -> None:
    """Lists and quotations below `MAX_NESTING` others become plain blocks."""
    depths: dict[Element | None, int] = {None: 0}
    for element in root.select(_NESTS):
        depths[element] = depths.get(enclosing(element, _NESTS), 0) + 1
    for element in [each for each, depth in depths.items() if each and depth > MAX_NESTING]:
        for item in [each for each in (element, *children_of(element)) if each.tag == "li"]:
            item.tag = "div"
            item.insert(0, Text("• "))
        element.tag = "div"


def _join_wrapper(item: Element) -> None:
    """Lexical and TinyMCE give a nested list an item of its own, without a bullet. It belongs to the item before."""
    inner = first_of(item)
    if isinstance(inner, Element) and inner.tag in ("ul", "ol") and not first_of(inner.next_siblings):
        before = first_of(item.previous_siblings)
        if isinstance(before, Element) and before.tag == "li":
            before.append(inner)
            item.extract()


def _unwrap_sections(page: PageTree) -> None:
    """Bullets that each hold a heading are a page's sections or cards."""
    headed = dict.fromkeys([item for heading in page.headings if (item := heading.closest("li"))])
    for holder in dict.fromkeys(map(parent_of, headed)):
        if holder and holder.tag == "ul" and all(item in headed for item in children_of(holder)):
            for element in (holder, *children_of(holder)):
                element.tag = "div"


def _loosen(holder: Element) -> None:
    """The writer spaces out only the items that hold two paragraphs."""
    for item in children_of(holder):
        if item.tag == "li" and not is_blank(item):
            item.append(Element("p", None, [Text(SPACER)]))


def _rewrite_definitions(definitions: Element) -> None:
    """Each term is an item, and its definitions go inside it, so nested lists keep their shape."""
    for group in children_of(definitions):
        if group.tag == "div":
            group.unwrap()
    item = None
    is_defined = has_items = False
    for child in children_of(definitions):
        if child.tag == "dt" and not is_blank(child):
            item = child
            is_defined = False
            has_items = True
            child.tag = "li"
        elif item and child.tag == "dd":
            if not is_defined and next(item.iter_elements(), None) is None:
                item.wrap_children(Element("strong"))
            is_defined = True
            _define(item, child)
        else:
            item = None
    if has_items:
        definitions.tag = "ul"
        _join_previous(definitions)


def _define(item: Element, definition: Element) -> None:
    first = first_of(definition)
    definition.tag = "div"
    item.append(definition)
    if isinstance(first, Element) and first.tag in ("dl", "ul", "ol") and not first_of(first.next_siblings):
        definition.unwrap()  # an outline, which needs no blank lines


def _join_previous(definitions: Element) -> None:
    """Generators give each term a list of its own. To keep those apart, Markdown would have to alternate bullets."""
    between: list[Node] = []
    for node in definitions.previous_siblings:
        if isinstance(node, Element) and node.tag == "ul":
            node.extend(list(definitions))
            for leftover in (*between, definitions):
                leftover.extract()
            return
        if not is_blank(node) or (isinstance(node, Element) and node.tag not in ("a", "span")):
            return
        between.append(node)
