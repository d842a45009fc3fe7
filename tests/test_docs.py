"""The manual's commands work as it shows them, and its links lead somewhere."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from support.command import COMMAND, clean_environment
from support.documents import line, pdf

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
needs_shell = pytest.mark.skipif(sys.platform == "win32", reason="the commands are those of a POSIX shell")


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", (ROOT / page).read_text("utf-8"))


@pytest.fixture
def host(tmp_path):
    """Serves the tutorial's site from `site/`."""
    site = shutil.copytree(ROOT / "examples/site", tmp_path / "site")
    for file in site.rglob("*"):
        os.utime(file, (0, 1e9))  # Last-Modified counts whole seconds, and an edit must move it
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=site)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


def run(commands, folder):
    script = f'crawler() {{ {shlex.join(COMMAND)} "$@"; }}\n{commands}'
    environment = clean_environment(REQ_PER_SECOND="0", PYTHONUNBUFFERED="1")
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
    done = subprocess.run(["sh", "-c", script], cwd=folder, env=environment, **output)
    assert done.returncode == 0, done.stdout
    return done.stdout


@needs_shell
def test_the_tutorial_shows_what_its_commands_print(host, tmp_path):
    text = "".join(blocks("docs/tutorial.md", "console"))
    text = text.replace("127.0.0.1:8000", host).replace("127.0.0.1_8000", host.replace(":", "_"))
    steps = re.findall(r"(?ms)^\$ (.*?)\n(.*?)(?=^\$ |\Z)", text)
    assert len(steps) > 8
    for typed, shown in steps:
        printed = run(typed, tmp_path)
        assert re.fullmatch(".*".join(map(re.escape, shown.split("…"))), printed, re.DOTALL), f"$ {typed}\n{printed}"


@needs_shell
def test_the_first_commands_of_the_readme(host, tmp_path):
    shutil.copytree(tmp_path / "site/guide", tmp_path / "site/docs")
    (tmp_path / "site/docs/index.html").write_text("<title>Tables</title><p>To add a column, alter the table.")
    (tmp_path / "site/report.pdf").write_bytes(pdf([line("The yearly report.")]))
    lines = [each[2:] for each in blocks("README.md", "sh")[0].splitlines() if each.startswith("./crawler ")]
    script = "\n".join(each for each in lines if " serve" not in each).replace("https://example.com", f"http://{host}")
    assert set(re.findall(r"https?://([\w.:]+)", script)) == {host}
    printed = run(f"set -e\n{script}", tmp_path)
    assert "alter the table" in printed
    assert "The yearly report." in printed


def anchors(page):
    text = re.sub(r"(?ms)^ *```.*?^ *```", "", page.read_text("utf-8"))
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in re.findall(r"(?m)^#+ (.*)", text)}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading(page):
    text = re.sub(r"(?ms)^ *```.*?^ *```|``.*?``|`[^`\n]*`", "", page.read_text("utf-8"))
    links = [
        (page.parent / file if file else page, anchor)
        for file, anchor in re.findall(r"\]\(([^:#)]*)#?([^:)]*)\)", text)
    ]
    assert [link for link in links if not link[0].exists() or (link[1] and link[1] not in anchors(link[0]))] == []
