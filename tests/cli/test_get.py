"""`crawler get`, and start URLs without a flag."""

import pytest

from sitefold import CrawlError, get
from support.documents import line, pdf
from support.sites import prose, redirect, wire


def test_get_prints_what_a_crawl_would_save_and_leaves_nothing(site, make_site, command):
    other = make_site()
    site.routes["/old"] = redirect(other.url())
    other.hub("/a")

    run = command.run("get", site.url("/old"), env={"TMPDIR": str(command.folder)})

    assert (run.status, run.stderr, list(command.folder.iterdir())) == (0, "", [])
    assert [request.path for request in other.log] == ["/robots.txt", "/"]
    assert run.stdout == command.crawl(other, "--max-depth", 0).pages["/"]


def test_get_takes_a_log_in_selectors_and_documents(site, command):
    site.page("/", '<p class="own">Zeppelins</p>', head='<meta name="robots" content="noindex">')
    site.routes["/a.pdf"] = wire(pdf([line("Ferry times")]), content_type="application/pdf")

    page = command.run("get", site.url(), "--header", "X-Key: k", "--select", ".own", "--remove", ".absent")

    assert (page.stdout.endswith("---\n\nZeppelins\n"), site.log[-1].headers["x-key"]) == (True, "k")
    assert "--remove matched on no page" in page.stderr
    assert "Ferry times" in command.run("get", site.url("/a.pdf")).stdout


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("/gone", "not-found (HTTP 404)"),
        ("/moved", "/gone: not-found"),
        ("/loop", "too-many-redirects"),
        ("/office", "--ignore-robots"),
        ("/data", "not-a-page (application/zip)"),
    ],
)
def test_get_fails_with_the_reason(site, command, path, message):
    site.text("/robots.txt", "User-agent: *\nDisallow: /office")
    site.text("/data", "PK\3\4", "application/zip")
    site.routes |= {"/moved": redirect("/gone"), "/loop": redirect("/loop2"), "/loop2": redirect("/loop")}

    run = command.run("get", site.url(path), "--rate", 0)

    assert (run.status, run.stdout, run.stderr.count("\n")) == (1, "", 1)
    assert message in run.stderr


def test_the_library_gets_one_page(site):
    site.hub("/a")
    page = get(site.url(), render="never")

    assert (page.url, page.links, prose("/") in page.markdown) == (site.url(), [site.url("/a")], True)
    with pytest.raises(CrawlError, match="not-found"):
        get(site.url("/gone"))
    with pytest.raises(TypeError, match="'max_pages' is a setting of a crawl"):
        get(site.url(), max_pages=3)


def test_start_urls_need_no_flag_and_may_stand_anywhere(site, command):
    for path in ("/a", "/b", "/c"):
        site.page(path)
    words = (site.url("/a"), "--rate", 0, "--header", "X-Key: k", site.url("/b"), "--url", site.url("/c"))
    assert set(command.run(*words, origin=site.origin).pages) == {"/a", "/b", "/c"}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["serach", "fares"], "did you mean `crawler search ...`?"),
        (["--output", "x", "status"], "did you mean `crawler status ...`?"),
        (["list.localhost"], "did you mean --urls list.localhost?"),
        (["--header", "X-Key:", "part.localhost"], "put a value that has spaces in quotes"),
        (["--header", "Referer:", "http://localhost:9/"], "put a value that has spaces in quotes"),
    ],
)
def test_a_word_that_may_be_no_url_is_not_crawled(command, words, message):
    (command.folder / "list.localhost").write_text("")
    run = command.run(*words)
    assert (run.status, message in run.stderr, command.output.exists()) == (2, True, False)
