"""`crawler export`, over the folders of real crawls."""

import gzip
import json
import os
import re
import threading

import pytest
from markdown_it import MarkdownIt
from warcio.archiveiterator import ArchiveIterator

from sitefold.model.errors import CrawlError
from sitefold.output.exports.destination import write_whole
from support.browsers import needs_chromium, shell
from support.command import Command, wait_until
from support.sites import Site, html_page, prose, redirect, wire

HOSTILE = "<script>x</script> [a](b) *c*\u2028# d \\"
NOTE = '<p>Claim<sup><a href="#n">1</a></sup> <code>[^1]</code></p><pre>[^1]: code</pre><ol><li id="n">Source</li></ol>'
ZIPPED = html_page("zipped", "<p>café</p>").encode()
SITE_ORDER = ["/", "/guide/", "/guide/setup", "/guide/advanced", "/odd_(1)", "/api/b", "/api/a", "/zipped", "/lone"]


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    site, command = Site(), Command(tmp_path_factory.mktemp("export"))
    described = '<meta name="description" content="{}">'.format
    links = ["/guide/advanced", "/start", "/odd_(1)", "/api/a", "/zipped", "/missing", "/guide/index.html"]
    site.page("/", links=links, head=described("1. All about it"), title="Home")
    site.routes["/start"] = redirect("/guide/")
    site.page("/guide/", '<a href="/guide/setup">Setup</a> <a href="/guide/advanced">More</a>', title="Guide")
    site.routes["/guide/index.html"] = site.routes["/guide/"]
    site.page("/guide/setup", f"<h2>Install</h2><p>{prose(1, 200)}</p>{NOTE}", head=described("1. All about it"))
    site.page("/guide/advanced", NOTE)
    site.page("/odd_(1)", title=HOSTILE.replace("<", "&lt;"), head=described(HOSTILE))
    site.page("/api/a", links=["/api/b"])
    site.page("/api/b", head='<link rel="next" href="a">')
    site.page("/lone")
    site.text("/sitemap.xml", site.url("/lone"))
    packed = gzip.compress(ZIPPED)
    site.routes["/zipped"] = wire(
        b"%x\r\n%s\r\n0\r\n\r\n" % (len(packed), packed),
        content_length=None,
        content_encoding="gzip",
        transfer_encoding="chunked",
        set_cookie="session=s3cret",
        x_author="Zo\xeb",
    )
    command.crawl(site, "--layout", "tree")
    site.close()
    return site, command


def export(command, *words):
    return command.run("export", "--format", *words)


def records(command, *words):
    return [json.loads(line) for line in export(command, *words).stdout.splitlines()]


def read_warc(path):
    with path.open("rb") as file:
        found = [(record, record.content_stream().read()) for record in ArchiveIterator(file, check_digests="raise")]
    assert all(record.digest_checker.passed for record, _ in found)
    return found


def test_jsonl_has_a_line_for_each_file_with_absolute_links(crawled):
    site, command = crawled

    pages = {page["url"].removeprefix(site.origin): page for page in records(command, "jsonl")}

    assert list(pages) == sorted(SITE_ORDER)
    assert pages["/"] | {"markdown": ""} == {
        "url": site.url(),
        "title": "Home",
        "description": "1. All about it",
        "markdown": "",
    }
    assert f"[Setup]({site.url('/guide/setup')})" in pages["/guide/"]["markdown"]


def test_chunks_joined_give_their_page(crawled):
    _, command = crawled

    chunks = records(command, "chunks", "--chunk-size", 300)

    for page in records(command, "jsonl"):
        own = [chunk["markdown"] for chunk in chunks if chunk["url"] == page["url"]]
        assert " ".join(own).split() == page["markdown"].split()
    assert all(list(chunk) == ["id", "url", "title", "headings", "markdown", "anchor"] for chunk in chunks)
    assert max(len(chunk["markdown"]) for chunk in chunks) <= 300
    assert sum(chunk["headings"] == ["Install"] for chunk in chunks) > 4


