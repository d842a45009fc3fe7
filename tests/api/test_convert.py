"""One page, with no crawl."""

import gzip

import pytest

from sitefold import CrawlError, UsageError, convert
from support.documents import paragraph, pdf
from support.sites import html_page, prose

HTML = html_page("a", '<p id="last">Ещё <a href="b#part">one</a></p>', ["/menu"], '<meta charset="koi8-r">', "A *page*")


def test_it_gives_what_the_command_gives(command):
    (command.folder / "a.html").write_bytes(HTML.encode("koi8-r"))
    printed = command.run("convert", "a.html", "--base-url", "https://example.com/docs/a").stdout

    page = convert(HTML, "https://example.com/docs/a")

    assert page == convert(HTML.encode("koi8-r"), "example.com/docs/a")
    assert page.markdown == printed.partition("\n---\n\n")[2]
    assert page.markdown == f"{prose('a')}\n\nЕщё [one](https://example.com/docs/b#part)\n"
    assert (page.title, page.links) == ("A *page*", ["https://example.com/menu", "https://example.com/docs/b"])


def test_content_settings_and_no_url():
    assert convert(HTML, select="#last").markdown == "Ещё [one](b#part)\n"
    assert convert(HTML, content="full", remove=["h1", "p"]).markdown == "[Link](/menu)\n"
    assert convert("").markdown == ""


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"html": None}, TypeError, "str or bytes"),
        ({"url": "file:///a.html"}, UsageError, "url: "),
        ({"content": "all"}, UsageError, "main or full"),
        ({"remove": "p["}, UsageError, "not a CSS selector"),
    ],
)
def test_a_mistake_is_named(arguments, error, message):
    with pytest.raises(error, match=message):
        convert(**{"html": HTML, **arguments})


def test_links_are_those_of_a_crawl():
    head = '<meta charset="koi8-r"><link rel="next" href="2">'
    page = convert(html_page("a", '<a href="?q=чай">Tea</a>', head=head).encode("koi8-r"), "a.test/1")
    assert page.links == ["https://a.test/1?q=%DE%C1%CA", "https://a.test/2"]


@pytest.mark.parametrize("start", ['<meta http-equiv="refresh" content="0; /b">', '<script src="a.js"></script>'])
@pytest.mark.parametrize("url", ["", "a.test"])
def test_a_page_that_redirects_or_needs_a_browser_is_converted_as_it_is(start, url):
    assert convert(f'{start}<div id="root">Wait</div>', url).markdown == "Wait\n"


@pytest.mark.parametrize(
    ("content", "url", "markdown"),
    [
        (pdf(paragraph("Hi there")), "", "Hi there\n"),
        (gzip.compress(b"<p>Hi"), "", "Hi\n"),
        (b"No <b>Yes</b>", "", "No **Yes**\n"),
        ("\n<p>Hi".encode("utf-16"), "", "Hi\n"),
        (b"if a <b and c> d", "", "```text\nif a <b and c> d\n```\n"),
        ("a &amp; b", "", "a & b\n"),
        ("*a* <b>c</b>", "a.test/README.md", "*a* <b>c</b>\n"),
        (b"<article><b>c</b>", "a.test/README.md", "**c**\n"),
    ],
    ids=range(8),
)
def test_the_type_is_told_from_the_bytes_and_the_address(content, url, markdown):
    assert convert(content, url).markdown == markdown


@pytest.mark.parametrize("body", [b"%PDF-1.4 cut", b"\x89PNG\r\n\x1a\n\0\0", b"\x1f\x8b\x08cut"])
def test_bytes_that_make_no_page_are_refused(body):
    with pytest.raises(CrawlError):
        convert(body)
