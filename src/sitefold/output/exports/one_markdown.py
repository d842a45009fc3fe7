"""The format `markdown`: every page's file, one after another."""

import re
from collections.abc import Iterator

from sitefold.output.exports.blocks import ESCAPE_OR_CODE, blocks_of
from sitefold.output.exports.order import site_order
from sitefold.output.page_text import page_text
from sitefold.store import Store

_FOOTNOTE = re.compile(rf"{ESCAPE_OR_CODE}|\[\^(?P<label>[^\s\[\]]++)\](?!\()")
_FENCE_LINE = re.compile(r"(?m)^ {0,3}(?:```|~~~)")


def markdown_parts(store: Store) -> Iterator[bytes]:
    for number, page in enumerate(map(store.pages.page, site_order(store)), 1):
        markdown = _with_own_footnotes(_with_closed_fence(page.markdown), number)
        yield b"\n" * (number > 1) + page_text(page.heading, page.url, markdown.encode())


def _with_own_footnotes(markdown: str, page_number: int) -> str:
    """Every page has a note 1, and one file can have only one."""
    if not re.search(r"\[\^[^\s\[\]]++\]:", markdown):
        return markdown

    def relabel(found: re.Match[str]) -> str:
        return f"[^{page_number}-{found['label']}]" if found["label"] else found[0]

    parts = []
    position = 0
    for code in (block for block in blocks_of(markdown) if block.tag == "code"):
        parts += [_FOOTNOTE.sub(relabel, markdown[position : code.start]), markdown[code.start : code.end]]
        position = code.end
    return "".join([*parts, _FOOTNOTE.sub(relabel, markdown[position:])])


def _with_closed_fence(markdown: str) -> str:
    """A Markdown document is saved as it was served. If it ends inside code, the next page would be code too."""
    if len(_FENCE_LINE.findall(markdown)) % 2 == 0:
        return markdown
    *_, last = blocks_of(f"{markdown}\n\nmore")
    return f"{markdown}\n{last.token.markup}" if last.token.type == "fence" else markdown