def test_a_chunk_keeps_its_id_until_it_changes(site, command):
    same = "<h2>Same</h2><p>Twice</p>" * 2

    def ids(before):
        site.page("/", f"{before}{same}<h2>End</h2><p>{len(before)}</p>")
        command.crawl(site, "--content", "full")
        return [chunk["id"] for chunk in records(command, "chunks")]

    old, new = ids(""), ids("<h2>New</h2><p>Text</p>")

    assert len(set(old)) == len(old)
    assert old[-3:-1] == new[-3:-1]
    assert old[-1] != new[-1]


def test_markdown_is_in_site_order_and_each_page_keeps_its_footnotes(crawled):
    site, command = crawled

    text = export(command, "markdown").stdout

    assert re.findall(rf"(?m)^\*\*Source:\*\* {site.origin}(.*)", text) == SITE_ORDER
    assert re.findall(r"\[\^([\d-]+)\]", text) == ["3-1", "1", "1", "3-1", "4-1", "1", "1", "4-1"]


def test_a_document_that_ends_inside_code_does_not_swallow_the_next_page(site, command):
    site.text("/notes.md", "# Notes\n\n````\ncode", "text/markdown")
    site.hub("/notes.md", "/after")
    command.crawl(site, "--documents")

    html = MarkdownIt().render(export(command, "markdown").stdout)

    assert html.count("<strong>Source:</strong>") == 3


def test_llms_txt_lists_the_pages_by_folder_and_keeps_text_as_text(crawled):
    site, command = crawled

    text = export(command, "llms-txt").stdout

    html = MarkdownIt().render(text).replace(site.origin, "")
    assert html.startswith("<h1>Home</h1>\n<blockquote>\n<p>1. All about it</p>\n</blockquote>\n<p>Source: ")
    assert [name or href for name, href in re.findall('<h2>(.*)</h2>|<li><a href="(.*?)"', html)] == [
        *("Pages", "/", "/odd_%281%29", "/zipped", "/lone"),
        *("Guide", "/guide/", "/guide/setup", "/guide/advanced"),
        *("api", "/api/b", "/api/a"),
    ]
    shown = "&lt;script&gt;x&lt;/script&gt; [a](b) *c* # d \\"
    assert f">{shown}</a>: {shown}</li>" in html
    assert text.count("All about it") == 1


def test_llms_txt_suits_a_parser_that_knows_no_escapes_and_keys_sections_by_name(site, command):
    titles = {"/a/": "Pages", "/b/": "Optional", "/c/": "argv[0]", "/d/": "argv[0]", "/e": "] \\] `[` [x](y)"}
    for path, title in titles.items():
        site.page(path, title=title)
    site.hub(*titles, *(f"/{folder}/more" for folder in "abcd"))
    command.crawl(site)

    text = export(command, "llms-txt").stdout

    sections = re.findall("<h2>(.*)</h2>", html := MarkdownIt().render(text))
    assert sections == ["Pages", "Pages (a)", "Optional (b)", "argv[0]", "argv[0] (d)"]
    assert len(re.findall(r"(?m)^- \[[^]]+]\(http[^)]+\)$", text)) == 10
    assert all(f'{path}">{title}</a>' in html for path, title in titles.items())


def test_llms_txt_has_a_summary_although_the_start_page_has_no_description(site, command):
    site.page("/", title="Home")
    command.crawl(site)

    assert export(command, "llms-txt").stdout.startswith(f"# Home\n\n> The pages of 127.0.0.1:{site.server_port}.\n\n")


@pytest.mark.parametrize("name", ["site.warc", "site.warc.gz"])
def test_warc_digests_hold_and_headers_are_true_to_the_bytes(crawled, name):
    site, command = crawled

    assert export(command, "warc", "--to", name).status == 0

    (info, _), *responses = read_warc(command.folder / name)
    by_path = {record.rec_headers["WARC-Target-URI"].removeprefix(site.origin): record for record, _ in responses}
    assert (info.rec_type, info.rec_headers.protocol) == ("warcinfo", "WARC/1.1")
    assert by_path.keys() == {*SITE_ORDER, "/guide/index.html"}
    assert responses[-1][1] == ZIPPED
    assert by_path["/zipped"].http_headers.headers == [
        ("content-type", "text/html; charset=utf-8"),
        ("x-author", "Zo\xeb"),
        ("content-length", str(len(ZIPPED))),
    ]
    assert (command.folder / name).read_bytes().startswith(b"\x1f\x8b") == name.endswith(".gz")


