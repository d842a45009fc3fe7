"""Footnotes as `[^1]`, known by their shape: a raised or bracketed mark that links to a note further down."""

import re
from itertools import islice

from turbohtml import Element, Text

from sitefold.extract.dom import children_of, enclosing, first_of, is_blank, parent_of, texts_in
from sitefold.extract.markdown.characters import END_OF_MARK, NEXT_IN_NOTE, START_OF_NOTE, verbatim
from sitefold.extract.markdown.resolver import LinkResolver
from sitefold.extract.markdown.tree import PageTree, become_text

_MARK = re.compile(r"\s*(\[)?((?:[a-z]{1,4} ?)?\d{1,4}|[a-z]|[*†‡]{1,3})\]?\s*", re.IGNORECASE)
_BACK_SYMBOL = re.compile(r"[\s↩↑^⤴↵\ufe0e\ufe0f\d]*")
_LEFT_OF_A_LABEL = re.compile(r"[\s\[\](),.:^]*")
_NOTE_TAGS = ("li", "aside", "div", "p", "dd")
_BLOCKS = "pre, table, ul, ol, dl, blockquote"
_MAX_NOTE = 5000


def rewrite(page: PageTree) -> None:
    marks = _marks(page)
    if not marks:
        return
    anchors = {name: element for element in page.root.select("[id], a[name]") for name in _names(element)}
    notes: dict[Element, list[Element]] = {}
    for name, group in marks.items():
        if name in anchors and (note := _note_at(anchors[name])) and group[0].closest(", ".join(_NOTE_TAGS)) != note:
            notes.setdefault(note, group)
    used: set[str] = set()
    for note, group in notes.items():
        shown = group[0].text.strip().strip("[]")
        label = shown.replace(" ", "-").lower() if shown[:1].isalnum() else "note"
        if label in used:
            label = f"{label}-{len(used)}"
        used.add(label)
        _rewrite_note(note, label, shown, {name for mark in group for name in _names_around(mark)}, page.resolver)
        for mark in group:
            _rewrite_mark(mark, label)
    for holder in {parent_of(note) for note in notes}:
        if holder and holder.tag in ("ol", "ul") and not any(child.tag == "li" for child in children_of(holder)):
            holder.tag = "div"


def _marks(page: PageTree) -> dict[str, list[Element]]:
    """The links that look like footnote marks, by the name that they lead to."""
    marks: dict[str, list[Element]] = {}
    if page.tagged("sup") or "[" in page.text:
        for link in page.root.select('a[href^="#"], sup > a[href*="#"]'):
            mark = _MARK.fullmatch(link.text)
            is_mark = mark and (mark[1] or link.closest("sup") or link.select_one("sup"))
            if is_mark and (name := page.resolver.fragment_here(link.attr("href") or "")):
                marks.setdefault(name, []).append(link)
    return marks


def _names(element: Element) -> list[str]:
    return [name for name in (element.attr("id"), element.attr("name")) if name]


def _names_around(mark: Element) -> list[str]:
    around = [mark, parent_of(mark), mark.previous_sibling, *mark.iter_elements()]
    return [name for element in around if isinstance(element, Element) for name in _names(element)]


def _note_at(anchor: Element) -> Element | None:
    """The block that begins at `anchor`. A link back to a mark finds none, as marks come after some text."""
    note = anchor
    for _ in range(3):
        if note.tag in _NOTE_TAGS:
            too_much = note.select_one("h1, h2, h3, h4, h5, h6") or len(note.text) > _MAX_NOTE
            return None if too_much or is_blank(note) or note.closest("a, code") else note
        parent = parent_of(note)
        if parent is None or first_of(note.previous_siblings):
            return None
        note = parent
    return None


def _rewrite_mark(mark: Element, label: str) -> None:
    raised = parent_of(mark)
    whole = raised if raised and mark.matches("sup > :only-child") else mark
    if whole != mark and not _LEFT_OF_A_LABEL.fullmatch(whole.text.replace(mark.text, "", 1)):
        whole = mark
    mark.attrs.pop("href", None)
    become_text(whole, verbatim(f"[^{label}]") + END_OF_MARK)


def _rewrite_note(note: Element, label: str, shown: str, mark_names: set[str], resolver: LinkResolver) -> None:
    for link in note.select("a[href]"):
        name = resolver.fragment_here(link.attr("href") or "")
        if name is not None and (name in mark_names or (_BACK_SYMBOL.fullmatch(link.text) and not link.text.isdigit())):
            link.extract()
    _drop_own_label(note, shown)
    if not note.select_one(_BLOCKS):
        if not enclosing(note, "li, dd, td, th, blockquote"):  # where its lines would need their marks
            for paragraph in note.select(":scope > p + p"):
                paragraph.insert(0, Text("" if is_blank(paragraph) else NEXT_IN_NOTE))
        for block in note.select("p, div, br"):
            block.tag = "span"
            block.append(Text(" "))
    start = note
    while isinstance(first := first_of(start), Element) and first.tag in ("p", "div"):
        start = first
    start.insert(0, Text(verbatim(f"[^{label}]") + START_OF_NOTE))
    note.tag = "div"


def _drop_own_label(note: Element, shown: str) -> None:
    """Remove what is left of "[1]" or "^ a b" at the start of a note."""
    for node in list(islice(texts_in(note), 12)):
        alone = node.data.strip().strip("[].") == shown and node.parent != note and len(node.parent or ()) == 1
        if not alone and not _LEFT_OF_A_LABEL.fullmatch(node.data):
            return
        node.data = ""
