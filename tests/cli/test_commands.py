import gzip
import json
import os
import pty
import socket
import subprocess
import time
from contextlib import suppress

import pytest

from sitefold.version import VERSION
from support.command import COMMAND, clean_environment
from support.sites import html_page, prose, redirect, wire


def test_help_and_version(command):
    assert command.run("--version").stdout == f"sitefold {VERSION}\n"
    assert {"examples:", "politeness:", "output:"} <= set(command.run("--help").stdout.splitlines())


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ([], 2, "give a start URL"),
        (["intranet"], 2, "did you mean --url intranet?"),
        (["--url", "localhost:9", "--max-page", "3"], 2, "did you mean --max-pages?"),
        (["--url", "htp://localhost"], 2, "must begin with http"),
        (["--url", "localhost:9", "--select", "p["], 2, "--select: 'p[' is not a CSS selector"),
        (["--urls", "absent.txt"], 2, "cannot read absent.txt"),
        (["--url", "localhost:9", "--output", "/dev/null/x"], 1, "cannot write to /dev/null/x"),
        (["status"], 1, "holds no crawl"),
        (["rebuild"], 1, "holds no crawl"),
        (["convert", "absent.html"], 1, "absent.html: no such file"),
    ],
)
def test_bad_input_gets_one_line(command, words, status, message):
    run = command.run(*words)
    assert (run.status, run.stderr.count("\n"), run.stdout) == (status, 1, "")
    assert message in run.stderr
    assert not command.output.exists()


def test_a_start_url_that_gives_nothing_gets_one_line_after_the_first(site, command):
    site.text("/robots.txt", "User-agent: *\nDisallow: /")
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        causes = {
            site.url(): "robots.txt forbids it",
            site.url().replace("http:", "https:"): "no secure connection",
            f"http://127.0.0.1:{unused.getsockname()[1]}/": "connection refused",
            f"http://{'a' * 70}.invalid/": "does not resolve",  # too long a label to be sent to any resolver
        }
        for url, cause in causes.items():
            run = command.run("--url", url, "--rate", 0, "--retries", 0)
            _, line = run.stderr.splitlines()
            assert (run.status, cause in line) == (1, True), line


def test_the_first_line_names_the_scope(site, command):
    site.page("/docs/start")
    assert "--scope path would stay under /docs/" in command.crawl(site, start="/docs/start").stderr.splitlines()[0]


def test_a_flag_beats_the_environment_which_beats_dotenv(site, command):
    site.page("/")
    (command.folder / ".env").write_text("export USER_AGENT='file'\nHTTP_PROXY=http://127.0.0.1:9\n")
    command.crawl(site)
    command.crawl(site, env={"USER_AGENT": "variable"})
    command.crawl(site, "--user-agent", "flag", env={"USER_AGENT": "variable"})
    assert [request.headers["user-agent"] for request in site.requests("/")] == ["file", "variable", "flag"]


def test_debug_logs_queued_and_skipped_urls(site, command):
    site.hub("/a", "/b.png")
    lines = command.crawl(site, env={"DEBUG": "1"}).stderr.splitlines()
    assert {f"queued   {site.url('/a')}", f"skipped  {site.url('/b.png')} (extension)"} <= set(lines)


def test_progress_shows_on_a_terminal_alone(site, command):
    site.routes["/"] = lambda _: time.sleep(0.6) or wire(html_page("/"))
    ours, theirs = pty.openpty()
    environment = clean_environment(TERM="xterm", COLUMNS="120")
    with subprocess.Popen([*COMMAND, *command.words(site)], cwd=command.folder, stderr=theirs, env=environment):
        os.close(theirs)
        shown = b""
        with suppress(OSError):
            while data := os.read(ours, 4096):
                shown += data
    os.close(ours)
    assert all(words in shown for words in (b"1 queued", b"pages/s", b"pace unlimited", b"Saved 1 page"))
    assert "pages/s" not in command.crawl(site).stderr


def test_status_and_explain(site, command):
    site.page("/", links=["/a"])
    site.page("/a", links=["/missing", "/old", "/no-thanks", "http://127.0.0.2:9/"])
    site.page("/new", title="Clear\x1b[2J\x9b2Jscreen")
    site.routes["/old"] = redirect("/new", 301)
    crawl = command.crawl(site, "--exclude", "thanks")

    assert (
        f"{site.url('/missing')}  not-found (HTTP 404)\n    linked from {site.url('/a')}"
        in command.run("status").stdout
    )
    status = json.loads(command.run("status", "--json").stdout)
    assert (status["state"], status["outcomes"]["saved"], status["reasons"]["skipped"]) == (
        "finished",
        3,
        {"excluded": 1},
    )
    assert [link["referrer"] for link in status["broken_links"]] == [site.url("/a")]

    moved = command.run("explain", site.url("/old")).stdout
    assert all(part in moved for part in ("depth 2", site.url("/a"), "HTTP 301", crawl.index["/new"]["file"]))
    assert not {"\x1b", "\x9b"} & set(moved)
    assert "--exclude" in command.run("explain", site.url("/no-thanks#top")).stdout
    assert "--scope" in command.run("explain", "127.0.0.2:9").stdout
    unknown = command.run("explain", site.url("/a/"))
    assert (unknown.status, f"did you mean {site.url('/a')}?" in unknown.stderr) == (1, True)


def test_a_selector_that_matches_nothing_is_reported(site, command):
    site.page("/")
    run = command.crawl(site, "--select", "#absent", "--remove", "nav")
    assert "--select matched on no page" in run.stderr
    assert "--remove" not in run.stderr
    assert prose("/") in run.pages["/"]


def test_convert_a_folder_and_go_on_past_a_bad_file(command):
    folder = command.folder / "site/docs"
    folder.mkdir(parents=True)
    page = html_page("x", '<p>Café au lait is on <a href="b.html">the other page</a>.</p>', title="Menu")
    (folder / "a.html.gz").write_bytes(gzip.compress(page.encode()))
    (folder / "b.HTM").write_bytes(page.encode("utf-16"))
    (folder / "c.html").write_bytes(b"GIF89a")
    run = command.run("convert", "site", "--output", "output", "--base-url", "a.test/v1")

    assert (run.status, set(run.files)) == (1, {"docs/a.md", "docs/b.md"})
    assert "c.html: it is not HTML" in run.stderr
    assert run.files["docs/a.md"].startswith(b"# Menu\n\n**Source:** https://a.test/v1/docs/a.html\n\n---\n\n")
    assert "Café au lait is on [the other page](https://a.test/v1/docs/b.html)." in run.files["docs/b.md"].decode()


def test_convert_stdin_to_stdout(command):
    run = command.run("convert", "-", "--select", "b", "--base-url", "a.test/x", stdin="<title>T</title>No <b>Yes</b>")
    assert run.stdout == "# T\n\n**Source:** https://a.test/x\n\n---\n\n**Yes**\n"


def test_convert_never_lets_one_file_overwrite_another(command):
    for name in ("a.html", "a.htm"):
        (command.folder / name).write_text("<p>Hi")
    run = command.run("convert", "a.html", "a.htm", "--output", "output")
    assert (run.status, run.files) == (2, {})
