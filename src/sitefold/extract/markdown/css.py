"""The few CSS properties that carry meaning, from style attributes, the page's style sheets and well-known classes.

Linked style sheets are not fetched, and at-rules such as `@media` are not read.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Set
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from turbohtml import Element

if TYPE_CHECKING:
    from turbohtml.cssom import StyleDeclaration

Style = dict[str, str]

MAX_RULES = 400  # that are tried on one page, since each costs a walk

# What frameworks, editors and shops say in style sheets that we do not fetch.
_WELL_KNOWN = (
    (
        {"display": "flex"},
        "flex inline-flex d-flex d-inline-flex is-flex sl-flex grid inline-grid d-grid hstack vstack",
    ),
    ({"display": "block"}, "block d-block"),
    ({"display": "none"}, "hidden d-none is-hidden hide w-form-done w-form-fail invalid-feedback valid-feedback"),
    ({"font-weight": "bold"}, "font-bold font-semibold fw-bold font-weight-bold has-text-weight-bold"),
    ({"font-style": "italic"}, "italic fst-italic font-italic is-italic"),
    (
        {"text-decoration": "line-through"},
        """line-through text-decoration-line-through strikethrough strike-through a-text-strike old-price price-old
        price--old was-price price-was compare-at-price price--compare""",
    ),
    ({"list-style-type": "lower-alpha"}, "loweralpha lower-alpha"),
    ({"list-style-type": "upper-alpha"}, "upperalpha upper-alpha"),
    ({"list-style-type": "lower-roman"}, "lowerroman lower-roman"),
    ({"list-style-type": "upper-roman"}, "upperroman upper-roman"),
)
_BY_CLASS = {name: style for style, names in _WELL_KNOWN for name in names.split()}
STYLED_CLASSES = frozenset(_BY_CLASS)

_PROPERTIES = {
    **{name: name for name in ("display", "visibility", "font-weight", "font-style", "vertical-align", "mso-list")},
    **dict.fromkeys(("text-decoration", "text-decoration-line"), "text-decoration"),
    **dict.fromkeys(("list-style", "list-style-type"), "list-style-type"),
}
_MAY_MATTER = re.compile("display|visibility|font|text-decoration|list|vertical-align", re.IGNORECASE)
_CLASS = r"\.((?:[\w-]|\\\W)+)"


class _StyleRule(NamedTuple):
    selector: str
    classes: frozenset[str]  # that a page must have for it to match
    style: Style


def styles_of(
    root: Element, classed: Iterable[Element], styled: Iterable[Element], sheets: Iterable[str], classes: Set[str]
) -> dict[Element, Style]:
    """What is declared for each element, without inheritance. `classes` are all those below `root`."""
    styles: defaultdict[Element, Style] = defaultdict(dict)
    for element in classed:
        for name in (element.attr("class") or "").split():
            styles[element].update(_BY_CLASS.get(name, ()))
    if rules := [rule for sheet in sheets for rule in _rules(sheet)]:
        above = (each.attr("class") or "" for each in (root, *root.ancestors) if isinstance(each, Element))
        present = {*classes, *" ".join(above).split()}
        possible = sorted((rule for rule in rules if rule.classes <= present), key=_specificity)
        for rule in possible[-MAX_RULES:]:
            for element in _matches(root, rule.selector):
                styles[element].update(rule.style)
    for element in styled:
        if style := _inline(element.attr("style") or ""):
            styles[element].update(style)
    return dict(styles)


@lru_cache(1024)
def _inline(text: str) -> Style:
    if not _MAY_MATTER.search(text):
        return {}
    from turbohtml.cssom import StyleDeclaration

    return _read(StyleDeclaration.parse(text))


@lru_cache(64)  # the pages of a site share their sheets
def _rules(sheet: str) -> list[_StyleRule]:
    from turbohtml.cssom import StyleSheet

    return [
        _StyleRule(selector, classes, style)
        for rule in StyleSheet(sheet).rules
        if (style := _read(rule.style))
        for selector, classes in _selectors(rule.selector_text)
        # A rule for bare tags is a reset or the site's look. Only a list's numbering is set that way.
        if "." in selector or "#" in selector or "list-style-type" in style
    ]


def _read(declaration: "StyleDeclaration") -> Style:
    style = {}
    for name in declaration:
        if name in _PROPERTIES:
            style[_PROPERTIES[name]] = declaration[name].lower()
        elif name == "font":
            words = declaration[name].lower().split()
            style["font-style"] = "italic" if "italic" in words else "normal"
            style["font-weight"] = "bold" if {"bold", "600", "700", "800", "900"} & {*words} else "inherit"
    return style


def _selectors(selector_list: str) -> Iterator[tuple[str, frozenset[str]]]:
    """Each selector, with the classes that it names outside brackets."""
    selector, outside, depth = "", "", 0
    for piece in re.split(r"(?<!\\)([,()\[\]])", f"{selector_list},"):
        if piece == "," and not depth:
            yield selector, frozenset(name.replace("\\", "") for name in re.findall(_CLASS, outside))
            selector = outside = ""
        else:
            depth += (piece in ("(", "[")) - (piece in (")", "]"))
            selector += piece
            outside += " " if depth else piece


def _specificity(rule: _StyleRule) -> tuple[int, int, int]:
    """Near enough: ids, then classes, then the number of steps."""
    return rule.selector.count("#"), rule.selector.count("."), len(rule.selector.split())


def _matches(root: Element, selector: str) -> list[Element]:
    if ":has(" in selector:  # can cost a walk for each element
        return []
    try:
        return root.select(selector)
    except (ValueError, RecursionError):  # a pseudo-element, or one browser's own syntax
        return []
