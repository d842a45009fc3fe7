"""Fields: the named values of a page, which a selector finds or the page itself declares."""

import re
from collections.abc import Iterable
from typing import NamedTuple

DECLARED_FIELDS = ("type", "price", "currency", "availability", "sku")

_NAME = r"[^\W\d][\w-]{0,63}"
_WITH_ATTRIBUTE = r"(?s)(.*)(?<!\\)@\s*([\w:.-]*)"  # the @ of [href*="@"] has a bracket behind it


class FieldSelector(NamedTuple):
    name: str
    css: str
    attribute: str  # empty for the element's text


def parse_field(text: str) -> FieldSelector:
    """`NAME=CSS[@ATTRIBUTE]`. The CSS is not checked here. Raises ValueError."""
    name, sign, rest = map(str.strip, text.partition("="))
    found = re.fullmatch(_WITH_ATTRIBUTE, rest)
    css, attribute = (found[1].strip(), found[2].lower()) if found else (rest, "")
    if not (sign and css) or (found and not attribute):
        raise ValueError(f"expected NAME=CSS or NAME=CSS@ATTRIBUTE, such as price=.price, not {text!r}")
    if not re.fullmatch(_NAME, name):
        raise ValueError(f"{name!r} in {text!r} is not a field's name: use a letter, then letters, digits, _ or -")
    if name == "url":
        raise ValueError(f"'url' in {text!r} is the column of the page's address; choose another name")
    return FieldSelector(name, css, attribute)


def selectors_by_name(texts: Iterable[str]) -> dict[str, FieldSelector]:
    return {field.name: field for field in map(parse_field, texts)}
