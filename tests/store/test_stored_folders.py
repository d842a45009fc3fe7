"""What a release stored opens whole in every later one. The archives here are never made again."""

import json
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from sitefold import Crawler
from sitefold.store import formats, open_to_read, open_to_write
from store.stored_site import ORIGIN, PAGES, TREE_FLAGS, crawl, serve, serve_tree, serve_unlinked
from support.command import read_files
from support.sites import prose


@pytest.fixture(params=[1, 3])
def unpack(request, command, site):
    def unpack(name):
        with zipfile.ZipFile(Path(__file__).parents[1] / "formats" / str(request.param) / f"{name}.zip") as archive:
            archive.extractall(command.output)
        return read_files(command.output)

    serve(site)
    return unpack


def test_a_finished_folder_is_read_and_rebuilt(unpack, command):
    stored = unpack("finished")
    status = json.loads(command.run("status", "--json").stdout)
    exported = [json.loads(line) for line in command.run("export", "--format", "jsonl").stdout.splitlines()]
    rebuilt = command.run("rebuild", origin=ORIGIN)

    assert status["state"] == "finished"
    assert status["outcomes"] == {"saved": 13, "duplicate": 1, "moved": 1, "skipped": 1, "failed": 1, "pending": 0}
    assert all(prose(page["url"].removeprefix(ORIGIN)) in page["markdown"] for page in exported)
    assert (len(exported), rebuilt.files.keys()) == (13, stored.keys())
    assert all(prose(path) in text for path, text in rebuilt.pages.items())


def test_a_finished_folder_is_refreshed_with_its_validators_and_template(unpack, command, site):
    stored = unpack("finished")
    run = crawl(command, site)

    assert (run.status, run.files.keys()) == (0, stored.keys())
    assert all("if-none-match" in site.requests(ORIGIN + path)[0].headers for path in PAGES)
    assert not any(prose("footer", 9) in text for text in run.pages.values())


def test_a_stored_folder_is_crawled_afresh_and_searched(unpack, command, site):
    stored = unpack("finished")
    run = crawl(command, site, "--fresh")

    assert (run.status, run.files.keys()) == (0, stored.keys())
    assert f"{ORIGIN}/page/3" in command.run("search", prose("/page/3"), "--limit", "1").stdout


def test_a_killed_crawl_is_resumed(unpack, command, site):
    unpack("killed")
    run = crawl(command, site)

    assert (run.status, set(run.pages)) == (0, {"/", *PAGES})
    # The archive's copy of robots.txt lasts only a day.
    held = f"{ORIGIN}/page/0?utm_source=x"  # from format 3 on, it waits until the other pages are done
    assert set(site.requested) - {f"{ORIGIN}/robots.txt", held} == {f"{ORIGIN}/page/5"}


def test_a_killed_refresh_ends_as_an_unbroken_one(unpack, command, site):
    """It was killed among held URLs that only a sitemap leads to, with others still dormant."""
    for second_night in (False, True):
        serve_unlinked(site, second_night=second_night)
        unbroken = crawl(command, site, output="unbroken")
    unpack("killed_refresh")
    site.log.clear()

    assert crawl(command, site).files == unbroken.files
    assert {path.removeprefix(ORIGIN) for path in site.requested} - {"/robots.txt"} == {
        *("/day/5", "/day/7", "/forgotten", "/forgotten/child")
    }


@pytest.mark.parametrize("name", ["tree", "tree_killed", "tree_killed_refresh", "tree_killed_fresh"])
def test_a_stored_tree_ends_as_a_new_one_and_keeps_the_users_edits(unpack, command, site, name):
    stored = unpack(name)
    edited = {file: stored[file] + b"My note.\n" for file in stored.keys() & {"stored.localhost/a.md"}}
    for file, data in edited.items():
        (command.output / file).write_bytes(data)
    serve_tree(site, second_night=True)
    run, new = (crawl(command, site, *TREE_FLAGS, output=output) for output in ("output", "new"))

    assert run.status == 0
    assert run.files | {"index.jsonl": b""} == new.files | edited | {"index.jsonl": b""}
    assert f"{ORIGIN}/bye" not in site.requested


