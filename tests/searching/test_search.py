"""Searching a folder, mostly through the library, which needs no process for each query."""

import json
import os
import pty
import sqlite3
import subprocess
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitefold import Crawler, CrawlError, search
from sitefold.model.blobs import digest
from sitefold.searching import indexing
from sitefold.store.search import _FORMAT, Chunk
from support.command import COMMAND, Command, clean_environment
from support.sites import Site, prose

PAGES = {
    "/fares": '<h2 id="top">Fares</h2><p>By day.</p><h3 id="é 7">At night</h3><p>Zeppelins pay double.\x1b[2J</p>',
    "/dump": "<p>Run <code>pg_dump</code> each night.</p>",
    "/pg": "<p>A pg is no dump. Each pg has a dump, and dump is pg.</p>",
    "/dom": "<p>Call <code>document.getElementById</code>.</p>",
    "/cpp": "<p>Written in C++, with <code>--dry-run</code>.</p>",
    "/csharp": "<p>Written in C#, with the operator <code>-&gt;&gt;</code>.</p>",
    "/zh": "<p>渡轮每天早上七点从码头出发。</p>",
    "/zh2": "<p>头等舱的号码。</p>",
    "/ja": "<p>灯台は毎晩八時にﾗｲﾄをpg_ctlで点灯します。</p>",
    "/th": "<p>เรือข้ามฟากออกจากท่าทุกเช้า</p>",
    "/ko": "<p>등대는 매일 밤 켜집니다.</p>",
    "/hi": "<p>यह किताब नई है।</p>",
    "/hi2": "<p>वह कातिब था।</p>",
    "/de": "<p>Die Straße zum Café am Fähr\xadhafen.</p>",
    "/marks": "<p>Η εγκατάσταση. Ёлка. أحمد. Łódź, Işık, œuvre.</p>",
    "/fa": "<p>\u06a9شت\u06cc و قایق\u200cها ۱۴۰۲</p>",
    "/ruby": "<p>古い<ruby>桟<rt>さん</rt>橋<rt>ばし</rt></ruby>です。</p>",
    "/bold": "<p>Each <b>Gond</b>ola has two <i>oar</i>s.</p>",
    "/link": '<p>See <a href="http://elsewhere.localhost/hiddenword">that</a>.</p>',
    "/mention": "<p>Some say that a lighthouse is near, or a <code>keel</code>.</p>",
    "/defined": "<dl><dt><code>keel</code></dt><dd>What some say is near the bottom.</dd></dl>",
}


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    site = Site()
    for path, body in PAGES.items():
        site.page(path, body)
    site.page("/titled", title="The lighthouse")
    site.hub(*PAGES, "/titled")
    command = Command(tmp_path_factory.mktemp("search"))
    command.crawl(site, "--select", "main")
    site.close()
    assert not (command.output / ".crawl/search.sqlite").exists()
    return command


def paths(query, folder):
    return ["/" + hit.url.split("/", 3)[3] for hit in search(query, folder)]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("How much is a zeppelin paying?", ["/fares"]),
        ("pg_dump", ["/dump", "/pg", "/ja"]),
        ("getelementbyid", ["/dom"]),
        ("element by id", ["/dom"]),
        ("c++", ["/cpp", "/csharp"]),
        ("C#", ["/csharp", "/cpp"]),
        ("->>", ["/csharp"]),
        ("码头", ["/zh"]),
        ("渡轮几点出发？", ["/zh"]),
        ("舱", ["/zh2"]),
        ("ライト", ["/ja"]),
        ("ข้ามฟาก", ["/th"]),
        ("등대", ["/ko"]),
        ("किताब", ["/hi"]),
        ("STRASSE", ["/de"]),
        ("cafe", ["/de"]),
        *((query, ["/marks"]) for query in ("ΕΓΚΑΤΑΣΤΑΣΗ", "елка", "احمد", "lodz", "ışık", "oeuvre")),
        *((query, ["/fa"]) for query in ("\u0643شت\u064a", "قایق\u200cها", "قایقها", "قایق ها", "1402")),
        *((query, ["/ruby"]) for query in ("桟橋", "さんばし")),
        *((query, ["/bold"]) for query in ("gondola", "oar")),
        ("fährhafen", ["/de"]),
        ("lighthouse", ["/titled", "/mention"]),
        ("keel", ["/defined", "/mention"]),
        ("hiddenword", []),
        ('NOT "zeppelins* AND (title:x', ["/fares"]),
        ("", []),
        ("zeppelins\0", ["/fares"]),
    ],
)
def test_what_a_query_finds(crawled, query, expected):
    assert paths(query, crawled.output) == expected


@given(st.text(st.characters() | st.sampled_from(" \"'*^:(){}-+\0\ud800字")) | st.just("word " * 5000))
def test_any_text_is_a_query(crawled, query):
    assert len(search(query, crawled.output, limit=2)) <= 2


def test_a_hit_has_its_headings_and_opens_at_its_section(crawled):
    [hit] = map(json.loads, crawled.run("search", "zeppelins", "--json").stdout.splitlines())
    shown = crawled.run("search", "zeppelins").stdout

    assert list(hit) == ["url", "title", "headings", "anchor", "markdown", "id", "crawl"]
    assert (hit["headings"], hit["anchor"]) == (["Fares", "At night"], "é 7")
    assert f"> Fares > At night\n   {hit['url']}#%C3%A9%207\n   Zeppelins pay double." in shown
    assert "\x1b" not in shown


