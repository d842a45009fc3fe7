from hypothesis import given
from hypothesis import strategies as st

from sitefold.searching.passage import passage_of
from support.sites import prose


@given(st.text(" \n#`~>-=|[]()*\\a1.。字\0"), st.text(max_size=20))
def test_any_text_has_a_passage(markdown, query):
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
