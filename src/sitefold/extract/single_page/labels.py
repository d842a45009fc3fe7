"""Drop the labels around a text, which the other rules may have put back: a pager, tags, share links."""

from collections import Counter

from sitefold.extract.single_page.page import SegmentedPage
from sitefold.extract.single_page.posts import LIKELY, TO_COMMENT_OR_SHARE

_NAMES = frozenset({"breadcrumb", "breadcrumbs", "pager", "pagination"})
_NAMES_ON_A_POST = _NAMES | {"rating", "ratings", "vote", "votes", "share", "sharing", "tags", "meta", "byline"}
_MAX_LABEL = 200
_MAX_ALIKE = 2  # above the text, and below it
_MAX_BESIDE_LINK = 20


def drop_labels(page: SegmentedPage, kept: list[bool], scores: list[float], is_post: bool) -> None:
    links = page.boxes[0].element.select(TO_COMMENT_OR_SHARE) if is_post else []
    labels = _named(page, _NAMES_ON_A_POST if is_post else _NAMES)
    if holders := {*links, *(link.parent for link in links)}:
        labels += [
            index
            for index, block in enumerate(page.blocks)
            if block.size - block.link_size <= _MAX_BESIDE_LINK and not holders.isdisjoint(block.nodes)
        ]
    enough = min(LIKELY, max(scores))
    for index in labels:
        kept[index] &= scores[index] >= enough or index == page.headline


def _named(page: SegmentedPage, names: frozenset[str]) -> list[int]:
    """The blocks of small boxes with one of these words in their name. Many alike belong to the entries of a list."""
    counts = Counter(page.names)
    named = {name for name, words in page.words.items() if not names.isdisjoint(words) and counts[name] <= _MAX_ALIKE}
    return [
        index
        for box, name, wraps in zip(page.boxes, page.names, page.wrappers, strict=True)
        if name in named and not wraps and page.running_size[box.end] - page.running_size[box.start] <= _MAX_LABEL
        for index in range(box.start, box.end)
    ]
