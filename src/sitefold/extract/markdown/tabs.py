"""Tabs, one after another, each under its label."""

from collections import defaultdict, deque
from itertools import islice

from turbohtml import Element, Node, Text

from sitefold.extract.markdown.characters import one_line, restore
from sitefold.extract.markdown.tree import PageTree, children_of, embolden, first_of

_STRIP_CLASSES = frozenset({"tabbed-labels", "nav-tabs", "tabs", "tab-nav"})
_PANEL_CLASSES = frozenset({"tabbed-block", "tab-pane", "tab-panel", "tabs-panel"})
_LEVELS_APART = 3
_MAX_LABEL = 100


def rewrite(page: PageTree) -> None:
    panels = page.with_role("tabpanel") + page.classed(_PANEL_CLASSES)
    for group in page.classed({"vp-code-group"}):
        panels += group.select(":scope > .blocks > *")
    if panels:
        _label_panels(page, panels)
    for label in page.tagged("label"):  # tabs made of radio buttons, whose labels are in place already
        before, after = first_of(label.previous_siblings), first_of(label.next_siblings)
        if _is(before, "input[type=radio]") and _is(after, "div") and not label.closest("form"):
            embolden(label)


def _is(node: Node | None, selector: str) -> bool:
    return isinstance(node, Element) and node.matches(selector)


def _label_panels(page: PageTree, panels: list[Element]) -> None:
    """Pair each strip of labels with the nearest set of as many panels."""
    sets: defaultdict[Node | None, list[Element]] = defaultdict(list)
    for panel in dict.fromkeys(panels):
        sets[panel.parent].append(panel)
    near: defaultdict[tuple[Node, int], deque[list[Element]]] = defaultdict(deque)
    for members in sets.values():
        for ancestor in islice(members[0].ancestors, _LEVELS_APART):
            near[ancestor, len(members)].append(members)
    for strip in dict.fromkeys(page.with_role("tablist") + page.classed(_STRIP_CLASSES)):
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
