"""Remove what no reader sees, before the content is chosen."""

import re
from textwrap import dedent
from typing import cast

from turbohtml import Document, Element, Node, Text

from sitefold.extract.dom import ANY_HEADING, first_of, one_line, outermost
from sitefold.extract.facts import Facts
from sitefold.extract.markdown import icons, maths
from sitefold.extract.vocabulary import entries, pairs

_UNSEEN_TAGS = ("svg", "script", "style", "template", "noscript")
_TYPESETTER = re.compile(r"mathjax|katex", re.IGNORECASE)
_ASKS_FOR_SCRIPTS = re.compile(r"java\s?script|\bjs\b", re.IGNORECASE)
_MAX_NOTICE = 400
_LANGUAGES = pairs("code.diagram_classes")
_DIAGRAM = ", ".join(f".{name}" for name in _LANGUAGES)

_MAX_ICON = 64  # pixels wide
_MIN_LABELS = 3
_MIN_WORDS = 3  # of a title that says more than the name of an icon
_NO_PLACE_FOR_A_DIAGRAM = f"a, button, [aria-hidden=true], header, {ANY_HEADING}"


def strip_invisible(facts: Facts) -> list[str]:
    """Remove scripts, styles, templates, drawings and comments. Return the text of the style sheets.

    Hidden elements stay, since tabs and collapsed sections are content. What only scripts would have shown stays
    too: a formula becomes a `math` element, a diagram its source or labels, and a `noscript` gives up its content.
    """
    document = facts.document
    sheets = [style.text for style in facts.tagged("style") if _is_for_the_screen(style)]
    _mark_diagrams(document)
    typeset = False
    formulas = []
    fallbacks = []
    for element in facts.tagged(*_UNSEEN_TAGS):
        if element.tag == "noscript":
            fallbacks.append(element)
        elif element.tag == "script" and (element.attr("type") or "").startswith("math/tex"):
            formulas.append(element)
        elif element.parent and (stand_in := _stand_in_for(element)):
            element.replace_with(stand_in)
        else:
            typeset = typeset or bool(_TYPESETTER.search(f"{element.attr('src')} {element.attr('type')}"))
            element.extract()
    for comment in cast("list[Node]", document.xpath("//comment()")):
        comment.extract()
    for fallback in fallbacks:
        _show_fallback(fallback)
    if formulas:
        maths.mark_scripts(document, formulas)
    if typeset:
        maths.mark_delimited(document)
    return sheets


def _is_for_the_screen(style: Element) -> bool:
    return (style.attr("media") or "all").lower() in ("all", "screen") and not style.closest("noscript, svg, template")


def _stand_in_for(element: Element) -> Element | None:
    if element.tag == "svg":
        return _labels_of(element) or icons.stand_in_for(element)
    language = pairs("code.diagram_scripts").get((element.attr("type") or "").lower())
    return _code_block(element.text, language) if language else None


def _show_fallback(noscript: Element) -> None:
    text = noscript.text.strip()
    if len(text) < _MAX_NOTICE and _ASKS_FOR_SCRIPTS.search(text):
        noscript.extract()
        return
    if not text and (picture := noscript.select_one("img[src]")):
        for side in (noscript.previous_siblings, noscript.next_siblings):
            if isinstance(neighbour := first_of(side), Element) and _is_lazy_duplicate(neighbour, picture):
                neighbour.extract()
                break
    if noscript.parent:
        noscript.unwrap()


def _is_lazy_duplicate(neighbour: Element, picture: Element) -> bool:
    """Is it the image that a script would have turned into `picture`?"""
    image = neighbour.select_one("img") if neighbour.tag == "picture" else neighbour
    if image is None or image.tag != "img":
        return False
    source = image.attr("src") or ""
    same = picture.attr("src") in image.attrs.values() or (image.attr("alt") or None) == picture.attr("alt", "")
    return same or not source or source.startswith("data:")


def _mark_diagrams(document: Document) -> None:
    """A diagram leaves its source as a code block or, once it is drawn, its labels."""
    for holder in outermost(document.select(f"div:is({_DIAGRAM}), pre:is({_DIAGRAM})")):
        source = next(filter(None, map(holder.attr, entries("code.diagram_sources"))), "")
        if not any(map(str.isspace, source)):  # an id, or encoded
            source = _source_in(holder)
        if source.strip():
            language = next(_LANGUAGES[name] for name in _LANGUAGES if holder.has_class(name))
            holder.replace_with(_code_block(source, language))


def _source_in(holder: Element) -> str:
    """Nothing if it holds a drawing, or a code block that needs no help."""
    if holder.select_one(":not(br, b, i, em, strong)") or not any(map(str.isspace, holder.text.strip())):
        return ""
    has_lines = "\n" in holder.text.strip()
    for line_break in holder.select("br"):
        line_break.replace_with(Text("<br>" if has_lines else "\n"))  # amid lines, it is part of a label
    return holder.text


def _code_block(source: str, language: str) -> Element:
    return Element("pre", {"class": f"language-{language}"}, [Text(dedent(source).strip("\n"))])


def _labels_of(svg: Element) -> Element | None:
    """A paragraph of the drawing's title and words, unless it is an icon or a logo."""
    if next(svg.stripped_strings, None) is None and not svg.attr("aria-label"):
        return None
    width = re.match(r"\d{1,9}(?=(?:\.\d+)?(?:px)?$)", svg.attr("width") or "")
    width = width or re.search(r"\d{1,9}(?=[.\d]*[ ,]+[.\d]+\s*$)", svg.attr("viewBox") or "")
    if (width and int(width[0]) <= _MAX_ICON) or svg.closest(_NO_PLACE_FOR_A_DIAGRAM):
        return None
    svg.remove("style, script")
    # draw.io writes each label twice, in a switch.
    parts = outermost(svg.select(":is(text, foreignObject):not(switch > foreignObject ~ *, defs *, switch > a *)"))
    for line in svg.select("tspan:is([x], [y], [dy]), foreignObject *"):
        line.insert(0, Text(" "))
    labels = [label for part in parts if (label := one_line(part.text))]
    if svg.matches("[role=img], figure *") and not (icons.stand_in_for(svg) and not labels):
        # Elsewhere a title is what the drawing program called a layer.
        names = [svg.attr("aria-label") or "", *(each.text for each in svg.select(":scope > :is(title, desc)"))]
        names = list(dict.fromkeys(filter(None, map(one_line, names))))
        labels = names + labels if labels or len(" ".join(names).split()) >= _MIN_WORDS else []
    is_in_a_line = any(isinstance(first_of(side), Text) for side in (svg.previous_siblings, svg.next_siblings))
    if not any(map(str.isalpha, "".join(labels))) or (is_in_a_line and len(labels) == 1):
        return None
    if block := svg.closest("pre"):
        block.tag = "div"
    words = " · ".join(labels)
    # With a label or two it is a picture, which must not sway the choice of content. It becomes its alt text later.
    return Element("p", None, [Text(words) if len(parts) >= _MIN_LABELS else Element("img", {"alt": words})])
