"""Drop the labels around a text, which the other rules may have put back: a pager, tags, share links."""

from collections import Counter

from sitefold.extract.single_page.page import SegmentedPage

_NAMES = frozenset({"breadcrumb", "breadcrumbs", "pager", "pagination"})
_NAMES_ON_A_POST = _NAMES | {"rating", "ratings", "vote", "votes", "share", "sharing", "tags", "meta", "byline"}
_TO_COMMENT_OR_SHARE = """a:is([href$="#comments"], [href$="#respond"], [href*="/intent/tweet"],
    [href*="facebook.com/share"], [href*="linkedin.com/shar"], [href*="pinterest.com/pin/create"])"""
_TO_A_TAG = 'a:is([rel~=tag], [href*="/tag/"], [href*="/tags/"])'
_MAX_LABEL = 200
_MAX_ALIKE = 2  # above the text, and below it
_MAX_BESIDE_LINK = 20
_LIKELY = 0.7


def drop_labels(page: SegmentedPage, kept: list[bool], scores: list[float]) -> None:
    body = page.boxes[0].element
    links = body.select(_TO_COMMENT_OR_SHARE)
    is_post = bool(links) or body.select_one(_TO_A_TAG) is not None
    labels = _named(page, _NAMES_ON_A_POST if is_post else _NAMES)
    if holders := {*links, *(link.parent for link in links)}:
        labels += [
            index
            for index, block in enumerate(page.blocks)
            if block.size - block.link_size <= _MAX_BESIDE_LINK and not holders.isdisjoint(block.nodes)
        ]
    if is_post:
        labels += _after_the_text(page, kept, scores)
    enough = min(_LIKELY, max(scores))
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


def _after_the_text(page: SegmentedPage, kept: list[bool], scores: list[float]) -> list[int]:
    """A few words with a link to a tag, below the box of a post's text: "Posted in News by Ann"."""
    likely = [index for index, score in enumerate(scores) if score >= _LIKELY and index != page.headline]
    if not likely:
        return []
    start = page.common_box(likely[0], likely[-1]).end
    rest = [index for index in range(start, len(kept)) if kept[index]]
    if not rest or sum([page.sizes[index] for index in rest]) > _MAX_LABEL:
        return []
    box = page.common_box(rest[0], rest[-1])
    return rest if box.start >= start and box.element.select_one(_TO_A_TAG) is not None else []
