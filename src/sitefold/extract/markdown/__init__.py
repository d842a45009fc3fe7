"""Write a tree as CommonMark with GFM tables.

turbohtml's writer is fast, but knows only plain HTML. So each module here rewrites one kind of markup into the plain
HTML that means the same, and touches only the elements that one survey of the tree found for it.
"""

from turbohtml import Element

from sitefold.extract.markdown import (
    callouts,
    characters,
    code,
    code_spans,
    div_tables,
    emphasis,
    footnotes,
    headings,
    images,
    inline,
    links,
    lists,
    maths,
    tables,
    tabs,
    widgets,
)
from sitefold.extract.markdown.addresses import Addresses
from sitefold.extract.markdown.invisible import strip_invisible
from sitefold.extract.markdown.survey import Survey
from sitefold.extract.markdown.writer import escape_line, write
from sitefold.steps import Steps, alone

__all__ = ["escape_line", "markdown_steps", "strip_invisible", "to_markdown"]

_CONTAINERS = frozenset({"article", "body", "div", "html", "main", "section"})
_REWRITES = (
    div_tables.rewrite,
    maths.rewrite,  # these three read labels, buttons and hidden copies, which the widgets take away
    tabs.rewrite,
    code.rewrite,
    widgets.rewrite,
    footnotes.rewrite,
    images.rewrite,
    headings.rewrite,
    links.rewrite,
    headings.drop_empty,
    headings.drop_title,
    code_spans.rewrite,
    inline.rewrite,
    callouts.rewrite,
    lists.rewrite,
    tables.rewrite,  # late: a table's form depends on what its cells have become
    emphasis.rewrite,
    code_spans.protect,
)


def to_markdown(root: Element, base_url: str, *, page_url: str = "", title: str = "") -> str:
    """The Markdown of `root`, which is changed on the way.

    Links are resolved against `base_url`, or left as written if it is empty. A leading heading that `title` already
    says is left out.
    """
    return alone(markdown_steps(root, root.text, title, Addresses(base_url, page_url)))


def markdown_steps(root: Element, text: str, title: str, addresses: Addresses) -> Steps[str]:
    """`text` is that of `root`."""
    if root.tag not in _CONTAINERS:  # rewrites reach only what is below the root
        root = root.wrap(Element("div")) if root.parent else Element("div", None, [root])
    characters.clean_tree(root, text)
    yield
    page = Survey(root, text, title, addresses)
    for rewrite in _REWRITES:
        yield
        rewrite(page)
    yield
    return (yield from write(root))
