"""Cut a page's Markdown at every heading, and cut a section that is too long where that harms least."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, pairwise, takewhile
from typing import NamedTuple

from sitefold.output.exports.blocks import ESCAPE_OR_CODE, MarkdownBlock, blocks_of, plain_text

# A cut between blocks costs their depth, and so less than one inside a paragraph.
_COSTS = {"sentence": 1000, "word": 1001}
_LINK = r"!?\[(?:\\.|[^\[\]\\\n]|\[[^\[\]\n]*+\]\([^\s]*?\))*+\]\((?:\\.|[^()\\\n]|\([^()\n]*+\))*+\)"
_MATHS = r"\$\$?[^$\n]{1,2000}+\$\$?"
_UNSPACED = r"[\u0e00-\u0e7f\u3001-\u9fff\uff0c]"  # Thai, Chinese and Japanese
_PLAIN_START = r"(?=[^\W\d_]|[\[`]|\d++[^.)])"  # a chunk that began with "# " or "1. " would turn text into markup
_IN_A_PARAGRAPH = re.compile(
    rf"{ESCAPE_OR_CODE}|{_LINK}|{_MATHS}"
    rf"|(?:(?P<sentence>[.!?]\s++|[。！？]|\n)|(?P<word>(?<=\S) ++|{_UNSPACED})){_PLAIN_START}"
)


Measure = Callable[[str], int]
FindAnchors = Callable[[list[tuple[int, str]]], list[str | None]]  # given the level and text of each heading


class Chunk(NamedTuple):
    headings: list[str]  # outermost first, as plain text
    markdown: str
    anchor: str | None
    begins_section: bool


class _Section(NamedTuple):
    headings: list[str]
    start: int
    blocks: list[MarkdownBlock]
    heading_count: int = 0  # in the page, up to its own


class _Cut(NamedTuple):
    at: int
    cost: int = 0
    table_head: str = ""  # to repeat above the rows that follow


def chunks_of(
    markdown: str, size: int, measure: Measure = len, find_anchors: FindAnchors = lambda found: [None] * len(found)
) -> Iterator[Chunk]:
    """Longer than `size` only for what cannot be cut, such as a code block or a table row."""

    def fits(start: _Cut, end: _Cut) -> bool:
        return measure(start.table_head + markdown[start.at : end.at]) <= size

    blocks = list(blocks_of(markdown))
    headings = [(int(block.tag[1]), plain_text(block.text)) for block in blocks if _begins_section(block)]
    anchors = [None, *find_anchors(headings)]
    for section, following in pairwise(chain(_sections(blocks), [_Section([], len(markdown), [])])):
        first, last = _Cut(section.start), _Cut(following.start)
        possible = () if fits(first, last) else _possible_cuts(markdown, section.blocks, size, measure)
        for cut, end in pairwise(_choose([first, *possible, last], fits)):
            if text := markdown[cut.at : end.at].lstrip("\r\n").rstrip():
                yield Chunk(section.headings, cut.table_head + text, anchors[section.heading_count], cut is first)


def joined(chunks: Iterable[Chunk], least: int, size: int, measure: Measure) -> list[Chunk]:
    """A chunk under `least` takes in the sections after it, or else joins the one before, as far as `size` allows."""
    for short in (0, 1):  # which of two neighbours
        kept: list[Chunk] = []
        for chunk in chunks:
            if kept and chunk.begins_section and measure((kept[-1], chunk)[short].markdown) < least:
                both = _join(kept[-1], chunk)
                if measure(both.markdown) <= size:
                    kept[-1] = both
                    continue
            kept.append(chunk)
        chunks = kept
    return kept


def _join(first: Chunk, second: Chunk) -> Chunk:
    shared = takewhile(lambda pair: pair[0] == pair[1], zip(first.headings, second.headings, strict=False))
    return first._replace(headings=[text for text, _ in shared], markdown=f"{first.markdown}\n\n{second.markdown}")


def _sections(blocks: list[MarkdownBlock]) -> Iterator[_Section]:
    """A heading that has only a subheading below it joins that one's section."""
    path: dict[str, str] = {}  # by tag
    section = _Section([], 0, [])
    count = 0
    for block in blocks:
        if _begins_section(block):
            above = {tag: text for tag, text in path.items() if tag < block.tag}
            if above != path or not all(map(_is_heading, section.blocks)):
                yield section
                section = _Section([], block.start, [])
            path = above | {block.tag: plain_text(block.text)}
            count += 1
            section = section._replace(headings=[text for text in path.values() if text], heading_count=count)
        section.blocks.append(block)
    yield section


def _possible_cuts(markdown: str, blocks: list[MarkdownBlock], size: int, measure: Measure) -> Iterator[_Cut]:
    """In order. None parts a heading from what follows it, or a table's head from its first row."""
    table_head = ""
    for before, block in pairwise(blocks[:1] + blocks):
        if block.tag == "thead":
            head = markdown[block.start : markdown.find("\n", block.end) + 1]  # with the line of dashes
            table_head = head if measure(head) <= size // 2 else ""
        if block.start > before.start and block.tag != "tbody" and not _is_heading(before):
            yield _Cut(block.start, block.depth, table_head if block.tag == "tr" else "")
        if block.tag == "p":
            after_marker = markdown.find(block.text.partition("\n")[0], block.start, block.end)  # "1." is no sentence
            for found in _IN_A_PARAGRAPH.finditer(markdown, max(after_marker, block.start), block.end):
                if found.lastgroup in _COSTS:
                    yield _Cut(found.end(), _COSTS[found.lastgroup])


def _choose(cuts: list[_Cut], fits: Callable[[_Cut, _Cut], bool]) -> Iterator[_Cut]:
    """The first and the last, and between them always the last of the cheapest cuts that are within reach."""
    yield cuts[place := 0]
    while place < len(cuts) - 1:
        reach = _reach(cuts, place, fits)
        place = reach if reach == len(cuts) - 1 else min(range(reach, place, -1), key=lambda each: cuts[each].cost)
        yield cuts[place]


def _reach(cuts: list[_Cut], start: int, fits: Callable[[_Cut, _Cut], bool]) -> int:
    """The furthest cut that fits, or else the next. Steps double, so that little more than a chunk is measured."""
    step = 1
    while start + step < len(cuts) and fits(cuts[start], cuts[start + step]):
        step *= 2
    low, high = start + step // 2 + 1, min(start + step, len(cuts))
    return max(bisect_left(cuts, True, low, high, key=lambda cut: not fits(cuts[start], cut)) - 1, start + 1)


def _begins_section(block: MarkdownBlock) -> bool:
    return _is_heading(block) and block.depth == 0


def _is_heading(block: MarkdownBlock) -> bool:
    return block.token.type == "heading_open"
