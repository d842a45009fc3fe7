"""The signs of a diff, where only a style sheet draws them."""

from turbohtml import Element, Text

from sitefold.extract.markdown.characters import ADDED, REMOVED
from sitefold.extract.markdown.tree import PageTree, enclosing, outermost

# Shiki, Expressive Code, Torchlight, rehype-prism, highlight.js, Docusaurus and GitHub.
_ADDED = frozenset(
    """add ins inserted line-add diff-add diff-added line-added hljs-addition code-block-diff-add-line
    diff-inserted diff-insert added blob-code-addition""".split()  # noqa: SIM905
)
_REMOVED = frozenset(
    """remove del deleted line-remove diff-remove diff-removed line-removed hljs-deletion code-block-diff-remove-line
    diff-deleted diff-delete removed blob-code-deletion""".split()  # noqa: SIM905
)
_CLASSES = _ADDED | _REMOVED
_SIGNS = {ADDED: "+", REMOVED: "-"}


def mark_lines(page: PageTree) -> None:
    """Put a mark where each added or removed part of a code block begins."""
    parts = [each for each in page.classed(_CLASSES) + page.tagged("ins", "del") if enclosing(each, "pre")]
    for part in outermost(list(dict.fromkeys(parts))):
        is_added = part.tag == "ins" or not _ADDED.isdisjoint((part.attr("class") or "").split())
        if part.tag in ("div", "td") or _ends_its_line(part):
            _mark(part, ADDED if is_added else REMOVED)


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
