"""A reply's long quotation of an earlier post is cut to its opening. No text that stands nowhere else is lost."""

import pytest

from sitefold.extract.convert import convert
from sitefold.extract.document import parse_html
from sitefold.model.pages import ConvertOptions

LINES = [f"In week {n} the wheel of our mill ran slowly, although the river stood as high as ever." for n in range(6)]
ASKED = "".join(f"<p>{line}</p>" for line in LINES)


def thread(quoted, content="main"):
    texts = {"Ann": ASKED, "Bob": f"<blockquote><cite>Ann wrote:</cite>{quoted}</blockquote><p>Clear the race.</p>"}
    posts = (
        f'<div><b class="author">{name}</b><div class="post-body">{text}</div></div>' for name, text in texts.items()
    )
    document = parse_html(f"<title>Slow wheel</title><main><h1>Slow wheel</h1>{''.join(posts)}</main>".encode())
    return convert(document, "https://mills.example/threads/slow.1/", ConvertOptions(content=content)).markdown.decode()


@pytest.mark.parametrize("label", ["", "<button>Click to expand</button>"])
def test_a_long_quotation_keeps_its_author_and_its_opening(label):
    markdown = thread(ASKED + label)
    assert [markdown.count(line) for line in LINES] == [2, 1, 1, 1, 1, 1]
    assert "Ann wrote:" in markdown
    assert markdown.rstrip().endswith("> In week 1 the \\[…\\]\n\nClear the race.")


def test_a_short_quotation_stays_whole():
    assert thread(f"<p>{LINES[2]}</p><p>{LINES[3]}</p>").count(LINES[3]) == 2


def test_an_answer_inside_a_quotation_stays_with_what_it_answers():
    markdown = thread(f"{ASKED}<p><b>No.</b></p>")
    assert markdown.count(LINES[5]) == 2
    assert "**No.**" in markdown


def test_a_quotation_from_another_page_stays_whole():
    assert thread(ASKED.replace("mill", "forge")).count("forge") == len(LINES)


def test_code_is_not_cut_in_the_middle():
    assert thread(f"<pre>{'<br>'.join(LINES)}</pre>").count(LINES[5]) == 2


def test_full_content_keeps_every_quotation():
    assert thread(ASKED, "full").count(LINES[5]) == 2
