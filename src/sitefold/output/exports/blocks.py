"""The blocks of a page's Markdown, and where each lies in the text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

# What must be passed over whole in a line of text.
ESCAPE_OR_CODE = r"\\.|(?<!`)(?P<ticks>`++)[^\n]{1,2000}?(?<!`)(?P=ticks)(?!`)"

_BLOCKS = MarkdownIt("commonmark", {"maxNesting": 100}).enable("table").disable("inline")
_INLINE = MarkdownIt("commonmark").enable("strikethrough")


class MarkdownBlock(NamedTuple):
    tag: str  # as in HTML: h2, p, li, thead, tr, code, ...
    depth: int  # 0 at the top level
    start: int  # of its first line
    end: int
    token: Token
    text: str  # of a heading or a paragraph, as Markdown


def blocks_of(markdown: str) -> Iterator[MarkdownBlock]:
    """In the order of their starts, each before those inside it."""
    lines = [0, *(found.end() for found in re.finditer(r"\r\n?|\n", markdown)), len(markdown)]
    tokens = _BLOCKS.parse(markdown)
    for index, token in enumerate(tokens):
        if token.map and token.type != "inline":
            text = tokens[index + 1].content if token.type in ("heading_open", "paragraph_open") else ""
            yield MarkdownBlock(token.tag, token.level, lines[token.map[0]], lines[token.map[1]], token, text)


def plain_text(line: str, *, as_written: bool = False) -> str:
    """Unless it is wanted `as_written`, each run of white space becomes one space."""
    if re.search(r"[\\`*_~&<\[\0]", line):
        tokens = _INLINE.parseInline(line)[0].children or []
        line = "".join(token.content for token in tokens if token.type in ("text", "code_inline", "image"))
    return line if as_written else " ".join(line.split())
