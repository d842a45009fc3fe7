"""Describe each block for the model: its shape, its place, the names of the boxes around it, the type of its page."""

from collections import Counter
from collections.abc import Mapping
from itertools import compress

from sitefold.extract.single_page.columns import (
    kind_totals,
    magnitudes,
    offsets,
    picked,
    ratios,
    running_totals,
    shares,
    shifted,
    span_totals,
)
from sitefold.extract.single_page.names import Role
from sitefold.extract.single_page.page import SegmentedPage
from sitefold.extract.single_page.segments import Box
from sitefold.extract.single_page.wording import Cues, wording_features
from sitefold.extract.vocabulary import entries, listed

_TAG_KINDS = {tag: kind for kind, tags in enumerate(entries("model.tag_kinds"), 1) for tag in tags.split(" ")}
_ENDINGS = {sign: kind for kind, signs in enumerate(entries("model.endings"), 1) for sign in signs.split(" ")}
_OTHER_TAG, _NO_ENDING, _TRAILS_OFF = _TAG_KINDS[""], _ENDINGS[""], _ENDINGS["…"]
_BIT = [(b"\0" * 2**bit + b"\1" * 2**bit) * (128 >> bit) for bit in range(8)]  # tables from a byte to each of its bits
_ROLE_COLUMNS = [f"in_{role.name.lower()}" for role in Role]
_PARAGRAPH = 150

Lexicon = Mapping[str, int]  # a word of a box's name: from 0, always around clutter, to 64, always around content
NEUTRAL = 32

_DECAY = 4  # a bad word counts for this much less with each box between it and the block
_UNKNOWN = (NEUTRAL, NEUTRAL, NEUTRAL)


def block_features(page: SegmentedPage, lexicon: Lexicon, cues: Cues) -> dict[str, bytes]:
    columns = _text(page) | _position(page) | _surroundings(page) | _roles(page) | _word_scores(page, lexicon)
    columns |= _peers(page) | _page_type(page) | wording_features(page, cues)
    for name in ("size", "link_share", "tag", "ending", "worst_near_word", "cue_density"):
        columns[f"previous_{name}"] = shifted(columns[name], -1)
        columns[f"next_{name}"] = shifted(columns[name], 1)
    return columns


def _text(page: SegmentedPage) -> dict[str, bytes]:
    texts = page.texts
    copies = Counter(texts)
    first_index = {text: index for index, text in reversed(list(enumerate(texts)))}
    repeats = [first_index[text] < index for index, text in enumerate(texts)]
    running_repeats = running_totals(size * repeat for size, repeat in zip(page.sizes, repeats, strict=True))
    spans, levels = page.groups
    repeated = ratios(span_totals(running_repeats, spans), span_totals(page.running_size, spans))
    return {
        "size": magnitudes(page.sizes),
        "link_share": ratios(page.link_sizes, page.sizes),
        "tag": bytes([_TAG_KINDS.get(page.boxes[box_index].tag, _OTHER_TAG) for box_index in page.block_boxes]),
        "ending": bytes([_TRAILS_OFF if text[-3:] == "..." else _ENDINGS.get(text[-1], _NO_ENDING) for text in texts]),
        "prose": magnitudes(page.prose),
        "copies": magnitudes([copies[text] for text in texts]),
        "is_repeat": bytes(repeats),
        "group_repeats": picked(repeated, levels[1]),
    }


def _position(page: SegmentedPage) -> dict[str, bytes]:
    count = len(page.blocks)
    prose = page.running_prose
    headline = page.headline
    before = prose[:-1]
    depths = [0] * len(page.boxes)
    for index, parent in enumerate(page.parents):
        depths[index] = depths[parent] + 1
    core = max(compress(range(len(page.boxes)), page.wrappers))
    return {
        "position": shares(range(count), count),
        "prose_before": shares(before, prose[-1]),
        "blocks_from_headline": offsets(range(-headline, count - headline)),
        "prose_from_headline": offsets([amount - prose[headline] for amount in before]),
        "fork_from_headline": common_ancestor_shares(page, page.block_boxes[headline], page.running_prose),
        "from_core": distances_from(page.boxes[core], count),
        "depth_below_core": offsets([depths[box_index] - depths[core] for box_index in page.block_boxes]),
    }


def distances_from(box: Box, count: int) -> bytes:
    """How many blocks before or after `box` each block is."""
    return offsets([*range(-box.start, 0), *[0] * (box.end - box.start), *range(1, count - box.end + 1)])


def common_ancestor_shares(page: SegmentedPage, index: int, running: list[int]) -> bytes:
    """For each block, the share of `running` in the smallest box that holds both it and box `index`."""
    column = bytearray(len(page.blocks))
    start = end = page.boxes[index].start
    while end - start < len(column):
        box = page.boxes[index]
        share = shares([running[box.end] - running[box.start]], running[-1])
        column[box.start : start] = share * (start - box.start)
        column[end : box.end] = share * (box.end - end)
        start, end, index = box.start, box.end, box.parent
    return bytes(column)


