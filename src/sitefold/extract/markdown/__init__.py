"""Write a tree as CommonMark with GFM tables.

turbohtml's writer is fast, but knows only plain HTML. So each module here rewrites one kind of markup into the plain
HTML that means the same, and touches only the elements that one index of the tree lists for it.
"""

from turbohtml import Element

from sitefold.extract.markdown import (
    code,
    code_spans,
    emphasis,
    footnotes,
    headings,
    hidden,
    icons,
    inline,
    links,
    list_levels,
    list_markers,
    lists,
    maths,
    sections,
    styled,
    tables,
    widgets,
    writer,
)
from sitefold.extract.markdown.invisible import strip_invisible
from sitefold.extract.markdown.resolver import LinkResolver
from sitefold.extract.markdown.tree import PageTree
from sitefold.extract.markdown.writer import escape_line

__all__ = ["PASSES", "escape_line", "strip_invisible", "to_markdown"]

PASSES = (
    tables.rewrite_divs,
    maths.rewrite,  # these read labels, buttons, boxes and icons, which the widgets take away
    sections.rewrite_tabs,
    hidden.rewrite,
    code.rewrite,
    icons.rewrite,
    list_levels.rewrite,
    list_markers.rewrite_tasks,
    widgets.rewrite,
    styled.rewrite,
    footnotes.rewrite,
    links.rewrite_images,
    headings.rewrite,
    links.rewrite,
    headings.drop_empty,
    headings.drop_title,
    code_spans.rewrite,
    inline.rewrite,
    sections.rewrite_callouts,
    lists.rewrite,
    list_markers.rewrite_numbers,
    tables.rewrite,  # late: a table's form depends on what its cells have become
    emphasis.rewrite,
    code_spans.protect,
    writer.write,
    writer.repair,
)


def to_markdown(root: Element, base_url: str, *, page_url: str = "", title: str = "") -> str:
    """The Markdown of `root`, which is changed on the way.

    Links are resolved against `base_url`, or left as written if it is empty. A leading heading that `title` already
    says is left out.
    """
    page = PageTree(root, root.text, title, LinkResolver(base_url, page_url))
    for run_pass in PASSES:
        run_pass(page)
    return page.markdown