@needs_chromium
def test_warc_holds_a_rendering_as_a_conversion_of_its_reply(site, command):
    site.routes["/"] = shell(code="root.textContent = 'Drawn ' + 'late'")
    command.crawl(site)

    export(command, "warc", "--to", "site.warc")

    _, (response, served), (conversion, drawn) = read_warc(command.folder / "site.warc")
    assert conversion.rec_type == "conversion"
    assert conversion.rec_headers["WARC-Refers-To"] == response.rec_headers["WARC-Record-ID"]
    assert b"Drawn late" in drawn
    assert b"Drawn late" not in served


def test_a_file_holds_what_stdout_would_and_gz_compresses_it(crawled):
    _, command = crawled

    result = export(command, "jsonl", "--to", "pages.jsonl.gz")

    assert (result.stdout, result.stderr) == ("", "Exported 9 pages to pages.jsonl.gz.\n")
    assert gzip.decompress((command.folder / "pages.jsonl.gz").read_bytes()).decode() == export(command, "jsonl").stdout


@pytest.mark.parametrize("fault", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_an_export_that_breaks_off_leaves_the_old_file(tmp_path, fault):
    def parts():
        yield b"new" * 100_000
        raise fault

    (tmp_path / "file").write_bytes(b"old")

    with pytest.raises((CrawlError, KeyboardInterrupt)):
        write_whole(tmp_path / "file", parts())

    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == {"file": b"old"}


@pytest.mark.skipif(os.name != "posix", reason="named pipes")
def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=write_whole, args=(pipe, [b"text"])).start()

    assert pipe.read_bytes() == b"text"
    assert pipe.is_fifo()


def test_a_running_or_unfinished_crawl_is_exported_with_a_warning(site, command):
    go_on = threading.Event()
    site.routes["/slow"] = lambda _: go_on.wait(120) and wire()
    site.hub("/slow")
    crawl = command.start(site, "--content", "full", "--timeout", 120)
    try:
        wait_until(lambda: any(command.output.glob("*.md")))
        running = export(command, "jsonl")
    finally:
        crawl.kill()
        crawl.communicate()
        go_on.set()

    assert (running.status, json.loads(running.stdout)["url"]) == (0, site.url())
    assert "is still running" in running.stderr
    assert "is unfinished" in export(command, "llms-txt").stderr


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ([], 2, "give a --format"),
        (["--format", "pdf"], 2, "invalid choice"),
        (["--format", "jsonl", "--chunk-size", "500"], 2, "goes with --format chunks"),
        (["--format", "chunks", "--chunk-size", "0"], 2, "at least 100"),
        (["--format", "jsonl", "--to", "output/index.jsonl"], 2, "belongs to the crawl"),
        (["--format", "jsonl", "--to", "nowhere/file"], 1, "cannot write nowhere"),
        (["--format", "jsonl", "--to", "output"], 1, "cannot write output"),
        (["--format", "jsonl", "--output", "nowhere"], 1, "holds no crawl"),
    ],
)
def test_bad_input_gets_one_line(crawled, words, status, message):
    result = crawled[1].run("export", *words)

    assert (result.status, result.stdout, len(result.stderr.splitlines())) == (status, "", 1)
    assert message in result.stderr


def test_a_crawl_without_pages_is_no_export(site, command):
    command.crawl(site)

    result = export(command, "llms-txt", "--to", "llms.txt")

    assert (result.status, (command.folder / "llms.txt").exists()) == (1, False)
    assert "holds no saved page" in result.stderr


def test_without_warcio_the_error_names_the_command_that_installs_it(crawled, tmp_path):
    (tmp_path / "warcio.py").write_text("raise ImportError")

    result = crawled[1].run("export", "--format", "warc", env={"PYTHONPATH": str(tmp_path)})

    assert (result.status, result.stdout) == (1, "")
    assert "pip install warcio" in result.stderr
