"""HTML to Markdown to HTML, on the specifications' examples and on generated pages."""

import json
import re
from html import escape
from urllib.parse import unquote

from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from sitefold.extract.convert import to_markdown
from sitefold.extract.document import parse_html
from sitefold.extract.markdown import resolver
from support.addresses import BASES, HREFS

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
BLOCK_TAG = re.compile(r" ?(</?(?:p|li|ul|ol|blockquote|h\d|hr|br|t[rdh]|table|thead|tbody)\b[^>]*>) ?")


def body_of(html):
    return parse_html(f"<body>{html}".encode(), "utf-8").find("body")


def has_raw_html(markdown):
    tokens = [token for block in PARSER.parse(markdown) for token in (block, *(block.children or ()))]
    return any(token.type in ("html_block", "html_inline") for token in tokens)


def normalised(html):
    """Without what a browser ignores: white space outside code, and how an address is percent-encoded."""
    body = body_of(re.sub(r'style="text-align:(\w+)"', r'align="\1"', html))
    for link in body.select("a[href]"):
        link.attrs["href"] = unquote(link.attr("href"))
    parts = re.split(r"(<pre>.*?</pre>)", body.inner_html, flags=re.DOTALL)
    parts[::2] = [BLOCK_TAG.sub(r"\1", re.sub(r"[ \t\n]+", " ", part)).strip(" ") for part in parts[::2]]
    return "".join(parts)


def lost(examples):
    return [
        example["example"]
        for example in examples
        if normalised(PARSER.render(to_markdown(body_of(example["html"]), ""))) != normalised(example["html"])
    ]


def test_commonmark_examples_come_back(test_data):
    examples = json.loads((test_data / "commonmark/examples.json").read_text("utf-8"))
    examples = [example for example in examples if not has_raw_html(example["markdown"])]
    assert len(lost(examples)) <= 0.045 * len(examples)


def test_every_gfm_table_comes_back(test_data):
    examples = json.loads((test_data / "gfm/examples.json").read_text("utf-8"))
    tables = [example for example in examples if example["extension"] == "table"]
    assert tables
    assert lost(tables) == []


PIECES = [*"a é 1. - + # > = | : ! ( ) [ ] * _ ` ``` ~ \\ $ <b> </em> &amp; ](x)".split(), " ", "\n", "    "]  # noqa: SIM905
texts = st.lists(st.sampled_from(PIECES), min_size=1, max_size=12).map("".join)
pages = st.recursive(
    texts.map(escape),
    lambda inner: st.builds(
        lambda tag, parts: f"<{tag} href='/a'>{''.join(parts)}</{tag}>",
        st.sampled_from(["a", "b", "blockquote", "br", "code", "del", "div", "em", "h2", "li", "p", "pre", "ul"]),
        st.lists(inner, max_size=4),
    ),
)


@given(texts)
def test_text_comes_back_as_text(text):
    rendered = body_of(PARSER.render(to_markdown(body_of(f"<p>{escape(text)}</p>"), "")))
    assert rendered.text.split() == text.split()
    assert {element.tag for element in rendered.iter_elements()} <= {"p"}


@given(texts.filter(str.strip), st.sampled_from(["", "<ul><li>", "<blockquote><ol><li>a"]))
def test_code_comes_back_exactly(code, around):
    markdown = to_markdown(body_of(f"{around}<pre><code>{escape(code)}x</code></pre>"), "")
    assert body_of(PARSER.render(markdown)).find("pre").text == f"{code}x\n"


@given(pages)
def test_no_page_gives_raw_html(html):
    assert not has_raw_html(to_markdown(body_of(html), "https://a.test/"))


@given(HREFS, BASES)
def test_a_remembered_destination_is_that_of_a_fresh_look(href, base):
    assert resolver.LinkResolver(base, base).destination(href) == resolver._destination(href, base.partition("#")[0])
