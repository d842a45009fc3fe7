"""The template and the single-page extractor together."""

from collections import Counter

import msgspec
import pytest

from extract.made_sites import (
    FOOTER,
    HEADER,
    IMPRINT,
    choose_content,
    content_of,
    fit_of,
    framed,
    learnt,
    links,
    main_content,
    page,
    parse,
    prose,
    story,
    text_of,
    title,
    words,
)
from sitefold.extract import single_page
from sitefold.extract.convert import convert
from sitefold.model.pages import ConvertOptions

SHARED = '<meta property="og:image" content="/logo.png">'


def teasers(n):
    return "".join(f'<div><a href="/{k}">{title(k)}</a><p>{words(("t", k), 12)}…</p></div>' for k in range(n, n + 4))


def remarks(n):
    return "".join(f'<li class="comment"><b>{words((n, k), 1)}</b> says: {prose((k, n), 1)}' for k in range(1 + n % 3))


def post(n, code=""):
    article = f"<article>{story(n)}{code}{prose(-n, 4)}</article>"
    extras = f'<div class="related">{teasers(n + 1)}</div><div id="comments"><ol>{remarks(n)}</ol></div>'
    return framed(n, article + extras)


def post_with_code(n):
    return post(n, f"<pre>moor({n})</pre>")


def news(n):
    return framed(n, f"<article>{story(n)}{prose(-n, 4)}</article><aside>{teasers(n + 1)}</aside>")


def product(n):
    offer = f"<p>${n}.99</p><form><button>Add to basket</button></form>"
    return framed(n, f"<div>{story(n)}{offer}</div><div><h2>Others bought</h2>{teasers(n + 1)}</div>", SHARED)


def alone(html):
    return text_of(main_content(parse(html)))


@pytest.mark.parametrize("make", [post, post_with_code, news, product])
def test_crawl_is_never_dirtier_than_the_page_alone(make):
    template = learnt(make)
    for number in (0, 7, 50):
        content = content_of(make(number), template)

        assert fit_of(make(number), template) == 0
        assert Counter(content.split()) <= Counter(alone(make(number)).split())
        assert text_of(prose(number)) in content
        assert IMPRINT not in content


@pytest.fixture
def extractor_takes(monkeypatch):
    """Make the extractor choose the first match of a selector."""
    return lambda selector: monkeypatch.setattr(
        single_page, "main_content", lambda page: page.body.select_one(selector)
    )


def test_manual_is_not_shown_to_the_extractor(extractor_takes):
    def make(n):
        head = f'{SHARED}<meta property="article:published_time" content="2026-01-01">'
        return framed(n, f"{story(n)}<pre>moor({n})</pre><aside>A note.</aside>", head)

    extractor_takes("h1")

    assert content_of(make(50), learnt(make)) == f"{text_of(story(50))} moor(50) A note."


def test_post_below_a_sample_of_plain_pages_is_shown_to_the_extractor(extractor_takes):
    extractor_takes("article")

    assert content_of(post(50), learnt(lambda n: framed(n, story(n)))) == text_of(story(50) + prose(-50, 4))


def test_dated_post_is_shown_to_the_extractor_although_few_sampled_pages_had_clutter(extractor_takes):
    def make(n):
        return framed(n, f"{story(n)}<pre>moor({n})</pre>" + '<a rel="tag" href="/t">Tides</a>' * (n == 3))

    extractor_takes("article")
    dated = '<meta property="article:published_time" content="2026-01-01">'
    short = f"<article><h1>{title(50)}</h1><p>Back soon.</p></article>{links(range(40))}"

    assert content_of(framed(50, short, dated), learnt(make)) == f"{title(50)} Back soon."


def test_index_of_a_blog_keeps_its_links(extractor_takes):
    index = f"<h1>Archive</h1>{links(range(40))}"
    extractor_takes("h1")

    assert content_of(framed(50, index, SHARED), learnt(product)) == text_of(index)


