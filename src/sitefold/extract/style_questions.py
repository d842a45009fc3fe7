"""Where only a linked style sheet can tell how code is shown. Most pages have no such place, and need no sheet."""

from collections.abc import Iterable
from itertools import islice
from typing import cast

from turbohtml import Element

from sitefold.extract.facts import Facts
from sitefold.extract.links import base_of
from sitefold.extract.markdown.css import KEEPS_LINES, hides, rules_in
from sitefold.extract.vocabulary import css
from sitefold.model.pages import StyleQuestions
from sitefold.urls.normalize import normalize_all
from sitefold.urls.parts import origin_of

MAX_SHEETS = 6  # of one page
MAX_RULES = 100
MAX_PLACES = 200
MAX_LEVELS = 4  # above a line, where its style may be set

_SHEET = "[rel~=stylesheet i]:not([rel~=alternate i], [media=print i])"
_PART_OF_A_WORD = f"span[class]:not({css('code.lines')}) > span[class]"
_INDENTED = """//div/text()[1][contains(., "  ") and (starts-with(., "  ") and not(contains(., "\n"))
    or normalize-space(substring-before(., "\n  ")) and normalize-space(substring-after(., "\n  ")))]/.."""


def style_questions(facts: Facts) -> StyleQuestions | None:
    """A part of a word of code may be a hidden hint. On a page without `pre`, indented text may be code."""
    if not (links := facts.matching("link", _SHEET)):
        return None
    blocks = facts.tagged("pre")
    parts = [part for block in blocks for part in block.select(_PART_OF_A_WORD)[:MAX_PLACES]]
    lines = [] if blocks else cast("list[Element]", facts.document.xpath(_INDENTED))[:MAX_PLACES]
    if not (parts or lines):
        return None
    urls = normalize_all([link.attr("href") or "" for link in links], base_of(facts))
    own = [url for url in urls if origin_of(url) == origin_of(facts.url)][:MAX_SHEETS]
    boxes = {box for line in lines for box in (line, *islice(line.ancestors, MAX_LEVELS)) if isinstance(box, Element)}
    return StyleQuestions(own, _classes(parts), _classes(boxes)) if own else None


def answers(questions: StyleQuestions, sheets: Iterable[str]) -> str:
    """The rules that hide those parts, or keep those lines, as a style sheet. Empty if none does."""
    rules = [rule for sheet in sheets for rule in rules_in(sheet)]
    for_parts = [rule for rule in rules if not rule.classes.isdisjoint(questions.of_parts)]
    for_lines = [each for each in rules if "white-space" in each.style and each.classes & questions.of_lines]
    hiding = any(hides(rule.style) for rule in for_parts)
    keeping = any(rule.style["white-space"] in KEEPS_LINES for rule in for_lines)
    chosen = (for_parts * hiding + for_lines * keeping)[:MAX_RULES]
    return "".join(f"{rule.selector}{{{';'.join(map(':'.join, rule.style.items()))}}}" for rule in chosen)


def _classes(elements: Iterable[Element]) -> frozenset[str]:
    return frozenset(" ".join(element.attr("class") or "" for element in elements).split())
