"""`crawler serve` on the PostgreSQL docs: a scrape's delay, throughput, memory, health under load, and kills."""

import argparse
import asyncio
import json
import os
import random
import signal
import statistics
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import closing
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from measure import CRAWLER
from sites import SITES, nginx

CLIENTS = 32


class Service:
    def __init__(self, folder: Path, rate: int = 0) -> None:
        self._command = [CRAWLER, "serve", "--library", str(folder), "--port", "0", "--allow-private"]
        self._rate = rate
        self.start()

    def start(self) -> None:
        options: dict[str, Any] = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "process_group": 0}
        self._process = subprocess.Popen(self._command, env=os.environ | {"REQ_PER_SECOND": str(self._rate)}, **options)
        self.port = int(self._process.stdout.readline().rstrip(b"/\n").rpartition(b":")[2])
        self.reconnect()

    def reconnect(self) -> None:
        """The service closes a connection that has been idle for long."""
        self._connection = HTTPConnection("127.0.0.1", self.port)

    def close(self) -> None:
        os.killpg(self._process.pid, signal.SIGKILL)
        self._process.communicate()

    def ask(self, target: str, body: object = None) -> Any:
        self._connection.request("POST" if body else "GET", target, body and json.dumps(body))
        reply = self._connection.getresponse()
        assert reply.status < 300, reply.read()
        return json.load(reply)

    def finish(self, job: str) -> Any:
        while (status := self.ask(f"/v2/crawl/{job}?limit=1"))["status"] == "scraping":
            time.sleep(0.05)
        return status

    def megabytes(self) -> float:
        """Of the service and its workers."""
        tasks = Path(f"/proc/{self._process.pid}/task").glob("*/children")
        pids = [self._process.pid, *(pid for file in tasks for pid in file.read_text().split())]
        return (
            sum(int(Path(f"/proc/{pid}/statm").read_text().split()[1]) for pid in pids)
            * os.sysconf("SC_PAGESIZE")
            / 1e6
        )


def milliseconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return (time.perf_counter() - start) * 1000


def scrapes_a_second(service: Service, urls: list[str], count: int) -> float:
    left = iter(range(count))

    async def client() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", service.port)
        for number in left:
            body = json.dumps({"url": urls[number % len(urls)]})
            writer.write(
                f"POST /v2/scrape HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()
            )
            head = await reader.readuntil(b"\r\n\r\n")
            assert head.startswith(b"HTTP/1.1 200"), head
            await reader.readexactly(int(head.partition(b"content-length: ")[2].split()[0]))
        writer.close()

    async def clients() -> None:
        await asyncio.gather(*(client() for _ in range(CLIENTS)))

    return count * 1000 / milliseconds(lambda: asyncio.run(clients()))


def speed(service: Service, urls: list[str]) -> None:
    scrapes_a_second(service, urls, 100)
    site = HTTPConnection(urlsplit(urls[0]).netloc)
    added = [
        milliseconds(lambda url=url: service.ask("/v2/scrape", {"url": url}))
        - milliseconds(lambda url=url: (site.request("GET", urlsplit(url).path), site.getresponse().read()))
        for url in urls[::4]
    ]
    print(f"a warm scrape adds {statistics.median(added):.1f} ms (median)")
    print(f"{CLIENTS} clients get {scrapes_a_second(service, urls, 2 * len(urls)):.0f} scrapes a second")


def memory(service: Service, urls: list[str]) -> None:
    sizes = []
    for scrapes, jobs in ((2000, 20), (18_000, 180)):
        scrapes_a_second(service, urls, scrapes)
        service.reconnect()
        for number in range(jobs):
            service.finish(service.ask("/v2/crawl", {"url": urls[number], "limit": 20})["id"])
        sizes.append(service.megabytes())
    print(f"{sizes[0]:.0f} MB after 2,000 scrapes and 20 jobs; {sizes[1]:.0f} MB after ten times as many")


def health(service: Service, urls: list[str]) -> None:
    for number in range(4):
        service.ask("/api/crawls", {"url": urls[0], "name": f"crawl-{number}"})
    times = []
    while len(times) % 100 or any(crawl["state"] == "running" for crawl in service.ask("/api/crawls")["crawls"]):
        times.append(milliseconds(lambda: service.ask("/health")))
        time.sleep(0.01)
    print(f"/health during four crawls: {statistics.quantiles(times, n=100)[98]:.0f} ms (99th of {len(times)})")


def kills(service: Service, urls: list[str]) -> None:
    """Before each of 20 kills it is given a job, whose pages must all reach its status and its webhook."""
    posts: list[dict[str, Any]] = []

    class Receiver(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            posts.append(json.loads(self.rfile.read(int(self.headers["content-length"]))))
            self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n")

    receiver = ThreadingHTTPServer(("127.0.0.1", 0), Receiver)
    receiver.handle_error = lambda *_: None
    threading.Thread(target=receiver.serve_forever, daemon=True).start()
    hook, chance, jobs = f"http://127.0.0.1:{receiver.server_port}/", random.Random(1), []
    service.ask("/api/crawls", {"url": urls[0], "name": "watched", "every": "3s", "max_pages": 60})
    for number in range(20):
        route, fields = (
            ("crawl", {"url": urls[0], "limit": 40}) if number % 2 else ("batch/scrape", {"urls": urls[:40]})
        )
        jobs.append(service.ask(f"/v2/{route}", fields | {"webhook": hook})["id"])
        time.sleep(chance.uniform(0, 1.5))
        service.close()
        service.start()
    whole = sum((status := service.finish(job))["status"] == "completed" and status["completed"] == 40 for job in jobs)
    deadline = time.monotonic() + 60
    while (
        len({post["id"] for post in posts if post["type"].endswith("completed")}) < 20 and time.monotonic() < deadline
    ):
        time.sleep(0.2)
    heard = {(post["id"], post["data"][0]["metadata"]["url"]) for post in posts if post["data"]}
    wanted = {(job, each["metadata"]["url"]) for job in jobs for each in service.ask(f"/v2/crawl/{job}")["data"]}
    ends = len({post["id"] for post in posts if post["type"].endswith("completed")})
    watched = service.ask("/api/crawls/watched")
    print(
        f"after 20 kills: {whole} of 20 jobs whole, {ends} ends posted, {len(wanted - heard)} pages not posted;",
        end=" ",
    )
    print(f"the schedule is {watched['every']}, with {watched['run']} runs and {watched['files']} files")


def main() -> None:
    trials = {trial.__name__: trial for trial in (speed, memory, health, kills)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trials", nargs="*", metavar="|".join(trials), default=list(trials))
    root = SITES["postgresql"].folder()
    with nginx(root) as origin:
        urls = [
            f"{origin}/index.html",
            *(f"{origin}/{file.name}" for file in sorted(root.glob("*.html")) if file.stem != "index"),
        ]
        for name in parser.parse_args().trials:
            with tempfile.TemporaryDirectory() as folder, closing(Service(Path(folder))) as service:
                trials[name](service, urls)


if __name__ == "__main__":
    main()
