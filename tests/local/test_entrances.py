"""The ways in which a site offers its pages, beside plain links."""

import gzip
import json
from urllib.parse import quote

import pytest

from support.sites import html_page, wire


def urlset(*urls):
    return "<urlset>" + "".join(f"<url><loc>{url}</loc></url>" for url in urls) + "</urlset>"


def test_the_head_names_pages_a_sitemap_and_a_feed(site, command):
    head = """<link rel=next href=/page/2><link rel=alternate hreflang=fr href=/fr/><link rel=sitemap href=/map.xml>
        <link rel=alternate type=application/rss+xml href=/feed>
        <link rel=alternate type=application/rss+xml href=/talk>"""
    site.page("/", head=head, links=["/dated"])
    site.text("/map.xml", urlset("/mapped"), "text/xml")
    item = "<item><link>{}</link><pubDate>Sat, 03 May 2031 23:30:00 -0700</pubDate><dc:creator>Ann</dc:creator></item>"
    site.text("/feed", f"<rss><channel><link>/no</link>{item.format('/fed')}{item.format('/dated')}</channel></rss>")
    site.page("/dated", head='<meta name=date content="2030-01-02">')
    for path in ("/page/2", "/fr/", "/mapped", "/fed"):
        site.page(path)
    run = command.crawl(site)

    assert set(run.pages) == {"/", "/page/2", "/fr/", "/mapped", "/fed", "/dated"}
    assert set(site.requested) - set(run.pages) == {"/map.xml", "/feed"}
    assert [(run.index[path]["date"], run.index[path]["author"]) for path in ("/fed", "/dated")] == [
        *(("2031-05-03", "Ann"), ("2030-01-02", "Ann"))
    ]


@pytest.mark.parametrize(
    "page",
    [
        wire("<p>Moved", refresh="0; url=/home"),
        wire('<p>One moment.<script>window.location = "/home";</script>'),
        wire(
            "<p>One moment.<script>setTimeout(function () { location.replace('/home' + location.hash) }, 3000)</script>"
        ),
        wire('<p>One moment.<script>// We have moved.\nvar to = "/home";\nlocation.replace(to);</script>'),
        wire('<p>One moment.<script>window.location = window.location.origin + "/home"</script>'),
        wire('<p>One moment.<script>location.pathname = "/home"</script>'),
        wire("<body onload=\"document.location.href='home'\"><p>One moment."),
    ],
)
def test_a_header_or_a_script_redirects(site, command, page):
    site.routes["/"] = page
    site.page("/home")
    run = command.crawl(site, "--render", "never")
    assert (set(run.pages), run.index["/"]["outcome"]) == ({"/home"}, "moved")


def test_a_script_that_only_may_redirect_gives_a_link(site, command):
    site.page("/", '<script>if (screen.width < 600) location.href = "/small"</script>')
    site.page("/small")
    assert set(command.crawl(site).pages) == {"/", "/small"}


def test_a_redirect_in_a_comment_is_none(site, command):
    site.routes["/"] = wire('<p>Open on Sundays.<script>// location = "/closed";</script>')
    assert set(command.crawl(site, "--render", "never").pages) == {"/"}


def test_a_start_page_with_pages_beneath_it_is_a_folder_with_a_sitemap(site, command):
    site.page("/docs", links=["/docs/a", "/shop", "/docsify"])
    site.text("/docs/sitemap.xml", urlset("/docs/b", "/shop"), "text/xml")
    for path in ("/docs/a", "/docs/b", "/shop", "/docsify"):
        site.page(path)
    assert set(command.crawl(site, "--scope", "path", start="/docs").pages) == {"/docs", "/docs/a", "/docs/b"}


