"""Kills, interruptions, full disks and the folder's lock and format."""

import asyncio
import json
import os
import random
import resource
import signal
import sqlite3
import subprocess
import threading
import time
from contextlib import closing, suppress

import psutil
import pytest

from sitefold.model.blobs import pack
from sitefold.model.pages import ConvertOptions, ParsePage, ParseResult
from sitefold.workers import pool as workers
from support.command import COMMAND, read_files, wait_until
from support.sites import html_page, prose, redirect, wire


@pytest.fixture
def manual(site):
    """Large enough for a template, with duplicates and redirects."""
    chance = random.Random(0)
    for n in range(300):
        links = [f"/{(2 * n + 1) % 300}", f"/{(2 * n + 2) % 300}", f"/go/{chance.randrange(30)}"]
        site.routes[f"/{n}"] = wire(html_page(n % 280, links=links) + f"<footer>{prose('footer', 9)}</footer>")
        site.routes[f"/go/{n}"] = redirect(f"/{299 - n}")
    site.hub("/0")
    return site


@pytest.fixture
def stalled_crawl(site, command):
    """A crawl that has saved two pages, and waits for a third."""
    released = threading.Event()
    site.routes["/stalled"] = lambda _: released.wait(100) and wire(html_page("stalled", links=["/last"]))
    site.page("/last")
    site.hub("/a", "/stalled")
    crawl = command.start(site, "--timeout", 100)
    wait_until(lambda: len(list(command.output.glob("*.md"))) == 2)
    crawl.release = released.set
    with crawl:
        yield crawl
        released.set()
        crawl.kill()


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@pytest.mark.parametrize("layout", ["hash", "tree"])
def test_kills_at_random_moments_end_in_the_same_files(manual, command, layout):
    unbroken = command.crawl(manual, "--layout", layout, output="unbroken")
    chance = random.Random(layout)
    manual.log.clear()
    for progress in sorted(chance.sample(range(2, 320), 6)):
        crawl = command.start(manual, "--layout", layout)
        wait_until(lambda: len(manual.requested) >= progress and command.output.exists())  # noqa: B023
        children = psutil.Process(crawl.pid).children()
        crawl.kill()
        crawl.communicate()
        wait_until(lambda: all(map(is_gone, children)))  # noqa: B023
        assert all(data.endswith(b"\n") for data in read_files(command.output).values())
    assert command.crawl(manual, "--layout", layout).files == unbroken.files


def test_killed_workers_cost_nothing(manual, command):
    unbroken = command.crawl(manual, output="unbroken")
    manual.log.clear()
    crawl = command.start(manual)
    for progress in (20, 150):
        wait_until(lambda: len(manual.requested) >= progress)  # noqa: B023
        with suppress(psutil.NoSuchProcess):
            for child in psutil.Process(crawl.pid).children():
                child.kill()
    crawl.communicate()
    assert (crawl.returncode, read_files(command.output)) == (0, unbroken.files)


