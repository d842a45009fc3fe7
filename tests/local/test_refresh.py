"""The same command again, after a crawl that finished."""

import pytest

from sitefold import Crawler
from sitefold.workers import pool, process
from support.sites import html_page, redirect, wire, with_etag


def changes(run):
    return {path: entry["change"] for path, entry in run.index.items() if "change" in entry}


def stamps(folder):
    return {file: (file.stat().st_mtime_ns, file.stat().st_ino) for file in folder.rglob("*.md")}


def test_a_refresh_starts_a_worker_only_for_a_changed_page(site, tmp_path, monkeypatch):
    started = []
    monkeypatch.setattr(pool, "spawn", lambda: started.append(True) or process.spawn())

    def count_workers():
        started.clear()
        Crawler(site.url("/"), output=tmp_path, rate=0, workers=1).crawl()
        return len(started)

    site.page("/")
    assert [count_workers(), count_workers()] == [1, 0]
    site.routes["/"] = wire(html_page("changed"))
    assert count_workers() == 1


@pytest.mark.parametrize("layout", ["hash", "tree"])
def test_an_unchanged_site_touches_no_file(site, command, layout):
    date = "Mon, 01 Jan 2001 00:00:00 GMT"
    dated = wire(html_page("dated"), last_modified=date)
    site.routes["/"] = with_etag(html_page("/", '<p>See <a href="/dated">this</a>.</p>', ["/bare", "/noisy"]))
    site.routes["/dated"] = lambda r: wire(status=304) if r.headers.get("if-modified-since") == date else dated
    site.routes["/noisy"] = lambda r: wire(html_page("noisy", f"<!-- {r.time} -->"))
    site.page("/bare")
    first = command.crawl(site, "--layout", layout)
    before = stamps(command.output)
    second = command.crawl(site, "--layout", layout)

    assert stamps(command.output) == before
    assert second.index == {path: entry | {"change": "unchanged"} for path, entry in first.index.items()}
    assert "if-none-match" in site.requests("/")[1].headers
    assert "if-modified-since" in site.requests("/dated")[1].headers


@pytest.mark.parametrize("etag", [None, '"same"'])
def test_a_nofollow_header_that_has_gone_no_longer_holds(site, command, etag):
    def home(tag):
        whole = wire(html_page("/", links=["/a"]), etag=etag, x_robots_tag=tag)
        return lambda request: wire(status=304) if "if-none-match" in request.headers else whole

    site.page("/a")
    site.routes["/"] = home("nofollow")
    assert set(command.crawl(site).pages) == {"/"}
    site.routes["/"] = home(None)
    assert set(command.crawl(site).pages) == {"/", "/a"}


def test_the_headers_of_a_304_replace_the_stored_ones(site, command):
    site.hub("/a", "/b", "/c")
    site.routes["/a"] = wire(html_page("/a"), etag='"1"')
    site.routes["/b"] = wire(html_page("/b"), etag='"1"')
    command.crawl(site)
    site.routes["/a"] = wire(status=304, etag='"2"', content_type="text/plain")
    site.routes["/b"] = wire(status=304, x_robots_tag="noindex")
    assert command.crawl(site).ending("/b") == ("skipped", "noindex")
    site.page("/b")
    run = command.crawl(site)
    assert site.requests("/a")[-1].headers["if-none-match"] == '"2"'
    assert run.ending("/a") == run.ending("/b") == ("saved", None)


def test_what_removes_a_file_and_what_does_not(site, command):
    endings = {
        "/404": wire(status=404),
        "/410": wire(status=410),
        "/301": redirect("/", 301),
        "/twin-of-a": wire(html_page("/a")),
        "/302": redirect("/", 302),
        "/403": wire(status=403),
        "/503": wire(status=503),
        "/edited": wire(html_page("/edited", "<p>News.</p>", ["/new"])),
    }
    site.hub("/a", *endings)
    command.crawl(site)
    (command.output / "notes.md").write_text("Mine")
    site.routes |= endings
    site.page("/new")
    site.page("/")  # nothing is linked any more
    run = command.crawl(site, "--retries", 0)

    assert run.status == 3
    assert set(run.pages) == {"/", "/a", "/302", "/403", "/503", "/edited", "/new"}
    assert [path for path, change in changes(run).items() if change == "removed"] == [
        "/301",
        "/404",
        "/410",
        "/twin-of-a",
    ]
    assert (changes(run)["/edited"], changes(run)["/new"]) == ("changed", "added")
    assert (run.index["/503"]["outcome"], run.index["/503"]["file"] in run.files) == ("failed", True)
    assert run.files["notes.md"] == b"Mine"
    assert set(changes(command.crawl(site, "--retries", 0)).values()) == {"unchanged"}


