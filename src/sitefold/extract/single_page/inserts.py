"""Drop "Read also: ..." and "Photo: ...". They have the markup of the paragraphs, so the model often keeps them."""

import re
from itertools import compress

from sitefold.extract.dom import is_or_holds
from sitefold.extract.single_page.head import OpenGraphType
from sitefold.extract.single_page.page import SegmentedPage
from sitefold.extract.vocabulary import regex

_LABEL = regex("articles.teaser", r"(?i)\W*{}\W*")
_CREDITS = regex("articles.agencies", "©|/ ?{}"), regex("articles.credit", "(?:^|[.(] ?){} ?:")
_MAX_CREDIT = 160
_MAX_LABEL = 32
_SEPARATOR = re.compile(r"[:：|>»›→】]| [-–] ")
_SLACK = 3  # so many times the label may lie outside the link: `text_size` counts an ideograph as three


def drop_teasers_and_credits(page: SegmentedPage, kept: list[bool]) -> None:
    """Only from a page that is made for sharing and has no code. In a manual, such a line is a cross-reference."""
    if page.head.og_type is OpenGraphType.UNSTATED and not page.head.is_article:
        return
    chosen = list(compress(range(len(kept)), kept))
    inserts = {index for start in chosen for index in _teaser_at(page, start)}
    inserts.update(index for index in chosen if _is_credit(page, index))
    if inserts and not inserts.issuperset(chosen) and page.boxes[0].element.select_one("pre, code") is None:
        for index in inserts:
            kept[index] = False


def _is_credit(page: SegmentedPage, index: int) -> bool:
    if page.sizes[index] > _MAX_CREDIT or not any(credit.search(page.texts[index]) for credit in _CREDITS):
        return False
    if any(is_or_holds(node, "table") for node in page.blocks[index].nodes):
        return False
    has_picture = any(is_or_holds(node, "img") for node in page.blocks[index].nodes)
    return not has_picture or page.illustration(index) is not None  # only a figure can keep its picture without it


def _teaser_at(page: SegmentedPage, index: int) -> list[int]:
    """A label with a link after it, in the same block or the next."""
    text, size, link_size = page.texts[index], page.sizes[index], page.link_sizes[index]
    if link_size:
        label = _SEPARATOR.search(text, 2, _MAX_LABEL)
        is_teaser = label and size - link_size <= _SLACK * label.end() and _LABEL.fullmatch(text, 0, label.end())
        return [index] if is_teaser else []
    following = index + 1
    is_before_links = following < len(page.blocks) and 2 * page.link_sizes[following] > page.sizes[following]
    return [index, following] if is_before_links and size < _MAX_LABEL and _LABEL.fullmatch(text) else []
