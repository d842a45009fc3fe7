"""Drop what a page says twice for the sake of its layout: once for each size of screen, or in a carousel's loop."""

from itertools import compress

from sitefold.extract.single_page.names import BOILERPLATE, Role
from sitefold.extract.single_page.page import SegmentedPage

_MIN_COPY = 25  # letters; anything shorter is a label or a value
_NEAR = 5  # blocks
_SENTENCE, _LONG = 80, 200
_MEANT = Role.QUOTE | Role.TABLE | Role.FIGURE
_MAY_GO = BOILERPLATE | Role.PROMOTION | Role.HIDDEN  # a later pass may cut the first of the two


def drop_copies(page: SegmentedPage, kept: list[bool]) -> None:
    """A box goes if all of it was kept earlier in other markup, or if it is the same card again.

    A line that several entries share is in the same markup, and stays. So does all that an article or a manual repeats.
    """
    firsts: dict[str, int] = {}
    roles = page.block_roles
    originals = {index: firsts.setdefault(page.texts[index], index) for index in compress(range(len(kept)), kept)}
    if len(firsts) == len(originals) or page.facts.is_article or page.boxes[0].element.select_one("pre, code"):
        return
    for box in page.boxes:
        if originals.get(box.start, box.start) == box.start or roles[box.start] & _MEANT:
            continue
        blocks = [index for index in range(box.start, box.end) if kept[index]]
        if sum([page.sizes[index] for index in blocks]) < _MIN_COPY:
            continue
        sources = [originals[index] for index in blocks]
        if max(sources) < box.start and _is_copy(page, blocks, sources):
            kept[box.start : box.end] = [False] * (box.end - box.start)


def _is_copy(page: SegmentedPage, blocks: list[int], sources: list[int]) -> bool:
    roles = page.block_roles
    longest, source = max(zip(blocks, sources, strict=True), key=lambda pair: page.sizes[pair[0]])
    if roles[source] & ~roles[longest] & _MAY_GO or roles[source] & roles[longest] & Role.FOLDED:  # tabs stand alone
        return False
    if sources != sorted(set(sources)) or sources[-1] - sources[0] > blocks[-1] - blocks[0] + _NEAR:
        return False
    size = sum([page.sizes[index] for index in blocks])
    is_named = any(roles[index] & Role.HEADING or page.link_sizes[index] for index in blocks)
    if len(blocks) > 1 and is_named:
        return True
    if roles[longest] & ~roles[source] & Role.HEADING:
        return False
    if page.paths[longest] == page.paths[source]:  # the entries of one list may differ in their classes
        return size >= _LONG and page.styles[longest] != page.styles[source]
    return size >= _SENTENCE or longest - source <= _NEAR
