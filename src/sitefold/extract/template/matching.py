"""Find a template's boilerplate on a page, and cut it. The content itself is never walked."""

from collections.abc import Iterable

from msgspec import Struct
from turbohtml import Element, Node, Text

from sitefold.extract.dom import first_of, text_size
from sitefold.extract.template.blocks import LayoutBlock, assign_keys, blocks_in, prose_size
from sitefold.extract.template.model import Boilerplate, Level, Template

MIN_MENU_LINKS = 4
MAX_COPYRIGHT_SIZE = 300
MIN_KNOWN_TEXT = 20  # characters of known wording that identify boilerplate wherever it stands


class TemplateMatch(Struct):
    """What a template found on a page."""

    boilerplate: list[Node] = []
    first_key: str = ""
    has_content: bool = False
    has_unknown_menu: bool = False


def find_boilerplate(body: Element, template: Template) -> list[Node] | None:
    """The blocks to cut, or None if the page does not fit."""
    found = match_template(body, template.top)
    count = len(found.boilerplate)
    is_known = count >= template.min_boilerplate or (not count and found.first_key in template.bare)
    return found.boilerplate if is_known and found.has_content and not found.has_unknown_menu else None


def cut(boilerplate: Iterable[Node]) -> None:
    for node in boilerplate:
        _remove_rule_line(node.previous_siblings)
        _remove_rule_line(node.next_siblings)
        node.extract()


def match_template(body: Element, top: Level) -> TemplateMatch:
    found = TemplateMatch()
    _search(body, top, found)
    return found


def _search(wrapper: Element, level: Level, found: TemplateMatch) -> None:
    blocks = blocks_in(wrapper)
    assign_keys(blocks, level.naming)
    rest = []
    for block in blocks:
        found.first_key = found.first_key or block.key
        if (boilerplate := level.boilerplate.get(block.key)) and _looks_like(block.node, boilerplate):
            found.boilerplate.append(block.node)
        else:
            rest.append(block)
    if rest and (level.inner or level.heads or level.kept):
        _search_rest(rest, level, found)
    elif rest:
        found.has_content = True


def _search_rest(blocks: list[LayoutBlock], level: Level, found: TemplateMatch) -> None:
    main = _main_block(blocks, level)
    for block in blocks:
        if block.wrapper and (inner := level.heads.get(block.key, level.inner if block is main else None)):
            _search(block.wrapper, inner, found)
            continue
        is_beside = block is not main and level.kept is not None and main.key in level.mains
        is_unknown = is_beside and block.key not in (level.kept or ())
        if (is_beside and _is_copyright(block)) or (is_unknown and _is_displaced_boilerplate(block, level)):
            found.boilerplate.append(block.node)
        else:
            found.has_content = True
            found.has_unknown_menu |= is_unknown and _is_menu(block.node)


def _main_block(blocks: list[LayoutBlock], level: Level) -> LayoutBlock:
    likely = [block for block in blocks if block.key in level.mains] or blocks
    return likely[0] if len(likely) == 1 else max(likely, key=lambda block: len(block.node.text))


def _looks_like(node: Element | Text, boilerplate: Boilerplate) -> bool:
    if not boilerplate.has_h1 and isinstance(node, Element) and (node.tag == "h1" or node.find("h1")):
        return False
    text = node.text
    is_as_sampled = (
        (not boilerplate.phrases or any(map(text.__contains__, boilerplate.phrases)))
        and (boilerplate.max_size is None or len(text) <= boilerplate.max_size)
        and (len(text) <= boilerplate.max_prose or prose_size(node) <= boilerplate.max_prose)
    )
    return is_as_sampled or (boilerplate.takes_any_menu and _is_menu(node))


def _is_copyright(block: LayoutBlock) -> bool:
    """Each part of a large site may name its own authors, so a sample cannot show them all."""
    return "©" in block.opening and text_size(block.node) <= MAX_COPYRIGHT_SIZE


def _is_displaced_boilerplate(block: LayoutBlock, level: Level) -> bool:
    """A footer without its usual "Previous" has another key, but still says what the footer says."""
    text = block.node.text
    for boilerplate in level.boilerplate.values():
        known = sum(len(phrase) for phrase in boilerplate.phrases if phrase in text)
        if known >= MIN_KNOWN_TEXT and 2 * known >= prose_size(block.node) and _looks_like(block.node, boilerplate):
            return True
    return False


def _is_menu(node: Element | Text) -> bool:
    return len(node.select("a[href]")) >= MIN_MENU_LINKS and prose_size(node) < text_size(node) / 3


def _remove_rule_line(neighbours: Iterable[Node]) -> None:
    """A line that set boilerplate apart from the content goes with it."""
    if isinstance(line := first_of(neighbours), Element) and line.tag == "hr":
        line.extract()
