"""Write a tree as CommonMark with GFM tables.

turbohtml's writer is fast, but knows only plain HTML. So each module here rewrites one kind of markup into the plain
HTML that means the same, and touches only the elements that one index of the tree lists for it.
"""

from sitefold.extract.markdown.writer import escape_line

__all__ = ["escape_line"]
