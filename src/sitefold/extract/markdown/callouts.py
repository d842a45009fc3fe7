"""Admonitions become quotations under a bold title, and a collapsed section's summary becomes bold."""

from turbohtml import Element, Text

from sitefold.extract.markdown.characters import one_line
from sitefold.extract.markdown.tree import ANY_HEADING, PageTree, embolden, first_of, words_of

_KINDS = frozenset({"note", "tip", "hint", "important", "caution", "warning", "danger"})
_CLASSES = _KINDS | frozenset(
    """admonition admonitionblock theme-admonition markdown-alert custom-block callout notecard starlight-aside
    book-hint""".split()  # noqa: SIM905
)
_TITLE = f"{ANY_HEADING}, summary, [class*=title i], [class*=heading i], [class*=header i]"
_MAX_TITLE = 120


def rewrite(page: PageTree) -> None:
    for summary in page.tagged("summary"):
        if not summary.select_one(f"pre, table, ul, ol, summary, {ANY_HEADING}"):
            embolden(summary)
    for title in page.classed({"blockquote-tag-title"}):  # mdBook
        embolden(title)
    for box in page.classed(_CLASSES):
        is_quoted = box.matches("blockquote > *") and not first_of(box.previous_siblings)
        if box.tag in ("div", "aside", "details", "section") and not is_quoted and box.text.strip():
            _add_title(box)
            box.tag = "blockquote"


def _add_title(box: Element) -> None:
    first = first_of(box)
    if isinstance(first, Element) and first.matches(_TITLE):
        if len(first.text.strip()) <= _MAX_TITLE and first.tag != "pre" and not first.select_one("pre"):
            embolden(first)
        return
    if icon := box.select_one(":scope > table td.icon"):  # AsciiDoc
        named = icon.select_one("[title], [alt]")
        icon.set_text(words_of(icon) or (named and one_line(named.attr("title") or named.attr("alt") or "")) or "")
        embolden(icon)
        box.insert(0, icon)
        return
    # Only the colour of the box told what kind it is.
    kind = next((name for name in (box.attr("class") or "").split() if name in _KINDS), None)
    if kind and box.has_class("admonition") and not box.text.lstrip().lower().startswith(kind):
        box.insert(0, Element("p", None, [Element("strong", None, [Text(kind.capitalize())])]))
