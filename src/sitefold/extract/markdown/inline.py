"""Inline markup that Markdown lacks, as text that keeps its meaning."""

import re

from turbohtml import Element, Text

from sitefold.extract.dom import children_of, parent_of
from sitefold.extract.markdown.prices import lower_cents
from sitefold.extract.markdown.tree import PageTree
from sitefold.extract.markdown.widgets import OPERATION
from sitefold.extract.vocabulary import listed

_LOWERED_DIGITS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_READS_WELL_FLAT = re.compile(r"st|nd|rd|th|er|re|e|ème|TM|SM|\W+|[\[(].*[\])]", re.DOTALL)
_ONE_TERM = re.compile(r"[-−+]?\w+")
_MAX_SCRIPT = 30
_MAX_NAME = 40
_AFTER_ANOTHER = ":not(p, span) > :is(a, span, time, small, b, strong, code) +"
_SIDE_BY_SIDE = f"{_AFTER_ANOTHER} span, {_AFTER_ANOTHER} a, a[href] + a[class]"


def rewrite(page: PageTree) -> None:
    for element in page.tagged("var", "dfn", "cite"):
        if element.tag in ("var", "dfn", "cite") and not element.closest("em, i") and not children_of(element):
            element.tag = "em"
    for reading in page.tagged("rt"):
        reading.insert(0, Text("("))
        reading.append(Text(")"))
    for aside in dict.fromkeys(page.with_role("tooltip") + page.classed(listed("markup.tooltips"))):
        if aside.tag == "span" and aside.text.strip() and aside.previous_sibling is not None:
            aside.insert(0, Text(" ("))
            aside.append(Text(")"))
    for script in reversed(page.tagged("sup", "sub")):
        if script.tag in ("sup", "sub"):
            _rewrite_script(script)
    rare = [element for element in page.tagged("time", "small") if element.matches(f"{_AFTER_ANOTHER} *")]
    for element in page.root.select(_SIDE_BY_SIDE) + rare:
        _separate(element)


def _separate(after: Element) -> None:
    """Only a style sheet kept these apart. A word that is split over two elements goes on in lower case.

    Editors split words too, but in paragraphs. In a `div`, parts with classes of their own are a name and its value.
    """
    before = after.previous_sibling
    if not isinstance(before, Element) or after.closest("code"):
        return
    left, right = before.text, after.text
    are_links = before.tag == after.tag == "a" and before.attr("href") != after.attr("href")
    are_words = min(len(left), len(right)) > 1 and left[-1].isalnum() and right[0].isalnum()
    is_path = right.startswith("/") and OPERATION.fullmatch(left + "/")
    if are_links or is_path or (are_words and (right[0].isupper() or right[0].isdigit() or _are_fields(before, after))):
        after.insert_before(Text(" "))


def _are_fields(before: Element, after: Element) -> bool:
    parent = parent_of(after)
    is_cased = after.text[0].islower()  # other scripts may have no spaces
    is_name = len(before.text) <= _MAX_NAME and before.attr("class") != after.attr("class")
    return is_cased and is_name and parent is not None and parent.tag == "div"


def _rewrite_script(script: Element) -> None:
    """Ten to the third must not come out as 103."""
    text = script.text.strip()
    if not 0 < len(text) <= _MAX_SCRIPT or script.select_one("a") or script.closest("a"):
        return
    if script.tag == "sub" and text.isascii() and text.isdigit():
        script.set_text(text.translate(_LOWERED_DIGITS))
    elif script.tag == "sub" or not (_READS_WELL_FLAT.fullmatch(text) or lower_cents(script)):
        sign = "^" if script.tag == "sup" else "_"
        opening, closing = ("", "") if _ONE_TERM.fullmatch(text) else ("(", ")")
        script.insert(0, Text(sign + opening))
        script.append(Text(closing))
