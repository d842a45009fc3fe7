"""`crawler serve` as a real process, and plain requests to it."""

import json
import os
import signal
import subprocess
from contextlib import closing, suppress
from http.client import HTTPConnection
from typing import NamedTuple
from urllib.parse import urlsplit

from support.command import COMMAND, clean_environment, wait_until


class Answer(NamedTuple):
    status: int
    body: object  # JSON, or else text
    headers: dict  # names in lower case


class Served:
    """Its library is `folder/library`. It can be stopped or killed, and started again on the same port."""

    def __init__(self, folder, *flags, token="", private=True, rate="0"):
        self.folder, self.token, self.port = folder, token, 0
        self.library, self.log = folder / "library", folder / "serve.log"
        self._flags = [*flags, *["--allow-private"] * private]
        self._environment = clean_environment(REQ_PER_SECOND=rate, SITEFOLD_TOKEN=token)

    def start(self):
        words = [*COMMAND, "serve", "--library", "library", "--port", str(self.port), *self._flags]
        with self.log.open("ab") as log:
            streams = {"stdout": subprocess.PIPE, "stderr": log, "start_new_session": True}
            self.process = subprocess.Popen(words, cwd=self.folder, env=self._environment, **streams)
        line = self.process.stdout.readline().decode()
        assert line.startswith("Serving "), self.log.read_text()
        self.origin = line.split()[-1].removesuffix("/")
        self.port = urlsplit(self.origin).port
        return self

    def kill(self):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.communicate()

    def restart(self):
        self.kill()
        self.start()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()
        assert "Traceback" not in self.log.read_text(), self.log.read_text()

    def ask(self, method, target, body=None, **headers):
        """In a header's name, `_` stands for `-`; a value of None leaves the header out."""
        headers = {"authorization": f"Bearer {self.token}" if self.token else None} | headers
        sent = {name.replace("_", "-").title(): value for name, value in headers.items() if value is not None}
        data = json.dumps(body).encode() if isinstance(body, dict | list) else body
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=100)) as connection:
            connection.request(method, target.removeprefix(self.origin), data, sent)
            reply = connection.getresponse()
            text = reply.read().decode(errors="replace")
        received = {name.lower(): value for name, value in reply.getheaders()}
        return Answer(reply.status, json.loads(text) if "json" in received.get("content-type", "") else text, received)

    def get(self, target):
        answer = self.ask("GET", target)
        assert answer.status == 200, answer
        return answer.body

    def add(self, url, name, **fields):
        """A crawl of the library. Wait for its first run."""
        answer = self.ask("POST", "/api/crawls", {"url": url, "name": name, **fields})
        assert answer.status == 201, answer
        return self.idle(name)

    def refresh(self, name, **fields):
        answer = self.ask("POST", f"/api/crawls/{name}/refresh", fields)
        assert answer.status == 200, answer
        return self.idle(name)

    def idle(self, name):
        wait_until(lambda: self.get(f"/api/crawls/{name}")["state"] != "running", pause=0.1)
        return self.get(f"/api/crawls/{name}")

    def job(self, route, **fields):
        """Start it, and return the URL of its status."""
        answer = self.ask("POST", f"/v2/{route}", fields)
        assert answer.status == 200, answer
        return answer.body["url"]

    def ended(self, job):
        wait_until(lambda: self.get(job)["status"] != "scraping", pause=0.1)
        return self.get(job)
