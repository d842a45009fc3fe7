"""Every version of every page can be read back, and what changed between two runs can be told."""

import json
import os
import pty
import sqlite3
import subprocess
import time
import zipfile
from contextlib import closing
from datetime import date, datetime, timedelta
from pathlib import Path

import pytest

import sitefold
from sitefold import Crawler, CrawlError, UsageError
from sitefold.store import version_texts
from store import stored_site
from support.command import COMMAND, clean_environment
from support.sites import prose, redirect


@pytest.fixture
def crawl(site, command):
    site.hub("/a", "/b", "/c")

    def crawl(**settings):
        Crawler(site.url(), output=command.output, rate=0, workers=0, **settings).crawl()
        return sitefold.open(command.output)

    return crawl


def fares(site, price, more=""):
    site.page("/a", f'<h2 id="s2">Fares</h2><p>A ticket costs {price} pounds.</p><h2>Dogs</h2><p>Welcome.</p>{more}')


def causes(folder, **options):
    return {"/" + each.url.split("/", 3)[3]: (each.change, each.cause) for each in folder.changes(**options)}


def sql(command, statement):
    with closing(sqlite3.connect(command.output / ".crawl/state.sqlite", isolation_level=None)) as state:
        return state.execute(statement).fetchall()


def test_every_version_reads_back_as_its_file_was_across_chains(site, crawl, command, monkeypatch):
    monkeypatch.setattr(version_texts, "_MAX_CHAIN", 3)
    files = []
    for price in range(8):
        fares(site, price)
        folder = crawl(fresh=price == 4)
        files.append((command.output / folder.explain("/a").file).read_text())

    assert [folder.show("/a", at=run).text for run in range(1, 9)] == files
    assert sql(command, "SELECT count(*), count(base) FROM version_texts") == [(11, 5)]
    assert [(run.run, run.added, run.changed) for run in folder.runs()[:2]] == [(1, 4, 0), (2, 0, 1)]
    [change] = folder.changes(since=2, until=6, diff=True)
    assert (change.run, change.hunks[0].headings) == (6, ["Fares"])
    assert [text for line in change.hunks[0].lines for text, is_new in line.pieces if is_new] == ["1", "5"]


def test_the_commands(site, crawl, command):
    fares(site, 4)
    crawl()
    first = command.run("export", "--format", "jsonl").stdout
    fares(site, 5)
    del site.routes["/b"]
    summary = command.crawl(site).stderr
    site.log.clear()

    assert "crawler show URL --at 1" in summary
    assert prose("/b") in command.run("show", "/b", "--at", 1).stdout
    assert command.run("show", "/b").stderr.endswith("/b was removed in run 2; --at 1 shows it\n")
    assert command.run("show", "/a#s2", "--at", 1).stdout.endswith("---\n\n## Fares\n\nA ticket costs 4 pounds.\n")
    assert command.run("export", "--format", "jsonl", "--at", 1).stdout == first
    assert command.run("changes", "/a", "--diff").stdout == (
        f"changed  {site.url('/a')}\n--- {site.url('/a')}\trun 1\n+++ {site.url('/a')}\trun 2\n@@ -9,5 +9,5 @@ Fares\n"
        " ## Fares\n \n-A ticket costs 4 pounds.\n+A ticket costs 5 pounds.\n \n ## Dogs\n\n"
    )
    changed, removed = map(json.loads, command.run("changes", "--json", "--diff").stdout.splitlines())
    assert (changed["cause"], "+A ticket" in changed["diff"], f"-{prose('/b')}" in removed["diff"]) == ("site", 1, 1)
    assert [line.split()[-1] for line in command.run("explain", "/b").stdout.splitlines()[-2:]] == ["added", "removed"]
    assert not site.log


def test_changed_words_are_in_colour_on_a_terminal(site, crawl, command):
    for price in (4, 5):
        fares(site, price)
        crawl()
    reader, terminal = pty.openpty()
    environment = clean_environment(TERM="xterm", NO_COLOR="")
    subprocess.run([*COMMAND, "changes", "--diff"], stdout=terminal, cwd=command.folder, env=environment, check=True)

    assert "\x1b[32m+A ticket costs \x1b[7m5\x1b[27m pounds.\x1b[0m" in os.read(reader, 9999).decode()
    os.close(reader)
    os.close(terminal)


