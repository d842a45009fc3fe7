"""Cut a page's Markdown into the sections that a search finds.

An export parses the Markdown to cut it exactly. That would be most of the cost of an index, so this reads only
headings, fences and line ends.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from sitefold.output.exports.blocks import plain_text

_SIZE = 2000  # characters; a longer section is cut into parts
_LANDMARK = re.compile(
    r"""^(?: (?P<hashes>\#{1,6})(?:[ ]++(?P<text>.*+)|$)
           | (?:[ >]|[-+*][ ]|\d++[.)][ ])*+ (?P<fence>`{3,}+(?=[^`\n]*+$)|~{3,}+) .*+
             (?:\n(?![ >]*+(?P=fence)[`~]*+[ ]*+$).*+)*+ \n?.*+
           | (?P<table>[ >]*+\|.*+\n[ >]*+\|[-:| ]++\n)
           | (?<![^\n]\n)(?P<underlined>\w.*+)\n(?P<line>=++|-{2,}+)$ )""",
    re.MULTILINE | re.VERBOSE,
)
_BREAKS = [re.compile(f"(?s).*{each}") for each in (r"\n\n(?=\S)", r"\n\n", r"\n", r"(?:[.!?] |。)", " ", "")]
_TABLE_ROW = re.compile(r"[ >]*\|")


class PageSection(NamedTuple):
    path: list[int]  # its headings, outermost first, as places in the outline
    markdown: str


class HeadingTree:
    def __init__(self, markdown: str) -> None:
        self.headings: list[tuple[int, str]] = []  # the level and the plain text of each
        self._markdown = markdown
        self._spans: list[tuple[int, int]] = []  # of the headings
        self._code: list[tuple[int, int]] = [(0, 0)]
        self._table_heads: list[tuple[int, str]] = [(0, "")]
        for found in _LANDMARK.finditer(markdown):
            if found["fence"]:
                self._code.append(found.span())
            elif found["table"]:
                self._table_heads.append((found.end(), found[0] if len(found[0]) <= _SIZE // 4 else ""))
            else:
                level = len(found["hashes"]) if found["hashes"] else 1 + found["line"].startswith("-")
                text = (found["text"] or found["underlined"] or "").strip()
                self.headings.append((level, plain_text(re.sub(r"(?<= )#++$", "", text))))
                self._spans.append(found.span())

    def sections(self) -> Iterator[PageSection]:
        """A heading that has only a subheading below it joins that one's section."""
        path: list[int] = []
        start = text_start = 0
        for place, (heading_start, heading_end) in enumerate(self._spans):
            above = [each for each in path if self.headings[each][0] < self.headings[place][0]]
            if above != path or self._markdown[text_start:heading_start].strip():
                yield from (PageSection(path, part) for part in self._parts(start, heading_start))
                start = heading_start
            path, text_start = [*above, place], heading_end
        yield from (PageSection(path, part) for part in self._parts(start, len(self._markdown)))

    def _parts(self, start: int, end: int) -> Iterator[str]:
        head = ""
        while start < end:
            cut = min(self._cut(start), end) if end - start > _SIZE * 1.25 else end
            if text := self._markdown[start:cut].lstrip("\n").rstrip():
                yield head + text
            head, start = self._table_head(cut), cut

    def _cut(self, start: int) -> int:
        """At the best break in the second half of `_SIZE`, and never in code."""
        breaks = (pattern.match(self._markdown, start + _SIZE // 2, start + _SIZE) for pattern in _BREAKS)
        cut = next(filter(None, breaks)).end()
        _, code_end = self._code[bisect_right(self._code, (cut,)) - 1]
        return max(cut, code_end)

    def _table_head(self, cut: int) -> str:
        """To repeat above the rows that follow a cut."""
        if self._markdown[cut - 2 : cut] != "|\n" or not _TABLE_ROW.match(self._markdown, cut):
            return ""
        return self._table_heads[bisect_right(self._table_heads, cut, key=lambda each: each[0]) - 1][1]
