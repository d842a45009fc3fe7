import pytest

from sitefold.extract.convert import convert
from sitefold.extract.document import parse_html
from sitefold.extract.dom import selector_problem
from sitefold.model.pages import ConvertOptions

PAGE = '<title>T</title><nav>menu</nav><div class="a">one <div class="a">two</div></div><p>no</p><p class="a">three'


def converted(html, url="https://a.test/a", **options):
    return convert(parse_html(html.encode(), "utf-8"), url, ConvertOptions(**{"content": "full", **options}))


def test_select_gives_each_match_once_and_in_order():
    conversion = converted(PAGE, select=".a")
    assert (conversion.markdown, conversion.select_matched) == (b"one\n\ntwo\n\nthree", True)


def test_remove_applies_inside_the_selection():
    conversion = converted(PAGE, select=".a", remove=".a .a")
    assert (conversion.markdown, conversion.remove_matched) == (b"one\n\nthree", True)


def test_selectors_that_match_nothing_leave_the_page_and_say_so():
    conversion = converted(PAGE, select=".x", remove=".y")
    assert (conversion.select_matched, conversion.remove_matched) == (False, False)
    assert conversion.markdown == converted(PAGE).markdown


def test_a_selected_code_block_is_still_code():
    assert converted('<p>a<pre class="language-c">b</pre>', select="pre").markdown == b"```c\nb\n```"


def test_an_invalid_selector_is_explained():
    assert selector_problem("main > p, .a") is None
    assert selector_problem("p >")


@pytest.mark.parametrize("content", ["main", "full"])
def test_a_page_with_text_is_never_empty(content):
    assert converted("<button>Buy</button><button>Sell</button>", content=content).markdown == b"Buy Sell"


@pytest.mark.parametrize(
    ("html", "title"),
    [
        ("<title> A\n b </title><h1>C</h1>", "A b"),
        ('<meta property="og:title" content="A"><h1>C</h1>', "A"),
        ("<svg><title>Icon</title></svg><h1>C¶</h1>", "C"),
        ("text", "https://a.test/a"),
    ],
)
def test_title(html, title):
    assert converted(html).title == title


def test_links_stay_as_written_without_a_url():
    assert converted('<a href="b.html#c">x</a>', url="").markdown == b"[x](b.html#c)"


@pytest.mark.parametrize(
    ("fragment", "written"),
    [
        ("trim()", "trim()"),
        ("join(T%5B%5D,char)", "join(T%5B%5D,char)"),
        ("f(g(x))", "f%28g%28x%29%29"),
        ("f(x", "f%28x"),
        ("f(x))", "f%28x%29%29"),
    ],
)
def test_a_fragment_keeps_only_the_parentheses_that_markdown_can_hold(fragment, written):
    page = converted(f'<a href="b.html#{fragment}">x</a>', url="http://example.com/a.html")
    assert page.markdown.decode() == f"[x](http://example.com/b.html#{written})"


@pytest.mark.parametrize("duplicate", ["/a/", "/a/index.html", "/a?utm_source=x"])
def test_one_page_has_one_fingerprint_at_any_url(duplicate):
    html = '<a href="b">x</a><a href="#c">y</a><img src="d.png">'
    assert converted(html).fingerprint == converted(html, f"https://a.test{duplicate}").fingerprint


@pytest.mark.parametrize(
    "href",
    [
        "/b?id=1&PHPSESSID=x",
        "/b;jsessionid=x?id=1",
        "/b?s=0123456789abcdef&id=1",
        "/b?id=1&utm_medium=x",
        "/b?id=1&next=%2Fa%2F",
        "/(S(x1))/b?id=1",
    ],
)
def test_what_a_link_says_about_the_visit_is_not_content(href):
    assert converted(f'<a href="{href}">x</a>').fingerprint == converted('<a href="/b?id=1">x</a>').fingerprint


@pytest.mark.parametrize(
    "html", ["<title>{}</title>x", "<p>{}", '<a href="/{}">x</a>', '<a href="/b?id={}">x</a>', '<img src="/i?id={}">']
)
def test_different_content_has_different_fingerprints(html):
    assert converted(html.format(1)).fingerprint != converted(html.format(2)).fingerprint


def test_a_heading_repeats_the_title_however_its_accents_are_encoded():
    assert converted("<title>Cafe\u0301</title><h1>Café</h1><p>Open daily.").markdown.strip() == b"Open daily."
