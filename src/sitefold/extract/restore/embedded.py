"""Markup that the parser keeps as text: the content of `noscript`, and a frame's `srcdoc`."""

import turbohtml
from turbohtml import Document, Element

MAX_FRAME_DEPTH = 4

_UNSEEN_FRAME = '[hidden], [width="0"], [width="1"], [height="0"], [style*="display:none"], [style*="display: none"]'
_MAX_POSTER_TEXT = 100


def open_noscripts(document: Document) -> None:
    """Each is parsed alone, so that a tag which is left open in one ends with it."""
    for noscript in document.select("noscript"):
        markup = noscript.text
        if "<" in markup or "&" in markup:
            noscript.clear()
            noscript.extend(list(turbohtml.parse_fragment(markup, positions=False)))
            if noscript.closest("head") and (body := document.find("body")) is not None and not len(body):
                body.append(noscript)  # it was never closed, and holds the whole page


def open_frames(holder: Document | Element, depth: int = 0) -> None:
    """A page in `srcdoc` has no URL of its own, so it takes its frame's place."""
    for frame in holder.select("iframe[srcdoc]"):
        if frame.matches(_UNSEEN_FRAME):
            continue
        page = turbohtml.parse(
            frame.attr("srcdoc") or "", positions=False, scripting=True, allow_declarative_shadow_roots=False
        )
        if (body := page.find("body")) is None:
            continue
        body.remove("script, style, noscript, title, base, meta, link")  # these would speak for the whole page
        is_poster = len(body.text.strip()) < _MAX_POSTER_TEXT and body.select_one("a, img, button")
        if frame.attr("src") and is_poster:  # it stands in for a video until a click
            continue
        if depth + 1 < MAX_FRAME_DEPTH:
            open_frames(body, depth + 1)
        frame.replace_with(Element("div", None, list(body)))
