"""A diagram leaves its source as a code block or, once it is drawn, its labels."""

from textwrap import dedent

from turbohtml import Document, Element, Text

from sitefold.extract.markdown.characters import one_line
from sitefold.extract.markdown.tree import outermost

_LANGUAGES = {
    **{name: name for name in ("mermaid", "plantuml", "d2")},
    **dict.fromkeys(("language-mermaid", "mermaid-diagram"), "mermaid"),
    "graphviz": "dot",
}
_HOLDER = ", ".join(f".{name}" for name in _LANGUAGES)
_SOURCE_ATTRIBUTES = ("data-source", "data-mermaid-source", "data-original-code", "data-code", "data-diagram")
SCRIPT_LANGUAGES = {"text/tikz": "latex", "text/vnd.graphviz": "dot", "wavedrom": "wavedrom", "text/mermaid": "mermaid"}

# Mermaid, PlantUML, D2, draw.io and Graphviz sign their work.
_DRAWN = "[aria-roledescription], [id^=mermaid], [data-diagram-type], [data-d2-version], [content], :has(g.node)"
_MIN_LABELS = 3  # of any other drawing, which may be a logo


def mark_sources(document: Document) -> None:
    for holder in outermost([each for tag in ("div", "pre") for each in document.select(f"{tag}:is({_HOLDER})")]):
        source = next(filter(None, map(holder.attr, _SOURCE_ATTRIBUTES)), "")
        if not any(map(str.isspace, source)):  # an id, or encoded
            source = _source_in(holder)
        if source.strip():
            language = next(_LANGUAGES[name] for name in _LANGUAGES if holder.has_class(name))
            holder.replace_with(code_block(source, language))


def _source_in(holder: Element) -> str:
    """Nothing if it holds a drawing, or a code block that needs no help."""
    if holder.select_one(":not(br, b, i, em, strong)") or not any(map(str.isspace, holder.text.strip())):
        return ""
    has_lines = "\n" in holder.text.strip()
    for line_break in holder.select("br"):
        line_break.replace_with(Text("<br>" if has_lines else "\n"))  # amid lines, it is part of a label
    return holder.text


def code_block(source: str, language: str) -> Element:
    return Element("pre", {"class": f"language-{language}"}, [Text(dedent(source).strip("\n"))])


def labels_of(svg: Element) -> Element | None:
    """A paragraph of the drawing's words, if it is a diagram."""
    # draw.io writes each label twice, in a switch.
    parts = outermost(svg.select(":is(text, foreignObject):not(switch > foreignObject ~ *, defs *, switch > a *)"))
    if not parts or svg.closest("a, button, [aria-hidden=true]"):
        return None
    svg.remove("style, script")
    labels = [label for part in parts if (label := one_line(" ".join(part.strings)))]
    is_drawn = svg.matches(_DRAWN) or svg.closest(_HOLDER)
    is_figure = svg.closest("figure") and sum(any(map(str.isalpha, label)) for label in labels) >= _MIN_LABELS
    if not labels or not (is_drawn or is_figure):
        return None
    if block := svg.closest("pre"):
        block.tag = "div"
    return Element("p", None, [Text(" · ".join(labels))])