@pytest.mark.parametrize("format", ["jsonl", "chunks", "markdown", "llms-txt"])
def test_an_export_at_a_run_is_the_export_of_then(site, crawl, command, format):
    fares(site, 4)
    crawl().export(format, then := command.folder / "then")
    fares(site, 5)
    site.routes["/c"] = redirect("/a", 301)
    del site.routes["/b"]

    assert crawl().export(format, now := command.folder / "now", at=1) == 4
    assert sorted(now.read_text().split("\n")) == sorted(then.read_text().split("\n"))


def test_dates_and_ages_name_runs(site, crawl, command):
    for price in range(3):
        fares(site, price)
        folder = crawl()
    noon = datetime.combine(date.today(), datetime.min.time()) - timedelta(hours=12)
    sql(command, f"UPDATE runs SET ended = {noon.timestamp()} - (3 - run) * 10 * 86400")
    day = (noon - timedelta(10)).date()

    for moment in (2, "2", day, str(day), f"{day.year}/{day.month}/{day.day}", f"{day} 14:00", "5d", timedelta(5)):
        assert "costs 1 pounds" in folder.show("/a", at=moment).markdown
    assert "-A ticket costs 0" in folder.changes(since=day, diff=True)[0].diff
    assert (len(folder.changes(since="4w")), folder.changes(since="1h")) == (4, [])


