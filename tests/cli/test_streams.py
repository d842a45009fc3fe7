"""A stdout that is full or closed, and signals in the middle of a file."""

import os
import re
import signal
import subprocess
import sys
import threading

import pytest

from support.command import COMMAND, Command, clean_environment, wait_until
from support.sites import Site, html_page, prose, wire

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")

# Sends itself a signal just before a draft would get its name.
SIGNALLED = """
import signal, sys
from sitefold.cli.main import main

number = int(sys.argv.pop(1))
sys.addaudithook(lambda event, paths: event == "os.rename" and ".part" in str(paths) and signal.raise_signal(number))
main()
"""


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    command, site = Command(tmp_path_factory.mktemp("streams")), Site()
    site.page("/")
    command.crawl(site)
    (command.folder / "a.html").write_text(html_page("a", f"<p>{prose('long', 3000)}"))
    yield command.folder, site
    site.close()


def run_with(redirection, words, crawled, **options):
    folder, site = crawled
    line = ["sh", "-c", f'exec "$@" {redirection}', "sh", *COMMAND, *words.format(site.url()).split()]
    environment = clean_environment(PYTHONUNBUFFERED="")
    return subprocess.run(line, cwd=folder, env=environment, stderr=subprocess.PIPE, text=True, **options)


WRITERS = ["--version", "status", "status --json", "explain {}", "export --format jsonl", "convert a.html"]
WRITERS += ["--url {} --rate 0 --output other --events"]


@pytest.mark.parametrize("redirection", [">/dev/full", ">&-"])
@pytest.mark.parametrize("words", WRITERS)
def test_a_stdout_that_takes_nothing_gets_one_line(crawled, words, redirection):
    done = run_with(redirection, words, crawled)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert done.stderr.startswith("crawler: cannot write to stdout: ")


@pytest.mark.parametrize("words", WRITERS)
def test_a_reader_that_has_gone_needs_no_message(crawled, words):
    reading, writing = os.pipe()
    os.close(reading)
    done = run_with("", words, crawled, stdout=writing)
    os.close(writing)
    assert (done.returncode, done.stderr) == (1, "")


def test_ctrl_c_does_not_wait_for_a_reader_that_has_stopped(site, command):
    reading, writing = os.pipe()
    os.set_blocking(writing, False)
    os.write(writing, bytes(10_000_000))  # fills it
    os.set_blocking(writing, True)
    streams = {"stdout": writing, "stderr": subprocess.DEVNULL}
    line = [*COMMAND, *command.words(site), "--events"]
    with subprocess.Popen(line, cwd=command.folder, env=clean_environment(PYTHONUNBUFFERED=""), **streams) as child:
        try:
            wait_until((command.output / ".crawl/state.sqlite-wal").exists)
            child.send_signal(signal.SIGINT)
            assert child.wait(30) == 130
        finally:
            child.kill()
            os.close(reading)
            os.close(writing)


def test_a_full_file_of_events_is_named(crawled):
    done = run_with("", "--url {} --rate 0 --output other --events /dev/full", crawled)
    assert done.stderr.endswith("cannot write to /dev/full: no space left on device\n")


def test_a_crawl_needs_none_of_its_streams(crawled):
    assert run_with("<&- >&- 2>&-", "--url {} --rate 0 --output closed", crawled).returncode == 0
    assert len(list(crawled[0].glob("closed/*.md"))) == 1


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
@pytest.mark.parametrize("words", ["export --format markdown --to {}/a.md", "convert a.html --output {}"])
def test_a_signal_leaves_the_earlier_file_and_no_draft(crawled, tmp_path, words, name):
    number = getattr(signal, name)
    (tmp_path / "a.md").write_text("Earlier")
    line = [sys.executable, "-c", SIGNALLED, str(int(number)), *words.format(tmp_path).split()]
    done = subprocess.run(
        line, cwd=crawled[0], capture_output=True, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)
    )
    assert (done.returncode, done.stderr) == (-number, b"")
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"a.md": "Earlier"}


def test_a_long_crawl_prints_its_progress_to_a_log(site, command):
    released = threading.Event()
    site.routes["/slow"] = lambda _: released.wait(100) and wire(status=404)
    site.hub("/a", "/slow")
    with command.start(site, "--timeout", 100) as crawl:
        lines = [crawl.stderr.readline() for _ in range(2)]
        released.set()
        crawl.communicate()
    assert re.fullmatch(r"After \d+ s: 2 saved, 1 queued, 0 failed\.\n", lines[1])
