"""Lists that an editor wrote flat, with each item's level in a class, an attribute or a style."""

import re
from collections.abc import Iterator
from typing import NamedTuple, cast

from turbohtml import Element, Node, Text

from sitefold.extract.dom import children_of, enclosing, first_of, parent_of, texts_in
from sitefold.extract.markdown.list_markers import put_before
from sitefold.extract.markdown.lists import MAX_NESTING
from sitefold.extract.markdown.tree import PageTree, words_of
from sitefold.extract.vocabulary import listed

_LEVEL_CLASS = re.compile(r"(?:(?:ql-|list-)?indent-|public-DraftStyleDefault-depth|lst-kix_\w+-)(\d{1,2})\b")
_LEVEL_ATTRIBUTES = ("data-aria-level", "aria-level", "data-indent", "data-level")
_STATES_LEVEL = ", ".join(f"[{name}]" for name in (*_LEVEL_ATTRIBUTES, "data-list"))
_MARKED_ITEM = f"li:is({_STATES_LEVEL}, [data-indent] > *)"
_HANGS = r"text-indent:\s*-"  # the bullet stands in the margin
_MARGIN = r"margin-left:\s*(\d{1,3}(?:\.\d+)?)(px|pt|r?em|in)"
_LEVELS_IN = {"px": 1 / 20, "pt": 1 / 15, "em": 1, "rem": 1, "in": 4}  # a smaller margin is only spacing
_WORD_LEVEL = re.compile(r"\blevel(\d{1,2})")
_WORD_MARKER = re.compile(r"\s*+([^\w\s]|[oØüvq]|\(?\w{1,5}[.)]|\d[\d.]{1,12})\s{2}")
_NUMBER = re.compile(r"(\d{1,8})[.)]")


class _Item(NamedTuple):
    element: Element
    level: int
    tag: str  # of its list, which also gets these attributes if it starts with this item
    attributes: dict[str, str]


def rewrite(page: PageTree) -> None:
    if page.styled or page.styles or not page.classes.isdisjoint(listed("markup.word_items")):
        _rewrite_word(page)
    if page.tagged("li"):
        _rewrite_editors(page)


def _rewrite_word(page: PageTree) -> None:
    in_word = [each for each, style in page.styles.items() if _WORD_LEVEL.search(style.get("mso-list", ""))]
    in_word += [each for each in page.styled if each.tag == "p" and re.search(_HANGS, each.attr("style") or "")]
    paragraphs = [
        each for each in dict.fromkeys(in_word + page.classed(listed("markup.word_items"))) if each.tag in ("p", "div")
    ]
    from_word = {paragraph: item for paragraph in paragraphs if (item := _word_item(page, paragraph))}
    for run in _runs(list(from_word)):
        _nest(page, run, [from_word[paragraph] for paragraph in run])


def _rewrite_editors(page: PageTree) -> None:
    marked = page.root.select(_MARKED_ITEM) if page.marked(_STATES_LEVEL) else []
    marked += page.classed(frozenset(filter(_LEVEL_CLASS.fullmatch, page.classes)))
    marked += [each for each in page.styled if each.tag == "li" and _level_by_margin(each)]
    holders = dict.fromkeys(parent_of(each) if each.tag == "li" else each for each in marked)
    for holder in [each for each in holders if each and each.select_one("[class*=ql-indent-]")]:
        # Quill 1 starts a new list wherever bullets and numbers change.
        sides = (first_of(holder.previous_siblings), first_of(holder.next_siblings))
        holders |= dict.fromkeys(side for side in sides if isinstance(side, Element))
    lists = {_with_wrapper(each): each for each in holders if each and _is_flat_list(each)}
    for run in _runs(list(lists)):
        items = [_editor_item(page, item, lists[each]) for each in run for item in children_of(lists[each])]
        if len({item.level for item in items}) > 1 or any(item.element.attr("data-list") for item in items):
            _nest(page, run, items)


