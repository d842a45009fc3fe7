"""Characters that must not reach the Markdown, and characters that must reach it unescaped."""

import re

from turbohtml import Element

from sitefold.extract.dom import BREAK_HINTS, CONTROLS, texts_in

_SPACES = "\v\f\r\x85\xa0\u2028\u2029"
_FOR_CODE = str.maketrans(dict.fromkeys(CONTROLS, "") | dict.fromkeys(_SPACES, " "))
_FOR_PROSE = _FOR_CODE | str.maketrans(dict.fromkeys(BREAK_HINTS, ""))
_UNWANTED = re.compile(f"[{CONTROLS}{_SPACES}{BREAK_HINTS}]")
_WANTED_BYTES = bytes(code for code in range(0x100) if code not in _FOR_PROSE)
_UNWANTED_WIDE = [chr(code) for code in _FOR_PROSE if code > 0xFF]

# A clean tree holds no control character, so those are free to carry messages through the writer.
BLOCK_START, BLOCK_END = "\x01", "\x02"  # around a block element inside code
END_OF_MARK, START_OF_NOTE = "\x03", "\x04"  # after a footnote's label
NEXT_IN_NOTE = "\x7f"  # before a further paragraph of a footnote
SPACER = "\x05"  # a paragraph that only makes its list loose
ALIGNMENTS = "\x06"  # in a table's last title, before a letter for each column
CODE_LINE = "\x07"  # starts every line of a code block, so that none is taken for Markdown
CODE_EDGE = "\x08"  # around a code span whose fence must not touch another
EMPHASIS, STRONG, STRUCK = "\x19", "\x1a", "\x1b"  # for delimiters that are yet to be placed
ADDED, REMOVED = "\x1c", "\x1d"  # before a changed line of a diff
_PLACEHOLDERS = dict(zip("\\<*_[]~&#|`", map(chr, range(0x0E, 0x19)), strict=True))
_TO_PLACEHOLDERS = str.maketrans(_PLACEHOLDERS)


def clean_tree(root: Element, text: str) -> None:
    """Remove control characters and make odd spaces plain, below `root`, whose text is `text`."""
    found = {*text.encode("latin-1", "ignore").translate(None, _WANTED_BYTES).decode("latin-1")}
    found.update([character for character in _UNWANTED_WIDE if character in text])
    if found == {"\xa0"}:  # by far the commonest case
        left = text.count("\xa0")
        for node in texts_in(root):
            if "\xa0" in (data := node.data):
                left -= data.count("\xa0")
                node.data = data.replace("\xa0", " ")
                if not left:  # often, only the heading has any
                    break
    elif found:
        for node in [node for node in texts_in(root) if _UNWANTED.search(node.data)]:
            is_code = isinstance(node.parent, Element) and node.parent.closest("pre")
            node.data = node.data.replace("\r\n", "\n").translate(_FOR_CODE if is_code else _FOR_PROSE)


def verbatim(markdown: str) -> str:
    """Text that the writer will pass on as it is."""
    return markdown.translate(_TO_PLACEHOLDERS)


def shield(code: str) -> str:
    """Code in which nothing can be taken for the writer's own escapes and tags."""
    code = code.replace("\\", _PLACEHOLDERS["\\"]).replace("<", _PLACEHOLDERS["<"])
    return code.replace("&#", _PLACEHOLDERS["&"] + "#")


def restore(markdown: str) -> str:
    """Undo `verbatim` and `shield`."""
    for character, placeholder in _PLACEHOLDERS.items():
        if placeholder in markdown:
            markdown = markdown.replace(placeholder, character)
    return markdown
