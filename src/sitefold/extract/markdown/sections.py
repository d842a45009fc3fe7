"""Tabs, collapsed sections and admonitions, each under its label in bold."""

from collections import defaultdict, deque
from itertools import islice

from turbohtml import Element, Node, Text

from sitefold.extract.dom import ANY_HEADING, children_of, first_of, fits, one_line
from sitefold.extract.markdown.characters import restore
from sitefold.extract.markdown.tree import PageTree, embolden, words_of
from sitefold.extract.vocabulary import css, listed

_LEVELS_APART = 3
_MAX_LABEL = 100
_MAX_TITLE = 120


def rewrite_tabs(page: PageTree) -> None:
    panels = page.with_role("tabpanel") + page.classed(listed("markup.tab_panels"))
    for group in page.classed({"vp-code-group"}):
        panels += group.select(":scope > .blocks > *")
    if panels:
        _label_panels(page, panels)
    for label in page.tagged("label"):  # tabs made of radio buttons, whose labels are in place already
        before, after = first_of(label.previous_siblings), first_of(label.next_siblings)
        if fits(before, "input[type=radio]") and fits(after, "div") and not label.closest("form"):
            embolden(label)


def _label_panels(page: PageTree, panels: list[Element]) -> None:
    """Pair each strip of labels with the nearest set of as many panels."""
    sets: defaultdict[Node | None, list[Element]] = defaultdict(list)
    for panel in dict.fromkeys(panels):
        sets[panel.parent].append(panel)
    near: defaultdict[tuple[Node, int], deque[list[Element]]] = defaultdict(deque)
    for members in sets.values():
        for ancestor in islice(members[0].ancestors, _LEVELS_APART):
            near[ancestor, len(members)].append(members)
    for strip in dict.fromkeys(page.with_role("tablist") + page.classed(listed("markup.tab_strips"))):
        labels = _labels(strip)
        for ancestor in islice(strip.ancestors, _LEVELS_APART):
            waiting = near[ancestor, len(labels)]
            while waiting and not waiting[0]:
                waiting.popleft()
            if waiting:
                _move(labels, waiting[0])
                break


def _labels(strip: Element) -> list[Element]:
    if strip.select_one("[role=tabpanel], [role=tablist], pre"):
        return []
    labels = strip.select("[role=tab]") or [child for child in children_of(strip) if child.text.strip()]
    return labels if all(len(label.text.strip()) <= _MAX_LABEL for label in labels) else []


def _move(labels: list[Element], panels: list[Element]) -> None:
    for label, panel in zip(labels, panels, strict=True):
        text = one_line(restore(" ".join(label.strings)))
        label.extract()
        if panel.parent:
            panel.insert_before(Element("p", None, [Element("strong", None, [Text(text)])]))
    panels.clear()  # taken, under whichever ancestor they are listed


def rewrite_callouts(page: PageTree) -> None:
    """An admonition also becomes a quotation."""
    for summary in page.tagged("summary"):
        if not summary.select_one(f"pre, table, ul, ol, summary, {ANY_HEADING}"):
            embolden(summary)
    for title in page.classed({"blockquote-tag-title"}):  # mdBook
        embolden(title)
    for box in page.classed(listed("markup.admonition_kinds") | listed("markup.admonitions")):
        is_quoted = box.matches("blockquote > *") and not first_of(box.previous_siblings)
        if box.tag in ("div", "aside", "details", "section") and not is_quoted and box.text.strip():
            _add_title(box)
            box.tag = "blockquote"


def _add_title(box: Element) -> None:
    first = first_of(box)
    if isinstance(first, Element) and first.matches(css("markup.admonition_titles")):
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
    kind = next((name for name in (box.attr("class") or "").split() if name in listed("markup.admonition_kinds")), None)
    if kind and box.has_class("admonition") and not box.text.lstrip().lower().startswith(kind):
        box.insert(0, Element("p", None, [Element("strong", None, [Text(kind.capitalize())])]))
