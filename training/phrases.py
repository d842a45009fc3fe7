"""Label the blocks of a page for which only a few phrases are known: some of the content, and some of the rest."""

from typing import NamedTuple

from sitefold.extract.single_page.names import BOILERPLATE, CLUTTER, Role
from sitefold.extract.single_page.page import SegmentedPage

STATED = 0.1  # the weight of a block that holds a phrase
CONFIRMED = 0.03  # what a phrase adds to the weight of a block that a gold text has labelled already
INFERRED = 0.5  # how much of a page's usual weight the other blocks get
_NEVER_CONTENT = (BOILERPLATE | Role.PROMOTION | Role.COMMENT) & ~Role.HEADER


class Phrases(NamedTuple):
    wanted: list[str]
    unwanted: list[str]


def phrase_weights(page: SegmentedPage, phrases: Phrases, labels: list[float]) -> list[float]:
    """More weight for the blocks where a phrase agrees with the label."""
    weights = [0.0] * len(labels)
    for is_content, some in ((True, phrases.wanted), (False, phrases.unwanted)):
        for found in blocks_with(page, some):
            for index in found:
                weights[index] += CONFIRMED / len(found) * ((labels[index] > 0.5) == is_content)
    return weights


def blocks_with(page: SegmentedPage, phrases: list[str]) -> list[list[int]]:
    """For each phrase, the blocks that hold it."""
    texts = [block.text.replace(" ", "") for block in page.blocks]
    squeezed = ["".join(phrase.split()) for phrase in phrases]
    return [[index for index, text in enumerate(texts) if phrase in text] for phrase in squeezed if phrase]


def phrase_labels(page: SegmentedPage, phrases: Phrases) -> tuple[list[float], list[float]]:
    """Labels and weights. A block of which the phrases say nothing, even by its place, has no weight."""
    count = len(page.blocks)
    wanted = blocks_with(page, phrases.wanted)
    good = {found[0] for found in wanted if len(found) == 1}
    if not good:
        return [0.0] * count, [0.0] * count
    known = _inferred(page, good)
    for found in wanted:
        for index in found:
            known.pop(index, None)
    size = sum(page.sizes[index] for index in {*good, *filter(known.get, known)}) + 1500
    labels, weights = [0.0] * count, [0.0] * count
    for index, is_content in known.items():
        labels[index], weights[index] = is_content, INFERRED * min(0.1, (page.sizes[index] + 20) / size)
    for found in blocks_with(page, phrases.unwanted):
        for index in found:
            labels[index], weights[index] = 0.0, STATED / len(found)
    for index in good:
        labels[index], weights[index] = 1.0, STATED
    return labels, weights


def _inferred(page: SegmentedPage, good: set[int]) -> dict[int, bool]:
    """Content lies between the `good` blocks, in markup like theirs. What is outside their box is no content."""
    first, last = min(good), max(good)
    paths = {page.paths[index] for index in good}
    parents = {page.parents[page.block_boxes[index]] for index in good}
    box = page.common_box(first, last)
    known = {}
    for index, roles in enumerate(page.block_roles):
        is_alike = page.paths[index] in paths
        if first < index < last:
            is_beside = page.parents[page.block_boxes[index]] in parents and not roles & (Role.FIGURE | CLUTTER)
            if (is_alike or is_beside) and 2 * page.link_sizes[index] < page.sizes[index]:
                known[index] = True
        else:
            is_apart = (index >= box.end and len(good) > 1) or roles & _NEVER_CONTENT
            if index < min(box.start, page.headline) or (is_apart and not is_alike):
                known[index] = False
    return known
