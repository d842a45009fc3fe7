"""Put back what lies within the running text, however little it looks like prose."""

import re
from collections import Counter
from itertools import compress

from sitefold.extract.dom import HEADINGS
from sitefold.extract.markdown.prices import has_amount
from sitefold.extract.markdown.widgets import OPERATION
from sitefold.extract.single_page.columns import extent
from sitefold.extract.single_page.names import BOILERPLATE, CLUTTER, Role
from sitefold.extract.single_page.page import SegmentedPage
from sitefold.extract.single_page.segments import Box, words_in
from sitefold.extract.single_page.wording import Cues, has_cue
from sitefold.extract.vocabulary import entries, listed

_NO_CONTENT = (BOILERPLATE | CLUTTER) & ~Role.HEADER  # an article has a header of its own
_NO_QUOTE = Role.NAVIGATION | Role.FOOTER | Role.OVERLAY | Role.COMMENT
_NO_STANDFIRST = _NO_QUOTE | Role.ASIDE | Role.PROMOTION | Role.BYLINE | Role.FIGURE | Role.HIDDEN
_NO_PART = _NO_QUOTE | Role.ASIDE | Role.PROMOTION
_TAB_ROLES = ("tablist", "tabpanel")
_MAX_LINK_SHARE = 0.1
_MIN_ENTRIES = 3
_MAX_TO_PRICE = 8  # blocks
_MAX_HEADER = 4  # blocks
_MIN_STANDFIRST = 80
_POSSIBLE = 0.15
_STORY_SHARE = 0.5
_WRITTEN = ("p", "ul", "ol", "dl")
_MAY_QUOTE = ("blockquote", "figure", "aside")
_CREDIT = re.compile(r"©|\(c\)|\w ?[/|] ?[A-Z]")


def keep_paragraphs(page: SegmentedPage, kept: list[bool], cues: Cues) -> None:
    """If most of the content is in one kind of markup, a short line in that markup is a paragraph like the others."""
    sizes = Counter[int]()
    for path, size in compress(zip(page.paths, page.sizes, strict=True), kept):
        sizes[path] += size
    story, size = sizes.most_common(1)[0]
    if size < _STORY_SHARE * sizes.total():
        return
    chosen = [index for index, path in enumerate(page.paths) if path == story and kept[index]]
    first, last = chosen[0], chosen[-1]
    container = page.common_box(first, last)
    styles = {page.styles[index] for index in chosen}
    parents = {page.block_parents[index] for index in chosen}
    foreign = _NO_CONTENT & ~page.block_roles[first]
    for index in range(container.start, container.end):
        if kept[index] or page.block_roles[index] & foreign or 2 * page.link_sizes[index] > page.sizes[index]:
            continue
        is_amid = first < index < last
        is_sentence = page.texts[index].endswith(entries("articles.sentence_ends")) and not page.link_sizes[index]
        is_plain = not has_cue(page.openings[index], cues)
        if page.styles[index] in styles:
            kept[index] = (is_sentence or is_plain) if is_amid else (is_sentence and is_plain)
        elif is_amid and not page.block_roles[index] & (Role.FIGURE | Role.HIDDEN | Role.CONTROL):
            kept[index] = (
                is_sentence and is_plain and (page.paths[index] == story or page.block_parents[index] in parents)
            )


def keep_siblings(page: SegmentedPage, kept: list[bool], cues: Cues) -> None:
    """Code, tables, lists and lines in the box of the paragraphs are the author's, even before or after all prose."""
    prose = Counter[int]()
    for parent, size in compress(zip(page.block_parents, page.prose, strict=True), kept):
        prose[parent] += size
    parent, size = prose.most_common(1)[0]
    if not parent or size <= _STORY_SHARE * prose.total():
        return
    container = page.boxes[parent]
    has_code = container.element.select_one("pre") is not None
    foreign = (_NO_CONTENT | Role.CONTROL) & ~page.block_roles[kept.index(True, container.start)]
    opens_section = False
    for child in [box for box in page.boxes if box.parent == parent]:
        is_plain = not has_cue(page.openings[child.start], cues)
        # In news, lines of links are teasers, unless they have a heading of their own.
        is_bare_list = child.tag != "p" and not any(page.link_sizes[child.start : child.end])
        is_written = child.tag in _WRITTEN and (has_code or (is_plain and (opens_section or is_bare_list)))
        for index in range(child.start, child.end):
            if not (kept[index] or page.block_roles[index] & foreign):
                box = page.boxes[page.block_boxes[index]]
                is_alone = child.end - child.start == 1
                kept[index] = is_written or box.tag == "pre" or (is_alone and _is_code_or_table(box))
        opens_section = child.tag in HEADINGS and child.start != page.headline and is_plain


