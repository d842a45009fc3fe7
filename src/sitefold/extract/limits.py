"""Refuse a page whose tree would take too much memory, before most of that is spent.

The size of a body says too little: the parser opens unclosed formatting again in every paragraph, with its attributes,
so one tag can give 17 elements.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import cast

import turbohtml
from turbohtml import Document, Element

from sitefold.events import Reason
from sitefold.extract.document import parse_html
from sitefold.model.errors import DocumentError

LIMITS = {"elements": 600_000, "table cells": 1_500_000}
MAX_ATTRIBUTE_TEXT = 50_000_000  # characters, in the long values of formatting elements

_SMALL_PAGE = 24_000  # bytes; it can reach no limit
_FEW_TAGS = 30_000  # they cannot make too many elements
_FEW_BYTES = 1_000_000
_TAGS_AT_ONCE = 100_000  # what they can make still fits in memory
_REOPENED = ("a", "b", "big", "code", "em", "font", "i", "nobr", "s", "small", "strike", "strong", "tt", "u")
_STRETCH = re.compile(rb"(?:<[^<]*+){1,%d}+" % _TAGS_AT_ONCE)


def parse_within_limits(body: bytes, charset: str | None) -> Document:
    """Raises DocumentError. An ordinary page costs two counts of bytes."""
    if len(body) <= _SMALL_PAGE:
        return parse_html(body, charset)
    tags = body.count(b"<") + body.count(b"&")  # a frame's `srcdoc` has its tags as entities
    if tags > _TAGS_AT_ONCE or (tags > _FEW_TAGS and _has_markup_as_text(body)):
        _try_out(body, Counter())
    document = parse_html(body, charset)
    is_large = tags > _FEW_TAGS or len(body) > _FEW_BYTES  # scripts may have held markup
    if is_large and _count(document, "node()") > min(LIMITS.values()):
        _check(_counts(document))
    if tags * len(body) > 4 * MAX_ATTRIBUTE_TEXT:
        _check_long_values(document)
    return document


def _has_markup_as_text(body: bytes) -> bool:
    """Its tree is copied into the page's, and so takes the memory several times."""
    lowered = body.lower()
    return b"noscript" in lowered or b"srcdoc" in lowered


def _try_out(markup: bytes, total: Counter[str]) -> None:
    """The parser cannot be stopped, so it is given longer and longer starts of the markup."""
    counts, frames = Counter[str](), []
    for stretch in _STRETCH.finditer(markup):
        tree = turbohtml.parse(markup[: stretch.end()], positions=False, allow_declarative_shadow_roots=False)
        _check(total + (counts := _counts(tree)))
        frames = [frame.attr("srcdoc") or "" for frame in tree.select("iframe[srcdoc]")]
        del tree  # before the next one is built
    total.update(counts)
    for frame in frames:
        _try_out(frame.encode(errors="replace"), total)


def _counts(tree: Document) -> Counter[str]:
    every, comments, td, th = (_count(tree, of) for of in ("*", "comment()", "td", "th"))
    return Counter({"elements": every + comments - td - th, "table cells": td + th})


def _count(tree: Document, of: str) -> int:
    return int(cast(float, tree.xpath(f"count(//{of})")))


def _check(counts: Counter[str]) -> None:
    for name, limit in LIMITS.items():
        if counts[name] > limit:
            raise DocumentError(Reason.TOO_LARGE, f"more than {limit} {name}")


def _check_long_values(tree: Document) -> None:
    room = MAX_ATTRIBUTE_TEXT
    found = (tree.xpath(f"//{tag}[@*[string-length() > 200]]") for tag in _REOPENED if tree.select_one(tag))
    for element in chain.from_iterable(cast("Iterator[list[Element]]", found)):
        if (room := room - sum(len(element.attr(name) or "") for name in element.attrs)) < 0:
            raise DocumentError(Reason.TOO_LARGE, f"more than {MAX_ATTRIBUTE_TEXT} characters in attributes")