def test_a_stored_tree_is_rebuilt_in_another_layout_and_only_an_edit_is_set_aside(unpack, command):
    stored = unpack("tree")
    (command.output / "stored.localhost/a.md").write_bytes(edited := stored["stored.localhost/a.md"] + b"My note.\n")
    run = command.run("rebuild", "--layout", "hash", origin=ORIGIN)

    assert {name: data for name, data in run.files.items() if "stored" in name} == {
        "stored.localhost/a.md.edited": edited
    }
    assert run.pages["/report.txt"].endswith("---\n\nThe tide is high.\n")


def test_readers_understand_a_stored_folder_and_leave_it_as_it_is(unpack, command):
    unpack("killed_refresh")
    before = layout_of(command.output)
    library = Crawler(ORIGIN, output=command.output)

    assert "at depth 2" in command.run("explain", f"{ORIGIN}/new").stdout
    assert "at depth" not in command.run("explain", f"{ORIGIN}/day/1").stdout
    assert json.loads(command.run("status", "--json").stdout)["outcomes"]["pending"] == 4
    for name in ("markdown", "llms-txt", "chunks", "warc"):
        assert command.run("export", "--format", name, "--to", "exported").status == 0
    assert (library.visited_links[0], library.visited_links[5]) == (f"{ORIGIN}/", f"{ORIGIN}/listed")
    assert library.external_links == ["http://elsewhere.localhost/"]
    first_night = {ORIGIN + path for path in ("/", "/a", "/b", "/new", "/listed", "/forgotten", "/forgotten/child")}
    assert library.errors == {}
    assert first_night <= set(library.pages) <= set(library.raw_html)
    assert prose("/forgotten") in library.pages[f"{ORIGIN}/forgotten"].markdown
    assert layout_of(command.output) == before


def test_a_folder_of_format_3_that_was_killed_during_fresh_is_searched_and_exported(command):
    with zipfile.ZipFile(Path(__file__).parents[1] / "formats/3/finished.zip") as archive:
        archive.extractall(command.output)
    with closing(sqlite3.connect(command.output / ".crawl/state.sqlite")) as state:
        for table in ("meta", "urls", "replies", "pages", "templates", "robots", "anchors", "litter"):
            keep = "WHERE name = 'finished'" if table == "meta" else ""
            state.executescript(f"CREATE TABLE earlier_{table} AS SELECT * FROM {table}; DELETE FROM {table} {keep}")

    assert f"{ORIGIN}/page/3" in command.run("search", prose("/page/3"), "--limit", "1").stdout
    assert len(command.run("export", "--format", "jsonl").stdout.splitlines()) == 13


def test_a_migrated_state_has_the_layout_of_a_new_one(unpack, command, site):
    unpack("killed_refresh")
    crawl(command, site)
    crawl(command, site, output="new")
    assert layout_of(command.output) == layout_of(command.folder / "new")


def test_additions_to_the_schema_reach_readers_and_writers_of_a_stored_folder(unpack, command, monkeypatch):
    unpack("killed_refresh")
    schema = formats._schema() + "ALTER TABLE pages ADD stars INTEGER NOT NULL DEFAULT 5; CREATE TABLE notes (text);"
    monkeypatch.setattr(formats, "_schema", lambda: schema)
    query = "SELECT min(stars), (SELECT count(*) FROM notes) FROM urls JOIN pages USING (id)"

    for opening in (open_to_read(command.output, served=True), open_to_write(command.output)):
        with opening as store:
            assert store.pages._row(query) == (5, 0)


def test_a_format_that_was_never_released_is_refused(unpack, command):
    unpack("finished")
    with closing(sqlite3.connect(command.output / ".crawl/state.sqlite")) as state:
        state.execute("PRAGMA user_version = 2")

    for run in (command.run("status"), command.run("rebuild")):
        assert (run.status, run.stderr.count("\n")) == (1, 1)
        assert "has format 2, which no release wrote" in run.stderr


def layout_of(folder):
    """Only the rows of `urls` are never written by the position of their columns."""
    columns = """SELECT t.name, c.name, c.type, c."notnull", c.dflt_value, iif(t.name = 'urls', 0, c.cid)
                 FROM sqlite_schema AS t, pragma_table_info(t.name) AS c"""
    queries = ("PRAGMA user_version", columns, "SELECT sql FROM sqlite_schema WHERE type = 'index'")
    with closing(sqlite3.connect(folder / ".crawl/state.sqlite")) as state:
        return [set(state.execute(query)) for query in queries]