@pytest.mark.parametrize(
    ("moment", "error", "message"),
    [
        ("2026-13-45", UsageError, "not '2026-13-45'"),
        ("soon", UsageError, "not 'soon'"),
        ("9" * 400 + "d", UsageError, "expected a run's number"),
        (1.5, UsageError, "not 1.5"),
        (-1, UsageError, "no run -1"),
        (0, CrawlError, "numbered from 1"),
        (2, CrawlError, "its last run is 1"),
        ("2001-01-01", CrawlError, "finished by 2001-01-01; its first ended at"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_bad_date_or_run_is_named(crawl, moment, error, message):
    with pytest.raises(error, match=message):
        crawl().show("/a", at=moment)


def test_what_no_reader_would_call_a_change_makes_no_version(site, crawl, command):
    def night(number, price):
        age = f'<time datetime="2031-03-01T09:00:00Z">{number + 2} päivää</time>'
        fares(site, price, f'<p>Noted {age} by us.</p><p><img alt="Quay" src="/quay.png?v={number}"></p>')
        return crawl()

    for number in range(3):
        folder = night(number, 4)
    assert (folder.changes(since=1), folder.explain("/a").change) == ([], "unchanged")
    assert "quay.png?v=2" in (command.output / folder.explain("/a").file).read_text()

    [change] = night(3, 5).changes(diff=True)
    assert [line.sign for hunk in change.hunks for line in hunk.lines if line.sign != " "] == ["-", "+"]
    assert night(4, 4).changes(since=1) == []


def test_an_age_whose_date_has_moved_is_a_change(site, crawl):
    for day, age in ((1, "9 days ago"), (9, "2 hours ago")):
        fares(site, 4, f'<p>Last checked <time datetime="2031-03-0{day}T09:00:00Z">{age}</time> by us.</p>')
        folder = crawl()
    assert causes(folder) == {"/a": ("changed", "site")}


@pytest.mark.parametrize("fresh", [False, True])
def test_the_cause_is_ours_only_if_the_site_would_have_given_the_same(site, crawl, fresh):
    def night(number):
        for path in ("/a", "/b"):
            offer = f'<p class="offer">Two for one.</p><!-- made at {number} -->'
            site.page(path, offer + f"<p>Night {number}.</p>" * (path == "/b"))

    night(1)
    crawl(exclude="/c")
    night(2)
    folder = crawl(remove=".offer", exclude="", fresh=fresh)
    assert causes(folder) == {"/a": ("changed", "conversion"), "/b": ("changed", "site"), "/c": ("added", "conversion")}

    night(3)
    crawl()
    folder.rebuild(remove="")
    assert causes(folder) == dict.fromkeys(["/a", "/b"], ("changed", "conversion"))
    assert causes(folder, since=2)["/b"] == ("changed", "site")


def test_prune_forgets_only_what_the_users_rules_exclude(site, crawl, command):
    site.hub("/a", "/b", "/c", "/staff/1", "/staff/2")
    crawl()
    del site.routes["/b"], site.routes["/staff/2"]
    crawl()
    site.text("/robots.txt", "User-agent: *\nDisallow: /c")
    folder = crawl(exclude="/staff/", prune=True)

    assert causes(folder)["/staff/1"] == ("removed", "conversion")
    assert all(prose(path) in folder.show(path, at=1).markdown for path in ("/b", "/c"))
    for path in ("/staff/1", "/staff/2"):
        with pytest.raises(CrawlError, match="was pruned"):
            folder.show(path, at=1)
    assert sql(command, "SELECT count(*) FROM version_texts") == [(4,)]
    assert "2 pages of run 1" in command.run("export", "--format", "jsonl", "--at", 1).stderr


def test_keep_history_forgets_what_was_gone_by_then(site, crawl, command):
    for price in range(5):
        fares(site, price)
        crawl()
    sql(command, f"UPDATE runs SET ended = {time.time()} - (6 - run) * 86400")
    folder = crawl(keep_history=2.5)

    assert [f"costs {run - 1}" in folder.show("/a", at=run).markdown for run in (3, 4, 5)] == [True] * 3
    assert prose("/b") in folder.show("/b", at=3).markdown
    for since in (2, "30d"):
        with pytest.raises(CrawlError, match="remembers no run before 3"):
            folder.changes(since=since)

    fares(site, 9)
    [change] = crawl(keep_history=0).changes(diff=True)
    assert (change.change, change.diff, sql(command, "SELECT count(*) FROM version_texts")) == ("changed", None, [(4,)])
    assert "costs 9" in folder.show("/a", at=7).markdown


def test_a_damaged_version_is_reported_and_the_next_is_stored_whole(site, crawl, command):
    fares(site, 4)
    crawl()
    sql(command, "UPDATE version_texts SET markdown = x'00'")
    fares(site, 5)
    crawl()
    fares(site, 6)
    folder = crawl()

    assert "costs 5" in folder.show("/a", at=2).markdown
    with pytest.raises(CrawlError, match="it is damaged"):
        folder.show("/a", at=1)


@pytest.mark.parametrize("archive", ["1/tree", "3/tree", "3/tree_killed_refresh", "3/tree_killed_fresh"])
def test_the_history_of_a_stored_folder_begins_with_its_pages(site, command, archive):
    with zipfile.ZipFile(Path(__file__).parents[1] / f"formats/{archive}.zip") as stored:
        stored.extractall(command.output)
    folder = sitefold.open(command.output)
    before = folder.show("/b", at=1).text
    assert [(run.run, run.added) for run in folder.runs()] == [(1, 6)]
    stored_site.serve_tree(site, second_night=True)
    stored_site.crawl(command, site, *stored_site.TREE_FLAGS)

    assert folder.show("/b", at=1).text == before
    assert "+Closed on Mondays." in folder.changes("/b", diff=True)[0].diff
    assert [path for path, (_, cause) in causes(folder).items() if cause == "site"] == ["/b"]


def test_a_version_that_an_earlier_release_replaced_has_no_text_and_says_so(site, command):
    with zipfile.ZipFile(Path(__file__).parents[1] / "formats/3/tree_refreshed.zip") as stored:
        stored.extractall(command.output)

    for _ in ("as it was stored", "migrated"):
        shown, listed = command.run("show", "/b", "--at", 1), command.run("changes", "--since", 1, "/b", "--diff")
        assert (shown.status, "older than the history" in shown.stderr) == (1, True)
        assert (listed.status, "no diff" in listed.stdout) == (0, True)
        assert "Closed on Mondays." in command.run("show", "/b", "--at", 2).stdout
        command.run("rebuild")
