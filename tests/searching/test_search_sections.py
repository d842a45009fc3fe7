from hypothesis import given
from hypothesis import strategies as st

from sitefold.output.exports.chunks import chunks_of
from sitefold.searching.passage import passage_of
from sitefold.searching.sections import HeadingTree
from support.sites import prose

CODE = "````md\n" + "# not a heading\n\n```\n" * 150 + "````"
HEAD = "| Name | Meaning |\n| --- | --- |\n"
TABLE = HEAD + "\n".join(f"| row {number} | {prose(number, 9)} |" for number in range(60))
BLOCKS = [
    *("# One", "## Two `*` \\_", "### Three ###", "Four\n====", "Five\n---", "---", "> ## Quoted"),
    *(CODE, "~~~\n## no\n~~~", "- ```\n  # no\n  ```", TABLE, prose(1), prose(2, 700), "字" * 3000),
]


@given(st.lists(st.sampled_from(BLOCKS), max_size=8).map("\n\n".join))
def test_sections_are_those_of_a_full_parser_and_lose_nothing(markdown):
    outline = HeadingTree(markdown)
    sections = list(outline.sections())

    paths = [[outline.headings[place][1] for place in path] for path in dict.fromkeys(tuple(s.path) for s in sections)]
    assert paths == [chunk.headings for chunk in chunks_of(markdown, 10**9)]
    text = "".join(section.markdown for section in sections)
    assert "".join(text.replace(HEAD, "").split()) == "".join(markdown.replace(HEAD, "").split())
    assert sum(section.markdown.count(CODE) for section in sections) == markdown.count(CODE)
    assert all(len(section.markdown) <= 3000 for section in sections if CODE not in section.markdown)


def test_each_part_of_a_long_table_has_its_head():
    parts = [section.markdown for section in HeadingTree(TABLE).sections()]
    assert len(parts) > 1
    assert all(part.startswith(HEAD) for part in parts)


@given(st.text(" \n#`~>-=|[]()*\\a1.。字\0"), st.text(max_size=20))
def test_any_text_is_kept_and_has_a_passage(markdown, query):
    assert "".join("".join(each.markdown for each in HeadingTree(markdown).sections()).split()) == "".join(
        markdown.split()
    )
    assert len("".join(text for text, _ in passage_of(markdown, query, 30))) <= 33


def shown(markdown, query):
    return "".join(f"<{text}>" if is_hit else text for text, is_hit in passage_of(markdown, query, 100))


def test_a_passage_is_the_stretch_with_most_of_the_words():
    markdown = (
        f"## Fares\n\nA zeppelin. {prose(1)} **Zeppelins** are [paying](http://127.0.0.1/pay) `double`. {prose(2)}"
    )
    passage = shown(markdown, "what does a zeppelin pay?")

    assert "<Zeppelins> are <paying> double." in passage
    assert (passage[0], passage[-1]) == ("…", "…")


def test_a_passage_marks_words_without_spaces_and_parts_of_names():
    assert shown("渡轮从码头出发。Call getElementById.", "码头 element") == "渡轮从<码头>出发。Call <getElementById>."
