"""A page's fields. They are read from the whole page, before any pass has changed it."""

import re
from functools import lru_cache

from turbohtml import Element, Node, Text

from sitefold.extract.dom import ANY_BLOCK, one_line
from sitefold.extract.facts import Facts
from sitefold.extract.main_item import declared_fields
from sitefold.model.fields import FieldSelector, selectors_by_name
from sitefold.urls.normalize import resolve

MAX_VALUE = 32_000  # characters; a spreadsheet's cell holds little more

_ADDRESS_ATTRIBUTE = r"(?:[\w-]+[-:])?(?:href|src|url)|action|cite|data|formaction|poster"
_UNSHOWN = "script, style, noscript, template"
_APART = f"{ANY_BLOCK}, li, dt, dd, tr, td, th, option, section, article, header, footer, figcaption"

_selectors = lru_cache(16)(selectors_by_name)


def read_fields(facts: Facts, base_url: str, given: tuple[str, ...]) -> dict[str, str]:
    """A selector replaces the declared field of its name, also where it matches nothing."""
    selectors = _selectors(given)
    declared = {name: value for name, value in declared_fields(facts, base_url).items() if name not in selectors}
    found = ((name, _value(facts, selector, base_url)) for name, selector in selectors.items())
    return declared | {name: value[:MAX_VALUE] for name, value in found if value is not None}


def _value(facts: Facts, selector: FieldSelector, base_url: str) -> str | None:
    if not selector.attribute:
        element = facts.document.select_one(selector.css)
        return None if element is None else _shown_text(element)
    values = (element.attr(selector.attribute) for element in facts.document.select(selector.css))
    if (value := next((each for each in values if each is not None), None)) is None:
        return None
    is_address = value.strip() and base_url and re.fullmatch(_ADDRESS_ATTRIBUTE, selector.attribute)
    return one_line((is_address and resolve(value.strip(), base_url)) or value)


def _shown_text(element: Element) -> str:
    """On one line, with a space where a browser would begin another."""
    if element.tag == "meta":
        return one_line(element.attr("content") or "")
    parts = []
    pending: list[Node | str] = [*reversed(element.children)]
    while pending:
        node = pending.pop()
        if isinstance(node, str | Text):
            parts.append(node if isinstance(node, str) else node.data)
        elif isinstance(node, Element) and not node.matches(_UNSHOWN):
            gap = " " * node.matches(_APART)
            pending += [gap, *list(node.children)[::-1], gap]
    return one_line("".join(parts))