@pytest.mark.parametrize("start", [wire(status=404), wire(status=503), redirect("/nowhere", 301)])
def test_nothing_is_removed_when_the_start_url_fails(site, command, start):
    site.hub("/a", "/b")
    first = command.crawl(site)
    site.routes = {"/": start}
    second = command.crawl(site, "--retries", 0, "--prune")
    assert (second.status, second.pages) == (1, first.pages)


def test_a_duplicate_takes_over_when_its_page_goes(site, command):
    site.routes |= dict.fromkeys(["/a", "/a/"], with_etag(html_page("a")))
    site.hub("/a", "/a/")
    command.crawl(site)
    del site.routes["/a"]
    assert set(command.crawl(site).pages) == {"/", "/a/"}


def test_a_file_that_was_deleted_comes_back(site, command):
    site.routes["/"] = with_etag(html_page("/"))
    first = command.crawl(site)
    (command.output / first.index["/"]["file"]).unlink()
    assert command.crawl(site).pages == first.pages


def test_changed_rules_keep_files_until_pruned(site, command):
    site.hub("/a", "/b")
    command.crawl(site)
    narrowed = command.crawl(site, "--exclude", "/b")
    assert (narrowed.ending("/b"), "/b" in narrowed.pages, site.requested["/b"]) == (("skipped", "excluded"), True, 1)
    pruned = command.crawl(site, "--exclude", "/b", "--prune")
    assert (set(pruned.pages), changes(pruned)["/b"]) == ({"/", "/a"}, "removed")
    assert changes(command.crawl(site, "--exclude", ""))["/b"] == "added"


def test_changed_options_convert_the_stored_bodies(site, command):
    site.routes["/"] = with_etag(html_page("/", "<p class=ad>Buy now, and save on every order that you place.</p>"))
    assert "Buy now" in command.crawl(site).pages["/"]
    run = command.crawl(site, "--remove", ".ad", "--layout", "tree")
    assert "Buy now" not in run.pages["/"]
    assert set(run.files) == {"index.jsonl", f"127.0.0.1_{site.server_port}/index.md"}
    assert "if-none-match" in site.requests("/")[1].headers


def test_nightly_changes_do_not_grow_a_folder_that_keeps_no_history(site, command):
    site.fallback = lambda r: wire(html_page(r.time, "".join(html_page(r.time + n) for n in range(40))))
    site.page("/", links=[f"/{n}" for n in range(20)])
    sizes = []
    for _ in range(5):
        command.crawl(site, "--keep-history", 0)
        sizes.append(sum(file.stat().st_size for file in command.output.rglob("*")))
    assert sizes[-1] < sizes[1] * 1.1


def test_another_site_needs_another_folder_or_fresh(site, make_site, command):
    other = make_site()
    site.hub("/a")
    other.page("/")
    first = command.crawl(site)
    (command.output / "notes.md").write_text("Mine")

    refused = command.crawl(other)
    assert (refused.status, other.log, len(refused.pages)) == (2, [], len(first.pages))
    assert "--output" in refused.stderr
    assert "--fresh" in refused.stderr
    fresh = command.crawl(other, "--fresh")
    assert (set(fresh.pages), fresh.files["notes.md"]) == ({"/"}, b"Mine")


def test_a_mistyped_start_url_does_not_claim_the_folder(site, command):
    site.page("/docs")
    assert command.crawl(site, start="/dcos").status == 1
    assert list(command.crawl(site, start="/docs").index) == ["/docs"]