@pytest.mark.parametrize(
    ("fault", "reason"), [("os.abort()", "conversion-failed"), ("time.sleep(99)", "conversion-timeout")]
)
def test_a_page_that_crashes_or_hangs_its_worker_fails_alone(tmp_path, monkeypatch, fault, reason):
    (tmp_path / "sitecustomize.py").write_text(
        "import os, time\nfrom sitefold.workers import tasks\nreal = tasks.read_all\n"
        f"tasks.read_all = lambda jobs: {fault} if any('poison' in job.url for job in jobs) else real(jobs)\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setattr(workers, "MAX_TASK_SECONDS", 6 if "sleep" in fault else 60)
    names = ["a", "b", "c", "poison", "d", "e"]  # the first two go alone, and then a batch

    async def read_all():
        pool = workers.WorkerPool(1)
        jobs = [
            ParsePage(f"http://a.test/{name}", "text/html", None, pack(b"<p>Hi"), None, ConvertOptions())
            for name in names
        ]
        try:
            return await asyncio.gather(*map(pool.parse, jobs))
        finally:
            await pool.close()

    results = asyncio.run(read_all())
    assert results.pop(3).reason == reason
    assert all(isinstance(result, ParseResult) for result in results)


def test_ctrl_c_says_how_to_go_on_and_nothing_is_fetched_twice(site, command, stalled_crawl):
    os.killpg(stalled_crawl.pid, signal.SIGINT)
    stderr = stalled_crawl.communicate()[1]
    assert (stalled_crawl.returncode, stderr.splitlines()[1:]) == (
        130,
        ["Interrupted. Nothing is lost: run the same command again to resume."],
    )
    status = command.run("status", origin=site.origin)
    assert "unfinished" in status.stdout
    assert (status.ending("/a"), status.ending("/stalled")) == (("saved", None), ("pending", "unfinished"))

    stalled_crawl.release()
    assert set(command.crawl(site).pages) == {"/", "/a", "/stalled", "/last"}
    assert site.requested == {"/": 1, "/a": 1, "/stalled": 2, "/last": 1}


def test_changed_rules_apply_to_what_is_queued(site, command, stalled_crawl):
    stalled_crawl.kill()
    stalled_crawl.wait()
    assert command.crawl(site, "--exclude", "stalled").ending("/stalled") == ("skipped", "excluded")


def test_a_rule_of_a_later_release_applies_to_what_is_queued(site, command, stalled_crawl):
    stalled_crawl.kill()
    stalled_crawl.wait()
    (command.folder / "sitecustomize.py").write_text(
        "from sitefold.policy import rules\n"
        "rules.RULES += (rules.Rule(rules.Reason.GONE, lambda url, *_: 'stalled' in url, ''),)\n"
        "rules.RULE_REASONS |= {rules.Reason.GONE}\n"
    )
    assert command.crawl(site, env={"PYTHONPATH": str(command.folder)}).ending("/stalled") == ("skipped", "gone")


def test_a_second_writer_is_refused_while_readers_work(site, command, stalled_crawl):
    for second in (command.crawl(site), command.crawl(site, "--fresh"), command.run("rebuild")):
        assert (second.status, len(second.pages)) == (1, 2)
        assert "another crawl is writing" in second.stderr
    status = json.loads(command.run("status", "--json").stdout)
    assert (status["state"], status["outcomes"]["saved"], status["outcomes"]["pending"]) == ("running", 2, 1)
    assert "pending" in command.run("explain", site.url("/stalled")).stdout


def test_a_full_disk_is_named_and_the_crawl_resumes(manual, command):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (700_000, 700_000))

    words = [*COMMAND, *command.words(manual)]
    full = subprocess.run(words, cwd=command.folder, preexec_fn=limit_file_size, capture_output=True, text=True)
    assert (full.returncode, len(full.stderr.splitlines())) == (1, 2)
    assert "full" in full.stderr
    assert command.crawl(manual).files == command.crawl(manual, output="unbroken").files


def test_a_newer_format_is_refused_untouched(site, command):
    site.page("/")
    first = command.crawl(site)
    with closing(sqlite3.connect(command.output / ".crawl/state.sqlite")) as state:
        state.execute("PRAGMA user_version = 99")
    for run in (command.crawl(site), command.crawl(site, "--fresh"), command.run("status")):
        assert (run.status, run.files) == (1, first.files)
        assert "upgrade sitefold" in run.stderr


def test_damaged_state_is_named_and_fresh_gets_past_it(site, command):
    site.page("/")
    command.crawl(site)
    (command.output / ".crawl/state.sqlite").write_bytes(b"junk" * 1000)
    assert "is damaged; --fresh" in command.crawl(site).stderr
    assert command.crawl(site, "--fresh").status == 0
    assert (command.output / ".crawl/damaged-1.sqlite").read_bytes() == b"junk" * 1000


def test_workers_give_way_to_the_main_process(stalled_crawl):
    main = psutil.Process(stalled_crawl.pid)
    wait_until(lambda: {worker.nice() for worker in main.children()} == {min(os.nice(0) + 5, 19)})
    assert main.nice() == os.nice(0)


def test_fetching_runs_ahead_of_a_stopped_worker_only_so_far(site, command):
    released = threading.Event()
    pages = [f"/{number}" for number in range(200)]
    site.hub(*pages)
    for path in pages:
        site.routes[path] = lambda request: released.wait(100) and wire(html_page(request.path))
    with command.start(site, "--content", "full", "--workers", 1, "--concurrency", 4, "--no-sitemaps") as crawl:
        wait_until(lambda: len(site.requested) > 1)
        (worker,) = psutil.Process(crawl.pid).children()
        worker.suspend()
        released.set()
        wait_until(lambda: len(site.requested) > 60)
        time.sleep(0.5)
        ahead = len(site.requested)
        worker.resume()
        crawl.communicate()

    assert ahead < 75
    assert (crawl.returncode, len(list(command.output.glob("*.md")))) == (0, 201)


def test_a_damaged_body_in_the_state_fails_alone(site, command):
    site.hub("/a", "/b")
    command.crawl(site)
    with closing(sqlite3.connect(command.output / ".crawl/state.sqlite", isolation_level=None)) as state:
        state.execute("UPDATE replies SET body = x'00' WHERE id = (SELECT id FROM urls WHERE url LIKE '%/a')")
    run = command.run("rebuild", origin=site.origin)

    assert (run.ending("/a"), run.ending("/b")) == (("failed", "conversion-failed"), ("saved", None))
    assert "/a" in run.pages
