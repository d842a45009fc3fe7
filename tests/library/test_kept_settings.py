"""A folder keeps its settings, and knows that it had a log-in."""

import json
import os
import stat

import pytest

import sitefold
from support.command import read_files
from support.sites import html_page, wire

SESSION = "--header", "Cookie: session=k7Qp2mZx9Lw4Rt8V"
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")


@pytest.fixture
def manual(site):
    site.page("/docs/", '<p class="ad">Buy a kettle.</p>', links=["a", "old/b", "/blog"])
    for path in ("/docs/a", "/docs/old/b", "/blog"):
        site.page(path)
    return site


@pytest.fixture
def open_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def kept(command, output="output"):
    return json.loads(command.run("status", "--json", "--output", output).stdout)["settings"]


def readable_by_others(top):
    def is_reachable(path):
        return all(each.stat().st_mode & stat.S_IXOTH for each in path.parents if each.is_relative_to(top))

    files = (path for path in top.rglob("*") if path.is_file())
    return {path.name for path in files if path.stat().st_mode & stat.S_IROTH and is_reachable(path)}


@pytest.mark.parametrize("again", ["crawl", "refresh", "fresh"])
def test_a_run_without_flags_changes_nothing(manual, command, again):
    flags = "--scope", "path", "--exclude", "/old/", "--layout", "tree", "--remove", ".ad", "--front-matter"
    first = command.crawl(manual, *flags, "--user-agent", "ferry/1", start="/docs/")
    manual.log.clear()
    words = {"crawl": [manual.url("/docs/")], "refresh": ["refresh"], "fresh": [manual.url("/docs/"), "--fresh"]}
    second = command.run(*words[again], origin=manual.origin)
    assert (second.status, second.files.keys(), second.pages) == (0, first.files.keys(), first.pages)
    assert {request.headers["user-agent"] for request in manual.log} == {"ferry/1"}
    assert manual.requested.keys().isdisjoint({"/docs/old/b", "/blog"})
    named = "--scope path --exclude /old/ --remove .ad --layout tree --front-matter --rate 0 --user-agent ferry/1"
    assert named in second.stderr


def test_a_variable_beats_the_folder_and_is_not_kept(site, command):
    site.hub()
    command.crawl(site, "--user-agent", "kept/1")
    for variables, agent in (({"USER_AGENT": "variable/1"}, "variable/1"), ({}, "kept/1")):
        command.run("refresh", env=variables)
        assert site.log[-1].headers["user-agent"] == agent


def test_an_empty_value_or_the_opposite_flag_clears_one_setting_and_defaults_all(manual, command):
    flags = "--exclude", "/old/", "--max-depth", "1", "--documents", "--no-trap-guard", "--layout", "tree"
    command.crawl(manual, *flags, start="/docs/")
    result = command.run("refresh", "--exclude", "", "--max-depth", "", "--no-documents", "--trap-guard")
    assert (len(result.pages), kept(command)) == (4, {"layout": "tree", "rate": 0})
    command.run("refresh", "--defaults", env={"REQ_PER_SECOND": "0"})
    assert kept(command) == {}


def test_only_refresh_repeats_a_page_limit_and_a_lowered_guard(site, command):
    site.hub("/a", "/b", "/private")
    site.text("/robots.txt", "User-agent: *\nDisallow: /private")
    command.crawl(site, "--ignore-robots", "--max-pages", "3")
    assert len(command.run("refresh").pages) == 3
    command.run("refresh", "--max-pages", "9")
    assert command.run("refresh", origin=site.origin).ending("/private") == ("saved", None)
    assert command.crawl(site).ending("/private") == ("skipped", "robots")


def test_rebuild_and_a_crawl_share_the_settings(manual, command):
    command.crawl(manual, "--layout", "tree", start="/docs/")
    rebuilt = command.run("rebuild", "--remove", ".ad")
    assert "--layout tree" in rebuilt.stderr
    assert command.run("refresh").pages == rebuilt.pages
    assert b"kettle" not in b"".join(rebuilt.files.values())


def test_the_settings_outlast_a_damaged_state(manual, command):
    first = command.crawl(manual, "--layout", "tree", "--scope", "path", start="/docs/")
    (command.output / ".crawl/state.sqlite").write_bytes(b"damaged" * 999)
    assert command.crawl(manual, "--fresh", start="/docs/").files.keys() == first.files.keys()


def test_damaged_settings_stop_a_run_until_they_are_forgotten(site, command):
    site.hub()
    command.crawl(site)
    (command.output / ".crawl/settings.json").write_text('{"settings": {"scope": "far"}}')
    result = command.crawl(site)
    assert (result.status, result.stderr.count("\n"), "--defaults" in result.stderr) == (1, 1, True)
    assert command.crawl(site, "--defaults").status == 0


def test_a_refused_run_leaves_the_settings_alone(site, make_site, command):
    site.hub()
    command.crawl(site, "--layout", "tree")
    assert command.crawl(make_site(), "--layout", "hash").status == 2
    assert kept(command)["layout"] == "tree"


