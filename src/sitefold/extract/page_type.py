"""Detect a page that is not what its visitor came for: a log-in form or a challenge."""

import re
from typing import Literal

from turbohtml import Document

Wall = Literal["log-in", "challenge"]

_FORM_TEXT = 2000  # characters
_CHALLENGE_TITLE = re.compile(
    r"just a moment|attention required|checking your browser|are you (a )?(human|robot)|captcha"
)


def visible_text(document: Document) -> str:
    """The body's text without its scripts and styles. The tree is not changed."""
    body = document.find("body")
    if body is None:
        return ""
    text = body.text
    parts = []
    position = 0
    for element in body.iter_elements(("script", "style", "noscript")):
        if (code := element.text) and element.closest("noscript") in (None, element):
            start = max(text.find(code, position), position)
            parts.append(text[position:start])
            position = start + len(code)
    return "".join([*parts, text[position:]])


def wall_of(document: Document, text: str) -> Wall | None:
    if len(text) > 10 * _FORM_TEXT:
        return None
    has_password = document.select_one("input[type=password i]") is not None
    title = document.select_one("title")
    is_challenge = title is not None and _CHALLENGE_TITLE.search(title.text.lower())
    if (has_password or is_challenge) and len(" ".join(text.split())) < _FORM_TEXT:
        return "log-in" if has_password else "challenge"
    return None
