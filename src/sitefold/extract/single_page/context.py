"""Describe each block for the model's second pass, by what the first made of the other blocks."""

from math import exp

from sitefold.extract.single_page.columns import (
    Span,
    kind_totals,
    magnitudes,
    offsets,
    picked,
    running_totals,
    shares,
    shifted,
    span_totals,
)
from sitefold.extract.single_page.features import common_ancestor_shares, distances_from
from sitefold.extract.single_page.page import SegmentedPage

_LIKELY, _UNLIKELY = 44, 16  # of 64
_FAR = 1000


def context_features(page: SegmentedPage, log_odds: list[float]) -> dict[str, bytes]:
    count = len(page.blocks)
    scores = bytes([int(64 / (1 + exp(-odds))) for odds in log_odds])
    content = [size * score for size, score in zip(page.sizes, scores, strict=True)]
    running = running_totals(content)
    path_content = kind_totals(content, page.paths)
    style_content = kind_totals(content, page.styles)

    def mean_score(spans: list[Span]) -> bytes:
        sizes = page.running_size
        return bytes([(running[end] - running[start]) // (sizes[end] - sizes[start] or 1) for start, end in spans])

    columns = {
        "chance": scores,
        "page_content": magnitudes([running[-1] // 512]) * count,
        "page_chance": mean_score([(0, count)]) * count,
        "page_best_chance": bytes([max(scores)]) * count,
        "path_chance": bytes([amount // size for amount, size in zip(path_content, page.path_sizes, strict=True)]),
        "path_content_share": shares(path_content, running[-1]),
        "style_chance": bytes([amount // size for amount, size in zip(style_content, page.style_sizes, strict=True)]),
        "style_content_share": shares(style_content, running[-1]),
        "sibling_content_share": shares(kind_totals(content, page.block_parents), running[-1]),
    }
    for by in (-2, -1, 1, 2):
        columns[f"chance{by:+}"] = shifted(scores, by)
    spans, sections = page.sections
    section_scores = mean_score(spans)
    columns["section_chance"] = picked(section_scores, sections)
    columns["next_section_chance"] = picked(shifted(section_scores, 1), sections)
    columns["heading_chance"] = picked(picked(scores, [start for start, _ in spans]), sections)
    spans, levels = page.groups
    group_scores = mean_score(spans)
    group_shares = shares(span_totals(running, spans), running[-1])
    for level, groups in enumerate(levels):
        columns[f"group{level}_chance"] = picked(group_scores, groups)
        columns[f"group{level}_content_share"] = picked(group_shares, groups)
    return columns | _runs(page, scores) | _relation_to_best_box(page, running)


def _relation_to_best_box(page: SegmentedPage, running: list[int]) -> dict[str, bytes]:
    """The best box is the one that would match the content most closely if it were kept whole."""
    count = len(page.blocks)
    sizes = page.running_size
    matches = [
        128 * (running[end] - running[start]) // (running[-1] + 64 * (sizes[end] - sizes[start]) + 1)
        for start, end in page.box_spans
    ]
    best = matches.index(max(matches))
    return {
        "from_best_box": distances_from(page.boxes[best], count),
        "fork_from_best_box": common_ancestor_shares(page, best, running),
        "best_box_match": bytes([matches[best]]) * count,
    }


def _runs(page: SegmentedPage, scores: bytes) -> dict[str, bytes]:
    """An article runs on from its headline, and what follows a stretch of clutter is seldom part of it."""
    likely = [prose if score >= _LIKELY else 0 for prose, score in zip(page.prose, scores, strict=True)]
    unlikely = running_totals([score < _UNLIKELY for score in scores])[:-1]
    start = unlikely[page.headline]
    return {
        "blocks_since_prose": magnitudes(_gaps(likely)),
        "blocks_until_prose": magnitudes(_gaps(likely[::-1]))[::-1],
        "clutter_from_headline": offsets([amount - start for amount in unlikely]),
    }


def _gaps(values: list[int]) -> list[int]:
    """How many zeros stand directly before each value."""
    gaps, gap = [], _FAR
    for value in values:
        gaps.append(gap)
        gap = 0 if value else gap + 1
    return gaps
