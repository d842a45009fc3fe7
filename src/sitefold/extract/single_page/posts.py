"""Tell a post from a page of a manual, and find the box of its text."""

from sitefold.extract.single_page.names import Role
from sitefold.extract.single_page.page import SegmentedPage
from sitefold.extract.single_page.segments import Box

TO_COMMENT_OR_SHARE = """a:is([href$="#comments"], [href$="#respond"], [href*="/intent/tweet"],
    [href*="facebook.com/share"], [href*="linkedin.com/shar"], [href*="pinterest.com/pin/create"])"""
_OF_A_POST = f'a:is([rel~=tag], [href*="/tag/"], [href*="/tags/"]), {TO_COMMENT_OR_SHARE}'
_OF_A_TEXT = frozenset({"<article>", "<main>", "content", "body", "entry", "markdown", "prose", "text"})
_NO_TEXT = Role.PROMOTION | Role.NAVIGATION | Role.FOOTER | Role.ASIDE
LIKELY, _POSSIBLE = 0.7, 0.5


def is_post(page: SegmentedPage) -> bool:
    return page.head.is_dated or page.boxes[0].element.select_one(_OF_A_POST) is not None


def text_box(page: SegmentedPage, scores: list[float]) -> Box | None:
    """The smallest box around all the likely blocks that is named as a text's. Failing that, the smallest."""
    own = [index for index, score in enumerate(scores) if score >= _POSSIBLE and not _is_teaser(page, index)]
    own = [index for index in own if index != page.headline]
    likely = [index for index in own if scores[index] >= LIKELY] or own
    if not likely:
        return None
    around = [
        (box, page.words[name])
        for box, name in zip(page.boxes[1:], page.names[1:], strict=True)
        if box.start <= likely[0] and likely[-1] < box.end
    ]
    named = (box for box, words in reversed(around) if not _OF_A_TEXT.isdisjoint(words))
    return next(named, None) or page.common_box(likely[0], likely[-1])


def drop_what_follows(page: SegmentedPage, kept: list[bool], scores: list[float], text: Box) -> None:
    """After a short post the threshold is low, and the teasers of other posts would pass it."""
    for index in range(text.end, len(kept)):
        kept[index] &= scores[index] >= _POSSIBLE and not page.block_roles[index] & _NO_TEXT


def _is_teaser(page: SegmentedPage, index: int) -> bool:
    roles = page.block_roles[index]
    return bool(roles & _NO_TEXT and (roles & Role.LINK or 2 * page.link_sizes[index] > page.sizes[index]))
