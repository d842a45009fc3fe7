"""Code blocks, character for character, without their line numbers."""

import re
from functools import lru_cache
from itertools import islice
from textwrap import dedent

from turbohtml import Element, Text

from sitefold.extract.dom import (
    ANY_HEADING,
    HEADINGS,
    children_of,
    enclosing,
    first_of,
    fits,
    is_or_holds,
    outermost,
    parent_of,
    text_size,
    texts_in,
)
from sitefold.extract.markdown import gutters
from sitefold.extract.markdown.characters import ADDED, BLOCK_END, BLOCK_START, CODE_LINE, REMOVED, shield
from sitefold.extract.markdown.css import KEEPS_LINES, Style
from sitefold.extract.markdown.tree import PageTree
from sitefold.extract.vocabulary import css, listed, regex

_NOT_CODE = ("button", "svg", "script", "style", "input", "select", "clipboard-copy")
_LINE_HOLDERS = ("div", "p", "li", "tr", "pre", "dt", "dd", "blockquote", *HEADINGS)
_ONE_LINE_HOSTS = f"a, code, kbd, samp, tt, {ANY_HEADING}"
_STYLED_AS_CODE = "code[style*=pre], div[style*=white-space][style*=mono]"
_EDGES = BLOCK_START + BLOCK_END
_END_THEN_NEWLINE = re.compile(f"{BLOCK_END}(?<!{BLOCK_END}{BLOCK_END}){BLOCK_END}*+\n")
_EDGE_INSIDE_A_LINE = re.compile(f"[{_EDGES}](?<=[^\n{_EDGES}].)[{_EDGES}]*+")
_INNER_TAGS = ("br", *_NOT_CODE, *_LINE_HOLDERS)
_SPHINX = re.compile(r"(?:^|\s)highlight-([^\s`]{1,40}) notranslate")
_NAME = re.compile(r"[\w+#.-]{1,40}")
_TOP = re.compile(r"(?<![-\w])top: ?(\d{1,9})")
_KEEPS_SPACES = ("pre", "pre-wrap", "break-spaces")
_WRAPPERS_ASKED = 3
_MAX_PARTS = 5  # of a word with its hint


def rewrite(page: PageTree) -> None:
    for element in page.classed(listed("code.controls")):
        if not is_or_holds(element, "pre"):
            element.extract()
    gutters.unwrap_tables(page)
    _find_editors(page)
    gutters.drop_numbers(page)
    _find_other_blocks(page)
    gutters.join_diff_lines(page)
    _drop_hints(page)
    for label in page.classed(listed("code.language_labels")):
        if fits(first_of(label.next_siblings), "pre"):
            label.extract()
    gutters.mark_diffs(page)
    for block in [block for block in dict.fromkeys(page.tagged("pre")) if not enclosing(block, "pre")]:
        _rewrite_block(block)


def _find_editors(page: PageTree) -> None:
    for element in outermost(page.classed(listed("code.blocks"))):
        if element.tag in ("div", "table", "code"):
            _drop_source_layout(element)
            _put_in_order(element)
            page.rename(element, "pre")


def _find_other_blocks(page: PageTree) -> None:
    for element in page.tagged("xmp", "listing", "plaintext"):
        page.rename(element, "pre")
    for element in outermost([block for block in page.classed({"fragment"}) if block.matches("div:has(> div.line)")]):
        element.set_text(dedent(_doxygen_lines(element)))  # it puts a space after each line number
        page.rename(element, "pre")
    for field in page.tagged("textarea"):  # one that cannot be edited is there to be copied
        if "readonly" in field.attrs and "\n" in field.text.strip():
            page.rename(field, "pre")
    styled = [element for element in page.styled if element.matches(_STYLED_AS_CODE)]
    styled += [element for element, style in page.styles.items() if _is_preformatted(element, style)]
    _join_boxed_lines(page)
    for element in dict.fromkeys(styled + page.marked("div > code:only-child")):
        if _is_block_of_lines(element, page.styles.get(element, {})):
            page.rename(element, "pre")


def _join_boxed_lines(page: PageTree) -> None:
    """A box of lines that keep their white space, by its style or by theirs, and of which some are indented."""
    keeping = {each for each, style in page.styles.items() if style.get("white-space") in _KEEPS_SPACES}
    for box in outermost(
        [each for each in {*keeping, *map(parent_of, keeping)} if each and _holds_lines(each, keeping)]
    ):
        for node in [node for node in box if isinstance(node, Text)]:
            node.extract()
        for line in children_of(box):
            if not line.text and not line.find("br"):
                line.append(Text("\n"))
        page.rename(box.wrap_children(Element("div")), "pre")


def _holds_lines(box: Element, keeping: set[Element]) -> bool:
    if not box.matches("div, td") or box.closest("pre") or not box.select_one(":scope > div + div"):
        return False
    lines = children_of(box)
    if not all(line.tag == "div" and (box in keeping or line in keeping) for line in lines):
        return False
    is_bare = text_size(box) == sum(map(text_size, lines)) and not box.select_one(
        ":scope > * :is(div, p, pre, img, li)"
    )
    return is_bare and any(line.text.startswith(("  ", "\t")) and line.text.strip() for line in lines)


