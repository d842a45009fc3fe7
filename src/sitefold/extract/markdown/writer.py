"""Run turbohtml's writer, and repair the things in its output that it has no option for."""

import re
from dataclasses import replace

from turbohtml import Element, Markdown, Text

from sitefold.extract.dom import one_line
from sitefold.extract.markdown import code_spans, emphasis, lists
from sitefold.extract.markdown.characters import (
    ALIGNMENTS,
    CODE_LINE,
    EMPHASIS,
    END_OF_MARK,
    NEXT_IN_NOTE,
    SPACER,
    START_OF_NOTE,
    STRONG,
    STRUCK,
    restore,
)
from sitefold.extract.markdown.tree import PageTree

_OPTIONS = Markdown(
    links=Markdown.Links(autolink=False),
    tables=Markdown.Tables(header="first", cell_blocks="text"),
    inline=Markdown.Inline(quote_open="“", quote_close="”"),
)
_WITH_PLACEHOLDERS = replace(_OPTIONS, inline=replace(_OPTIONS.inline, strong=STRONG, emphasis=EMPHASIS))

# Past a depth, the writer gives up on the whole list or quotation, and writes its HTML.
_TOO_DEEP = re.compile(r"</(?<!\\</)(?:li|ul|ol|blockquote)>")

# A wide space at the start of a line, as in every Chinese paragraph, is written as an entity.
_SPACE_ENTITY = re.compile(r"&#(?<!\\&#)(5760|819[2-9]|820[0-2]|8239|8287|12288);")

# `snake\_case` and `2\.1` cannot be searched for, and neither would be markup (CommonMark §6.2, §5.2, §4.2).
_NEEDLESS_ESCAPES = re.compile(
    r"\\(?:_(?<=[^\W_]\\_)(?:\\_)*+(?=[^\W_])|\.(?<=\d\\\.)(?=\d)|[-+#](?<!\\\\.)(?=[^\W_]))",
)

_NO_MARKUP = re.compile(r"(?:[^\W\d_]|\d++\.\d)(?:[^\\`*_\[\]<>&#~|$]|(?<=[^\W_])_(?=[^\W_]))*+")

# Footnote syntax must not become a link or a link's definition for a reader that knows no footnotes.
_MARK_BEFORE_PUNCTUATION = re.compile(f"{END_OF_MARK}(?=[(:])")
_NOTE = re.compile(f"{START_OF_NOTE} *(.*)")
_NEXT_IN_NOTE = re.compile(f" ?{NEXT_IN_NOTE} *(?=(.?))")
_LIKE_A_DEFINITION = re.compile(r"""(?:<.*>|\S*)(?: ["'(].*["')])? *""")

_BEFORE_LAST_SPACE = re.compile(r"\n(?<=(..) \n)", re.DOTALL)
_LIKE_A_MARKER = re.compile(r"[\s>][-*+]|\d[.)]")
_EMPTY_LINE_BREAK = re.compile(r"\\\n(?<!\S\\\n)[ >]*+")
_ROW_OF_DASHES = re.compile(r"\n(?<=  \n)[ >]*+(?=[|:][-|: ]*+$)", re.MULTILINE)
_BLANK_LINES = re.compile(r"\n[ >]*+\n(?:(?:[ >]*+\n)++|(?<= \n))")
_LATE_CONTENT = re.compile(r"\n([ >]*+(?:(?:[-*+]|\d++[.)]) )++)\n(?:[ >]*+\n)*+([ >]++)(?![-*_ ]*+$)", re.MULTILINE)
_ALIGNED_HEADER = re.compile(rf"{ALIGNMENTS}([lcrn]+)( \|\n[ >]*+)\|.*")
_DELIMITERS = {"l": ":--", "c": ":-:", "r": "--:", "n": "---"}


def write(page: PageTree) -> None:
    _write(page)
    if "<" in page.markdown and _TOO_DEEP.search(page.markdown):
        lists.flatten_deep(page.root)
        _write(page)


