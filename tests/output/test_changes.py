import json
import threading
import zipfile
from pathlib import Path

import pytest

from sitefold import Crawler, changes, search
from sitefold.store import open_to_read
from store import stored_site
from support.command import wait_until
from support.sites import redirect, wire

PATHS = [f"/{name}" for name in "abcde"]


@pytest.fixture
def crawl(site, command):
    site.hub(*PATHS)
    return lambda **settings: Crawler(site.url(), output=command.output, rate=0, **settings).crawl()


@pytest.fixture
def since(site, command):
    return lambda run: {each.url.removeprefix(site.origin): each.change for each in changes(command.output, since=run)}


def test_each_page_has_its_net_change_since_any_run(site, crawl, since):
    crawl()
    site.page("/a", "<p>New fares.</p>")
    site.page("/b", "<p>For one night.</p>", links=["/brief"])
    site.page("/brief")
    del site.routes["/c"]
    crawl()
    site.page("/b", links=["/new"])
    site.page("/c")
    site.page("/new")
    del site.routes["/d"], site.routes["/brief"]
    crawl()

    assert since(1) == {"/a": "changed", "/d": "removed", "/new": "added"}
    assert since(None) == {"/b": "changed", "/brief": "removed", "/c": "added", "/d": "removed", "/new": "added"}
    assert since(3) == {}
    assert since(0) == dict.fromkeys(["/", "/a", "/b", "/c", "/e", "/new"], "added")


def test_the_lines_of_the_command(site, crawl, command):
    crawl(layout="tree")
    site.page("/a", "<p>New fares.</p>")
    del site.routes["/b"]
    crawl(layout="tree")

    changed, removed = map(json.loads, command.run("changes", "--json").stdout.splitlines())
    assert list(changed) == ["url", "change", "file", "hash", "fetched", "run", "cause"]
    assert "New fares." in (command.output / changed["file"]).read_text()
    assert (len(changed["hash"]), changed["fetched"][-1], changed["run"]) == (32, "Z", 2)
    assert (removed["file"].endswith("/b.md"), removed["hash"]) == (True, None)
    assert json.loads(command.run("status", "--json").stdout)["run"] == 2
    assert command.run("changes").stdout == f"changed  {site.url('/a')}\nremoved  {site.url('/b')}\n"
    assert [command.run("changes", "--since", run).status for run in (3, -1, "x")] == [1, 2, 2]


def test_history_outlasts_a_fresh_crawl_a_rebuild_and_an_outage(site, crawl, since, command):
    crawl()
    site.page("/a", '<p class="fares">The fares are new this year.</p>')
    del site.routes["/b"]
    crawl(fresh=True)
    assert since(1) == {"/a": "changed", "/b": "removed"}

    command.run("rebuild", "--remove", ".fares", "--layout", "tree")
    assert (since(1), since(2)) == ({"/b": "removed"}, {"/a": "changed"})
    assert all((command.output / each.file).is_file() for each in changes(command.output, since=0))

    site.routes = dict.fromkeys(site.routes, wire("<title>Maintenance</title><p>Back soon.</p>"))
    crawl()
    crawl(fresh=True)
    assert since(3) == {}


@pytest.mark.parametrize("flags", [[], ["--fresh"]])
def test_what_an_unfinished_run_has_fetched_is_served_to_nobody(site, crawl, since, command, flags):
    site.page("/a", '<h2 id="z">Zeppelins</h2><p>They moor here.</p>')
    crawl()
    formats = ("jsonl", "chunks", "markdown")
    exports = [command.run("export", "--format", name).stdout for name in formats]
    released = threading.Event()
    site.routes["/a"] = wire("<title>Maintenance</title><p>Back soon.</p>")
    site.routes["/b"] = redirect("/down")
    site.routes["/down"] = wire("<title>Down</title><p>Maintenance until noon.</p>")
    site.routes["/e"] = lambda _: iter([b""] * released.wait(60))

    def has_stored_both():
        with open_to_read(command.output) as store:
            titles = [(store.reports.entry(site.url(path)) or {}).get("outcome") for path in ("/a", "/down")]
            return titles == ["saved", "saved"] and store.earlier.latest_summary(site.url("/a"))

    with command.start(site, *flags) as running:
        wait_until(has_stored_both)
        assert search("maintenance", command.output) == []
        running.kill()
    released.set()

    assert [hit.anchor for hit in search("zeppelins", command.output)] == ["z"]
    assert [command.run("export", "--format", name).stdout for name in formats] == exports
    assert since(1) == {}
    assert "is unfinished" in command.run("changes").stderr


def test_a_folder_without_history_counts_as_one_run(site, command):
    with zipfile.ZipFile(Path(__file__).parents[1] / "formats/1/finished.zip") as archive:
        archive.extractall(command.output)
    assert [(each.change, each.run) for each in changes(command.output)] == [("added", 1)] * 13

    stored_site.serve(site)
    del site.routes[gone := f"{stored_site.ORIGIN}/page/7"]
    stored_site.crawl(command, site)
    assert (gone, "removed") in [(each.url, each.change) for each in changes(command.output, since=1)]
    assert "added" not in [each.change for each in changes(command.output, since=1)]
