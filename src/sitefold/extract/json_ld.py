"""A page's JSON-LD, read as templates really write it."""

import json
import re

from turbohtml import Document

_WRAPPING = " \t\r\n/*;<!->"  # comments of HTML and of JavaScript
_LAST_COMMA = r",\s*+(?=[\]}])"
_STRING = r'"(?:[^"\\]++|\\.)*+"?'  # one that never closes still matches, or each quote in it would start a new scan


def sources_in(document: Document) -> list[str]:
    return [script.text for script in document.select('script[type="application/ld+json" i]')]


def parse(source: str) -> object:
    """None if it is no JSON. It may have CDATA or a comment around it, raw line breaks, and commas after last items."""
    source = source.strip(_WRAPPING)
    if source.startswith("[CDATA["):
        source = source.removeprefix("[CDATA[").removesuffix("]]").strip(_WRAPPING)
    if re.search(_LAST_COMMA, source):
        source = re.sub(f"({_STRING})|{_LAST_COMMA}", r"\1", source, flags=re.DOTALL)
    try:
        return json.loads(source, strict=False)
    except (ValueError, RecursionError):
        return None


def without_surrogates(text: str) -> str:
    """JSON can spell half a surrogate pair, which no file can hold."""
    return text.encode(errors="ignore").decode()