def _put_in_order(editor: Element) -> None:
    """It may place its lines by their styles, in the order in which they were scrolled into view."""
    tops = {line: top[1] for line in children_of(editor) if (top := _TOP.search(line.attr("style") or ""))}
    editor.extend(sorted(tops, key=lambda line: int(tops[line])))


def _drop_hints(page: PageTree) -> None:
    """What pops up over a word is no part of the code. Whole lines that are folded away are."""
    hidden = frozenset(page.hidden)
    named = page.classed(frozenset(filter(_names_a_hint, page.classes))) + page.with_role("tooltip")
    for element in dict.fromkeys(named + page.hidden):
        if (host := parent_of(element)) is None or not host.closest("pre, code"):
            continue
        others = [*islice(element.previous_siblings, _MAX_PARTS), *islice(element.next_siblings, _MAX_PARTS)]
        is_small = host.tag not in ("pre", "code", "div") and len(others) < _MAX_PARTS
        word = "".join(part.text for part in others).strip() if is_small else ""
        is_on_a_word = word != "" and "\n" not in word
        if element in hidden:
            is_hint = is_on_a_word or not _is_lines(element)
        else:  # the word itself may be named for its hint
            is_pair = is_on_a_word and " " not in word and len(others) == 1 and not host.matches(css("code.lines"))
            is_hint = is_pair or element.attr("role") == "tooltip"
        if is_hint:
            element.extract()


def _is_lines(part: Element) -> bool:
    before, after = part.previous_sibling, part.next_sibling
    is_alone = (before is None or before.text.endswith("\n")) and (after is None or after.text.startswith("\n"))
    return is_alone or "\n" in part.text or part.matches(f"div, code, {css('code.lines')}")


@lru_cache(4096)
def _names_a_hint(name: str) -> bool:
    is_usable = name.replace("-", "_").isidentifier() and not name.startswith(("-", "has", "with"))
    return is_usable and bool(regex("code.hints", r"(?i){}(?:[-_]?(?:text|content|box))?$").search(name))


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
    is_code = "font-family" in style or element.matches(css("code.fixed_width"))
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
    language = _language_of(block)
    code = _lines_of(block)
    if gutters.drop_inline_numbers(block, code):
        code = _without_edges(block.text)
    if ADDED in code or REMOVED in code:
        code, language = gutters.with_signs(code, language)
    if not code[code.rfind("\n") + 1 :].strip():  # the indentation of the closing tag
        code = code.rstrip(" \t")
    if not code.strip():
        block.extract()
        return
    lines = shield(code).removesuffix("\n").replace("\n", f"\n{CODE_LINE}")
    block.set_text(f"{CODE_LINE}{lines}")
    block.attrs["class"] = f"language-{language}" if language else ""
    while host := enclosing(block, _ONE_LINE_HOSTS):
        host.tag = "div"


def _lines_of(block: Element) -> str:
    code = block.text
    inner = list(block.iter_elements(_INNER_TAGS))
    if "\n" not in code.strip():  # perhaps only a style sheet breaks its lines
        inner += block.select(css("code.lines"))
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


def _language_of(block: Element) -> str:
    """Wherever its highlighter wrote it. An empty string if it did not."""
    for element in (block.find("code"), block):
        if element and (name := _stated(element) or _well_known(element.attr("class"), element.attr("lang"))):
            return "" if name in listed("code.no_language") else name
    for wrapper in islice(block.ancestors, _WRAPPERS_ASKED):
        if isinstance(wrapper, Element) and wrapper.tag in ("div", "figure"):
            name = _stated(wrapper)
            if not name and wrapper.tag == "figure":  # Hexo
                name = _well_known(wrapper.attr("class"), None)
            # Far from the code, "lang-en" is the language of the prose.
            if name and (
                name in listed("code.languages")
                or (len(name.partition("-")[0]) > 2 and name not in listed("code.no_language"))
            ):
                return name
    return ""


def _stated(element: Element) -> str:
    for attribute in element.attrs:
        if attribute in listed("code.language_attributes") and _NAME.fullmatch(name := element.attr(attribute) or ""):
            return name.lower()
    return _prefixed(element.attr("data-syntaxhighlighter-params") or element.attr("class") or "")


@lru_cache(maxsize=256)
def _prefixed(classes: str) -> str:
    match = regex("code.language_prefixes", r"(?:^|\s){}([^\s;`]{1,40})").search(classes) or _SPHINX.search(classes)
    return match[1].lower() if match and match[1].isprintable() else ""


@lru_cache(maxsize=256)
def _well_known(classes: str | None, lang: str | None) -> str:
    names = [*(classes or "").lower().split(), (lang or "").lower()]
    return next((name for name in names if name in listed("code.languages")), "")
