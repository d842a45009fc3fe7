"""What the single-page extractor keeps and drops, with the model that ships."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from extract.made_sites import choose_content
from sitefold.extract.document import parse_html

ENGLISH = "the river mill turns slowly while grain from northern farms waits in sacks beside an old stone wall"
RUSSIAN = "река медленно вращает колесо мельницы пока зерно из северных деревень лежит возле старой каменной стены"
CHINESE = "河水 慢慢 转动 磨坊 北方 农场 的 粮食 装在 袋子 里 等待 古老 石墙 旁边"
JAPANESE = "川の 水車が ゆっくり 回り 北の 農場から 届いた 穀物は 古い 石垣の そばで 待つ"
SHARED = '<meta property="og:type" content="article">'
MENU = "".join(f'<li><a href="/{n}">Department {n}</a></li>' for n in range(12))


def paragraphs(count, seed=0, words=ENGLISH, blank=" ", stop="."):
    rng = random.Random(seed)
    return [blank.join(rng.choices(words.split(), k=rng.randint(40, 70))) + stop for _ in range(count)]


def markup(texts):
    return "".join(f"<p>{text}</p>" for text in texts)


def extract(body, head=""):
    html = f"<!doctype html><title>The old mill</title>{head}<body>{body}"
    return choose_content(parse_html(html.encode(), "utf-8"), [])[0]


def blog_post(content):
    comments = "".join(f'<li class="comment"><div><p>Reader says: {text}</p></div></li>' for text in paragraphs(3, 9))
    teasers = "".join(f'<div class="card"><h3><a href="/{n}">Teaser number {n}</a></h3></div>' for n in range(4))
    return extract(
        f"""<header><img src="logo.png"><nav><ul>{MENU}</ul></nav></header>
        <main><article><h1>The old mill</h1><div class="entry-content">{content}</div>
        <div class="share"><img src="icon.png"><a href="/s">Share this</a></div></article>
        <div class="related">{teasers}</div><div id="comments"><ol>{comments}</ol></div></main>
        <footer><p>© The Miller. All rights reserved.</p></footer>""",
        SHARED,
    )


def missing(texts, root):
    return [text for text in texts if text not in root.text]


def test_a_post_loses_its_menu_teasers_comments_and_footer():
    story = paragraphs(8)
    root = blog_post(markup(story))
    assert not missing(story, root)
    assert [word for word in ("Department", "Share", "Teaser", "Reader says", "©") if word in root.text] == []


@pytest.mark.parametrize(
    ("words", "blank", "stop"),
    [(ENGLISH, " ", "."), (RUSSIAN, " ", "."), (CHINESE, "", "。"), (JAPANESE, "", "。")],
    ids=["english", "russian", "chinese", "japanese"],
)
def test_an_article_is_found_in_any_language_without_landmarks_or_names(words, blank, stop):
    story = paragraphs(6, 1, words, blank, stop)
    links = "".join(f'<li><a href="/{n}">{word}</a></li>' for n, word in enumerate(words.split()))
    root = extract(f"<div><ul>{links}</ul></div><div><h1>1850</h1>{markup(story)}</div><div><ul>{links}</ul></div>")
    assert not missing(story, root)
    assert root.select("a") == []


def test_every_post_of_a_thread_is_kept():
    posts = paragraphs(12)
    thread = "".join(
        f'<div class="post"><div class="author"><a href="/u">user{n}</a></div><div class="message">{text}</div></div>'
        for n, text in enumerate(posts)
    )
    root = extract(f'<nav><ul>{MENU}</ul></nav><div class="thread"><h1>The old mill</h1>{thread}</div>', SHARED)
    assert not missing(posts, root)
    assert "Department" not in root.text


def test_pictures_stay_with_the_text_that_they_are_in():
    figure = '<figure><img src="wheel.png"><figcaption>The wheel</figcaption></figure>'
    root = blog_post(f'<img src="lead.png">{markup(paragraphs(4))}{figure}{markup(paragraphs(4, 1))}')
    assert [image.attr("src") for image in root.select("img")] == ["lead.png", "wheel.png"]
    assert "The wheel" in root.text


def test_code_tables_and_headings_in_a_post_are_kept_whole():
    code = '<pre><div class="comment"># share</div><div class="nav">go()</div></pre>'
    rows = "".join(f'<tr><td><div class="menu"><a href="/">r{n}</a></div></td><td></td></tr>' for n in range(5))
    table = f"<table><tr><th>Name</th><th><table><tr><td>inner</td></tr></table></th></tr>{rows}</table>"
    heading = '<h2><a href="/x">Subscribe</a></h2>'
    root = blog_post(markup(paragraphs(4)) + code + table + heading + markup(paragraphs(4, 1)))
    assert not missing(["# share", "go()", "inner", "r0", "r4", "Subscribe"], root)
    assert len(root.select("td")) == 11


@pytest.mark.parametrize(
    "body",
    [
        "Hello",
        "<h1>Index</h1><p>Two pages.</p><ul><li><a href=a>First</a><li><a href=b>Second</a></ul>",
        "<h1>Index</h1><p>Two pages.</p><div class=toc><a href=a>First</a> <a href=b>Second</a></div>",
        f"<h1>Guide</h1>{markup(paragraphs(2))}<dl class=toc><dt><a href=a>First</a></dl>",
        "<h1>Contact</h1><form><p>Write to us.</p></form><address>1 Mill Lane</address>",
        "<nav><a href=a>Only</a> <a href=b>links</a></nav>",
        "<footer>Only a footer</footer>",
        "<main></main><p>Beside an empty landmark</p>",
        f"<h1>Departments</h1><ul>{MENU * 30}</ul>",
    ],
    ids=["word", "index", "contents", "guide", "form", "menu", "footer", "empty-main", "long-index"],
)
def test_a_plain_page_loses_nothing(body):
    assert extract(body).text == parse_html(body.encode()).text


@pytest.mark.parametrize("head", ["", SHARED], ids=["plain", "shared"])
def test_an_honest_main_is_kept_whole(head):
    content = f"<h1>Mills</h1>{markup(paragraphs(5))}<div>v2</div><aside>Mind the step.</aside><ul>{MENU}</ul>"
    root = extract(f'<nav><a href="/">Home</a></nav><main>{content}</main><footer>Imprint</footer>', head)
    assert root.text == parse_html(content.encode()).text


def test_a_long_manual_is_kept_to_its_end_whatever_its_sections_are_called():
    sections = "".join(
        f'<section id="{name}"><h2>{name}</h2>{markup(paragraphs(20, seed))}<pre>{name}()</pre></section>'
        for seed, name in enumerate(["intro", "cookies", "comments", "related", "menu", "footer"])
    )
    root = extract(f'<div class="sidebar"><ul>{MENU}</ul></div><div>{sections}</div>')
    assert root.text == parse_html(sections.encode()).text


@pytest.mark.parametrize("wrapper", ["<form>", "<div class=has-sidebar>", "<nav>", "<table><tr><td>"])
def test_a_wrapper_around_the_whole_page_does_not_hide_its_content(wrapper):
    story = paragraphs(8)
    root = extract(f"{wrapper}<ul class=menu>{MENU}</ul><div><h1>The old mill</h1>{markup(story)}</div>", SHARED)
    assert not missing(story, root)
    assert "Department" not in root.text


def test_a_page_that_is_all_content_already_is_left_as_it_is():
    content = f"<h1>The old mill</h1>{markup(paragraphs(3))}<h2>Today</h2><ul><li>Flour<li>Bran</ul>"
    assert extract(f"<div>{content}</div>", SHARED).text == parse_html(content.encode()).text


def test_a_page_without_text_keeps_its_pictures():
    assert len(extract('<div><img src="a.png"></div>').select("img")) == 1


@pytest.mark.parametrize("opening", ["<div>", "<span>", "<ul><li>", "<table><tr><td><a href=x>", "<main>"])
def test_deep_nesting_is_no_error(opening):
    assert "bottom" in extract(opening * (50_000 // opening.count("<")) + "bottom").text


TAGS = "a aside b div figure footer form h1 h2 li main nav p pre select span table td th tr ul".split()  # noqa: SIM905
PIECES = [f"<{tag}>" for tag in TAGS] + [f"</{tag}>" for tag in TAGS] + ["<img>", "<!--c-->", "<div class=comments>"]
soups = st.lists(st.sampled_from(PIECES) | st.sampled_from([" ", "\xa0", "word", "漢字", ENGLISH * 9]), max_size=40)


@given(soups, st.sampled_from(["", SHARED]))
def test_any_page_with_text_gives_some_of_it_in_order_and_always_the_same(pieces, head):
    body = "".join(pieces)
    whole = "".join(parse_html(f"<body>{body}".encode(), "utf-8").text.split())
    root = extract(body, head)
    kept = "".join(root.text.split())
    rest = iter(whole)
    assert bool(kept) == bool(whole)
    assert all(character in rest for character in kept)
    assert extract(body, head).html == root.html
