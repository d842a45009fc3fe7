"""Remove what no reader sees, before the content is chosen."""

import re
from typing import cast

from turbohtml import Document, Element, Node

from sitefold.extract.markdown import diagrams, icons, maths
from sitefold.extract.markdown.tree import first_of

_UNSEEN_TAGS = ("svg", "script", "style", "template", "noscript")
_TYPESETTER = re.compile(r"mathjax|katex", re.IGNORECASE)
_ASKS_FOR_SCRIPTS = re.compile(r"java\s?script|\bjs\b", re.IGNORECASE)
_MAX_NOTICE = 400


def strip_invisible(document: Document) -> list[str]:
    """Remove scripts, styles, templates, drawings and comments. Return the text of the style sheets.

    Hidden elements stay, since tabs and collapsed sections are content. What only scripts would have shown stays
    too: a formula becomes a `math` element, a diagram its source or labels, and a `noscript` gives up its content.
    """
    sheets = [style.text for style in document.select("style") if _is_for_the_screen(style)]
    diagrams.mark_sources(document)
    typeset = False
    formulas = []
    fallbacks = []
    for element in [each for tag in _UNSEEN_TAGS for each in document.select(tag)]:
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
        return diagrams.labels_of(element) or icons.stand_in_for(element)
    language = diagrams.SCRIPT_LANGUAGES.get((element.attr("type") or "").lower())
    return diagrams.code_block(element.text, language) if language else None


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
