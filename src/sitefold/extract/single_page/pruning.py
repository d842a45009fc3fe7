"""Take the unwanted blocks out of the tree, with the pictures that belong to them."""

from turbohtml import Element, Text

from sitefold.extract.single_page.columns import extent, running_totals
from sitefold.extract.single_page.names import BOILERPLATE, Role, name_of, roles_of, words_of
from sitefold.extract.single_page.page import SegmentedPage
from sitefold.extract.single_page.segments import Blank

_CELLS = ("td", "th")
_CONTAINERS = frozenset({"article", "body", "div", "main", "section"})
_NO_ILLUSTRATION = (BOILERPLATE | Role.PROMOTION | Role.BYLINE | Role.COMMENT) & ~Role.HEADER
_NO_PICTURE = _NO_ILLUSTRATION | Role.CARD | Role.PRODUCT | Role.FORM


def prune(page: SegmentedPage, kept: list[bool]) -> Element:
    """Return an element that holds the kept blocks and no others. At least one block must be kept."""
    kept = _without_captions(page, kept)
    running = running_totals(kept)
    root = _root(page, running)
    stays = [False] * len(page.boxes)
    stays[root] = True
    for index, box in enumerate(page.boxes[root + 1 :], root + 1):
        if not stays[box.parent]:
            continue
        if running[box.end] > running[box.start]:
            stays[index] = True
        elif box.tag in _CELLS:  # its neighbours must stay in their columns
            box.element.clear()
        else:
            box.element.extract()
    for block, is_kept in zip(page.blocks, kept, strict=True):
        if not is_kept and stays[block.box]:
            for node in block.nodes:
                node.extract()
    for blank in page.blanks:
        if stays[blank.box] and not _belongs(page, blank, kept, running):
            blank.element.extract()
    return page.boxes[root].element


def _without_captions(page: SegmentedPage, kept: list[bool]) -> list[bool]:
    """A picture amid the content stays when its caption is dropped. Return `kept` with such pictures added."""
    kept = kept.copy()
    for index in range(*extent(kept)):
        if kept[index] or page.block_roles[index] & _NO_PICTURE or (holder := page.illustration(index)) is None:
            continue
        if page.link_sizes[index] < page.sizes[index]:  # or else it is a teaser
            kept[index] = True
            for text in [node for node in holder.element.descendants if type(node) is Text]:
                text.extract()
    return kept


def _root(page: SegmentedPage, running: list[int]) -> int:
    """The container of all that is kept, and of the pictures before and after it."""
    index = page.innermost_box(running)
    while index and not page.own_roles[index] & Role.MAIN:
        parent = page.parents[index]
        if page.boxes[index].tag in _CONTAINERS and page.box_spans[index] != page.box_spans[parent]:
            break
        index = parent
    return index


def _belongs(page: SegmentedPage, blank: Blank, kept: list[bool], running: list[int]) -> bool:
    """A picture or a rule stays if it touches kept text, or lies amid it, and is not named as something else."""
    element = blank.element
    box = page.boxes[blank.box]
    position = blank.position
    if element.tag in _CELLS:
        return True
    touches = any(kept[max(box.start, position - 1) : min(box.end, position + 1)])
    is_amid = running[box.start] < running[position] < running[box.end]
    return (touches or is_amid) and not roles_of(words_of(name_of(element))) & _NO_ILLUSTRATION