@pytest.mark.parametrize("flags", [(), ("--fresh",), ("--header", "Authorization: Bearer "), ("--header", "DNT: 1")])
def test_a_run_without_the_log_in_stops_before_its_first_request(site, command, flags):
    site.hub("/a")
    command.crawl(site, *SESSION)
    before = read_files(command.output)
    site.log.clear()
    result = command.crawl(site, *flags)
    assert (result.status, site.log, result.files) == (2, [], before)
    assert "--cookies or --header" in result.stderr
    assert [command.crawl(site, *each).status for each in (["--defaults"], [])] == [0, 0]


def test_a_header_that_is_no_secret_is_kept_beside_credentials_and_is_no_log_in(site, command):
    site.hub("/logout")
    assert "/logout" in command.crawl(site, "--header", "Accept-Language: de").index
    assert site.requested["/logout"] == 1
    assert command.run("refresh", *SESSION).status == 0
    assert (site.log[-1].headers["accept-language"], "cookie" in site.log[-1].headers) == ("de", True)
    assert kept(command)["header"] == ["Accept-Language: de"]


def test_a_proxy_is_kept_without_its_password(make_site, command):
    proxy = make_site()
    proxy.routes["http://news.example/"] = wire(html_page("news"))
    command.run("http://news.example/", "--rate", "0", "--proxy", proxy.origin.replace("//", "//ann:h0llyhock99@"))
    assert kept(command)["proxy"] == proxy.origin
    assert not any(b"h0llyhock99" in file.read_bytes() for file in command.output.rglob("*") if file.is_file())


@posix_only
@pytest.mark.parametrize("has_other_files", [False, True])
def test_a_crawl_behind_a_log_in_is_closed_to_other_users(site, command, open_umask, has_other_files):
    site.hub("/team/a")
    command.crawl(site, "--layout", "tree")
    if has_other_files:
        (command.output / "readme.txt").write_text("Mine")
    site.hub("/team/a", "/salaries")
    command.crawl(site, *SESSION, "--events", "events.jsonl")
    command.run("search", "salaries")
    command.run("export", "--format", "jsonl", "--to", "all.jsonl")
    assert readable_by_others(command.output) == ({"readme.txt"} if has_other_files else set())
    assert {stat.S_IMODE((command.folder / name).stat().st_mode) for name in ("all.jsonl", "events.jsonl")} == {0o600}


def test_refresh_does_not_guess_a_rule_that_the_folder_could_not_keep(manual, command):
    sitefold.Crawler(
        manual.url("/docs/"), output=command.output, rate=0, url_filter=lambda url: "old" not in url
    ).crawl()
    manual.log.clear()
    result = command.run("refresh")
    assert (result.status, manual.log, "/docs/old/b" in result.stderr) == (2, [], True)
    assert command.run("refresh", "--exclude", "old").status == 0


def test_a_library_is_refreshed_crawl_by_crawl(make_site, command):
    sites = {name: make_site() for name in ("a", "private", "z")}
    for name, site in sites.items():
        site.hub()
        command.crawl(site, *SESSION[: 2 * (name == "private")], output=f"shelf/{name}")
        site.hub("/new")
    refused = command.run("refresh", "--library", "shelf", *SESSION)
    assert (refused.status, "one site" in refused.stderr) == (2, True)
    assert command.run("refresh", "--library", "shelf").status == 2
    assert [site.requested["/new"] for site in sites.values()] == [1, 0, 1]
    changes = map(json.loads, command.run("changes", "--library", "shelf", "--json").stdout.splitlines())
    assert [row["crawl"] for row in changes if row["url"].endswith("/new")] == ["a", "z"]
    statuses = map(json.loads, command.run("status", "--library", "shelf", "--json").stdout.splitlines())
    assert {row["crawl"]: row["run"] for row in statuses} == {"a": 2, "private": 1, "z": 2}


def test_quiet_speaks_only_of_what_is_wrong(site, command):
    site.hub("/a", "/gone", "/hidden")
    del site.routes["/gone"]
    site.page("/hidden", head='<meta name="robots" content="noindex">')
    assert command.crawl(site, "--quiet").stderr == ""
    assert "matched on no page" in command.run("refresh", "--quiet", "--select", ".none").stderr
    site.routes["/a"] = wire(status=503)
    result = command.run("refresh", "--quiet", "--retries", "0")
    assert (result.status, "temporary reason" in result.stderr) == (3, True)


@pytest.mark.parametrize(
    "name", ["output/.crawl/state.sqlite", "output/index.jsonl", "other/.crawl/state.sqlite", "page", "link"]
)
def test_no_other_output_overwrites_a_file_of_a_crawl(site, command, name):
    site.hub()
    command.crawl(site, output="other")
    page = command.crawl(site).index["/"]["file"]
    (command.folder / "link").symlink_to("output/.crawl/state.sqlite")
    name = f"output/{page}" if name == "page" else name
    before = (command.folder / name).read_bytes()
    for words in (["refresh", "--events"], ["export", "--format", "jsonl", "--to"]):
        assert command.run(*words, name).status == 2
    assert (command.folder / name).read_bytes() == before