def keep_standfirst(page: SegmentedPage, kept: list[bool], scores: list[float]) -> None:
    """The summary under a headline lies outside the box of the text, where the model expects bylines and teasers."""
    start = page.headline + 1
    for index in range(start, min(start + _MAX_HEADER, len(kept))):
        if page.prose[index] < _MIN_STANDFIRST or page.block_roles[index] & _NO_STANDFIRST:
            continue
        is_beside = page.has_h1 and page.block_parents[index] == page.block_parents[page.headline]
        if (
            (is_beside or scores[index] >= _POSSIBLE)
            and not page.link_sizes[index]
            and not _CREDIT.search(page.texts[index])
        ):
            kept[index] = True
        return


def keep_quotes(page: SegmentedPage, kept: list[bool]) -> None:
    """A quotation or an embedded post is what the text around it is about, so it is kept, and kept whole."""
    first, last = extent(kept)
    container = page.common_box(first, last)
    posts = {name for name, words in page.words.items() if _is_post(words)}
    end = container.start
    for box, name, wraps in zip(page.boxes, page.names, page.wrappers, strict=True):
        if not (name in posts or box.tag in _MAY_QUOTE) or wraps or not end <= box.start < container.end:
            continue
        if not (first <= box.start <= last or kept[box.start - 1]) or page.block_roles[box.start] & _NO_QUOTE:
            continue
        is_link = all(page.link_sizes[index] == page.sizes[index] for index in range(box.start, box.end))
        # A card for another article is a mere link in a blockquote.
        if name in posts or (not is_link and (box.tag == "blockquote" or _wraps_quote(box))):
            end = box.end
            kept[box.start : end] = [True] * (end - box.start)


def _is_post(words: tuple[str, ...]) -> bool:
    if "tweet" in words and listed("articles.no_embedded_post").isdisjoint(words):
        return True
    return not listed("articles.embedding").isdisjoint(words) and not listed("articles.networks").isdisjoint(words)


def _wraps_quote(box: Box) -> bool:
    return box.end - box.start == 1 and box.element.select_one("blockquote") is not None


def keep_code_and_figures(page: SegmentedPage, kept: list[bool], cues: Cues) -> None:
    """Code, tables and captions stay, but not a caption that credits an agency or a photographer."""
    first, last = extent(kept)
    has_begun = False
    for index in range(first, last):
        if kept[index]:
            has_begun = has_begun or (page.prose[index] > 0 and not page.block_roles[index] & Role.HEADING)
        elif not page.block_roles[index] & _NO_CONTENT:
            kept[index] = _is_code_or_table(page.boxes[page.block_boxes[index]]) or (
                has_begun and page.illustration(index) is not None and not _is_credited(page, index, cues)
            )


def keep_parts(page: SegmentedPage, kept: list[bool]) -> None:
    """What looks like a control or a label, but is content: an entry's time, an API's path, a tab, a price."""
    times = [box for box in page.boxes if box.tag == "time" and any(kept[box.end : box.end + 1])]
    times = [box for box in times if not page.link_sizes[box.start]]
    parts = times if len(times) >= _MIN_ENTRIES else []  # each heads an entry, as in a live report
    parts += [box for box in page.boxes if box.tag == "button" and OPERATION.match(box.element.text)]
    for box in parts + _tabs(page, kept) + _price(page):
        for index in range(box.start, box.end):
            kept[index] |= not page.block_roles[index] & _NO_PART


def _tabs(page: SegmentedPage, kept: list[bool]) -> list[Box]:
    """If one panel is prose, the closed ones beside it are content, with their labels. Panels of links are not."""
    tabs = [(box, name[2]) for box, name in zip(page.boxes, page.names, strict=True) if name[2] in _TAB_ROLES]
    panels = [box for box, role in tabs if role == "tabpanel" and _has_few_links(page, box)]
    shown = {box.parent for box in panels if all(kept[box.start : box.end]) and any(page.prose[box.start : box.end])}
    return [box for box in panels + [box for box, role in tabs if role == "tablist"] if box.parent in shown]


def _has_few_links(page: SegmentedPage, box: Box) -> bool:
    return sum(page.link_sizes[box.start : box.end]) <= _MAX_LINK_SHARE * page.size_of(box)


def _price(page: SegmentedPage) -> list[Box]:
    """The first under a product's name."""
    if not page.facts.says_product:
        return []
    for box, name in zip(page.boxes, page.names, strict=True):
        is_near = page.headline < box.start < box.end <= page.headline + _MAX_TO_PRICE
        if is_near and "price" in page.words[name] and has_amount(box.element.text):
            return [box]
    return []


def _is_code_or_table(box: Box) -> bool:
    return box.tag in ("pre", "table") or (box.tag == "figure" and box.element.select_one("pre, table") is not None)


def _is_credited(page: SegmentedPage, index: int, cues: Cues) -> bool:
    text = page.texts[index]
    return bool(_CREDIT.search(text)) or has_cue(words_in(text), cues)
