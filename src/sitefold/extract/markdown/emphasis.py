"""Emphasis that parses.

Where a delimiter might not, as in `**Note:**text`, turbohtml's writer falls back on HTML. So it is given placeholders
for the delimiters, and the real ones are placed here, by CommonMark §6.2.
"""

import re
from collections.abc import Iterator
from string import punctuation
from unicodedata import category

from turbohtml import Element, Text

from sitefold.extract.dom import ANY_BLOCK, enclosing, first_of, texts_in
from sitefold.extract.markdown.characters import EMPHASIS, STRONG, STRUCK, restore
from sitefold.extract.markdown.tree import PageTree

ANY_EMPHASIS = "em, i, strong, b, del, s, strike"
_CODE = "pre, code, kbd, samp"
NESTED = ":is(em, i) em, :is(em, i) i, :is(strong, b) strong, :is(strong, b) b"

_PLACEHOLDERS = {"em": EMPHASIS, "strong": STRONG, "br": " "}
_WRITTEN = {EMPHASIS: "*", STRONG: "**", STRUCK: "~~"}
_DELIMITERS = str.maketrans(_WRITTEN)
_ANY = EMPHASIS + STRONG + STRUCK
_END_TAG = re.compile(r"<(?:/em|/strong|br)>")
_TAG = re.compile(r"\\.|</?(em|strong|br)>")  # steps over escapes, since the page's own `<` is escaped
# A pair that plainly parses, or else one placeholder. A pattern that starts with one character is found far quicker.
_PAIR_OR_SINGLE = {
    mark: re.compile(rf"{mark}(?:(?<![^\s(\[“].)(?=\S)[^{_ANY}\n]++(?<=\S){mark}(?![^\s.,:;!?)\]”’]))?")
    for mark in _ANY
}
_CODE_IN_A_WORD = re.compile(rf"([{_ANY}])(?<![`\\{_ANY}].)(`[^`\n{_ANY}]++`)\1(?=[^\W_])")
_RUN = re.compile(rf"([{_ANY}](?:[{_ANY}]|[^\S\n])*+)")


def rewrite(page: PageTree) -> None:
    if page.tagged("b"):  # editors leave these doubled
        page.root.strip_tags("b strong, strong b, b b")
    for struck in reversed(page.tagged("del", "s", "strike")):
        _rewrite_struck(struck)
    for line_break in page.tagged("br"):
        _rewrite_break(line_break)


def _rewrite_struck(struck: Element) -> None:
    """The writer has no option for this delimiter."""
    struck.tag = "span"
    if enclosing(struck, f"del, s, strike, {_CODE}") or not struck.text.strip():
        return
    if struck.select_one(f"{ANY_BLOCK}, li, dt, dd, section, figure"):
        for node in texts_in(struck):
            if node.data.strip() and not enclosing(node, _CODE):
                node.data = f"{STRUCK}{node.data}{STRUCK}"
    else:
        struck.insert(0, Text(STRUCK))
        struck.append(Text(STRUCK))


def _rewrite_break(line_break: Element) -> None:
    """Two breaks part paragraphs. So does one that emphasis could not reach over."""
    before, after = first_of(line_break.previous_siblings), first_of(line_break.next_siblings)
    if isinstance(before, Text) and isinstance(after, Text):
        return
    if (isinstance(after, Element) and after.tag == "br") or line_break.closest(ANY_EMPHASIS):
        line_break.tag = "p"


def is_nested(root: Element) -> bool:
    return any(element.matches(NESTED) for element in root.iter_elements(("em", "i", "strong", "b")))


def has_tags(markdown: str) -> bool:
    return "<" in markdown and _END_TAG.search(markdown) is not None


def place_delimiters(markdown: str) -> str:
    """Turn placeholders and tags into delimiters, with a space beside those that would not parse without."""
    if has_tags(markdown):
        markdown = _TAG.sub(lambda match: _PLACEHOLDERS[match[1]] if match[1] else match[0], markdown)
    marks = [mark for mark in _ANY if mark in markdown]
    parts: list[str] = []
    done = 0
    for start, end in _hard_paragraphs(markdown, marks):
        parts += markdown[done:start], _place_checked(markdown[start:end])
        done = end
    markdown = "".join([*parts, markdown[done:]])
    for mark in marks:
        markdown = markdown.replace(mark, _WRITTEN[mark])
    return markdown


def _hard_paragraphs(markdown: str, marks: list[str]) -> Iterator[tuple[int, int]]:
    """Where each starts and ends. In the others, the placeholders form pairs that plainly parse."""
    singles = [each.start() for mark in marks for each in _PAIR_OR_SINGLE[mark].finditer(markdown) if each[0] == mark]
    end = 0
    for single in sorted(singles):
        if single >= end:
            if (end := markdown.find("\n\n", single)) < 0:
                end = len(markdown)
            gap = markdown.rfind("\n\n", 0, single)
            yield (gap + 2 if gap >= 0 else 0), end


def _place_checked(markdown: str) -> str:
    markdown = _CODE_IN_A_WORD.sub(r"\2", markdown)  # a space would split the word, and code stands out as it is
    pieces = _RUN.split(markdown)
    opened: set[str] = set()
    for index in range(1, len(pieces), 2):
        before, run, after = pieces[index - 1 : index + 2]
        words = before.rstrip() if opened else before  # a closing delimiter must touch its words
        pieces[index - 1] = words
        pieces[index] = _delimiters(before[len(words) :] + run, opened, words[-1:], after[:1])
    return "".join(pieces)


def _delimiters(run: str, opened: set[str], before: str, after: str) -> str:
    """Those that close, then any space, then those that open. `opened` is kept up to date."""
    closing, opening, space = "", "", ""
    for character in run:
        if character not in _ANY:
            space += character
        elif opening.endswith(character):  # nothing in it
            opening = opening[:-1]
        elif closing.endswith(character) and not opening and not space and before not in "`!&<":  # it goes on
            closing = closing[:-1]
        elif character in opened and character not in closing:
            closing += character
        else:
            opening += character
    opened.difference_update(closing)
    is_inside = bool(opened)  # where punctuation on both sides would let a delimiter close instead
    opened.update(opening)
    closing, opening = closing.translate(_DELIMITERS), opening.translate(_DELIMITERS)
    if not before.strip() and not closing:
        return opening or space
    cannot_close = closing and _faces_punctuation(closing, before) and (opening or _is_a_letter(after))
    cannot_open = opening and _faces_punctuation(opening, after) and (closing or _is_a_letter(before) or is_inside)
    return closing + (space or (" " if cannot_close or cannot_open else "")) + opening


def _faces_punctuation(delimiters: str, inside: str) -> bool:
    """Whether the outermost delimiter has punctuation on its inner side, be it only another kind of delimiter."""
    return len(set(delimiters)) > 1 or not inside.isalnum()


def _is_a_letter(character: str) -> bool:
    """Neither white space nor punctuation."""
    return bool(character.strip()) and restore(character) not in punctuation and category(character)[0] != "P"