def _word_item(page: PageTree, paragraph: Element) -> _Item | None:
    """Word draws the bullet or the number as text, in front of the paragraph's own."""
    level = _WORD_LEVEL.search(page.styles.get(paragraph, {}).get("mso-list", ""))
    if drawn := paragraph.select_one('[style*="mso-list"][style*="ignore" i]'):
        marker = words_of(drawn.extract())
    elif found := _WORD_MARKER.match(paragraph.text):
        marker = found[1]
        _drop_characters(paragraph, found.end())
    elif level:
        marker = ""
    else:
        return None
    depth = int(level[1]) if level else 1
    if number := _NUMBER.fullmatch(marker):
        return _Item(paragraph, depth, "ol", {"start": number[1]})
    if len(marker) > 1:  # a letter or a number such as 2.1, which Markdown cannot count
        put_before(paragraph, marker)
    return _Item(paragraph, depth, "ul", {})


def _drop_characters(element: Element, count: int) -> None:
    for node in texts_in(element):
        node.data, count = node.data[count:], max(count - len(node.data), 0)


def _is_flat_list(element: Element) -> bool:
    if element.tag not in ("ul", "ol") or enclosing(element, "ul, ol") or element.select_one("ul, ol"):
        return False
    children = children_of(element)
    only_items = all(child.tag == "li" for child in children) and not any(map(_is_words, element))
    # On some items alone, aria-level is the rank of a heading.
    return only_items and len({child.attr("aria-level") is None for child in children}) == 1


def _is_words(node: Node) -> bool:
    return isinstance(node, Text) and bool(node.data.strip())


def _with_wrapper(holder: Element) -> Element:
    """Word for the web puts each item in a list of its own, and that in a div."""
    parent = parent_of(holder)
    return parent if parent and parent.has_class("ListContainerWrapper") and len(children_of(parent)) == 1 else holder


def _editor_item(page: PageTree, item: Element, holder: Element) -> _Item:
    stated = [each.attr(name) or "" for each in (item, holder) for name in _LEVEL_ATTRIBUTES]
    stated += _LEVEL_CLASS.findall(f"{item.attr('class')} {holder.attr('class')}")
    level = next((int(each) for each in stated if each.isdecimal() and len(each) < 3), _level_by_margin(item))
    kind = item.attr("data-list")  # Quill 2 writes every list as ol
    attributes = {name: value for name in ("start", "type", "data-checked") if (value := holder.attr(name))}
    if style := page.styles.get(holder, {}).get("list-style-type"):
        attributes["type"] = style
    return _Item(item, level, "ul" if kind in ("bullet", "checked", "unchecked") else holder.tag, attributes)


def _level_by_margin(item: Element) -> int:
    margin = re.search(_MARGIN, item.attr("style") or "")
    return int(float(margin[1]) * _LEVELS_IN[margin[2]]) if margin else 0


def _runs(elements: list[Element]) -> Iterator[list[Element]]:
    """The groups of those that follow one another."""
    members = set(elements)
    for element in [each for each in elements if each.parent and first_of(each.previous_siblings) not in members]:
        run = [element]
        while isinstance(following := first_of(run[-1].next_siblings), Element) and following in members:
            run.append(following)
        yield run


def _nest(page: PageTree, replaced: list[Element], items: list[_Item]) -> None:
    top = Element("div")
    replaced[0].insert_before(top)
    for element in replaced:
        element.extract()
    opened: list[tuple[int, Element]] = []  # the lists that can take more items, outermost first
    for element, level, tag, attributes in items:
        while len(opened) > 1 and level <= opened[-2][0]:
            opened.pop()
        is_deeper = bool(opened) and level > opened[-1][0] and len(opened) < MAX_NESTING
        if opened and not is_deeper:
            _, holder = opened.pop()
            if holder.tag == tag:
                opened.append((level, holder))
        if not opened or opened[-1][0] != level:
            holder = Element(tag, attributes)
            parent = cast("Element", opened[-1][1][-1]) if opened else top  # the last item of the list above
            parent.append(holder)
            page.rename(holder, tag)
            opened.append((level, holder))
        opened[-1][1].append(element)
        if element.tag != "li":
            page.rename(element, "li")
