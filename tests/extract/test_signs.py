import pytest

from sitefold.extract.document import parse_html
from sitefold.extract.facts import Facts
from sitefold.model.pages import ScanOptions, Signs
from support.scans import scan_page
from support.sites import prose

FIELDS = "<label>Name <input name=a></label><label>Word <input type=password></label><button>Send</button>"
FORM = f"<form method=post>{FIELDS}</form>"


def scan(html, path="/page"):
    return scan_page(
        Facts(parse_html(html.encode(), "utf-8"), f"http://a.test{path}"), ScanOptions("bot"), rendered=False
    )


@pytest.mark.parametrize(
    "title",
    [
        "Page not found",
        "404",
        "Oops! That page can’t be found.",
        "Error 404 - Harbour",
        "404 Error",
        "HTTP 404",
        "The page you're looking for doesn't exist",
        "This page no longer exists",
        "Sorry, we can’t find what you’re looking for",
        "Page introuvable",
        "页面不存在",
    ],
)
def test_a_short_page_that_says_not_found(title):
    assert scan(f"<title>{title}</title><p>Try the search.").signs == Signs(not_found=True)
    assert scan(f"<title>Harbour</title><h1>{title.partition(' - ')[0]}</h1>").signs == Signs(not_found=True)


@pytest.mark.parametrize(
    "html",
    ["<h1>Harbour</h1><h2>Page not found</h2>", "<h1>Harbour: Page not found</h1>", "<h1>Oh</h1><p>No such page."],
)
def test_the_apology_may_follow_other_words(html):
    assert scan(f"<title>Harbour</title>{html}").signs == Signs(not_found=True)


@pytest.mark.parametrize(
    ("path", "html"),
    [
        ("/page", f"<title>404 Not Found</title><p>{prose('long', 200)}"),
        ("/errors/not-found", "<title>Not found</title><p>The server has no such resource."),
        ("/comic/404", "<title>404</title><img src=a.png>"),
        ("/page", "<title>Lost and found</title><p>Ask at the office."),
        ("/page", "<title>What to do if the file was not found</title><p>Look again."),
        ("/codes/2", "<h1>ENOENT</h1><p>File not found.</p>"),
        ("/topic?t=9", "<title>Page not found - Forum</title><time>May</time><p>My site says this. Why?"),
    ],
)
def test_a_page_about_not_finding_is_real(path, html):
    assert scan(html, path).signs is None


@pytest.mark.parametrize(
    ("path", "html"),
    [
        ("/page", f"<nav>{prose('menu')}</nav><h1>Konto</h1>{FORM}"),
        ("/page", f"<title>Reset your password</title><p>{prose('help', 20)}</p>{FORM}"),
        ("/page", "<h1>Send it again</h1><form method=post><label>Email</label><input name=email></form>"),
        ("/search", "<h1>Search</h1><form><input name=q></form>"),
        ("/topic/7/reply", f"<form method=post><textarea></textarea></form><p>{prose('thread', 200)}"),
        ("/a?do=edit", f"<p>{prose('licence', 200)}</p><form method=post><textarea>{prose(1)}</textarea></form>"),
    ],
)
def test_a_page_that_is_only_a_form(path, html):
    assert scan(html, path).signs == Signs(form=True)


@pytest.mark.parametrize(
    "html",
    [
        f"<h1>Hello</h1><p>My first post.</p>{FORM}",
        f"<h1>Dusk</h1><div id=respond>{FORM}</div>",
        f"<h1>Dusk</h1><img src=dusk.jpg>{FORM}",
        f"<form method=post><h1>Mill</h1><p>{prose('whole page')}</p>{FIELDS}</form>",
        f"<title>Log in</title><aside>{FORM}</aside><main><p>Use your staff card.</main>",
        f"<title>How to log in</title><p>{prose('guide', 200)}</p>{FORM}",
    ],
)
def test_a_page_with_a_form_beside_its_content_is_real(html):
    assert scan(html).signs is None


@pytest.mark.parametrize(
    ("path", "html"),
    [
        ("/fair", f"<title>Registration</title><p>{prose('fees', 30)}<form method=post><input name=a></form>"),
        ("/docs/editor", f"<form><textarea>print(1)</textarea></form><p>{prose('manual', 200)}"),
        ("/report/2020", f"<p>{prose('report', 200)}<form method=post><textarea>Your view</textarea></form>"),
    ],
)
def test_a_page_with_a_form_and_the_name_of_an_action_is_real(path, html):
    assert scan(html, path).signs is None


def test_only_another_url_of_the_host_is_a_canonical_sign():
    signs = [scan(f"<link rel=canonical href={href}><p>Text").signs for href in ("/page", "//b.test/page", "/other")]
    assert signs == [None, None, Signs(canonical="http://a.test/other")]


def test_a_link_is_unendorsed_only_if_the_page_never_links_to_it_plainly():
    html = "<a rel=nofollow href=/a>A</a><a rel='ugc nofollow' href=/b#x>B</a><a href=/b>B</a>"
    assert scan(html).unendorsed == ["http://a.test/a"]


def test_a_sidebar_or_a_footer_does_not_make_a_page_new():
    one, two = (scan(f"<main>Events</main><aside>{prose(n)}</aside><footer>{n} s</footer>", "/?m=1") for n in (1, 2))
    assert (one.exact, one.words) == (two.exact, two.words)
