"""Run the command as a user does, and read what it leaves."""

import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path

from sitefold.settings import OPTIONS

COMMAND = [sys.executable, "-m", "sitefold"]
_OUR_VARIABLES = {option.variable for group in OPTIONS.values() for option in group}


def clean_environment(**extra):
    kept = {name: value for name, value in os.environ.items() if name not in _OUR_VARIABLES}
    return {name: value for name, value in kept.items() if not name.lower().endswith("_proxy")} | extra


def wait_until(condition, seconds=60, pause=0.01):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(pause)


def read_files(folder):
    """The bytes of every file that a user sees, by relative name."""
    files = (file for file in Path(folder).rglob("*") if file.is_file() and ".crawl" not in file.parts)
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


class Result:
    """`pages` and `index` are keyed by URL, less `origin`."""

    def __init__(self, done, output, origin=""):
        self.status, self.stdout, self.stderr = done.returncode, done.stdout, done.stderr
        self.output, self._origin = output, origin
        assert "Traceback" not in self.stderr, self.stderr
        self.files = read_files(output) if output.is_dir() else {}

    @property
    def pages(self):
        texts = [data.decode() for name, data in self.files.items() if name.endswith(".md")]
        sources = ((re.search(r"^\*\*Source:\*\* (.*)$", text, re.MULTILINE), text) for text in texts)
        return {source[1].removeprefix(self._origin): text for source, text in sources if source}

    @property
    def index(self):
        entries = map(json.loads, self.files["index.jsonl"].splitlines())
        return {entry["url"].removeprefix(self._origin): entry for entry in entries}

    def ending(self, path):
        return self.index[path]["outcome"], self.index[path].get("reason")


class Command:
    """Runs in `folder`, so that the default output is `folder/output`."""

    def __init__(self, folder):
        self.folder = folder
        self.output = folder / "output"

    def run(self, *words, env=None, stdin=None, output="output", origin=""):
        done = subprocess.run(
            [*COMMAND, *map(str, words)],
            cwd=self.folder,
            env=clean_environment(**(env or {})),
            input=stdin or "",
            capture_output=True,
            encoding="utf-8",
            timeout=200,
        )
        return Result(done, self.folder / output, origin)

    def crawl(self, site, *flags, start="/", output="output", env=None):
        return self.run(*self.words(site, start, output), *flags, env=env, output=output, origin=site.origin)

    def start(self, site, *flags, start="/", output="output"):
        """In the background, in a process group of its own."""
        words = [*COMMAND, *self.words(site, start, output), *map(str, flags)]
        options = {"stderr": subprocess.PIPE, "encoding": "utf-8", "start_new_session": True}
        return subprocess.Popen(words, cwd=self.folder, env=clean_environment(), **options)

    @staticmethod
    def words(site, start="/", output="output"):
        return ["--url", site.url(start), "--output", output, "--rate", "0"]
