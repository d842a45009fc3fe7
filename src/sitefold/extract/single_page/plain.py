"""Keep all the content of a plain page, such as a manual's or a hand-written one.

The model learnt from commercial pages, which mix teasers and offers into their content. On a page that shows no sign
of that, a block is dropped only if its author's own markup says that it is no content.
"""

from operator import mul

from sitefold.extract.single_page.columns import extent, running_totals
from sitefold.extract.single_page.names import BOILERPLATE, CLUTTER, Role
from sitefold.extract.single_page.page import SegmentedPage
from sitefold.extract.single_page.segments import Box
from sitefold.extract.single_page.wording import Cues, has_cue
from sitefold.extract.vocabulary import css

_EDITORIAL = Role.PROMOTION | Role.COMMENT | Role.BYLINE | Role.CARD
_DOUBTFUL = 0.3
_LABEL = 120
_SMALL_PAGE = 1500
_INTRODUCTION = 300
_MAX_COMMERCE_SHARE = 0.1
_COMMERCE = Role.PRODUCT | Role.COMMENT
_NEVER_CONTENT = Role.FOOTER | Role.OVERLAY | Role.COMMENT | Role.PROMOTION
_MENU_IF_LINKS = Role.HEADER | Role.ASIDE | Role.CONTROL


def keep_plain_content(
    page: SegmentedPage, kept: list[bool], scores: list[float], cues: Cues, post: Box | None
) -> None:
    """`post` is the box of a post's text. Sidebars and bylines stand around it, even within the main landmark."""
    running = running_totals(map(mul, page.sizes, kept))
    main = _main(page, running)
    is_small = page.running_size[-1] < _SMALL_PAGE
    region = main or page.boxes[0 if is_small else page.innermost_box(running)]
    if not (is_small or _is_plain(page, region, kept, is_main=main is not None)):
        return
    if post and region.start <= post.start and post.end <= region.end:
        region = post
    unwanted = _NEVER_CONTENT if is_small else _NEVER_CONTENT | Role.FORM
    candidates = [index for index in range(region.start, region.end) if not page.block_roles[index] & unwanted]
    if is_small and not main:
        candidates = sorted(set(candidates) - _menus_around(page, kept))
    content = {index for index in candidates if not _is_menu(page, index)}
    if not content:
        return
    if main:
        for index in [*range(main.start), *range(main.end, len(kept))]:
            kept[index] &= not page.block_roles[index] & BOILERPLATE
    # Links amid the content are a table of contents. After a mere introduction, they are what the page is for.
    first = max(min(content), page.headline)
    head = page.boxes[page.block_parents[page.headline]]
    if min((index for index in content if page.prose[index]), default=0) >= head.end:  # a header, with its own menu
        first = max(first, head.end - 1)
    is_brief = is_small or sum([page.prose[index] for index in content]) <= _INTRODUCTION
    last = region.end if is_brief else max(content)
    back = [
        index
        for index in candidates
        if index in content or (first < index < last and not page.block_roles[index] & Role.CONTROL)
    ]
    has_code = region.element.select_one("pre" if page.facts.is_article else "pre, code") is not None
    if not has_code and (clutter := _dropped_clutter(page, region, kept, cues)):
        back = [index for index in back if scores[index] >= _DOUBTFUL and index not in clutter]
    for index in back:
        kept[index] = True


def _menus_around(page: SegmentedPage, kept: list[bool]) -> set[int]:
    """The small boxes of links outside the box of the headline and the text. Larger ones are what the page is for."""
    first, end = extent(kept)
    text = page.common_box(min(first, page.headline), max(end - 1, page.headline))
    around = {index for index, box in enumerate(page.boxes) if box.start <= text.start and text.end <= box.end}
    menus: set[int] = set()
    for box in page.boxes:
        size = page.size_of(box)
        if box.parent in around and not text.start < box.end <= text.end and 3 * size < page.size_of(text):
            is_pager = box.element.select_one(css("layout.controls")) is not None
            if is_pager or 3 * sum(page.link_sizes[box.start : box.end]) > size:
                menus.update(range(box.start, box.end))
    return menus


def all_but_boilerplate(page: SegmentedPage) -> list[bool]:
    main = _main(page, page.running_size) or page.boxes[0]
    unwanted = _NEVER_CONTENT & ~Role.COMMENT
    kept = [not (roles & unwanted or _is_menu(page, index)) for index, roles in enumerate(page.block_roles)]
    for index in [*range(main.start), *page.notice_blocks, *range(main.end, len(kept))]:
        kept[index] = False
    return kept


def _dropped_clutter(page: SegmentedPage, region: Box, kept: list[bool], cues: Cues) -> set[int]:
    """Bylines, teasers and appeals. Where there are some, and no code, the page is a post after all."""
    dropped = (index for index in range(region.start, region.end) if not kept[index])
    return {
        index
        for index in dropped
        if page.block_roles[index] & _EDITORIAL or (page.sizes[index] < _LABEL and has_cue(page.openings[index], cues))
    }


def _main(page: SegmentedPage, running: list[int]) -> Box | None:
    """The innermost main landmark that holds most of what the model keeps."""
    landmarks = [box for box, roles in zip(page.boxes, page.own_roles, strict=True) if roles & Role.MAIN]
    return next((box for box in reversed(landmarks) if 2 * (running[box.end] - running[box.start]) > running[-1]), None)


def _is_plain(page: SegmentedPage, region: Box, kept: list[bool], is_main: bool) -> bool:
    """Is it a main landmark with nothing named as clutter to drop, a manual, or a page not made for sharing?"""
    roles = page.block_roles
    sizes = page.sizes
    inside = [index for index in range(region.start, region.end) if not roles[index] & BOILERPLATE]
    commerce = sum([sizes[index] for index in inside if roles[index] & (Role.PRODUCT if kept[index] else _COMMERCE)])
    total = sum([sizes[index] for index in inside])
    if "product" in page.facts.og_type or commerce > _MAX_COMMERCE_SHARE * total:
        return False
    if not page.facts.has_open_graph:
        return True
    if (is_main or page.facts.og_type != "article") and region.element.select_one("pre, code") is not None:
        return True
    return is_main and not any(roles[index] & CLUTTER for index in inside if not kept[index])


def _is_menu(page: SegmentedPage, index: int) -> bool:
    roles = page.block_roles[index]
    is_aside = roles & _MENU_IF_LINKS or (index < page.headline and page.facts.has_open_graph)
    return bool(roles & Role.NAVIGATION or (is_aside and 2 * page.link_sizes[index] > page.sizes[index]))
