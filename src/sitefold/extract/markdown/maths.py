"""Formulas, once each, as TeX between dollar signs."""

import re
from typing import cast

from turbohtml import Document, Element, Node, Text

from sitefold.extract.dom import ANY_HEADING, enclosing, one_line, parent_of, texts_in
from sitefold.extract.markdown.characters import verbatim
from sitefold.extract.markdown.mathml import to_tex
from sitefold.extract.markdown.tree import PageTree
from sitefold.extract.vocabulary import css, listed, regex

# Pandoc's rule, which leaves "$5 and $6" alone.
_DOLLARS = r"\$(?<![\\$\w]\$)(?=\S)([^$]{1,500})(?<=[^\s\\])\$(?!\d)"
_DELIMITED = re.compile(
    r"\$\$((?:(?!\$\$).)+)\$\$"
    r"|\\\[((?:(?!\\\[(?<!\\\\\[)).)+?)\\\]"
    r"|(\\begin\{(?P<name>(?:equation|align|alignat|eqnarray|gather|multline)\*?)\}"
    r"(?:(?!\\begin\{(?:eq|align\W|gather\W|mult|alignat)).)+?\\end\{(?P=name)\})"
    r"|\\\(((?:(?!\\\().)+?)\\\)"
    rf"|{_DOLLARS}",
    re.DOTALL,
)
_OPENING = re.compile(r"\\(?:[(\[]|begin)")
_LAST_DISPLAYED_GROUP = 3
_DRAW_NOTHING = ("", r"\begingroup", r"\endgroup")
_LOOKS_LIKE_MATHS = re.compile(_DOLLARS)
_COMMAND = regex("maths.commands", r"\\{}(?![A-Za-z])")
_NOT_PROSE = "title, pre, code, kbd, samp, tt, textarea, math"
_COMMENT = re.compile(r"(?<!\\)%.*(\n)?")
_STYLE_WRAPPER = re.compile(r"\{\\(?:display|text)style (.*)\}")
_LOOKS_LIKE_MARKUP = re.compile(r"<(?=[A-Za-z/!?])|\](?=[(:])")


def mark_scripts(document: Document, scripts: list[Element]) -> None:
    """Turn MathJax 2's `<script type="math/tex">` into `math` elements."""
    document.remove(css("maths.mathjax_2_output"))
    for script in scripts:
        if script.parent:
            tex = script.text.strip().removeprefix("% <![CDATA[").removesuffix("%]]>")
            script.replace_with(_formula(tex, displayed="display" in (script.attr("type") or "")))


def mark_delimited(root: Node) -> list[Element]:
    """Turn the delimited TeX in prose into `math` elements, as a typesetter would."""
    text = root.text
    if text.count("$") < 2 and not ("\\" in text and _OPENING.search(text)):
        return []
    owners = dict.fromkeys([parent_of(node) for node in _prose_with_delimiters(root)])
    return [formula for owner in owners if owner for formula in _mark_children(owner)]


def _prose_with_delimiters(root: Node) -> list[Text]:
    nodes = [node for node in texts_in(root) if "$" in node.data or "\\" in node.data]
    return [node for node in nodes if not enclosing(node, _NOT_PROSE)]


def _has_delimited_commands(root: Element) -> bool:
    """Then the page has a typesetter, even if it is hidden in a bundle of scripts."""
    found = (match[0] for node in _prose_with_delimiters(root) for match in _DELIMITED.finditer(node.data))
    return any(map(_COMMAND.search, found))


def _mark_children(owner: Element) -> list[Element]:
    formulas = []
    for child in [child for child in owner if isinstance(child, Text)]:
        text = child.data
        position = 0
        for match in _DELIMITED.finditer(text):
            tex, displayed = _undelimited(match)
            formulas.append(_formula(tex, displayed=displayed))
            child.insert_before(Text(text[position : match.start()]), formulas[-1])
            position = match.end()
        child.data = text[position:]
    return formulas


def _undelimited(match: re.Match[str]) -> tuple[str, bool]:
    group = cast("int", match.lastindex)
    return match[group], group <= _LAST_DISPLAYED_GROUP


def _formula(tex: str, *, displayed: bool) -> Element:
    return Element("math", {"alttext": tex, "display": "block" if displayed else "inline"}, [Text(tex)])


def rewrite(page: PageTree) -> None:
    formulas = [math for math in page.tagged("math") if not enclosing(math, "math")]
    for source in page.classed(listed("maths.source_classes")) + page.tagged("math-renderer"):
        if not source.closest(_NOT_PROSE):
            formulas += _mark_children(source)
    if "\\" in page.text and _COMMAND.search(page.text) and _has_delimited_commands(page.root):
        formulas += mark_delimited(page.root)
    if "$" in page.text and _LOOKS_LIKE_MATHS.search(page.text):
        _escape_dollars(page.root)
    for formula in formulas:
        _rewrite_mathml(formula)
    for picture in page.classed(listed("maths.picture_classes")):
        _rewrite_picture(picture)


def _escape_dollars(root: Element) -> None:
    """Prose such as `$HOME/$USER` must not be read as a formula."""
    for node in _prose_with_delimiters(root):
        if _LOOKS_LIKE_MATHS.search(node.data):
            node.data = node.data.replace("$", verbatim("\\$"))


def _rewrite_mathml(math: Element) -> None:
    annotation = math.select_one('annotation[encoding*="tex" i]:not([encoding^="text/" i])')
    tex = annotation.text if annotation else math.attr("alttext") or to_tex(math)
    displayed = math.closest(css("maths.displayed")) is not None
    whole = math
    while rendering := enclosing(whole, css("maths.renderings")):
        whole = rendering
    _write(whole, tex, displayed=displayed)


def _rewrite_picture(element: Element) -> None:
    """A formula drawn as an image has its source as the alternative text."""
    image = element if element.tag == "img" else None if element.text.strip() else element.select_one("img")
    if image and (tex := image.attr("alt")):
        match = _DELIMITED.fullmatch(tex.strip())
        tex, displayed = _undelimited(match) if match else (tex, element.tag == "div")
        _write(image, tex, displayed=displayed)


def _write(element: Element, tex: str, *, displayed: bool) -> None:
    tex = one_line(_COMMENT.sub(lambda comment: " " if comment[1] else comment[0], tex))
    if wrapped := _STYLE_WRAPPER.fullmatch(tex):
        tex = wrapped[1].strip()
    # TeX ignores these spaces, and a reader that knows no maths then finds no tag, link or code span.
    tex = _LOOKS_LIKE_MARKUP.sub(r"\g<0> ", tex).replace("`", "‘")
    if element.closest("table"):
        tex = tex.replace("\\|", "\\Vert ").replace("|", "\\vert ").strip()
    if tex.endswith("\\"):
        tex += " {}"
    on_its_own = displayed and not element.closest(f"a, td, th, dt, {ANY_HEADING}")
    fence = "$$" if displayed else "$"
    written = f"{fence}{verbatim(tex)}{fence}" if tex not in _DRAW_NOTHING else ""
    if element.parent:
        element.replace_with(Element("div" if on_its_own else "span", None, [Text(written)]))