def _write(page: PageTree) -> None:
    # Nested emphasis takes both `*` and `_`, which only the writer's own delimiters alternate.
    if emphasis.is_nested(page.root):
        page.markdown = page.root.to_markdown(_OPTIONS)
        if not emphasis.has_tags(page.markdown) and STRUCK not in page.markdown:
            return
        page.root.strip_tags(emphasis.NESTED)
    page.markdown = page.root.to_markdown(_WITH_PLACEHOLDERS)


def repair(page: PageTree) -> None:
    markdown = page.markdown
    if "&" in markdown:
        markdown = _SPACE_ENTITY.sub(lambda entity: chr(int(entity[1])), markdown)
    markdown = _tidy_lines(emphasis.place_delimiters(code_spans.repair(markdown)))
    if END_OF_MARK in markdown or START_OF_NOTE in markdown:
        markdown = _MARK_BEFORE_PUNCTUATION.sub(r"\\", markdown).replace(END_OF_MARK, "")
        markdown = _NEXT_IN_NOTE.sub(_next_paragraph, _NOTE.sub(_note, markdown))
    page.markdown = restore(_unescape(markdown).replace(CODE_LINE, ""))


def escape_line(text: str) -> str:
    """Any web text as one line of Markdown that can follow `# `."""
    line = one_line(text)
    if _NO_MARKUP.fullmatch(line):
        return line
    return _unescape(Element("h1", None, [Text(line)]).to_markdown(_OPTIONS)[2:])


def _unescape(markdown: str) -> str:
    return _NEEDLESS_ESCAPES.sub(lambda escapes: escapes[0][1::2], markdown) if "\\" in markdown else markdown


def _note(match: re.Match[str]) -> str:
    text = match[1].replace(START_OF_NOTE, ": ")
    if not text:
        return "\\:"
    return f": {text.rstrip()} ↩" if _LIKE_A_DEFINITION.fullmatch(text) else f": {text}"


def _next_paragraph(match: re.Match[str]) -> str:
    """The writer did not escape its start as that of a line, so only a letter may stand there."""
    return "\n\n    " if match[1].isalpha() else " "


def _tidy_lines(markdown: str) -> str:
    """One blank line between blocks, no bare bullets, and aligned columns."""
    if SPACER in markdown:
        *parts, last = markdown.split(SPACER)
        markdown = "".join(map(_without_last_lines, parts)) + last
    if ALIGNMENTS in markdown:
        markdown = _ALIGNED_HEADER.sub(_aligned, markdown).replace(ALIGNMENTS, "")
    if "\\" in markdown:
        markdown = _EMPTY_LINE_BREAK.sub("", markdown)
    endings = set(_BEFORE_LAST_SPACE.findall(f"\n{markdown}")) if " \n" in markdown else set()
    if any(ending[1] == " " for ending in endings):  # a hard line break
        markdown = _ROW_OF_DASHES.sub(r"\g<0>\\", markdown)  # would turn the line above into a table
    if any(map(_LIKE_A_MARKER.fullmatch, endings)):
        markdown = _LATE_CONTENT.sub(_beside_its_marker, f"\n{markdown}")[1:]
    return _BLANK_LINES.sub(_one_blank_line, markdown)


def _without_last_lines(part: str) -> str:
    """Cut the blank line and the indentation that led to a spacer."""
    for _ in range(2):
        start, newline, last = part.rpartition("\n")
        if newline and not last.strip(" >"):
            part = start
    return part


def _aligned(match: re.Match[str]) -> str:
    return f"{match[2]}| {' | '.join(_DELIMITERS[letter] for letter in match[1])} |"


def _beside_its_marker(match: re.Match[str]) -> str:
    """An item that begins with two blank lines is empty (CommonMark §5.2), and its content would fall out."""
    marker, indentation = match.groups()
    return f"\n{marker}{indentation[len(marker) :]}" if len(indentation) >= len(marker) else match[0]


def _one_blank_line(match: re.Match[str]) -> str:
    outermost = min(match[0][1:-1].split("\n"), key=lambda line: line.count(">"))
    return f"\n{outermost.rstrip()}\n"