@pytest.mark.parametrize(
    ("start", "answer"),
    [
        ("/maps/pages", wire(urlset("/a", "/b"), content_type="application/xml")),
        (
            "/news",
            wire("<RDF><item><link>a</link></item><item><link>b</link></item></RDF>", 200, "application/rdf+xml"),
        ),
        ("/sitemap.xml.gz", wire(gzip.compress(urlset("/a", "/b").encode()), content_type="application/gzip")),
        (
            "/feed",
            wire("<feed><entry><link href='/a'/></entry><entry><link href='/b'/></entry></feed>", 200, "text/xml"),
        ),
    ],
)
def test_a_list_of_pages_may_be_the_start_url(site, command, start, answer):
    site.routes[start] = answer
    site.page("/a", links=["/unlisted"])
    site.page("/b")
    run = command.crawl(site, "--max-depth", 0, start=start)
    assert (run.status, set(run.pages), run.ending(start)) == (0, {"/a", "/b"}, ("skipped", "sitemap"))
    assert "start URL" not in run.stderr


def test_an_llms_txt_gives_its_pages_and_its_markdown_files(site, command):
    site.text("/llms.txt", "# Docs\n\n- [A](/a.md): first\n- [B](b)\n")
    site.text("/a.md", "# A\n\nText", "text/markdown")
    site.page("/b")
    assert set(command.crawl(site, start="/llms.txt").pages) == {"/llms.txt", "/a.md", "/b"}


def test_a_sitemap_that_lists_documents_points_to_the_flag_for_them(site, command):
    site.routes["/files.xml"] = wire(urlset("/a.pdf"), content_type="application/xml")
    assert "--documents" in command.crawl(site, start="/files.xml").stderr


def test_a_start_url_keeps_its_hash_route(site, command):
    site.page("/")
    run = command.crawl(site, "--render", "never", start="/#/guide")
    assert set(run.index) == {"/", "/#/guide"}


@pytest.mark.parametrize(("charset", "name"), [("gbk", "磨坊"), ("windows-1251", "мельница"), ("utf-8", "磨坊")])
def test_a_query_is_sent_in_the_charset_of_its_page_and_a_path_in_utf_8(site, command, charset, name):
    html = html_page("/", f'<p><a href="/{name}?q={name}">On</a>', head=f"<meta charset={charset}>")
    site.routes["/"] = wire(html.encode(charset), content_type="text/html")
    site.page(path := f"/{quote(name)}?q={quote(name, encoding=charset)}")
    run = command.crawl(site)
    assert set(run.pages) == {"/", path}
    assert path in run.pages["/"]


def test_a_document_in_an_embed_or_object_is_followed_if_documents_are_wanted(site, command):
    site.page("/", "<embed src=/a.txt><object data=/b.txt></object>")
    site.text("/a.txt", "First")
    site.text("/b.txt", "Second")
    assert set(command.crawl(site).index) == {"/"}
    assert set(command.crawl(site, "--documents").pages) == {"/", "/a.txt", "/b.txt"}


@pytest.mark.parametrize(
    "markup",
    [
        '<object><param name="src" value="/files/a b.pdf"></object>',
        '<iframe data-src="/files/a b.pdf"></iframe>',
        '<iframe src="/files/web/viewer.html?file=..%2Fa%20b.pdf#page=2"></iframe>',
    ],
)
def test_a_document_in_a_viewer_is_asked_for(site, command, markup):
    site.page("/", markup)
    command.crawl(site, "--documents")
    assert site.requested["/files/a%20b.pdf"] == 1


def test_a_crawl_that_nofollow_ends_says_so(site, command):
    site.page("/", links=["/a"], head='<meta name="robots" content="nofollow">')
    assert "--ignore-robots" in command.crawl(site).stderr
    assert "nofollow" not in command.crawl(site, "--ignore-robots").stderr


def test_a_page_that_nothing_links_to_is_no_broken_link(site, command):
    site.hub("/gone", "/broken", "/a", "/b", "/c", "/d")
    command.crawl(site)
    site.hub("/broken", "/a", "/b", "/c", "/d")
    del site.routes["/gone"], site.routes["/broken"]
    command.crawl(site)
    broken = json.loads(command.run("status", "--json").stdout)["broken_links"]
    assert [entry["url"] for entry in broken] == [site.url("/broken")]
