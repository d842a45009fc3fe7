"""The URL in a file's header."""

from html import unescape

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from sitefold.output.page_text import page_text

PIECES = ["[a]", "(b)", "![", "[", "]", "*", "~~", "`", "\\", "&lt;", "<b>", " ", "/", "a", ".", "="]


def source_line(url):
    return page_text("Title", url, b"").decode().splitlines()[2].removeprefix("**Source:** ")


@given(st.lists(st.sampled_from(PIECES), max_size=8))
def test_a_url_shows_as_itself(pieces):
    url = " ".join(f"https://a.test/?q={''.join(pieces)}".split())

    tokens = MarkdownIt().enable("strikethrough").parseInline(source_line(url))[0].children

    assert all(token.type == "text" or token.markup == "autolink" for token in tokens)
    assert unescape("".join(token.content for token in tokens)) == unescape(url)


@pytest.mark.parametrize(
    "path", ["/a_b_c", "/_static/a_b", "/__init__.html", "/Mill_(tool)", "/~ada/", "/?a[]=1&b[c][d]=2&copy=*", "/#!/a"]
)
def test_an_ordinary_url_is_written_as_it_is(path):
    assert source_line(f"https://a.test{path}") == f"https://a.test{path}"