def test_a_terminal_gets_the_hits_in_bold(crawled):
    ours, theirs = pty.openpty()
    environment = clean_environment(TERM="xterm", NO_COLOR="")
    subprocess.run([*COMMAND, "search", "zeppelin"], cwd=crawled.folder, env=environment, stdout=theirs, check=True)
    shown = os.read(ours, 10_000)
    os.close(ours), os.close(theirs)
    assert b"\x1b[1mZeppelins\x1b[0m pay" in shown


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["--dry-run"], 0, "/cpp"),
        (["--limit", "1", "--", "--json", "pg_dump"], 0, "1. "),
        (["absentword"], 1, "No section"),
        ([], 2, "give a query"),
        (["keel", "--limt", "3"], 2, "did you mean --limit?"),
        (["keel", "--limit", "0"], 2, "at least 1"),
        (["keel", "--output", "absent"], 1, "holds no crawl"),
    ],
)
def test_the_command_line(crawled, words, status, message):
    run = crawled.run("search", *words)
    assert (run.status, message in run.stdout + run.stderr) == (status, True)


@pytest.fixture
def crawl(site, tmp_path):
    site.page("/a", "<p>Zeppelins moor here.</p>")
    site.hub("/a", "/b", "/c")
    return lambda **settings: Crawler(site.url(), output=tmp_path, rate=0, **settings).crawl()


def test_only_the_pages_that_changed_are_indexed_again(site, crawl, tmp_path, monkeypatch):
    site.page("/c", "<p>Zeppelins were here.</p>")
    crawl()
    assert sorted(paths("zeppelins", tmp_path)) == ["/a", "/c"]
    site.page("/a")
    site.page("/b", "<p>Zeppelins moor here now.</p>")
    del site.routes["/c"]
    crawl()
    indexed, sections = [], indexing._chunks
    monkeypatch.setattr(indexing, "_chunks", lambda *page: indexed.append(page[2].url) or sections(*page))

    assert paths("zeppelins", tmp_path) == ["/b"]
    assert sorted(indexed) == [site.url("/a"), site.url("/b")]


def test_the_index_follows_a_rebuild_and_a_fresh_crawl(site, crawl, tmp_path):
    crawl()
    assert paths("zeppelins", tmp_path) == ["/a"]
    Command(tmp_path).run("rebuild", "--output", ".", "--remove", "p + p")
    assert paths("zeppelins", tmp_path) == []
    crawl(fresh=True, remove="")
    assert paths("zeppelins", tmp_path) == ["/a"]


@pytest.mark.parametrize(
    "harm",
    [
        lambda file: file.write_bytes(b"not a database" * 100),
        lambda file: file.write_bytes(file.read_bytes()[:9000]),
        lambda file: file.write_bytes(file.read_bytes().replace(b", Unicode ", b", Another ")),
        lambda file: (file.unlink(), file.mkdir()),  # it cannot be written, even by root
    ],
)
def test_an_index_that_cannot_be_used_is_made_again(crawl, tmp_path, harm):
    crawl()
    search("x", tmp_path)
    harm(tmp_path / ".crawl/search.sqlite")
    assert paths("zeppelins", tmp_path) == ["/a"]


def test_the_index_is_no_more_readable_than_the_state(crawl, tmp_path):
    crawl()
    for mode in (0o640, 0o600):  # a new index, and one that is older than the log-in
        (tmp_path / ".crawl/state.sqlite").chmod(mode)
        search("x", tmp_path)
        assert (tmp_path / ".crawl/search.sqlite").stat().st_mode & 0o777 & ~mode == 0


def test_damage_that_only_an_update_meets_is_not_blamed_on_the_state(site, crawl, tmp_path):
    crawl()
    search("x", tmp_path)
    file = tmp_path / ".crawl/search.sqlite"
    with closing(sqlite3.connect(file)) as index:
        [(start,)] = index.execute("SELECT (rootpage - 1) * 4096 FROM sqlite_master WHERE name = 'pages'")
    with file.open("r+b") as stream:
        stream.seek(start)
        stream.write(b"\xff" * 4096)
    crawl()
    assert paths("zeppelins", tmp_path) == ["/a"]


def test_searches_at_once_and_after_an_interrupted_one(crawl, tmp_path, monkeypatch):
    crawl()
    sections = indexing._chunks

    def fail_at_b(store, row, page):
        if page.url.endswith("/b"):
            raise CrawlError("stopped")
        return sections(store, row, page)

    with monkeypatch.context() as patch, pytest.raises(CrawlError, match="stopped"):
        patch.setattr(indexing, "_PAGES_A_COMMIT", 1)
        patch.setattr(indexing, "_chunks", fail_at_b)
        search("x", tmp_path)
    with ThreadPoolExecutor(6) as threads:
        assert list(threads.map(paths, ["zeppelins"] * 6, [tmp_path] * 6)) == [["/a"]] * 6


def test_a_folder_of_the_first_release_is_searched(tmp_path):
    with zipfile.ZipFile(Path(__file__).parents[1] / "formats/1/finished.zip") as archive:
        archive.extractall(tmp_path)
    assert paths(prose("/page/3"), tmp_path)[0] == "/page/3"


def test_a_change_to_the_words_of_a_section_comes_with_a_new_format():
    """The index forgets a section by its words, so it must make the very words again that it took in."""
    markdown = "- [A link](http://127.0.0.1/)\n\n- `os.getCwd` is **Zepp**elin's `->>` \\*"
    markdown += " Łódź كشتي قایق\u200cها 桟(さん)橋"

    words = repr(tuple(indexing.words_of(Chunk("", "", "The title_page", ["Über", "Plain words"], markdown, None))))

    assert (_FORMAT.partition(",")[0], digest(words.encode()).hex()[:8]) == ("3", "a553becc")
