"""Damaged files, damaged stored copies, and the options that `rebuild` is given."""

import sqlite3
from contextlib import closing

import pytest
import zstandard

from sitefold import Crawler
from support.sites import html_page, prose, wire, with_etag

OTHER_TEXT = zstandard.compress(b"<p>Not what was stored")  # whole, and without a checksum
ASIDE = f'<p class="aside">{prose("aside")}</p>'


def damage(command, table, column, value):
    with closing(sqlite3.connect(command.output / ".crawl/state.sqlite", isolation_level=None)) as state:
        state.execute(f"UPDATE {table} SET {column} = ? WHERE id = (SELECT id FROM urls WHERE url LIKE '%/a')", [value])


def test_a_rebuild_restores_any_damaged_file_and_a_refresh_an_empty_one(site, command):
    site.hub("/a", "/b")
    first = command.crawl(site)
    a, b = (command.output / first.index[path]["file"] for path in ("/a", "/b"))

    a.write_bytes(b"")
    assert command.crawl(site).pages == first.pages

    a.write_bytes(b"")
    b.write_bytes(bytes(b.stat().st_size))
    assert command.run("rebuild", origin=site.origin).pages == first.pages


@pytest.mark.parametrize(
    ("table", "column", "value", "serve"),
    [
        ("replies", "body", b"junk", with_etag),
        ("replies", "body", OTHER_TEXT, wire),
        ("replies", "survey", OTHER_TEXT, with_etag),
        ("pages", "markdown", OTHER_TEXT, with_etag),
        ("replies", "body", "junk", with_etag),
        ("replies", "body_digest", bytes(16), with_etag),
        ("pages", "heading", "Another", with_etag),
    ],
    ids=["body", "other body", "scan", "markdown", "body as text", "digest", "heading"],
)
def test_the_next_crawl_fetches_a_damaged_copy_again(site, command, table, column, value, serve):
    site.routes |= {path: serve(html_page(path)) for path in ("/a", "/b")}
    site.hub("/a", "/b")
    first = command.crawl(site)
    damage(command, table, column, value)
    (command.output / first.index["/a"]["file"]).unlink()

    second = command.crawl(site)

    assert (second.status, second.pages) == (0, first.pages)
    assert "if-none-match" not in site.requests("/a")[-1].headers
    assert ("if-none-match" in site.requests("/b")[-1].headers) == (serve is with_etag)
    assert command.run("rebuild", origin=site.origin).ending("/a") == ("saved", None)


@pytest.mark.parametrize("table", ["replies", "pages"])
@pytest.mark.parametrize("checksum", [None, 1], ids=["missing", "wrong"])
def test_a_sound_copy_serves_whatever_its_checksum(site, command, table, checksum):
    site.routes["/a"] = with_etag(html_page("/a"))
    site.hub("/a")
    first = command.crawl(site)
    damage(command, table, "checksum", checksum)

    assert command.crawl(site).pages == first.pages
    assert "if-none-match" in site.requests("/a")[-1].headers


def test_a_damaged_body_gives_no_bad_file_and_no_bad_export(site, command):
    site.hub("/a", *(f"/{number}" for number in range(12)))
    first = command.crawl(site)
    damage(command, "replies", "body", OTHER_TEXT)

    exported = command.run("export", "--format", "warc", "--to", "site.warc")
    rebuilt = command.run("rebuild", origin=site.origin)

    assert (exported.status, len(exported.stderr.splitlines())) == (1, 1)
    assert f"{site.url('/a')} is damaged" in exported.stderr
    assert rebuilt.pages == first.pages
    assert "its stored copy is damaged" in rebuilt.stderr
    assert command.crawl(site).ending("/a") == ("saved", None)


def test_damaged_markdown_is_not_written_while_the_page_cannot_be_fetched(site, command):
    site.hub("/a")
    (command.output / command.crawl(site).index["/a"]["file"]).unlink()
    damage(command, "pages", "markdown", OTHER_TEXT)
    site.routes["/a"] = wire(status=503)

    result = command.crawl(site, "--retries", 0)

    assert (result.status, result.pages.keys()) == (3, {"/"})


def test_an_option_of_rebuild_lasts_until_a_crawl_gives_it(site, command):
    site.page("/", ASIDE)
    command.crawl(site, "--content", "full")
    command.run("rebuild", "--remove", ".aside")
    command.run("rebuild", "--layout", "tree")

    result = command.crawl(site)
    assert result.index["/"]["file"].endswith("/index.md")
    assert prose("aside") not in result.pages["/"]

    with Crawler(site.url(), rate=0, output=command.output, layout="hash") as crawler:
        crawler.crawl()
        assert prose("aside") not in crawler.pages[site.url()].markdown
    assert "/" not in command.crawl(site).index["/"]["file"]

    assert prose("aside") in command.crawl(site, "--remove", "").pages["/"]


def test_the_options_of_rebuild_outlast_fresh_but_not_defaults(site, command):
    site.page("/", ASIDE)
    command.crawl(site)
    command.run("rebuild", "--remove", ".aside")

    assert prose("aside") not in command.crawl(site, "--fresh").pages["/"]
    assert prose("aside") in command.crawl(site, "--defaults").pages["/"]
