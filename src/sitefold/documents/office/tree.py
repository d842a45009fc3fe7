"""Make a tree of HTML from anydoc's model of a document. Its own Markdown would keep `javascript:` links."""

from itertools import groupby

import anydoc
from turbohtml import Element, Text

from sitefold.documents.marks import as_nodes

_LIST_TYPES = {"lower_alpha": "a", "upper_alpha": "A", "lower_roman": "i", "upper_roman": "I"}


class TreeBuilder:
    def __init__(self, document: anydoc.Document) -> None:
        self._note_numbers = {note.id: number for number, note in enumerate(document.notes, 1)}
        self.root = Element("div", None, self._blocks(document.blocks))
        for number, note in enumerate(document.notes, 1):
            self.root.append(Element("div", {"id": f"note-{number}"}, self._blocks(note.blocks)))

    def _blocks(self, blocks: list[anydoc.Block]) -> list[Element]:
        return [self._block(block) for block in blocks]

    def _block(self, block: anydoc.Block) -> Element:
        match block.kind:
            case "list" if block.list:
                return self._list(block.list)
            case "table" if block.table:
                return self._table(block.table)
            case "block_quote":
                return Element("blockquote", None, self._blocks(block.blocks or []))
            case "code_block":
                return Element("pre", None, as_nodes(block.text or ""))
            case "math":
                return Element("math", {"alttext": block.text or "", "display": "block"}, [Text(block.text or "")])
            case "rule":
                return Element("hr")
        tag = f"h{min(block.level or 1, 6)}" if block.kind == "heading" else "p"
        return Element(tag, None, self._inlines(block.content))

    def _content(self, blocks: list[anydoc.Block]) -> list[Element | Text]:
        """Of a cell or an item, whose only paragraph needs no element."""
        if blocks and blocks[0].kind == "paragraph" and all(block.kind == "list" for block in blocks[1:]):
            return [*self._inlines(blocks[0].content), *self._blocks(blocks[1:])]
        return [node for block in blocks for node in (self._block(block), Text(" "))]

    def _list(self, source: anydoc.List) -> Element:
        """Numbers such as "4.2" are cited, and Markdown has none, so they are written out."""
        if any(item.marker_label for item in source.items):
            items = [[Text(f"{item.marker_label or ''} "), *self._content(item.blocks)] for item in source.items]
            return Element("ul", None, [Element("li", None, item) for item in items])
        elements = [Element("li", None, self._content(item.blocks)) for item in source.items]
        if source.marker == "bullet":
            return Element("ul", None, elements)
        return Element("ol", {"start": str(source.start), "type": _LIST_TYPES.get(source.marker, "1")}, elements)

    def _table(self, table: anydoc.Table) -> Element:
        rows = [
            Element("tr", None, [self._cell(slot.cell, number < table.header_rows) for slot in row if slot.cell])
            for number, row in enumerate(table.grid)
        ]
        return Element("table", {"role": "presentation"} if table.kind == "layout" else None, rows)

    def _cell(self, cell: anydoc.Cell, is_header: bool) -> Element:
        spans = {name: str(span) for name, span in (("colspan", cell.col_span), ("rowspan", cell.row_span)) if span > 1}
        return Element("th" if is_header else "td", spans, self._content(cell.blocks))

    def _inlines(self, inlines: list[anydoc.Inline] | None) -> list[Element | Text]:
        """Editors cut text into runs at every correction, so those of one style are joined."""
        nodes: list[Element | Text] = []
        for tags, run in groupby(inlines or (), _style_tags):
            if tags is None:
                nodes.extend([self._inline(inline) for inline in run])
                continue
            parts = as_nodes("".join(inline.text or "" for inline in run))
            for tag in tags:
                parts = [Element(tag, None, parts)]
            nodes += parts
        return nodes

    def _inline(self, inline: anydoc.Inline) -> Element | Text:
        match inline.kind:
            case "link" if inline.target and inline.target.kind != "anchor":
                return Element("a", {"href": inline.target.value}, self._inlines(inline.content))
            case "link":
                return Element("span", None, self._inlines(inline.content))
            case "image" if inline.source and inline.source.url:
                return Element("img", {"src": inline.source.url, "alt": inline.alt or ""})
            case "note_ref" if number := self._note_numbers.get(inline.note_id or ""):
                return Element("sup", None, [Element("a", {"href": f"#note-{number}"}, [Text(str(number))])])
            case "math":
                return Element("math", {"alttext": inline.text or ""}, [Text(inline.text or "")])
            case "line_break":
                return Element("br")
            case "checkbox":
                return Text("☑ " if inline.checked else "☐ ")
        return Text("")


def _style_tags(inline: anydoc.Inline) -> list[str] | None:
    """None if it is not text."""
    if inline.kind != "text":
        return None
    style = inline.style
    tags = {"code": style.code, "em": style.italic, "strong": style.bold, "del": style.strike} if style else {}
    return [tag for tag, is_set in tags.items() if is_set]
