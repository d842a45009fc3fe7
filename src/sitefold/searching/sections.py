"""Cut a page's Markdown into sections, for search and for exported chunks.

Every heading starts a section, and a section that is too long is cut where that harms least. A full parser would
double the cost of an index, so this reads only how lines begin. A test holds it against such a parser.

A change to what this module returns needs a new `_FORMAT` in store/search.py.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

from sitefold.output.exports.blocks import ESCAPE_OR_CODE, plain_text

SECTION_SIZE = 2000  # characters

_MARKER = r"(?:[-+*]|\d{1,9}+[.)])[ ]"
_FENCED = r"""(?P<fence>`{3,}+(?=[^`\n]*+$)|~{3,}+) .*+ (?:\n(?![ \t>]*+(?P=fence)[`~]*+[ ]*+$).*+)*+ \n?.*+"""
_HEADING = r"""(?P<hashes>\#{1,6})(?:[ \t]++(?P<text>.*+)|$)
             | (?<![^\n]\n)(?P<underlined>[^\s>|`~<=-].*+)\n(?P<line>=++|-{2,}+)[ ]*+$"""
# Code and comments are matched only to pass over them. A pattern finds a line's end far more quickly than its start.
_HEADINGS = re.compile(
    rf"(?mx)\n(?: (?:[ \t>]|{_MARKER})*+{_FENCED} | <!--(?s:.*?)(?:-->|\Z) | (?!{_MARKER})(?:{_HEADING}) )"
)
_BLOCK = re.compile(
    rf"""(?mx) ^(?P<indent>[ \t>]*+) (?P<markers>(?:{_MARKER}[ >]*+)*+)
        (?: (?P<code>{_FENCED})
          | (?P<heading>{_HEADING})
          | (?P<table>\|.*+\n[ >]*+\|[-:| ]++\n) (?:[ >]*+\|.*+)?
          | (?P<row>\|.*+)
          | (?P<paragraph>.++(?:\n[ \t>]*+(?!{_MARKER}|```|~~~|\#{{1,6}}[ ]|\|).++)*+) )"""
)
_PLAIN_TEXT_PAGE = re.compile(r"(?s)(`{3,}+)text\n(.*)\n\1")

# A cut between blocks costs their depth, and so less than one inside a block.
_COSTS = {"line": 999, "sentence": 1000, "word": 1001}
_LINK = r"!?\[(?:\\.|[^\[\]\\\n]|\[[^\[\]\n]*+\]\([^\s]*?\))*+\]\((?:\\.|[^()\\\n]|\([^()\n]*+\))*+\)"
_MATHS = r"\$\$?[^$\n]{1,2000}+\$\$?"
# Latin, Greek, Armenian, Arabic, Urdu, Devanagari and its kin, Mongolian; then those that need no space after them:
# Chinese and Japanese, Ethiopic, Burmese, Khmer, Tibetan.
_SENTENCE_END = r"[.!?\u037e\u0589\u061f\u06d4\u0964\u0965\u1803]\s++"
_SENTENCE_END += r"|[。｡！？\u1362\u1367\u104b\u17d4\u0f0d][」』”]? *+"
_UNSPACED = r"[\u0e00-\u0eff\u0f0b\u3001-\u9fff\uff0c]"  # Thai, Lao, Tibetan, Chinese and Japanese
_PLAIN_START = r"(?=[^\W\d_]|[\[`「『]|\d++[^.)])"  # a part that began with "# " or "1. " would turn text into markup
_IN_A_PARAGRAPH = re.compile(
    rf"{ESCAPE_OR_CODE}|{_LINK}|{_MATHS}"
    rf"|(?:(?P<sentence>{_SENTENCE_END}|\n)|(?P<word>(?<=\S) ++|{_UNSPACED})){_PLAIN_START}"
)
_IN_PLAIN_TEXT = re.compile(rf"(?P<line>\n)|(?P<sentence>{_SENTENCE_END})|(?P<word> ++|{_UNSPACED}|\S{{200}})")

Measure = Callable[[str], int]


class Heading(NamedTuple):
    level: int
    text: str  # plain
    start: int
    end: int


class Section(NamedTuple):
    """Or a part of a long one."""

    headings: list[str]  # outermost first, as plain text
    markdown: str
    heading: int | None  # the place of its own heading among those of the page
    is_first_part: bool


class _Cut(NamedTuple):
    at: int
    cost: int = 0
    table_head: str = ""  # to repeat above the rows that follow


def headings_of(markdown: str) -> list[Heading]:
    """Not those in a list or a quote."""
    start, end = plain.span(2) if (plain := _as_text_file(markdown)) else (0, len(markdown))
    return [
        Heading(
            len(found["hashes"]) if found["hashes"] else 1 + found["line"].startswith("-"),
            plain_text(re.sub(r"(?<= )#++$", "", (found["text"] or found["underlined"] or "").strip())),
            found.start(),
            found.end() - 1,
        )
        for found in _HEADINGS.finditer(f"\n{markdown}", start, end + 1)
        if found["hashes"] or found["line"]
    ]


def sections_of(
    markdown: str, headings: list[Heading], size: int = SECTION_SIZE, measure: Measure = len
) -> Iterator[Section]:
    """Longer than `size` only for what cannot be cut, such as a code block or a table row.

    A text file is one code block. If it is too long, it is cut all the same, and each part is fenced again.
    """
    plain = _as_text_file(markdown)
    if plain and measure(markdown) <= size:
        yield Section([], markdown, None, is_first_part=True)
        return

    def text_between(start: _Cut, end: _Cut) -> str:
        text = start.table_head + markdown[start.at : end.at].lstrip("\r\n").rstrip()
        return f"{plain[1]}text\n{text}\n{plain[1]}" if plain and text else text

    def fits(start: _Cut, end: _Cut) -> bool:
        return measure(text_between(start, end) if plain else start.table_head + markdown[start.at : end.at]) <= size

    for path, start, end in _spans(markdown, headings, *(plain.span(2) if plain else (0, len(markdown)))):
        first, last = _Cut(start), _Cut(end)
        inner = () if fits(first, last) else _possible_cuts(markdown, first, last, fits, is_plain=bool(plain))
        texts = [text for place in path if (text := headings[place].text)]
        for cut, next_cut in pairwise(_choose([first, *inner, last], fits)):
            if part := text_between(cut, next_cut):
                yield Section(texts, part, path[-1] if path else None, cut is first)


def _as_text_file(markdown: str) -> re.Match[str] | None:
    """Its fence and its text. Not for a page that only begins with one code block, and ends with another."""
    found = _PLAIN_TEXT_PAGE.fullmatch(markdown)
    return found if found and markdown.find(found[1], *found.span(2)) < 0 else None


def _spans(markdown: str, headings: list[Heading], start: int, end: int) -> Iterator[tuple[list[int], int, int]]:
    """Each with the places of its headings. A heading that has only a subheading below it joins that one's section."""
    path: list[int] = []
    text_start = start
    for place, heading in enumerate(headings):
        above = [each for each in path if headings[each].level < heading.level]
        if above != path or markdown[text_start : heading.start].strip():
            yield path, start, heading.start
            start = heading.start
        path, text_start = [*above, place], heading.end
    yield path, start, end


def _possible_cuts(
    markdown: str, first: _Cut, last: _Cut, fits: Callable[[_Cut, _Cut], bool], *, is_plain: bool
) -> Iterator[_Cut]:
    """In order. None parts a heading from what follows it, or a table's head from its first row."""
    blocks = list(_blocks(markdown, first.at, last.at))
    before = first
    table_head = ""
    for place, (block, depth, is_prose) in enumerate(blocks):
        if block["table"]:  # it is repeated only if it leaves half the room
            table_head = block["indent"] + " " * len(block["markers"]) + block["table"]
            table_head = table_head if fits(_Cut(0, 0, table_head * 2), _Cut(0)) else ""
        if place and not blocks[place - 1][0]["heading"]:
            before = _Cut(block.start(), depth + 2, table_head) if block["row"] else _Cut(block.start(), depth)
            yield before
        after = _Cut(blocks[place + 1][0].start()) if place + 1 < len(blocks) else last
        if (is_prose or (is_plain and not block["heading"])) and not fits(before, after):
            pattern = _IN_PLAIN_TEXT if is_plain else _IN_A_PARAGRAPH
            for found in pattern.finditer(markdown, block.end("markers"), block.end()):
                if found.lastgroup in _COSTS and found.end() < block.end():
                    yield _Cut(found.end(), _COSTS[found.lastgroup])


def _blocks(markdown: str, start: int, end: int) -> Iterator[tuple[re.Match[str], int, bool]]:
    """Each with how deep in lists and quotes a cut before it would be, and whether it is a paragraph."""
    items: list[tuple[str, str]] = []  # of each open list item: how its further lines begin, and its sign
    before = start
    for block in _BLOCK.finditer(markdown, start, end):
        indent = block["indent"].expandtabs(4)
        sign = block["markers"].lstrip("0123456789")[:1]  # another sign begins another list
        around = [item for item in items if indent.startswith(item[0])]
        is_next_item = around != items and items[len(around)][1] == sign
        quotes = indent.count(">")
        opens_quote = bool(quotes) and ">" not in markdown[before : block.start()] and not block["row"]
        is_code = indent.startswith(f"{around[-1][0] if around else ''}    ")
        depth = 2 * len(around) + is_next_item + quotes - opens_quote + is_code
        yield block, depth, bool(block["paragraph"]) and not is_code
        items = [*around, (indent + re.sub("[^>]", " ", block["markers"]), sign)] if sign else around
        before = block.end()


def _choose(cuts: list[_Cut], fits: Callable[[_Cut, _Cut], bool]) -> Iterator[_Cut]:
    """The first and the last, and between them always the last of the cheapest cuts that are within reach."""
    yield cuts[place := 0]
    while place < len(cuts) - 1:
        reach = _reach(cuts, place, fits)
        place = reach if reach == len(cuts) - 1 else min(range(reach, place, -1), key=lambda each: cuts[each].cost)
        yield cuts[place]


def _reach(cuts: list[_Cut], start: int, fits: Callable[[_Cut, _Cut], bool]) -> int:
    """The furthest cut that fits, or else the next. Steps double, so that little more than a part is measured."""
    step = 1
    while start + step < len(cuts) and fits(cuts[start], cuts[start + step]):
        step *= 2
    low, high = start + step // 2 + 1, min(start + step, len(cuts))
    return max(bisect_left(cuts, True, low, high, key=lambda cut: not fits(cuts[start], cut)) - 1, start + 1)
