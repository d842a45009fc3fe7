"""The signs of a diff, where only a style sheet draws them."""

from functools import lru_cache

from turbohtml import Element, Text

from sitefold.extract.markdown.characters import ADDED, REMOVED
from sitefold.extract.markdown.tree import PageTree, enclosing, outermost

# The class names of highlighters are made of one of these words, and any of the fillers.
_MARKS = dict.fromkeys(("add", "added", "addition", "ins", "insert", "inserted"), ADDED) | dict.fromkeys(
    ("remove", "removed", "del", "delete", "deleted", "deletion"), REMOVED
)
_FILLERS = frozenset({"", "blob", "block", "code", "diff", "highlight", "hljs", "is", "line"})
_SIGNS = {ADDED: "+", REMOVED: "-"}


def mark_lines(page: PageTree) -> None:
    """Put a mark where each added or removed part of a code block begins."""
    if not page.tagged("pre"):
        return
    named = page.classed(frozenset(filter(_mark_named, page.classes)))
    parts = [each for each in named + page.tagged("ins", "del") if enclosing(each, "pre")]
    for part in outermost(list(dict.fromkeys(parts))):
        if part.tag in ("div", "td") or _ends_its_line(part):
            _mark(part, next(filter(None, map(_mark_named, [part.tag, *(part.attr("class") or "").split()]))))


@lru_cache(4096)
def _mark_named(name: str) -> str:
    words = [word for word in name.replace("_", "-").split("-") if word not in _FILLERS]
    return _MARKS.get(words[0], "") if len(words) == 1 and name[0] != "-" else ""


def _ends_its_line(part: Element) -> bool:
    after = part.next_sibling
    return not isinstance(after, Text) or after.data.startswith("\n") or part.text.endswith("\n")


def _mark(part: Element, mark: str) -> None:
    *lines, last = part.text.split("\n")
    part.set_text("".join(f"{mark}{line}\n" for line in lines) + (f"{mark}{last}" if last or not lines else ""))


def with_signs(code: str, language: str) -> tuple[str, str]:
    """Turn the marks into a column of signs, unless the code has its own. A mark inside a line is dropped."""
    lines = code.split("\n")
    changed = [line for line in lines if line[:1] in _SIGNS]
    if not all(line[1:].startswith(_SIGNS[line[0]]) for line in changed):
        code = "\n".join(_SIGNS.get(line[:1], " ") + line if line else "" for line in lines)
        language = "diff"
    return code.replace(ADDED, "").replace(REMOVED, ""), language
