"""Code blocks, character for character, without their line numbers."""

import re
from textwrap import dedent

from turbohtml import Element, Text

from sitefold.extract.markdown import diffs, line_numbers
from sitefold.extract.markdown.characters import ADDED, BLOCK_END, BLOCK_START, CODE_LINE, REMOVED, shield, texts_in
from sitefold.extract.markdown.code_language import language_of
from sitefold.extract.markdown.css import KEEPS_LINES, Style
from sitefold.extract.markdown.tree import ANY_HEADING, HEADINGS, PageTree, enclosing, first_of, outermost

# Editors and highlighters that draw code without `pre`, or with one `pre` a line.
_BLOCK_CLASSES = frozenset(
    """syntaxhighlighter cm-content CodeMirror-code crayon-pre js-file-line-container w3-code
    ql-code-block-container""".split()  # noqa: SIM905
)
_BOILERPLATE_CLASSES = frozenset(
    """copybtn copybutton copy-button copy-code-button copy-to-clipboard-button code-copy clipboard-copy md-clipboard
    zeroclipboard-container twoslash-popup-container test-arrow ttc""".split()  # noqa: SIM905
)
_LANGUAGE_LABELS = frozenset({"lang", "language-name", "code-lang", "language-label"})
_NOT_CODE = ("button", "svg", "script", "style", "input", "select", "clipboard-copy")
_LINE_HOLDERS = ("div", "p", "li", "tr", "pre", "dt", "dd", "blockquote", *HEADINGS)
_ONE_LINE_HOSTS = f"a, code, kbd, samp, tt, {ANY_HEADING}"
_LINE_SPANS = "span:is(.line, .code-line, .token-line, [data-line])"
_STYLED_AS_CODE = "code[style*=pre], div[style*=white-space][style*=mono]"
_EDGES = BLOCK_START + BLOCK_END
_END_THEN_NEWLINE = re.compile(f"{BLOCK_END}(?<!{BLOCK_END}{BLOCK_END}){BLOCK_END}*+\n")
_EDGE_INSIDE_A_LINE = re.compile(f"[{_EDGES}](?<=[^\n{_EDGES}].)[{_EDGES}]*+")
_INNER_TAGS = ("br", *_NOT_CODE, *_LINE_HOLDERS)


def rewrite(page: PageTree) -> None:
    for element in page.classed(_BOILERPLATE_CLASSES):
        if element.tag != "pre" and not element.select_one("pre"):
            element.extract()
    line_numbers.drop_gutters(page)
    _find_other_blocks(page)
    for label in page.classed(_LANGUAGE_LABELS):
        if isinstance(block := first_of(label.next_siblings), Element) and block.tag == "pre":
            label.extract()
    diffs.mark_lines(page)
    for block in [block for block in dict.fromkeys(page.tagged("pre")) if not enclosing(block, "pre")]:
        _rewrite_block(block)


def _find_other_blocks(page: PageTree) -> None:
    for element in page.tagged("xmp", "listing", "plaintext"):
        page.rename(element, "pre")
    for element in outermost(page.classed(_BLOCK_CLASSES)):
        if element.tag in ("div", "table", "code"):
            _drop_source_layout(element)
            page.rename(element, "pre")
    for element in outermost([block for block in page.classed({"fragment"}) if block.matches("div:has(> div.line)")]):
        element.set_text(dedent(_doxygen_lines(element)))  # it puts a space after each line number
        page.rename(element, "pre")
    for field in page.tagged("textarea"):  # one that cannot be edited is there to be copied
        if "readonly" in field.attrs and "\n" in field.text.strip():
            page.rename(field, "pre")
    styled = [element for element in page.styled if element.matches(_STYLED_AS_CODE)]
    styled += [element for element, style in page.styles.items() if _is_preformatted(element, style)]
    for element in dict.fromkeys(styled + page.root.select("div > code:only-child")):
        if _is_block_of_lines(element, page.styles.get(element, {})):
            page.rename(element, "pre")


def _doxygen_lines(fragment: Element) -> str:
    lines = fragment.select(":scope > div.line")
    texts = [line.text.replace("\n", "") for line in lines]
    is_plain = len(list(fragment.iter_elements(_INNER_TAGS))) == len(lines)
    if is_plain and all(texts) and "".join(texts) == fragment.text.replace("\n", ""):  # most are, and many are long
        return "\n".join(texts) + "\n"
    _drop_source_layout(fragment)
    return _lines_of(fragment)


def _is_preformatted(element: Element, style: Style) -> bool:
    """Text that may wrap is prose, unless its font or its name says otherwise."""
    spacing = style.get("white-space", "")
    if element.tag != "div" or not spacing.startswith(KEEPS_LINES):
        return False
    is_code = element.matches("[class*=mono], [class*=code i], [style*=courier i], [style*=consolas i]")
    has_lines = spacing == "pre" and "\n" in element.text.strip()
    return (is_code or has_lines) and not element.select_one(f"p, ul, ol, table, img, {ANY_HEADING}")


def _is_block_of_lines(element: Element, style: Style) -> bool:
    if element.closest("pre") or element.select_one("pre"):
        return False
    if "\n" not in element.text.strip() and not element.select_one("br, div"):
        return False
    if first_of(element.previous_siblings) or first_of(element.next_siblings):
        return element.tag == "div" and style.get("white-space", "").startswith(KEEPS_LINES)
    if element.select_one("br"):
        _drop_source_layout(element)
    return True


def _drop_source_layout(block: Element) -> None:
    """Outside `pre`, the line breaks of the HTML are not those of the code."""
    for node in texts_in(block):
        if "\n" in node.data:
            node.data = node.data.replace("\n", "") if node.data.strip() else ""


def _rewrite_block(block: Element) -> None:
    language = language_of(block)
    code = _lines_of(block)
    if line_numbers.drop_inline(block, code):
        code = _without_edges(block.text)
    if ADDED in code or REMOVED in code:
        code, language = diffs.with_signs(code, language)
    if not code[code.rfind("\n") + 1 :].strip():  # the indentation of the closing tag
        code = code.rstrip(" \t")
    if not code.strip() and block.attrs:
        block.extract()
        return
    lines = shield(code).removesuffix("\n").replace("\n", f"\n{CODE_LINE}")
    block.set_text(f"{CODE_LINE}{lines}" if code else "")
    block.attrs["class"] = f"language-{language}" if language else ""
    while host := enclosing(block, _ONE_LINE_HOSTS):
        host.tag = "div"


def _lines_of(block: Element) -> str:
    code = block.text
    inner = list(block.iter_elements(_INNER_TAGS))
    if "\n" not in code.strip():  # perhaps only a style sheet breaks its lines
        inner += block.select(_LINE_SPANS)
    if not inner:
        return code
    for element in inner:
        if element.tag == "br":
            element.replace_with(Text("\n"))
        elif element.tag in _NOT_CODE:
            element.extract()
        else:
            element.insert(0, Text(BLOCK_START))
            element.append(Text(BLOCK_END))
    return _without_edges(block.text)


def _without_edges(code: str) -> str:
    """A block element starts and ends a line, unless a newline is there already."""
    code = _EDGE_INSIDE_A_LINE.sub("\n", _END_THEN_NEWLINE.sub("\n", code))
    return code.replace(BLOCK_START, "").replace(BLOCK_END, "")