def test_extractor_that_chose_the_boilerplate_is_asked_again_without_it(monkeypatch):
    monkeypatch.setattr(
        single_page, "main_content", lambda page: page.body.select_one(".k9 p") or page.body.select_one("p")
    )

    assert content_of(product(50), learnt(product)) == text_of(prose(50, 1))


def test_links_to_the_neighbouring_posts_are_cut_although_the_extractor_keeps_them(extractor_takes):
    pager = f'<nav><a rel="prev" href="/49">{title(49)}</a></nav>'
    extractor_takes(".k5")

    assert content_of(framed(50, story(50) + pager), learnt(product)) == text_of(story(50))


@pytest.mark.parametrize("templates", [0, 1])
def test_page_without_a_template_goes_to_the_extractor(templates):
    html = page(50, f"<nav>{links(range(9))}</nav><article>{story(50)}</article>")
    root, fit = choose_content(parse(html), [learnt(post)] * templates)

    assert (text_of(root), fit) == (alone(html), None)


def test_page_of_nothing_but_boilerplate_keeps_some_text():
    assert content_of(page(50, HEADER + FOOTER), learnt(post))


def test_frameset_has_no_content():
    assert choose_content(parse("<frameset><frame src=a>"), [learnt(post)])[1] is None


@pytest.mark.parametrize(
    "state", ['<h2><a href="/{0}">#{0}</a> <a href="/query?is={1}">{1}</a></h2>', "<div><span>{1}</span></div>"]
)
def test_state_above_the_title_is_kept_and_a_trail_is_not(state):
    def record(n):
        trail = f'<div class="k2"><a href="/">Start</a> <a href="/part{n % 2}">Part {"AB"[n % 2]}</a></div>'
        return framed(n, trail + state.format(n, ("open", "closed")[n % 2]) + story(n))

    text = content_of(record(31), learnt(record))

    assert "closed" in text
    assert "Start" not in text


def test_table_of_fields_is_kept_although_its_values_are_links():
    def commit(n):
        row = '<tr><th>{0}<td><a href="/{0}/{1}">{2}</a> (<a href="/{3}/{1}">{3}</a>)'.format
        fields = row("commit", n, words(("id", n), 4), "patch") + row("parent", n, words(("id", n - 1), 4), "diff")
        return framed(n, f"<table>{fields}</table><div>{prose(n)}</div><pre>{words(n, 5)}</pre>")

    assert words(("id", 31), 4) in content_of(commit(31), learnt(commit))


@pytest.mark.parametrize(
    ("name", "url", "is_ticket"),
    [
        ("#12 (Leak) – Mill", "https://a.test/t/12", True),
        ("Bug 12: Leak", "https://a.test/view?id=12", True),
        ("0000012: Leak", "https://a.test/view.php?id=12", True),
        ("[MILL-12] Leak", "https://a.test/browse/MILL-12", True),
        ("Issue 12: Leak", "https://a.test/issue12", True),
        ("Leak", "https://a.test/bugs/12", True),
        ("#12 (Leak)", "", True),
        ("12 ways to stop a leak", "https://a.test/?p=12", False),
        ("Pump 12 - Mill", "https://a.test/12", False),
        ("Part 2: Leaks", "https://a.test/?p=12", False),
        ("Leak", "https://a.test/tickets/prices", False),
    ],
)
def test_replies_under_a_ticket_are_kept_with_or_without_a_template(name, url, is_ticket):
    def ticket(n):
        return framed(n, f'{story(n)}<ol class="comments">{remarks(n)}</ol>')

    html = ticket(31).replace(f"{title(31)} | Harbour", name)
    for templates in ((), (msgspec.json.encode(learnt(ticket)),)):
        markdown = convert(parse(html), url, ConvertOptions(templates=templates)).markdown.decode()
        assert (text_of(prose((1, 31), 1)) in markdown) == is_ticket
