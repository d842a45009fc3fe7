"""Decide which blocks to keep: the model's choice, corrected by a few rules."""

from itertools import compress

from sitefold.extract.single_page import posts
from sitefold.extract.single_page.columns import running_totals
from sitefold.extract.single_page.head import THREAD_TYPES
from sitefold.extract.single_page.inserts import drop_teasers_and_credits
from sitefold.extract.single_page.labels import drop_labels
from sitefold.extract.single_page.names import Role
from sitefold.extract.single_page.page import SegmentedPage
from sitefold.extract.single_page.plain import keep_plain_content
from sitefold.extract.single_page.story import (
    keep_code_and_figures,
    keep_paragraphs,
    keep_quotes,
    keep_siblings,
    keep_standfirst,
)
from sitefold.extract.single_page.wording import Cues, has_cue

_NO_SECTION = Role.NAVIGATION | Role.FOOTER | Role.OVERLAY
_SURE, _LIKELY = 0.9, 0.7
_MIN_ARTICLE = 500


def choose_blocks(page: SegmentedPage, scores: list[float], cues: Cues) -> list[bool]:
    """At least one block is kept."""
    scores = scores.copy()
    for index in page.notice_blocks:
        scores[index] = 0.0
    limit = _best_threshold(page.sizes, scores)
    kept = [score >= limit for score in scores]
    _drop_doubtful_comments(page, kept, scores)
    keep_paragraphs(page, kept, cues)
    keep_siblings(page, kept, cues)
    keep_standfirst(page, kept, scores)
    keep_quotes(page, kept)
    is_post = posts.is_post(page)
    text = posts.text_box(page, scores) if is_post else None
    keep_plain_content(page, kept, scores, cues, text)
    _keep_headings(page, kept, scores, cues)
    keep_code_and_figures(page, kept, cues)
    if text:
        posts.drop_what_follows(page, kept, scores, text)
    drop_labels(page, kept, scores, is_post)
    for index in page.notice_blocks:
        kept[index] = False
    drop_teasers_and_credits(page, kept)
    return kept if any(kept) else [score >= limit for score in scores]


def _best_threshold(sizes: list[int], scores: list[float]) -> float:
    """The lowest score worth keeping: the one with the best F1 to be expected. It is lower on a doubtful page."""
    expected = sum([size * score for size, score in zip(sizes, scores, strict=True)])
    taken, right, limit = 0, 0.0, 0.0
    for score, size in sorted(zip(scores, sizes, strict=True), reverse=True):
        if score * (taken + expected) < right:
            break
        taken, right, limit = taken + size, right + size * score, score
    return limit


def _drop_doubtful_comments(page: SegmentedPage, kept: list[bool], scores: list[float]) -> None:
    """The model has learnt from forums that comments can be content. Under a clear article, they need better odds."""
    if not page.head.is_article or not page.head.schema_types.isdisjoint(THREAD_TYPES):
        return
    article = 0
    for index in compress(range(len(kept)), kept):
        if not page.block_roles[index] & Role.COMMENT:
            article += page.prose[index] * (scores[index] >= _SURE)
        elif article >= _MIN_ARTICLE and scores[index] < _LIKELY:
            kept[index] = False


def _keep_headings(page: SegmentedPage, kept: list[bool], scores: list[float], cues: Cues) -> None:
    """A heading stays with the text under it. From the last to the first, so that one heading can keep another."""
    running = running_totals(kept)
    group_spans, (groups, *_) = page.groups
    for start, end in reversed(page.sections[0]):
        roles = page.block_roles[start]
        if kept[start] or not roles & Role.HEADING or roles & _NO_SECTION:
            continue
        if start != page.headline:  # any other heading speaks only for its own box
            end = min(end, group_spans[groups[start]][1])
            is_suspect = roles & Role.PROMOTION or page.link_sizes[start] or has_cue(page.openings[start], cues)
            if is_suspect and max(scores[start:end]) < _LIKELY:
                continue
        kept[start] = running[end] > running[start] or any(kept[start + 1 : start + 2])
