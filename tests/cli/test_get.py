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


TABLE = "| pier | fare |\n| --- | --- |\n| Selwick, a\\|b | 3,40 |\n"


@pytest.mark.parametrize(
    ("path", "content_type", "text", "markdown"),
    [
        ("/a", "application/ld+json", '{"a": "```"}', '````json\n{"a": "```"}\n````\n'),
        ("/a.yml", "application/octet-stream", "a: 1\r\n", "```yaml\na: 1\n```\n"),
        ("/a", "text/csv", 'pier,fare\r\n"Selwick, a|b","3,40"\r\n', TABLE),
        ("/a.csv", "application/vnd.ms-excel", "\ufeffpier;fare\n;\n\nSelwick, a|b;3,40", TABLE),
        ("/a", "text/csv", "Fares\npier,fare", "```csv\nFares\npier,fare\n```\n"),
    ],
)
def test_get_reads_a_data_file(site, path, content_type, text, markdown):
    site.routes |= {"/latest": redirect(path), path: wire(text, content_type=content_type)}
    assert get(site.url("/latest"), rate=0).markdown == markdown


def test_a_crawl_saves_only_the_data_files_that_it_starts_at(site, command):
    site.hub("/linked.json")
    for path in ("/linked.json", "/named.json"):
        site.text(path, f'"{path}"', "application/json")
    for _ in ("crawl", "refresh"):
        assert set(command.crawl(site, "--documents", site.url("/named.json")).pages) == {"/", "/named.json"}


def test_get_shows_the_frames_of_a_page_that_has_nothing_else(site, make_site, command):
    other = make_site()
    other.page("/text", head='<meta name="robots" content="noindex">')
    site.routes["/"] = wire('<frameset><frame src="/inner"><frame src="/moved"><frame src="/gone"></frameset>')
    site.routes["/inner"] = wire('<iframe src="/menu"></iframe><iframe src="/counter" width="1"></iframe>')
    site.routes["/moved"] = redirect(other.url("/text"))
    site.page("/menu", '<a href="/linked">Linked</a><iframe src="/advert"></iframe>')

    run = command.run("get", site.url(), "--header", "X-Key: s3cret-t0ken", "--rate", 0)

    assert 0 < run.stdout.index(prose("/menu")) < run.stdout.index(prose("/text"))
    assert set(site.requested) == {"/", "/inner", "/menu", "/moved", "/gone"}
    assert "x-key" not in other.log[-1].headers
    assert f"a frame is left out: {site.url('/gone')}: not-found" in run.stderr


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
