import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from sitefold.output.exports.blocks import blocks_of, plain_text
from sitefold.searching.chunks import joined
from sitefold.searching.sections import headings_of, sections_of
from support.sites import prose

CODE = "```python\n" + "# not a heading\n\nprint('one. Two')\n" * 6 + "```"
HEAD = "| Name | Meaning |\n| --- | --- |\n"
ROWS = [f"| row {number} | {prose(number, 4)} And more. |" for number in range(12)]
LINK = '[a link. With words](http://127.0.0.1/a_(b) "and a title")'
SPAN = "`` a code. Span ` here ``"


def chunks_of(markdown, size):
    return list(sections_of(markdown, headings_of(markdown), size))


def texts(markdown, size):
    return [chunk.markdown for chunk in chunks_of(markdown, size)]


def test_each_section_is_a_chunk_with_the_path_of_its_headings():
    markdown = (
        f"Intro\n\n## The `a*` [key](http://127.0.0.1/) \\<b\\>\n\n### Inner\n\n{CODE}\n\n#### Deep\n\nText\n\n"
        "## Empty\n\n## Last\n\n> # Quoted\n\nEnd"
    )

    chunks = chunks_of(markdown, 2000)

    key = "The a* key <b>"
    assert [chunk.headings for chunk in chunks] == [[], [key, "Inner"], [key, "Inner", "Deep"], ["Empty"], ["Last"]]
    assert "\n\n".join(chunk.markdown for chunk in chunks) == markdown


def test_a_long_section_is_cut_between_blocks_before_inside_them():
    first, second, items = prose(1, 8), prose(2, 8), [f"- {prose(number, 5)}\n  - inner" for number in range(3)]

    chunks = texts(f"## Title\n\n{first}\n\n{second}\n\n" + "\n".join(items), 130)

    assert chunks == [f"## Title\n\n{first}", second, "\n".join(items[:2]), items[2]]


@pytest.mark.parametrize(
    "sentence",
    [f"{prose(1, 5)} ", "这是一个很长的句子，没有空格。", "नाव हर सुबह चलती है। ", "کشتی کب آئے گی؟ ", "ጀልባው በየቀኑ ይሄዳል።"],
)
def test_a_long_paragraph_is_cut_after_sentences(sentence):
    chunks = texts(sentence * 30, 100)

    assert all(len(chunk) <= 100 and chunk.endswith(sentence.strip()) for chunk in chunks)


def test_an_item_keeps_its_number():
    assert texts(f"1. {prose(1, 30)}", 100)[0].startswith(f"1. {prose(1, 30)[:20]}")


def test_each_part_of_a_long_table_is_a_table():
    chunks = texts(HEAD + "\n".join(ROWS), 200)

    assert len(chunks) > 3
    assert all(chunk.startswith(HEAD) and len(chunk) <= 200 for chunk in chunks)
    assert [row for chunk in chunks for row in chunk.removeprefix(HEAD).split("\n")] == ROWS


def test_a_cut_turns_no_text_into_markup():
    chunks = texts("word # hash - dash 1. one > angle + plus " * 40, 100)

    assert all(re.fullmatch("<p>[^<]*</p>\n", MarkdownIt().render(chunk)) for chunk in chunks)


def nested(text, first, rest):
    return first + text.replace("\n", f"\n{rest}")


_PARAGRAPHS = st.lists(st.sampled_from([prose(1, 6), "word", LINK, SPAN, "$a + b$"]), min_size=1).map(" ".join)
_LEAVES = _PARAGRAPHS | st.sampled_from([CODE, HEAD + "\n".join(ROWS), "# One", "## Two", "### Three", "---"])
_PAGES = st.recursive(
    _LEAVES,
    lambda inner: (
        st.lists(inner, min_size=1, max_size=5).map("\n\n".join)
        | inner.map(lambda text: nested(f"Item\n\n{text}", "- ", "  "))
        | inner.map(lambda text: nested(text, "> ", "> "))
    ),
    max_leaves=12,
)


@given(_PAGES, st.integers(100, 600))
def test_chunks_lose_no_text_and_cut_no_code_row_or_link(markdown, size):
    chunks = texts(markdown, size)

    def words(text):
        return re.sub(r"(?m)^[-> ]*\| (Name|---) .*", "", text).split()

    assert words("\n".join(chunks)) == words(markdown)
    for whole in (LINK, SPAN, "$a + b$", *ROWS):
        assert sum(chunk.count(whole) for chunk in chunks) == markdown.count(whole)
    assert all(chunk.count("```python") * 2 == chunk.count("```") for chunk in chunks)


@given(st.lists(_PARAGRAPHS, min_size=1).map("\n\n".join), st.integers(100, 600))
def test_prose_keeps_to_the_size(markdown, size):
    assert max(map(len, texts(markdown.replace("$a + b$", "x"), size))) <= size


@given(st.text(" \n\r#`~>-=[]()\\$a1.。<\0"), st.integers(1, 20))
def test_any_text_is_kept(markdown, size):
    assert "".join("".join(texts(markdown, size)).split()) == "".join(markdown.split())


def test_short_sections_are_joined_under_the_headings_that_they_share():
    markdown = f"## A\n\nOne.\n\n### B\n\nTwo, and more.\n\n## C\n\n### D\n\n{prose(1, 9)}\n\n### E\n\nEnd."

    chunks = joined(chunks_of(markdown, 200), 25, 200, len)

    assert [(chunk.headings, chunk.heading) for chunk in chunks] == [(["A"], 0), (["C"], 3)]
    assert "\n\n".join(chunk.markdown for chunk in chunks) == markdown


@given(_PAGES, st.integers(100, 600), st.integers(1, 100))
def test_joining_loses_no_text_and_keeps_to_the_size(markdown, size, least):
    apart = texts(markdown, size)
    together = [chunk.markdown for chunk in joined(chunks_of(markdown, size), least, size, len)]

    assert "\n\n".join(together) == "\n\n".join(apart)
    assert all(len(text) <= size or text in apart for text in together)


_BLOCKS = [
    *("# One", "## Two `*` \\_", "### Three ###", "Four\n====", "Five\n---", "---", "> ## Quoted", "- # Listed"),
    *("````md\n# no\n\n```\n````", "~~~\n## no\n~~~", "- ```\n  # no\n  ```", HEAD + ROWS[0], prose(1), "#tag"),
]


@given(st.lists(st.sampled_from(_BLOCKS), max_size=8).map("\n\n".join))
def test_the_headings_are_those_of_a_full_parser(markdown):
    blocks = [block for block in blocks_of(markdown) if block.token.type == "heading_open" and not block.depth]

    assert [heading[:3] for heading in headings_of(markdown)] == [
        (int(block.tag[1]), plain_text(block.text), block.start) for block in blocks
    ]


def test_a_long_text_file_is_cut_into_its_sections_and_each_is_fenced():
    text = "".join(f"## Rule {n}\n\n{prose(n, 30)}\n\n" for n in range(9)) + "A line of a log\n" * 90

    chunks = chunks_of(f"```text\n{text}```", 400)

    assert [chunk.headings for chunk in chunks[:9]] == [[f"Rule {n}"] for n in range(9)]
    insides = [re.fullmatch(r"(?s)```text\n(.{1,388})\n```", chunk.markdown)[1] for chunk in chunks]
    assert "\n".join(insides).split() == text.split()


def test_a_page_between_two_code_blocks_is_no_text_file():
    parts = ["```text\none\n```", f"## Next\n\n{prose(1, 12)}\n\n```\ntwo\n```"]

    assert texts("\n\n".join(parts), len(parts[1])) == parts