def _surroundings(page: SegmentedPage) -> dict[str, bytes]:
    running_links = running_totals(page.link_sizes)
    spans, levels = page.groups
    sizes = span_totals(page.running_size, spans)
    of_groups = {
        "blocks": magnitudes([end - start for start, end in spans]),
        "link_share": ratios(span_totals(running_links, spans), sizes),
        "prose_density": ratios(span_totals(page.running_prose, spans), sizes),
        "prose_share": shares(span_totals(page.running_prose, spans), page.running_prose[-1]),
    }
    columns = {
        f"group{level}_{name}": picked(column, groups)
        for level, groups in enumerate(levels)
        for name, column in of_groups.items()
    }
    spans, sections = page.sections
    sizes = span_totals(page.running_size, spans)
    return columns | {
        "section_size": picked(magnitudes(sizes), sections),
        "section_link_share": picked(ratios(span_totals(running_links, spans), sizes), sections),
        "heading_link_share": picked(
            picked(ratios(page.link_sizes, page.sizes), [start for start, _ in spans]), sections
        ),
    }


def _peers(page: SegmentedPage) -> dict[str, bytes]:
    """The blocks in the same kind of markup, and those in the same box."""
    ones = [1] * len(page.blocks)
    prose = page.running_prose[-1]
    siblings = shares(kind_totals(page.prose, page.block_parents), prose)
    return {
        "path_blocks": magnitudes(kind_totals(ones, page.paths)),
        "path_text_share": shares(page.path_sizes, page.running_size[-1]),
        "path_prose_share": shares(kind_totals(page.prose, page.paths), prose),
        "style_blocks": magnitudes(kind_totals(ones, page.styles)),
        "style_prose_share": shares(kind_totals(page.prose, page.styles), prose),
        "sibling_prose_share": siblings,
        "page_best_siblings": bytes([max(siblings)]) * len(ones),
    }


def _page_type(page: SegmentedPage) -> dict[str, bytes]:
    """Signs of an article, a shop, a listing or a thread. They are the same for every block."""
    count, size, kind = len(page.blocks), page.running_size[-1], page.facts.og_type
    headings = [start for start, _ in page.sections[0]]
    signs = {
        "page_prose": magnitudes([page.running_prose[-1] // 8]),
        "page_genre": bytes([1 if kind == "article" else 3 if "product" in kind else 2 * page.facts.has_open_graph]),
        "page_blocks": magnitudes([count]),
        "page_link_share": shares([sum(page.link_sizes)], size),
        "page_paragraph_share": shares([sum([prose for prose in page.prose if prose > _PARAGRAPH])], size),
        "page_headings": magnitudes([len(headings)]),
        "page_linked_headings": magnitudes([sum([page.link_sizes[start] > 0 for start in headings])]),
    }
    for name in ("article", "product", "listing", "thread", "questions"):
        signs[f"schema_{name}"] = bytes([not page.facts.schema_types.isdisjoint(listed(f"kinds.{name}_types"))])
    return {name: sign * count for name, sign in signs.items()}


def _roles(page: SegmentedPage) -> dict[str, bytes]:
    packed = b"".join([roles.to_bytes(3, "little") for roles in page.block_roles])
    columns = {name: packed[bit // 8 :: 3].translate(_BIT[bit % 8]) for bit, name in enumerate(_ROLE_COLUMNS)}
    for role in ("main", "article", "prose", "comment", "thread", "product", "card"):
        inside = sum(compress(page.sizes, columns[f"in_{role}"]))
        columns[f"page_{role}_share"] = shares([inside], page.running_size[-1]) * len(page.blocks)
    return columns


def _word_scores(page: SegmentedPage, lexicon: Lexicon) -> dict[str, bytes]:
    """The learnt scores of the words that name the boxes around each block."""
    name_scores = {}
    for name, words in page.words.items():
        scores = sorted([lexicon[word] for word in words if word in lexicon])
        name_scores[name] = (scores[0], scores[-1], sum(scores) // len(scores)) if scores else _UNKNOWN
    worst, best, near, worst_mean, own = ([NEUTRAL] * len(page.boxes) for _ in range(5))
    worst_box = [0] * len(page.boxes)
    for index, (parent, name, wraps) in enumerate(zip(page.parents, page.names, page.wrappers, strict=True)):
        if wraps:
            continue
        low, high, mean = name_scores[name]
        own[index] = mean
        # Comparisons, because a call of min or max takes four times as long, and this runs for every box.
        worst[index], worst_box[index] = (low, index) if low < worst[parent] else (worst[parent], worst_box[parent])
        best[index] = high if high > best[parent] else best[parent]  # noqa: FURB136
        worst_mean[index] = mean if mean < worst_mean[parent] else worst_mean[parent]  # noqa: FURB136
        near[index] = low if low - _DECAY < near[parent] else near[parent] + _DECAY
    boxes = page.block_boxes
    return {
        "worst_word": picked(worst, boxes),
        "worst_word_prose_share": shares([page.box_prose[worst_box[box]] for box in boxes], page.running_prose[-1]),
        "worst_near_word": picked(near, boxes),
        "best_word": picked(best, boxes),
        "worst_name": picked(worst_mean, boxes),
        "own_name": picked(own, boxes),
    }
