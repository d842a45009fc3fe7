"""Code inside a line: signatures, links in code, and characters that the writer must leave alone."""

import re

from turbohtml import Element, Node, Text

from sitefold.extract.dom import ANY_BLOCK, enclosing, parent_of
from sitefold.extract.markdown.characters import CODE_EDGE, shield
from sitefold.extract.markdown.tree import PageTree, become_text
from sitefold.extract.vocabulary import css, listed

_SPANS = ("code", "kbd", "samp")
_ANY_SPAN = ", ".join(_SPANS)
_TO_PROTECT = re.compile(r"[\\<`&|\n]")
_WRAPPED_LINE = re.compile(r"(?<![ \t])[ \t]*+\n[ \t\n]*+")

# The writer falls back on HTML for a span that touches the one before. Escapes are stepped over.
_TOUCHING = re.compile(r"\\.|`(?<!``)([^`\n]++)`((?:<code>[^`\n]*?</code>)*+)|<code>(.*?)</code>")
_TOUCHING_FENCES = re.compile(f"`{CODE_EDGE}++(?=`)")
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")


def rewrite(page: PageTree) -> None:
    for element in page.tagged("tt"):
        if element.tag == "tt":
            element.tag = "code"
    for signature in page.classed(listed("code.signature_classes")):
        if signature.matches(css("code.signatures")) and not signature.select_one("pre, dt, table"):
            _rewrite_signature(signature)
    if page.tagged("a"):
        for span in dict.fromkeys(map(parent_of, page.root.select("code:not(code *) > a[href]"))):
            if span and not span.select_one(ANY_BLOCK):
                _turn_inside_out(span)


def protect(page: PageTree) -> None:
    """Keep the repair of the written Markdown out of code, and the indentation of the HTML too."""
    spans = [span for span in page.root.iter_elements(_SPANS) if _TO_PROTECT.search(span.text)]
    # Chosen before any is flattened, which would leave those inside it with no span around them.
    for span in [span for span in spans if not enclosing(span, _ANY_SPAN)]:
        code = span.text
        for part in span.select(f"{ANY_BLOCK}, li"):
            part.insert_before(Text(" "))
        span.set_text(shield(_WRAPPED_LINE.sub(" ", span.text)))
        if "`" in code or "|" in code:
            span.insert_before(Text(CODE_EDGE))
            span.insert_after(Text(CODE_EDGE))


def repair(markdown: str) -> str:
    """Join the written spans that touch, or part them if they hold backticks."""
    if "<" in markdown and "</code>" in markdown:
        markdown = _TOUCHING.sub(_joined, markdown)
    if CODE_EDGE in markdown:
        markdown = _TOUCHING_FENCES.sub("` ", markdown).replace(CODE_EDGE, "")
    return markdown


def _joined(match: re.Match[str]) -> str:
    first, others, alone = match.groups()
    if not others and not alone:
        return match[0]
    rest = _ESCAPE.sub(r"\1", alone or others.replace("<code>", "").replace("</code>", ""))
    gap = " " if match.string.startswith("`", match.end()) else ""
    return f" `{rest}`{gap}" if alone else f"`{first}{rest}`{gap}"


def _rewrite_signature(signature: Element) -> None:
    """An API signature reads as code, not as a run of italics and escaped stars."""
    source_label = signature.select_one("a > .viewcode-link")
    source_link = source_label.parent if source_label else None
    if source_link:
        source_link.extract()
    if signature.tag == "table":
        text = " ".join(" ".join(cell.text for cell in signature.iter_elements("td")).split())
        become_text(signature, text.replace(" ( ", "(").replace(" )", ")").replace("( )", "()"), "div")
    else:
        for part in signature.select("br, div"):
            part.insert_before(Text(" "))
        signature.set_text(signature.text.strip())
    signature.wrap_children(Element("code"))
    if source_link:
        signature.extend([Text(" "), source_link])


def _turn_inside_out(span: Element) -> None:
    """A code span cannot hold a link, but a link can hold a code span."""
    children = list(span)
    become_text(span, "")
    code = ""
    for child in children:
        if isinstance(child, Element) and child.tag == "a" and child.attr("href") is not None:
            span.extend([*_as_code(code), child])
            child.wrap_children(Element("code"))
            code = ""
        else:
            code += child.text
    span.extend(_as_code(code))


def _as_code(code: str) -> list[Node]:
    if not (stripped := code.strip()):
        return [Text(code)]
    before, _, after = code.partition(stripped)
    return [Text(before), Element("code", None, [Text(stripped)]), Text(after)]
