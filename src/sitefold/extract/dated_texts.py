"""The texts that stand for a date which the markup states, such as "2 days ago" in a <time> element."""

import re

_ATTRIBUTES = ("datetime", "data-timestamp", "data-time", "data-date", "title")
# It begins with fixed text, which a search finds quickly.
_MAY_HAVE_ONE = rb"""e=(?:(?<=[tT]ime=)|(?<=date=)|(?<=title=))["']?[^"'<>]{0,40}?(?:20|1\d)\d\d"""
_MAX_TEXT = 50  # characters


def dated_texts(body: bytes, charset: str | None) -> list[tuple[str, str]]:
    """Each as its date, in the site's own spelling, and its text."""
    if not (re.search(_MAY_HAVE_ONE, body) or b"data-timestamp=" in body):
        return []
    from sitefold.extract.document import parse_html  # the process that finishes a run may have parsed no page

    found = set()
    for element in parse_html(body, charset).select(", ".join(f"[{name}]" for name in _ATTRIBUTES)):
        date = next((value for name in _ATTRIBUTES if re.search(r"\d{4}", value := element.attr(name) or "")), None)
        if date and len(element.children) <= 3 and 0 < len(text := " ".join(element.text.split())) <= _MAX_TEXT:
            found.add((date, text))
    return sorted(found)
