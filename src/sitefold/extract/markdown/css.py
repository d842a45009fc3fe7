"""The few CSS properties that carry meaning, from style attributes, the page's style sheets and well-known classes.

The reader is taken to have a wide screen.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Set
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from turbohtml import Element

from sitefold.extract.dom import selector_problem
from sitefold.extract.vocabulary import entries, pairs

if TYPE_CHECKING:
    from turbohtml.cssom import StyleDeclaration

Style = dict[str, str]

MAX_RULES = 400  # that are tried on one page
SCREEN_WIDTH = 1280  # pixels
KEEPS_LINES = ("pre", "pre-wrap", "pre-line", "break-spaces")  # values of white-space

BY_CLASS = {
    name: style.partition(":")[::2] for style, *names in map(str.split, entries("styles.by_class")) for name in names
}
# Tailwind's and Bootstrap's overrule those. Of two, the one for the wider screen comes later, and wins.
_ON_WIDE_SCREENS = {
    name: display
    for size in ("sm", "md", "lg", "xl")
    for display in ("none", "block", "inline", "inline-block", "flex", "inline-flex", "grid", "table-cell")
    for name in (f"{size}:{'hidden' if display == 'none' else display}", f"d-{size}-{display}")
}
_WIDE_ORDER = {name: place for place, name in enumerate(_ON_WIDE_SCREENS)}
STYLED_CLASSES = frozenset(BY_CLASS | _ON_WIDE_SCREENS)

_PROPERTIES = pairs("styles.properties")
_MAY_MATTER = re.compile("display|visibility|font|text-decoration|list|vertical-align|white-space", re.IGNORECASE)
_CLASS = r"\.((?:[\w-]|\\\W)+)"
_LAST_CLASS = re.compile(r"(?<!\\)\.([\w-]+)$")
# A pseudo-element, one browser's own syntax, or `:has`, which can cost a walk for each element.
_UNUSABLE = re.compile(r":(?:[:-]|before|after|first-l|has\()")
_COUNTER = r"counter\([\w\s-]+,\s*([\w-]+)"
_BRACES = r"@(media|layer|supports)\b([^{};@]{0,300})\{|(\{[^{}]*+\}(?:[^{}@]*+\{[^{}]*+\})*+)|[{}]"
_WIDTH = r"\(\s*(min-width\s*:|max-width\s*:|width\s*[<>]=?)\s*(\d{1,5})(?:\.\d+)?(px|r?em)\s*\)"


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
        names = (element.attr("class") or "").split()
        styles[element].update(BY_CLASS[name] for name in names if name in BY_CLASS)
        if wide := _WIDE_ORDER.keys() & names:
            styles[element]["display"] = _ON_WIDE_SCREENS[max(wide, key=_WIDE_ORDER.__getitem__)]
    if rules := [rule for sheet in sheets for rule in rules_in(sheet)]:
        above = (each.attr("class") or "" for each in (root, *root.ancestors) if isinstance(each, Element))
        present = {*classes, *" ".join(above).split()}
        possible = sorted((rule for rule in rules if rule.classes <= present), key=_specificity)
        for element, style in _matches(root, possible[-MAX_RULES:]):
            styles[element].update(style)
    for element in styled:
        if style := _inline(element.attr("style") or ""):
            styles[element].update(style)
    return dict(styles)


def hides(style: Style) -> bool:
    return style.get("display") == "none" or style.get("visibility") in ("hidden", "collapse")


@lru_cache(1024)
def _inline(text: str) -> Style:
    if not _MAY_MATTER.search(text):
        return {}
    from turbohtml.cssom import StyleDeclaration

    return _read(StyleDeclaration.parse(text))


@lru_cache(64)  # the pages of a site share their sheets
def rules_in(sheet: str) -> list[_StyleRule]:
    from turbohtml.cssom import StyleSheet

    return [
        _StyleRule(selector, classes, style)
        for rule in StyleSheet(_without_at_rules(sheet)).rules
        if (style := _read(rule.style))
        for selector, classes in _selectors(
            re.sub("::?(?:before|marker)", "", rule.selector_text) if "counter" in style else rule.selector_text
        )
        # A rule for bare tags is a reset or the site's look. Only a list's numbering is set that way.
        if any(sign in selector for sign in ".#[") or "list-style-type" in style
    ]


def _without_at_rules(sheet: str) -> str:
    """The parser skips every at-rule, so those that hold on our screen give up their rules."""
    unwrapped: list[bool] = []  # for each open brace

    def rewrite(brace: re.Match[str]) -> str:
        if brace[3]:  # a run of plain rules
            return brace[0]
        if brace[0] == "}":
            return "" if unwrapped and unwrapped.pop() else "}"
        holds = any(map(_fits_screen, brace[2].split(","))) if brace[1] == "media" else bool(brace[1])
        unwrapped.append(holds and not brace[2].lstrip().startswith("not"))
        return "" if unwrapped[-1] else brace[0]

    return re.sub(_BRACES, rewrite, sheet) if "@" in sheet else sheet


def _fits_screen(query: str) -> bool:
    """Only if it asks for nothing but a screen and its width."""
    return {*re.sub(_WIDTH, " ", query).split()} <= {"only", "screen", "all", "and"} and all(
        (int(number) * (1 if unit == "px" else 16) <= SCREEN_WIDTH) == (bound.startswith("min") or ">" in bound)
        for bound, number, unit in re.findall(_WIDTH, query)
    )


def _read(declaration: "StyleDeclaration") -> Style:
    style = {}
    for name in declaration:
        if name in _PROPERTIES:
            style[_PROPERTIES[name]] = declaration[name].lower()
        elif name == "font":
            words = declaration[name].lower().split()
            style["font-style"] = "italic" if "italic" in words else "normal"
            style["font-weight"] = "bold" if {"bold", "600", "700", "800", "900"} & {*words} else "inherit"
        elif name == "content" and (counter := re.search(_COUNTER, declaration[name])):
            return {"counter": "", "list-style-type": counter[1]}  # the item's label is drawn in front of it
    if "white-space" in style and "font-family" in declaration and "mono" in declaration["font-family"].lower():
        style["font-family"] = "monospace"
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


def _matches(root: Element, rules: list[_StyleRule]) -> Iterator[tuple[Element, Style]]:
    """One walk finds what any rule matches. A rule is then tried only on those of them that have its last class."""
    rules = [rule for rule in rules if not _UNUSABLE.search(rule.selector)]
    by_class = defaultdict(list)
    try:
        found = root.select(", ".join(rule.selector for rule in rules)) if rules else []
    except (ValueError, RecursionError):
        rules = [rule for rule in rules if not selector_problem(rule.selector)]
        found = root.select(", ".join(rule.selector for rule in rules)) if rules else []
    for element in found:
        for name in {"", *(element.attr("class") or "").split()}:
            by_class[name].append(element)
    for rule in rules:
        last = _LAST_CLASS.search(rule.selector)
        yield from ((each, rule.style) for each in by_class[last[1] if last else ""] if each.matches(rule.selector))
