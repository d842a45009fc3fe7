"""Decide which blocks to keep: the model's choice, corrected by a few rules."""

import re
from collections import Counter
from itertools import compress

from sitefold.extract.dom import is_or_holds
from sitefold.extract.single_page import story
from sitefold.extract.single_page.columns import running_totals
from sitefold.extract.single_page.copies import drop_copies
from sitefold.extract.single_page.names import Role
from sitefold.extract.single_page.page import SegmentedPage
from sitefold.extract.single_page.plain import keep_plain_content
from sitefold.extract.single_page.segments import Box
from sitefold.extract.single_page.wording import Cues, has_cue
from sitefold.extract.vocabulary import listed, regex

_NO_SECTION = Role.NAVIGATION | Role.FOOTER | Role.OVERLAY
_NO_TEXT = Role.PROMOTION | Role.NAVIGATION | Role.FOOTER | Role.ASIDE
_LIKELY, _POSSIBLE = 0.7, 0.5
_LABEL = regex("articles.teaser", r"(?i)\W*{}\W*")
_CREDITS = regex("articles.agencies", "©|/ ?{}"), regex("articles.credit", "(?:^|[.(] ?){} ?:")
_MAX_SMALL_BOX = 200
_MAX_ALIKE = 2  # above the text, and below it
_MAX_CREDIT = 160
_MAX_LABEL = 32
_SEPARATOR = re.compile(r"[:：|>»›→】]| [-–] ")
_SLACK = 3  # so many times the label may lie outside the link: `text_size` counts an ideograph as three


def choose_blocks(page: SegmentedPage, scores: list[float], cues: Cues) -> list[bool]:
    """At least one block is kept."""
    scores = scores.copy()
    for index in page.notice_blocks:
        scores[index] = 0.0
    limit = _best_threshold(page.sizes, scores)
    kept = [score >= limit for score in scores]
    story.keep_paragraphs(page, kept, cues)
    story.keep_siblings(page, kept, cues)
    story.keep_standfirst(page, kept, scores)
    story.keep_quotes(page, kept)
    is_post = page.facts.is_post
    text = _text_box(page, scores) if is_post else None
    keep_plain_content(page, kept, scores, cues, text)
    _keep_headings(page, kept, scores, cues)
    story.keep_code_and_figures(page, kept, cues)
    if text:
        _drop_what_follows(page, kept, scores, text)
    _drop_labels(page, kept, scores, is_post)
    story.keep_parts(page, kept)
    for index in page.notice_blocks:
        kept[index] = False
    _drop_teasers_and_credits(page, kept)
    drop_copies(page, kept)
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


def _text_box(page: SegmentedPage, scores: list[float]) -> Box | None:
    """The smallest box around all the likely blocks that is named as a text's. Failing that, the smallest."""
    own = [index for index, score in enumerate(scores) if score >= _POSSIBLE and not _is_teaser(page, index)]
    own = [index for index in own if index != page.headline]
    likely = [index for index in own if scores[index] >= _LIKELY] or own
    if not likely:
        return None
    around = [
        (box, page.words[name])
        for box, name in zip(page.boxes[1:], page.names[1:], strict=True)
        if box.start <= likely[0] and likely[-1] < box.end
    ]
    named = (box for box, words in reversed(around) if not listed("articles.text_box").isdisjoint(words))
    return next(named, None) or page.common_box(likely[0], likely[-1])


def _drop_what_follows(page: SegmentedPage, kept: list[bool], scores: list[float], text: Box) -> None:
    """After a short post the threshold is low, and the teasers of other posts would pass it."""
    for index in range(text.end, len(kept)):
        kept[index] &= scores[index] >= _POSSIBLE and not page.block_roles[index] & _NO_TEXT


def _is_teaser(page: SegmentedPage, index: int) -> bool:
    roles = page.block_roles[index]
    return bool(roles & _NO_TEXT and (roles & Role.LINK or 2 * page.link_sizes[index] > page.sizes[index]))


def _drop_labels(page: SegmentedPage, kept: list[bool], scores: list[float], is_post: bool) -> None:
    """The other rules may have put back a pager or a row of tags. Many alike belong to the entries of a list."""
    labels = listed("articles.labels").union(listed("articles.labels_of_a_post") if is_post else ())
    named = {name for name, words in page.words.items() if not labels.isdisjoint(words)}
    counts = Counter(filter(named.__contains__, page.names))
    enough = min(_LIKELY, max(scores))
    for box, name, wraps in zip(page.boxes, page.names, page.wrappers, strict=True) if named else ():
        if name in named and counts[name] <= _MAX_ALIKE and not wraps and page.size_of(box) <= _MAX_SMALL_BOX:
            for index in range(box.start, box.end):
                kept[index] &= scores[index] >= enough or index == page.headline


def _drop_teasers_and_credits(page: SegmentedPage, kept: list[bool]) -> None:
    """Such as "Read also: ..." and "Photo: ...". On a page with code, such a line is a cross-reference."""
    if not (page.facts.has_open_graph or page.facts.is_article):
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
